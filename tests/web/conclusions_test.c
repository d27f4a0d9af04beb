/* A report's page says what its command said, and draws the waits that matter. */
#include "pages.h"
#include "support/test.h"
#include "visit.h"

#include <signal.h>

/* Reads each figure back from its text, and compares it with the command's JSON to within the
 * digits that it shows. Returns those that differ, and any number that is no figure. */
#define WRONG_FIGURES                                                                              \
    "all('.overview data, .conclusion data').filter((e) => {"                                      \
    "const result = printed.designs?.[e.closest('tr').sectionRowIndex] ?? printed;"                \
    "const value = JSON.parse(e.dataset.path).reduce((part, key) => part[key], result);"           \
    "const [, number, decimals = '', unit] = /^([\\d,]*(?:\\.(\\d+))?) "                           \
    "?(.*)$/.exec(e.textContent);"                                                                 \
    "const size = {'': 1, '%%': 0.01, us: 0.001, ms: 1, s: 1e3, m: 6e4, h: 36e5, d: 864e5}[unit];" \
    "const error = Math.abs(number.replaceAll(',', '') * size - value);"                           \
    "return value === null ? number != '' : !(error <= (unit ? 0.501 * size / 10 ** "              \
    "decimals.length : 0.001));"                                                                   \
    "}).map((e) => e.outerHTML).concat(all('td, .conclusion .status b span').flatMap((e) => "      \
    "[...e.childNodes].filter((node) => node.nodeType == 3 && /\\d/.test(node.data)).map((node) "  \
    "=> node.data)))"

/* The JSON is that of the very run which wrote the page. It is left in the page, as `printed`. */
static Browser *open_beside_json(const struct visit *visit, const char *arguments)
{
    g_autoptr(Outcome) outcome =
        lifeguard("%s --json --report '%s/page.html'", arguments, visit->folder);
    assert_in_range(outcome->status, 0, 1);
    browser_open(visit->browser, "file://%s/page.html", visit->folder);
    browser_await(visit->browser, "(window.printed = %s, true)", outcome->out);
    return visit->browser;
}

static void every_figure_is_the_commands_own(void **state)
{
    static const char *const commands[] = {
        "simulate hot-replicas --requests 2000",
        "simulate two-connections",
        "simulate cpu-quota --requests 200",
        "simulate shared-pool --rate 2/s --for 2m --runs 9",
        "run two-connections --worst-case",
        "compare shared-pool timed-wait inline-fetch --rate 3/s --requests 100",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        print_message("%s\n", commands[i]);
        Browser *browser = open_beside_json(*state, commands[i]);
        browser_await(browser, "all('data').length >= 10");
        browser_await(browser, WRONG_FIGURES ".length == 0");
    }
}

static void a_check_opens_with_its_margin_and_fixes(void **state)
{
    Browser *browser = open_beside_json(*state, "check shared-pool --set pools.shared.threads=4");
    browser_await(browser, "[printed.margin, printed.reason, ...printed.story, "
                           "...printed.fixes.flatMap((fix) => [fix.text, ...fix.set])]"
                           ".every((text) => all('.conclusion')[0].textContent.includes(text))");
    browser_await_text(browser, ".status.deadlock", "but expected safe");
    browser_await_text(browser, ".facts", "5 requests to handle");
    browser_await_text(browser, ".facts", "--set pools.shared.threads=4");
    catch_copies(browser);
    browser_click(browser, ".advice .copy", "");
    browser_await(browser, "window.copied == '--set ' + printed.fixes[0].set.join(' --set ')");
}

static void a_safe_says_what_it_leans_on(void **state)
{
    Browser *browser = open_beside_json(*state, "check two-services-rejecting");
    browser_await(browser,
                  "all('.status.safe .reliance')[0].textContent == printed.relies_on[0].text");
}

static void an_unreadable_file_is_on_the_page(void **state)
{
    Browser *browser = open_report(*state, "check - per-stage-pools", "pools: [");
    browser_await_text(browser, ".overview .status.deadlock",
                       "1 as expected, 0 not as expected, 0 undecided, 1 unreadable");
    browser_await_text(browser, "tbody tr:first-child", "stdin:");
    open_report(*state, "check -", "pools: [");
    browser_await_text(browser, ".badge", "unreadable");
}

static void a_run_that_lost_requests_is_no_plain_finish(void **state)
{
    Browser *browser =
        open_report(*state, "simulate -",
                    "stages: {a: {steps: [fail: always]}}\nload: [{stage: a, requests: 7}]\n");
    browser_await_text(browser, ".conclusion .status.stall", "finished, 7 failed");
}

static void a_lucky_run_keeps_the_checkers_verdict(void **state)
{
    Browser *browser = open_report(
        *state, "compare shared-pool bigger-pool inline-fetch --rate 1/m --requests 300", NULL);
    browser_resize(browser, 1024, 768);
    browser_await_text(browser, "tbody tr:nth-child(2) .badge.deadlock", "deadlock");
    browser_click(browser, ".choose", "bigger-pool");
    browser_await_text(browser, ".screen:nth-child(2) .heading",
                       "This run finished, but another order ends in a deadlock");
    browser_await(
        browser, "all('.screen').length == 3 && all('.screen').every((e) => e.offsetWidth >= 450)");
    browser_press(browser, "End");
    browser_await_text(browser, ".timeline .name", "completed900");
    browser_await_text(browser, ".notes", "a sample of the rest");
    assert_legible(browser);
}

static void a_real_stall_is_marked_where_it_began(void **state)
{
    Browser *browser = open_report(
        *state, "run -",
        "pools: {p: {threads: 1}}\n"
        "stages:\n  a: {pool: p, steps: [submit: fetch, {wait: fetch, timeout: 200ms}]}\n"
        "  fetch: {pool: p, steps: [sleep: 1ms]}\nload: [{stage: a, requests: 1}]\n");
    browser_await_text(browser, ".player .status.stall", "");
    browser_await(browser, "all('.mark.stall').length == 1 && all('.seat.blocked').length == 1");
    browser_press(browser, "ArrowLeft");
    browser_await(browser, "all('.seat.blocked').length == 0");
}

static void designs_that_were_sent_different_loads_say_so(void **state)
{
    Browser *browser = open_report(
        *state, "compare - per-stage-pools",
        "pools: {p: {threads: 1}}\n"
        "stages: {a: {pool: p, steps: [submit: b, wait: b]}, b: {pool: p, steps: [sleep: 1ms]}}\n"
        "load: [{stage: a, requests: 1000000, rate: 9/s}]\n");
    browser_await_text(browser, ".facts", "Different loads");
    browser_await_text(browser, ".facts p", "1,000,000 requests to a, at random at 9 a second");
    browser_await_text(browser, ".facts p", "per-stage-pools: 5 requests");
    browser_await(browser, "!all('.facts')[0].textContent.includes('Load')");
}

static void the_arrows_of_the_freeze_come_first(void **state)
{
    Browser *browser =
        open_report(*state, "check '" SOURCE_DIR "/examples/scenarios/jdk-executor.yaml'", NULL);
    await_arrows(browser, "(report #\\d+>(section #\\d+|seats),){3,7}section #1>seats");
    browser_await_text(browser, ".legend", "waits for");
    json_auto_t *at_freeze = places_of(browser, ".transport button");
    browser_press(browser, "Home");
    browser_await(browser, "all('.card').length == 0");
    json_auto_t *at_start = places_of(browser, ".transport button");
    assert_true(json_equal(at_freeze, at_start));
}

static void many_pools_get_a_line_each(void **state)
{
    Browser *browser = open_report(*state, "simulate hot-replicas --requests 1000", NULL);
    browser_await(browser, "all('.pool').length == 10 && all('.pool.folded').length == 9");
    browser_click(browser, ".folded .fold", "app[10]");
    browser_await(browser, "all('.pool.folded').length == 8");
}

static void long_names_wrap_on_a_phone(void **state)
{
    g_autofree char *name = g_strnfill(70, 'w');
    g_autofree char *design = g_strdup_printf("pools: {%1$s: {threads: 1}}\npermits: {%1$s: 1}\n"
                                              "stages: {%1$s: {pool: %1$s, steps: [{acquire: %1$s, "
                                              "count: 2}]}}\nload: [{stage: %1$s, requests: 1}]\n",
                                              name);
    Browser *browser = open_report(*state, "check -", design);
    browser_resize(browser, 390, 844);
    browser_await_text(browser, ".frozen", name);
    assert_legible(browser);
}

int main(void)
{
    if (!test_has_program("chromium")) {
        return TEST_SKIPPED;
    }
    signal(SIGPIPE, SIG_IGN);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_figure_is_the_commands_own),
        cmocka_unit_test(a_check_opens_with_its_margin_and_fixes),
        cmocka_unit_test(a_safe_says_what_it_leans_on),
        cmocka_unit_test(an_unreadable_file_is_on_the_page),
        cmocka_unit_test(a_run_that_lost_requests_is_no_plain_finish),
        cmocka_unit_test(a_lucky_run_keeps_the_checkers_verdict),
        cmocka_unit_test(a_real_stall_is_marked_where_it_began),
        cmocka_unit_test(designs_that_were_sent_different_loads_say_so),
        cmocka_unit_test(the_arrows_of_the_freeze_come_first),
        cmocka_unit_test(many_pools_get_a_line_each),
        cmocka_unit_test(long_names_wrap_on_a_phone),
    };
    return cmocka_run_group_tests(tests, visit_in_chromium, visit_end);
}
