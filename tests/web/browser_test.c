/* The workshop and the report in a real browser. Any console error fails a test. */
#include "browser.h"
#include "pages.h"
#include "support/scratch.h"
#include "support/test.h"

#include <signal.h>

#define MARKUP "</script><img src=x onerror=alert(1)><!--"

struct fixture {
    const char *folder;
    GSubprocess *server;
    unsigned port;
    Browser *browser;
};

static int start(void **state)
{
    struct fixture *f = *state = g_new0(struct fixture, 1);
    f->folder = scratch_folder();
    f->browser = browser_start(f->folder);
    f->server = workshop_start(&f->port);
    return 0;
}

static int stop(void **state)
{
    struct fixture *f = *state;
    workshop_stop(f->server);
    browser_stop(f->browser);
    g_free(f);
    return 0;
}

static Browser *open_lesson(const struct fixture *f, const char *place)
{
    browser_open(f->browser, "http://127.0.0.1:%u/#%s", f->port, place);
    return f->browser;
}

static Browser *open_report(const struct fixture *f, const char *arguments, const char *input)
{
    g_autoptr(GSubprocess) process =
        lifeguard_start("%s --report '%s/page.html'", arguments, (char *)f->folder);
    g_autoptr(Outcome) outcome = lifeguard_finish(process, input);
    assert_in_range(outcome->status, 0, 1);
    browser_open(f->browser, "file://%s/page.html", (char *)f->folder);
    return f->browser;
}

/* Makes the move that is the `number`th, and waits for the page to show it. */
static void move(Browser *browser, int number, const char *label)
{
    browser_click(browser, ".move", label);
    browser_await(browser, "all('.status')[0].textContent.startsWith('%d. ')", number);
}

static void a_student_predicts_freezes_and_fixes(void **state)
{
    Browser *browser = open_lesson(*state, "");
    browser_click(browser, ".tiles a", "The shared pool");
    browser_click(browser, ".choice", "Hundreds");
    browser_click(browser, ".next", "Now find out");

    static const char *const labels[] = {"Send a request", "submit fetch", "wait for fetch"};
    for (int i = 0; i < 8; i++) {
        move(browser, i + 1, labels[i / 3]);
    }
    browser_press(browser, "z");
    browser_await_text(browser, ".status", "7. handle #1 waits for fetch");
    open_lesson(*state, "shared-pool/play");
    browser_await_text(browser, ".status", "7. handle #1 waits for fetch");
    move(browser, 8, "wait for fetch");
    browser_click(browser, ".move", "wait for fetch");
    browser_await_text(browser, ".status.deadlock", "All 3 threads of pool shared");
    browser_await_text(browser, ".reveal", "You said: Hundreds");
    browser_await(browser, "document.activeElement.contains(all('.reveal')[0]) && "
                           "document.activeElement != document.body");
    browser_await(browser, "all('.seat.blocked').length == 3 && all('.arrows .shaft').length == 4");
    browser_await_text(browser, ".code-line.blocking", "wait: fetch");

    browser_click(browser, ".next", "Now fix it");
    browser_click(browser, ".check", "");
    browser_await_text(browser, ".replay .status.deadlock", "starved pool");
    browser_retype(browser, "requests: 3", "requests: 2");
    browser_click(browser, ".check", "");
    browser_await_text(browser, ".rules .broken", "Line 13: This load must stay");
    browser_retype(browser, "requests: 2", "requests: 3");
    browser_retype(browser, "threads: 3", "threds: 4");
    browser_click(browser, ".check", "");
    browser_await_text(browser, ".code-line.faulty:nth-child(2)", "did you mean 'threads'");
    browser_retype(browser, "threds", "threads");
    browser_click(browser, ".check", "");
    browser_await_text(browser, ".status.safe", "Proved. Safe up to 3 requests");

    open_lesson(*state, "shared-pool/fix");
    browser_await(browser, "all('.lesson-links .done').length == 1 && "
                           "all('textarea')[0].value.includes('threads: 4')");
}

static void a_lucky_order_gets_through(void **state)
{
    static const char *const labels[] = {
        "Send a request", "submit part",   "submit read", "wait for read",
        "start I/O",      "finish I/O",    "end",         "end",
        "submit part",    "wait for part", "submit read", "wait for read",
        "start I/O",      "finish I/O",    "end",         "end",
    };
    Browser *browser = open_lesson(*state, "inline/play");
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++) {
        move(browser, (int)i + 1, labels[i]);
    }
    browser_click(browser, ".move", "end");
    browser_await_text(browser, ".status", "Every request got through");
}

static void requests_that_time_out_do_not_get_through(void **state)
{
    Browser *browser = open_lesson(*state, "timeouts/play");
    static const char *const labels[] = {"Send a request", "Send a request", "Send a request",
                                         "Send a request", "submit",         "submit",
                                         "wait for",       "wait for"};
    int moves = 0;
    for (size_t i = 0; i + 1 < G_N_ELEMENTS(labels); i++) {
        move(browser, ++moves, labels[i]);
    }
    browser_click(browser, ".move", "wait for");
    browser_await_text(browser, ".status.stall", "Only a timeout");
    move(browser, moves + 2, "time out");
    move(browser, moves + 3, "end, failed");
    browser_await_text(browser, ".seat", "handle #3");
    /* Plays to the end. A button is spent until the reply replaces it. */
    browser_await(browser, "(all('.move:disabled').length == 0 && all('.move').slice(-1).forEach("
                           "(e) => { e.click(); e.disabled = true; }), all('.move').length == 0)");
    browser_await_text(browser, ".status", "failed. Undo");
}

static void the_theme_outlasts_a_reload(void **state)
{
    Browser *browser = open_lesson(*state, "");
    browser_click(browser, ".theme", "");
    open_lesson(*state, "");
    browser_await(browser, "document.documentElement.style.colorScheme != ''");
}

static void every_lesson_draws_its_freeze(void **state)
{
    Browser *browser = open_lesson(*state, "nothing-looks-wrong/play");
    browser_await_text(browser, ".dashboard", "2 WAITING");
    browser_await(browser, "all('.lesson-links a').length == 13");
    browser_await(browser, "(localStorage.clear(), true)");
    for (int i = 1; i <= 12; i++) {
        browser_await(browser, "(location.hash = all('.lesson-links a')[%d].hash + '/fix', true)",
                      i);
        browser_await(browser, "all('h1')[0].textContent.startsWith('%d. ')", i);
        browser_click(browser, ".check", "");
        browser_await(browser,
                      "all('.replay .frozen .shaft').length > 0 && all('.mark').length == 1");
    }
}

static void a_report_is_played_stepped_and_scrubbed(void **state)
{
    Browser *browser = open_report(*state, "check two-services", NULL);
    browser_await_text(browser, ".status.deadlock", "starved pool");
    browser_await(browser, "all('.lane').length == 8 && all('.seat.blocked').length == 8");
    browser_await(browser, "all('.lane').every((e) => "
                           "e.getContext('2d').getImageData(e.width - 9, 5, 1, 1).data[3] > 0)");
    browser_press(browser, "ArrowLeft");
    browser_await(browser, "all('.seat.blocked').length == 7 && all('.frozen').length == 0");
    browser_press(browser, "Home");
    browser_await(browser, "all('.seat.idle').length == 8");
    browser_drag(browser, ".track", 0.6, 0.1);
    browser_await_text(browser, ".clock", "move 3");
    browser_await(browser, "all('.card').length == 3");
    browser_press(browser, "+");
    browser_press(browser, "f");
    browser_await_text(browser, ".clock", "move 24");
    browser_press(browser, "ArrowLeft");
    browser_press(browser, " ");
    browser_await_text(browser, ".status.deadlock", "");
    browser_await_text(browser, ".play", "Play");
}

static void designs_play_side_by_side(void **state)
{
    Browser *browser = open_report(*state, "compare --requests 300", NULL);
    browser_await(browser, "all('.scene').length == 2 && all('.scene.frozen').length == 1");
    browser_click(browser, ".toggles button", "virtual-threads");
    browser_press(browser, "End");
    browser_await(browser, "all('.scene').length == 3 && all('.scene.frozen').length == 1");
    browser_await_text(browser, ".timeline .name", "completed900");
    browser_await_text(browser, ".notes", "a sample of the rest");
}

static void a_scenarios_text_stays_text(void **state)
{
    Browser *browser = open_report(*state, "run -",
                                   "about: '" MARKUP "'\n"
                                   "pools: {'<b>p': {threads: 1}}\n"
                                   "stages:\n"
                                   "  '<u>a': {pool: '<b>p', steps: [submit: b, wait: b]}\n"
                                   "  b: {pool: '<b>p', steps: [sleep: 1ms]}\n"
                                   "load: [{stage: '<u>a', requests: 1}]\n");
    browser_await_text(browser, ".heading p", MARKUP);
    browser_await_text(browser, ".card", "<u>a #1");
    browser_await_text(browser, ".status", "pool <b>p");
    browser_await(browser, "all('img, u').length == 0");

    open_lesson(*state, "leak/fix");
    browser_retype(browser, "acquire: db", "acquire: '<img src=x>'");
    browser_click(browser, ".check", "");
    browser_await_text(browser, ".verdict", "<img src=x>");
    browser_await(browser, "all('img').length == 0");
}

int main(void)
{
    if (!test_has_program("chromium")) {
        return TEST_SKIPPED;
    }
    signal(SIGPIPE, SIG_IGN);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_student_predicts_freezes_and_fixes),
        cmocka_unit_test(a_lucky_order_gets_through),
        cmocka_unit_test(requests_that_time_out_do_not_get_through),
        cmocka_unit_test(the_theme_outlasts_a_reload),
        cmocka_unit_test(every_lesson_draws_its_freeze),
        cmocka_unit_test(a_report_is_played_stepped_and_scrubbed),
        cmocka_unit_test(designs_play_side_by_side),
        cmocka_unit_test(a_scenarios_text_stays_text),
    };
    return cmocka_run_group_tests(tests, start, stop);
}
