/* The workshop and the player in real browsers. */
#include "pages.h"
#include "support/test.h"
#include "visit.h"

#include <signal.h>

#define MARKUP "</script><img src=x onerror=alert(1)><!--"

/* Makes the move that is the `number`th, and waits for the page to show it. */
static void move(Browser *browser, int number, const char *label)
{
    browser_click(browser, ".move:enabled", label);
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
    browser_await_text(browser, ".code-line.faulty:nth-child(2)", "threds");
    browser_await_text(browser, ".listing + .problems", "did you mean 'threads'");
    browser_retype(browser, "threds", "threads");
    browser_click(browser, ".check", "");
    browser_await_text(browser, ".status.safe", "Proved. Safe up to 3 requests");

    open_lesson(*state, "shared-pool/fix");
    browser_await(browser, "all('.lesson-links .done').length == 1 && "
                           "all('textarea')[0].value.includes('threads: 4')");
    browser_await_text(browser, ".status.safe", "Proved. Safe up to 3 requests");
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
    browser_click(browser, ".card .move", "end");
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
    browser_await(
        browser, "(all('.card .move:disabled').length == 0 && all('.card .move').slice(-1).forEach("
                 "(e) => { e.click(); e.disabled = true; }), all('.card .move').length == 0)");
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
    browser_await(browser, "all('.lesson-links a').length == 15");
    browser_await(browser, "(localStorage.clear(), sessionStorage.clear(), true)");
    for (int i = 1; i <= 13; i++) {
        browser_await(browser, "(location.hash = all('.lesson-links a')[%d].hash + '/fix', true)",
                      i);
        browser_await(browser, "all('h1')[0].textContent.startsWith('%d. ')", i);
        browser_click(browser, ".check", "");
        browser_await(browser,
                      "all('.replay .frozen .shaft').length > 0 && all('.mark').length == 1");
        assert_legible(browser);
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
    browser_click(browser, ".back", "");
    browser_await_text(browser, ".clock", "move 23");
    browser_press(browser, " ");
    browser_await_text(browser, ".status.deadlock", "");
    browser_await_text(browser, ".play", "Play");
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

static void a_game_outlasts_a_server_that_is_down(void **state)
{
    struct visit *visit = *state;
    Browser *browser = open_lesson(visit, "bigger-pool/play");
    for (int i = 1; i <= 3; i++) {
        move(browser, i, "Send a request");
    }
    browser_click(browser, ".step-links a", "Predict");
    browser_await_text(browser, ".quiz", "");
    workshop_stop(visit->server);
    browser_click(browser, ".step-links a", "Freeze it");
    browser_await_text(browser, ".status", "does not answer");
    visit->server = workshop_start("", &visit->port);
    browser_click(browser, ".undo", "");
    browser_await_text(browser, ".status", "2. A request");

    /* A page that is left early loses nothing only if it never saves a shorter game. */
    browser_click(browser, ".step-links a", "Predict");
    browser_await_text(browser, ".quiz", "");
    browser_await(browser,
                  "(window.saved = [], addEventListener('progresschange', () => saved.push("
                  "JSON.parse(localStorage['lifeguard/bigger-pool']).moves.length)), true)");
    browser_click(browser, ".step-links a", "Freeze it");
    browser_await_text(browser, ".status", "2. A request");
    browser_await(browser, "saved.length > 0 && saved.every((length) => length == 2)");
}

static void show_me_leaves_the_goal_and_a_way_back(void **state)
{
    Browser *browser = open_lesson(*state, "leak/play");
    move(browser, 1, "Send a request");
    move(browser, 2, "acquire db");
    /* Its pauses between moves are for people. */
    browser_await(browser, "((later) => (window.setTimeout = (call) => later(call), true))"
                           "(setTimeout.bind(window))");
    browser_click(browser, ".show-me", "");
    browser_await_text(browser, ".reveal", "About 10,000");
    browser_await(browser, "all('.goal').length == 1 && all('.words summary').length == 1");
    browser_click(browser, ".back-to-game", "");
    browser_await_text(browser, ".status", "2. query #1");
}

static void no_button_moves_on_a_phone(void **state)
{
    Browser *browser = open_lesson(*state, "two-services/play");
    browser_resize(browser, 390, 844);
    browser_await_text(browser, ".arrivals", "bill");
    json_auto_t *before = places_of(browser, ".undo, .arrivals button");
    for (int i = 1; i <= 4; i++) {
        move(browser, i, i <= 2 ? "to order" : "to bill");
        json_auto_t *now = places_of(browser, ".undo, .arrivals button");
        assert_true(json_equal(before, now));
    }
    browser_click(browser, ".step-links a", "Fix it");
    browser_click(browser, ".check", "");
    await_arrows(browser, "balance #1>seats,bill #1>price #1,bill #2>price #2,order #1>balance "
                          "#1,order #2>balance #2,price #1>seats");
    browser_await(browser, "all('.mark span')[0].getBoundingClientRect().right <= "
                           "all('.track')[0].getBoundingClientRect().right");
    assert_legible(browser);
    browser_resize(browser, 1366, 900);
}

static void a_student_steals_a_task_under_a_lock(void **state)
{
    static const char *const labels[] = {"Send a request", "Send a request", "Send a request",
                                         "acquire cache",  "submit load",    "run lookup",
                                         "acquire cache"};
    Browser *browser = open_lesson(*state, "stealing/play");
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++) {
        move(browser, (int)i + 1, labels[i]);
    }
    browser_click(browser, ".move", "acquire cache");
    browser_await_text(browser, ".status.deadlock", "cache");
}

static void likely_wrong_fixes_are_explained(void **state)
{
    Browser *browser = open_lesson(*state, "bigger-pool/fix");
    browser_retype(browser, "wait: fetch", "{wait: fetch, timeout: 1s}");
    browser_click(browser, ".check", "");
    browser_await_text(browser, ".verdict", "A timed wait does not help");

    open_lesson(*state, "two-connections/fix");
    browser_retype(browser, "acquire: db   # the transaction", "{acquire: db, count: 2}");
    browser_retype(browser, "- acquire: db   # the audit record", "");
    browser_click(browser, ".check", "");
    browser_await_text(browser, ".verdict", "takes the permits one at a time");
}

static void replaced_drafts_can_be_had_back(void **state)
{
    Browser *browser = open_lesson(*state, "core-and-max/fix");
    browser_retype(browser, "queue: 100", "queue: 77");
    browser_click(browser, ".reset", "");
    browser_retype(browser, "queue: 100", "queue: 88");
    browser_click(browser, "summary", "One answer");
    browser_await(browser, "all('.answer :is(.removed, .added)').map((e) => e.textContent.trim())"
                           ".join() == 'queue: 100,queue: 0'");
    browser_await_text(browser, ".why", "always full");
    browser_click(browser, ".use-answer", "");
    browser_click(browser, ".check", "");
    browser_await_text(browser, ".status.safe .reliance", "turns tasks away");

    open_lesson(*state, "core-and-max/fix");
    browser_click(browser, "summary", "2 earlier versions");
    browser_await_text(browser, ".version", "queue: 77");
    browser_click(browser, ".restore", "");
    browser_await(browser, "all('textarea')[0].value.includes('queue: 88')");
}

static void a_second_tab_keeps_the_draft_of_the_first(void **state)
{
    Browser *browser = open_lesson(*state, "pinning/fix");
    browser_await(browser, "(window.other = open(location.href), true)");
    browser_await(browser, "other.document.querySelector('textarea') != null");
    browser_retype(browser, "modern:", "first:");
    browser_await(browser, "other.localStorage['lifeguard/pinning']?.includes('first:')");
    browser_await(browser, "((area) => (area.value = 'second', area.dispatchEvent("
                           "new Event('input'))))(other.document.querySelector('textarea'))");
    browser_await(browser,
                  "other.document.querySelector('.version').textContent.includes('first:')");
    browser_await(browser, "(other.close(), true)");
    open_lesson(*state, "pinning/fix");
    browser_await(browser, "all('textarea')[0].value.includes('first:')");
}

static void an_own_design_is_checked_fixed_and_shared(void **state)
{
    Browser *browser = open_lesson(*state, "design");
    browser_await_text(browser, ".status.deadlock", "5 can freeze it");
    browser_await_text(browser, ".story", "wait for fetch");
    browser_await_text(browser, ".replay .frozen", "");
    browser_click(browser, ".apply", "");
    browser_await_text(browser, ".status.safe", "Safe at any load");

    catch_copies(browser);
    browser_click(browser, ".copy", "Copy a link");
    browser_await(browser, "window.copied !== undefined");
    json_auto_t *link =
        browser_evaluate(browser, "(localStorage.clear(), sessionStorage.clear(), window.copied)");
    browser_open(browser, "%.50s", json_string_value(link));
    browser_await_text(browser, ".verdict", "The link is damaged");
    browser_open(browser, "%s", json_string_value(link));
    browser_await_text(browser, ".status.safe", "Safe at any load");
    browser_await_text(browser, ".editor", "pool: fetch-pool");

    browser_await(browser, "((menu) => (menu.value = 'permit-leak', menu.dispatchEvent(new "
                           "Event('change'))))(all('select')[0])");
    browser_await_text(browser, ".verdict .status.deadlock", "leak");
    browser_await_text(browser, ".version", "pool: fetch-pool");
}

static void a_file_is_opened_and_downloaded(void **state)
{
    struct visit *visit = *state;
    restart_workshop(visit, "'" SOURCE_DIR "/examples/scenarios/jdk-executor.yaml'");
    Browser *browser = open_lesson(visit, "");
    browser_await_text(browser, ".status.deadlock", "16 can freeze it");
    browser_retype(browser, "sleep: 30ms", "sleep: 31ms");
    open_lesson(visit, "design");
    browser_await_text(browser, ".editor", "sleep: 31ms");
    browser_await_text(browser, ".status.deadlock", "");

    browser_await(browser,
                  "((files) => (files.items.add(new File(['pools: ['], 'mine.yml')),"
                  "all('[type=file]')[0].files = files.files,"
                  "all('[type=file]')[0].dispatchEvent(new Event('change'))))(new DataTransfer())");
    browser_await_text(browser, ".verdict", "cannot be read");
    browser_await(
        browser,
        "(URL.createObjectURL = (blob) => (blob.text().then((text) => window.text = text), ''),"
        "HTMLAnchorElement.prototype.click = function () { window.file = this.download; }, true)");
    browser_click(browser, ".download", "");
    browser_await(browser, "window.file == 'mine.yaml' && window.text == 'pools: ['");
}

/* The page's script is one module, so links reach their reader as they do for a user. */
static void a_damaged_link_is_refused_and_replaces_nothing(void **state)
{
    Browser *browser = open_lesson(*state, "design");
    g_autofree char *script = NULL;
    assert_true(g_file_get_contents(SOURCE_DIR "/tests/web/link_fuzz.js", &script, NULL, NULL));
    browser_await(browser,
                  "((() => { %s\n fuzzLinks().catch(String).then((result) => "
                  "window.result = result); })(), true)",
                  script);
    browser_await(browser, "window.result !== undefined");
    json_auto_t *result = browser_evaluate(browser, "window.result");
    assert_string_equal(json_string_value(result), "passed");
}

/* Whether a move was played before the check of `design` had ended. */
static bool plays_during_a_check(const struct visit *visit, const char *design)
{
    Browser *browser = open_lesson(visit, "design");
    browser_await(browser, "(all('textarea')[0].value = 'pools:', true)");
    browser_retype(browser, "pools:", design);
    browser_await(browser, "((ask) => (window.fetch = (path, options) => (window.asked = path, "
                           "ask(path, options)), true))(fetch.bind(window))");
    browser_click(browser, ".check", "");
    browser_await(browser, "window.asked?.includes('tickets') && (window.ticket = asked, "
                           "window.working = all('.working').length, location.hash = "
                           "'core-and-max/play', true)");
    browser_click(browser, ".move:enabled", "Send a request");
    browser_await_text(browser, ".status", "A request");
    browser_await(browser, "(fetch(ticket).then((reply) => window.code = "
                           "reply.status), true)");
    browser_await(browser, "window.code !== undefined");
    json_auto_t *is_during = browser_evaluate(browser, "code == 202 && working == 1");
    return json_is_true(is_during);
}

/* The check uses up its time, of 10 seconds. If the machine stood still for that long, it tries
 * again; a server that made moves wait would fail every time. */
static void a_long_check_shows_that_it_works_and_holds_up_no_move(void **state)
{
    g_autofree char *design = NULL;
    assert_true(g_file_get_contents(SOURCE_DIR "/tests/data/undecided.yaml", &design, NULL, NULL));
    for (int tries = 1; !plays_during_a_check(*state, design); tries++) {
        assert_true(tries < 4);
    }
    restart_workshop(*state, "");
}

/* With the argument "firefox", it takes the main paths in that browser. */
int main(int argc, char **argv)
{
    bool is_firefox = argc > 1 && g_str_equal(argv[1], "firefox");
    if (!test_has_program(is_firefox ? "firefox-esr" : "chromium")) {
        return TEST_SKIPPED;
    }
    signal(SIGPIPE, SIG_IGN);
    const struct CMUnitTest main_paths[] = {
        cmocka_unit_test(a_student_predicts_freezes_and_fixes),
        cmocka_unit_test(an_own_design_is_checked_fixed_and_shared),
        cmocka_unit_test(a_report_is_played_stepped_and_scrubbed),
    };
    const struct CMUnitTest all[] = {
        cmocka_unit_test(a_student_predicts_freezes_and_fixes),
        cmocka_unit_test(a_lucky_order_gets_through),
        cmocka_unit_test(requests_that_time_out_do_not_get_through),
        cmocka_unit_test(the_theme_outlasts_a_reload),
        cmocka_unit_test(every_lesson_draws_its_freeze),
        cmocka_unit_test(a_report_is_played_stepped_and_scrubbed),
        cmocka_unit_test(a_scenarios_text_stays_text),
        cmocka_unit_test(a_game_outlasts_a_server_that_is_down),
        cmocka_unit_test(show_me_leaves_the_goal_and_a_way_back),
        cmocka_unit_test(no_button_moves_on_a_phone),
        cmocka_unit_test(a_student_steals_a_task_under_a_lock),
        cmocka_unit_test(likely_wrong_fixes_are_explained),
        cmocka_unit_test(replaced_drafts_can_be_had_back),
        cmocka_unit_test(a_second_tab_keeps_the_draft_of_the_first),
        cmocka_unit_test(an_own_design_is_checked_fixed_and_shared),
        cmocka_unit_test(a_file_is_opened_and_downloaded),
        cmocka_unit_test(a_damaged_link_is_refused_and_replaces_nothing),
        cmocka_unit_test(a_long_check_shows_that_it_works_and_holds_up_no_move),
    };
    if (is_firefox) {
        return cmocka_run_group_tests(main_paths, visit_in_firefox, visit_end);
    }
    return cmocka_run_group_tests(all, visit_in_chromium, visit_end);
}
