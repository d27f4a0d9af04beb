/* Each lesson can be frozen and solved, tells the truth, and cannot be solved by cheating. */
#include "check/check.h"
#include "pages.h"
#include "student.h"
#include "support/test.h"

#include <string.h>

static void every_start_fails_and_every_answer_passes(void **state)
{
    json_auto_t *lessons = student_lessons(*state);
    assert_true(json_array_size(lessons) >= 10);
    for (size_t i = 0; i < json_array_size(lessons); i++) {
        const char *id = text_at(lessons, "%zu.id", i);
        print_message("%s\n", id);
        json_auto_t *start = student_check(*state, id, text_at(lessons, "%zu.design", i));
        assert_true(json_is_false(json_at(start, "passed")));
        assert_non_null(json_at(start, "playback.frames.-1.freeze"));
        assert_true(int_at(start, "problems.-1.line") > 0);

        json_auto_t *answer = student_check(*state, id, text_at(lessons, "%zu.fix.answer", i));
        assert_true(json_is_true(json_at(answer, "passed")));
        assert_int_equal(json_array_size(json_at(answer, "problems")),
                         json_array_size(json_at(lessons, "%zu.rules", i)));
    }
}

static bool has_element(const json_t *array, const char *key, const json_t *wanted)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        if (json_equal(json_at(array, "%zu%s", i, key), wanted)) {
            return true;
        }
    }
    return false;
}

static void every_lesson_has_all_its_words(void **state)
{
    static const char *const keys[] = {
        "title",     "story",    "predict.question", "predict.reveal", "play.goal",
        "play.hint", "fix.task", "fix.hint",         "fix.why",        "fix.moral"};
    json_auto_t *lessons = student_lessons(*state);
    for (size_t i = 0; i < json_array_size(lessons); i++) {
        for (size_t k = 0; k < G_N_ELEMENTS(keys); k++) {
            assert_non_null(text_at(lessons, "%zu.%s", i, keys[k]));
        }
        assert_true(has_element(json_at(lessons, "%zu.predict.choices", i), "",
                                json_at(lessons, "%zu.predict.answer", i)));
    }
}

/* A choice is a button on a card, so the card must be among the few that a frame shows. */
static void assert_choices_can_be_clicked(const json_t *position)
{
    for (size_t i = 0; i < json_array_size(json_at(position, "choices")); i++) {
        const json_t *task = json_at(position, "choices.%zu.task", i);
        assert_true(task == NULL || has_element(json_at(position, "playback.cards"), ".id", task));
    }
}

static void every_lesson_can_be_frozen_by_the_moves_on_offer(void **state)
{
    json_auto_t *lessons = student_lessons(*state);
    for (size_t i = 0; i < json_array_size(lessons); i++) {
        const char *id = text_at(lessons, "%zu.id", i);
        json_auto_t *moves = json_array();
        json_auto_t *position = student_play(*state, id, moves);
        json_auto_t *solution = json_incref(json_at(position, "solution"));
        assert_in_range(json_array_size(solution), 1, 20);
        for (size_t m = 0; m < json_array_size(solution); m++) {
            assert_true(json_is_null(json_at(position, "freeze")));
            assert_true(
                has_element(json_at(position, "choices"), ".move", json_array_get(solution, m)));
            assert_choices_can_be_clicked(position);
            json_array_append(moves, json_array_get(solution, m));
            json_decref(position);
            position = student_play(*state, id, moves);
        }
        assert_string_equal(text_at(position, "freeze.verdict"),
                            strcmp(id, "timeouts") == 0 ? "stall" : "deadlock");
    }
}

/* The lesson's design, with each `from` replaced. */
static char *edited(const Workshop *workshop, const char *id, const char *from, const char *to)
{
    json_auto_t *lessons = student_lessons(workshop);
    size_t i = 0;
    while (strcmp(text_at(lessons, "%zu.id", i), id) != 0) {
        i++;
    }
    GString *design = g_string_new(text_at(lessons, "%zu.design", i));
    assert_contains(design->str, from);
    g_string_replace(design, from, to, 0);
    return g_string_free(design, FALSE);
}

static void the_checker_agrees_with_each_reveal(void **state)
{
    static const struct {
        const char *lesson, *from, *to;
        int64_t min_requests;
    } claims[] = {
        {"shared-pool", "load", "load", 3},
        {"bigger-pool", "threads: 4", "threads: 200", 200},
        {"pool-for-each-stage", "load", "load", 2},
        {"inline", "load", "load", 1},
        {"core-and-max", "load", "load", 2},
        {"two-services", "load", "load", 4},
        {"two-services", "  - {stage: bill, requests: 2}\n", "", CHECK_NEVER},
        {"two-services", "  - {stage: order, requests: 2}\n", "", CHECK_NEVER},
        {"two-connections", "load", "load", 3},
        {"two-connections", "db: 3", "db: 4", CHECK_NEVER},
        {"virtual-threads", "load", "load", 2},
        {"leak", "db: 2", "db: 100", 101},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(claims); i++) {
        g_autofree char *text = edited(*state, claims[i].lesson, claims[i].from, claims[i].to);
        g_autoptr(Scenario) scenario = scenario_parse(text, strlen(text), "claim", NULL, NULL);
        g_autoptr(CheckResult) result = check_scenario(scenario, NULL);
        assert_int_equal(check_min_requests(result), claims[i].min_requests);
    }
}

struct attempt {
    const char *lesson, *from, *to;
    const char *complaint;
};

#define FETCH_BEGINS "  fetch:\n    pool: jvm\n    steps:\n"
#define FETCH_ACQUIRES "- wait: fetch\n" FETCH_BEGINS "      - acquire: limit\n"

static const struct attempt cheats[] = {
    {"shared-pool", "      - wait: fetch\n", "", "still needs the result of `fetch`"},
    {"shared-pool", "- wait: fetch", "- {wait: fetch, timeout: 1s}", "can still stall"},
    {"shared-pool", "- submit: fetch", "- {submit: fetch, chance: 0%}", "must start `fetch`"},
    {"shared-pool", "- submit: fetch", "- {fail: no, chance: 1%}\n      - submit: fetch",
     "not served"},
    {"shared-pool", "probe: /delay/500", "sleep: 1ms", "must still do its `probe`"},
    {"shared-pool", "handle", "other", "The stage `handle` is gone"},
    {"shared-pool", "requests: 3", "requests: 2", "must stay"},
    {"shared-pool", "stage: handle", "stage: fetch", "must stay"},
    {"shared-pool", "requests: 3", "requests: 3, at_once: 1", "cannot hold requests back"},
    {"shared-pool", "  handle:\n", "  handle:\n    once: true\n", "a `handle` of its own"},
    {"shared-pool", "threads: 3", "threads: 5", "over 4"},
    {"shared-pool", "threads: 3", "threads: 3, queue: 0, max_threads: unlimited", "over 4"},
    {"shared-pool", "threads: 3", "threads: 3, queue: 0", "turned away"},
    {"shared-pool", "  fetch:\n    pool: shared\n", "  fetch:\n", "takes a new thread"},
    {"shared-pool", "- submit: fetch", "- {submit: fetch, count: 1000000}",
     "more tasks than before"},
    {"shared-pool", "[probe", "[{sleep: 1ms, count: 12}, probe", "more than 12 steps"},
    {"shared-pool", "load:", "  more: {steps: [sleep: 1ms]}\nload:", "a new stage"},
    {"shared-pool", "threads: 3", "threads: 1, replicas: 3", "no `replicas`"},
    {"bigger-pool", "requests: 50", "requests: 50, at_once: 2", "more requests waiting"},
    {"bigger-pool", "requests: 50", "requests: 50, at_once: 4", "can still freeze"},
    {"bigger-pool", "threads: 4", "threads: 4, on_wait: help", "submitter's thread"},
    {"bigger-pool", "threads: 4", "threads: 4, on_wait: suspend", "later lesson"},
    {"bigger-pool", "pools:\n", "pools:\n  more: {threads: 1}\n", "one pool too many"},
    {"pool-for-each-stage", "submit: sign, wait: sign", "call: sign", "a task of its own"},
    {"inline", "count: 2", "count: 1", "as often as before"},
    {"timeouts", "{wait: fetch, timeout: 30s}", "wait: fetch", "must keep its timeout"},
    {"core-and-max", "threads: 2", "threads: 8", "too many core"},
    {"two-services", "price: {pool: shop", "price: {pool: bank", "different servers"},
    {"two-services", "  - {stage: bill, requests: 2}\n", "", "added or removed"},
    {"two-connections", "db: 3", "db: 4", "may not grow to 4"},
    {"two-connections", "- acquire: db   # the audit", "#", "hold 2 of `db`"},
    {"two-connections", "- sleep", "- release: db\n      - sleep", "hold 2 of `db`"},
    {"virtual-threads", "      - acquire: limit\n", "", "hold 1 of `limit`"},
    {"virtual-threads", FETCH_ACQUIRES, "- release: limit\n      - wait: fetch\n" FETCH_BEGINS,
     "hold 1 of `limit`"},
    {"virtual-threads", FETCH_ACQUIRES, "- {wait: fetch, timeout: 1s}\n" FETCH_BEGINS,
     "hold 1 of `limit`"},
    {"pinning", ", on_wait: suspend", "", "must keep `on_wait: suspend`"},
    {"shared-pool", "- wait: fetch", "- {wait: fetch, timeout: 1s}", "A timed wait does not help"},
    {"two-connections", "- acquire: db   # the transaction\n      - acquire: db",
     "- {acquire: db, count: 2}", "one at a time"},
    {"stealing", "      - acquire: cache\n", "", "hold 1 of `cache`"},
    {"leak", "db: 2", "db: 100", "With more requests, it can still freeze"},
};

static void cheats_are_refused_with_the_reason(void **state)
{
    for (size_t i = 0; i < G_N_ELEMENTS(cheats); i++) {
        const struct attempt *cheat = &cheats[i];
        g_autofree char *design = edited(*state, cheat->lesson, cheat->from, cheat->to);
        json_auto_t *judgement = student_check(*state, cheat->lesson, design);
        assert_true(json_is_false(json_at(judgement, "passed")));
        json_object_del(judgement, "playback");
        char *text = json_dumps(judgement, 0);
        assert_contains(text, cheat->complaint);
        free(text);
    }
}

static const struct attempt other_fixes[] = {
    {"shared-pool", "- submit: fetch\n      - wait: fetch", "- call: fetch", NULL},
    {"shared-pool", "threads: 3", "threads: 1, on_wait: suspend", NULL},
    {"shared-pool", "threads: 3", "threads: 3, queue: 0, when_full: caller-runs", NULL},
    {"inline", "threads: 3", "threads: 3, on_wait: help", NULL},
    {"inline", "threads: 3", "threads: 3, on_wait: help-own", NULL},
    {"stealing", "on_wait: help", "on_wait: help-own", NULL},
    {"two-connections", "db: 3\nstages:\n  pay:\n    pool: http\n    steps:\n",
     "db: 3\n  gate: 2\nstages:\n  pay:\n    pool: http\n    steps:\n      - acquire: gate\n",
     NULL},
    {"virtual-threads", "- wait: fetch", "- release: limit\n      - wait: fetch", NULL},
    {"virtual-threads", FETCH_ACQUIRES, "- wait: fetch\n" FETCH_BEGINS, NULL},
    {"virtual-threads", "- submit: fetch\n      " FETCH_ACQUIRES,
     "- {submit: fetch, hand_over: limit}\n      - sleep: 1ms\n      - wait: fetch\n" FETCH_BEGINS,
     NULL},
    {"leak", "      - {leak: db, chance: 1%}\n", "", NULL},
};

static void honest_fixes_pass_though_they_are_not_the_answer(void **state)
{
    for (size_t i = 0; i < G_N_ELEMENTS(other_fixes); i++) {
        const struct attempt *fix = &other_fixes[i];
        g_autofree char *design = edited(*state, fix->lesson, fix->from, fix->to);
        json_auto_t *judgement = student_check(*state, fix->lesson, design);
        if (!json_is_true(json_at(judgement, "passed"))) {
            fail_msg("this fix was refused:\n%s", design);
        }
    }
}

static void a_fix_for_a_small_load_is_shown_frozen_under_a_greater(void **state)
{
    g_autofree char *design = edited(*state, "leak", "db: 2", "db: 100");
    json_auto_t *judgement = student_check(*state, "leak", design);
    assert_contains(text_at(judgement, "margin"), "101 can freeze it");
    assert_int_equal(int_at(judgement, "problems.-1.line"), 11);
    assert_int_equal(int_at(judgement, "playback.frames.-1.permits.0.lost"), 100);
    assert_string_equal(text_at(judgement, "playback.frames.-1.freeze.verdict"), "deadlock");
}

static void a_slip_is_reported_at_its_line(void **state)
{
    g_autofree char *design = edited(*state, "shared-pool", "wait: fetch", "wait: fech");
    json_auto_t *judgement = student_check(*state, "shared-pool", design);
    assert_int_equal(int_at(judgement, "error.line"), 8);
    assert_true(g_str_has_prefix(text_at(judgement, "error.message"), "the stage 'fech'"));

    json_auto_t *empty = student_check(*state, "shared-pool", "");
    assert_non_null(text_at(empty, "error.message"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_start_fails_and_every_answer_passes),
        cmocka_unit_test(every_lesson_has_all_its_words),
        cmocka_unit_test(every_lesson_can_be_frozen_by_the_moves_on_offer),
        cmocka_unit_test(the_checker_agrees_with_each_reveal),
        cmocka_unit_test(cheats_are_refused_with_the_reason),
        cmocka_unit_test(honest_fixes_pass_though_they_are_not_the_answer),
        cmocka_unit_test(a_fix_for_a_small_load_is_shown_frozen_under_a_greater),
        cmocka_unit_test(a_slip_is_reported_at_its_line),
    };
    return cmocka_run_group_tests(tests, student_arrive, student_leave);
}
