/* What an unsteered run does with each part of the scenario format. */
#include "play.h"
#include "support/test.h"

typedef struct {
    Scenario *scenario;
    RunResult *result;
} Played;

static void played_clear(Played *played)
{
    run_result_destroy(played->result);
    scenario_destroy(played->scenario);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Played, played_clear)

static Played play_text(const char *text)
{
    struct run_options options = run_options_default();
    Scenario *scenario = scenario_from(text);
    return (Played){scenario, play(scenario, &options)};
}

static Played play_built_in(const char *name, lg_on_deadlock policy)
{
    struct run_options options = run_options_default();
    options.speed = 100;
    options.on_deadlock = policy;
    Scenario *scenario = built_in(name, NULL);
    return (Played){scenario, play(scenario, &options)};
}

static void a_burst_is_queued_before_any_of_it_runs(void **state)
{
    (void)state;
    g_auto(Played) played = play_text("pools: {p: {threads: 2, queue: 3}}\n"
                                      "stages: {a: {pool: p, steps: [compute: 1us]}}\n"
                                      "load: [{stage: a, requests: 50}]");
    assert_int_equal(played.result->totals.requests.completed, 5);
    assert_int_equal(played.result->totals.requests.rejected, 45);
}

static void a_request_frees_its_thread_before_the_next_arrives(void **state)
{
    (void)state;
    g_auto(Played) played = play_text("pools: {p: {threads: 1, queue: 0}}\n"
                                      "stages: {a: {pool: p, steps: [compute: 1us]}}\n"
                                      "load: [{stage: a, requests: 500, at_once: 1}]");
    assert_int_equal(played.result->totals.requests.completed, 500);
}

static void dropped_requests_stop_counting_and_are_no_deadlock(void **state)
{
    (void)state;
    g_auto(Played) played =
        play_text("pools: {p: {threads: 1, queue: 1, when_full: discard-oldest}}\n"
                  "stages: {a: {pool: p, steps: [sleep: 1ms]}}\n"
                  "load: [{stage: a, requests: 40, at_once: 3}]");
    const struct task_counts *requests = &played.result->totals.requests;
    assert_int_equal(played.result->verdict, VERDICT_SAFE);
    assert_true(requests->dropped > 0);
    assert_int_equal(requests->completed + requests->dropped, 40);
}

static void a_full_pool_runs_a_request_on_its_own_thread(void **state)
{
    (void)state;
    g_auto(Played) played = play_text("pools: {p: {threads: 1, queue: 0, when_full: caller-runs}}\n"
                                      "stages: {a: {pool: p, steps: [sleep: 1ms]}}\n"
                                      "load: [{stage: a, requests: 6}]");
    assert_int_equal(played.result->totals.requests.completed, 6);
    assert_int_equal(played.result->pools[0].completed, 1);
}

static void failure_reaches_a_parent_through_wait_and_call_alone(void **state)
{
    (void)state;
    g_auto(Played) played = play_text("stages:\n"
                                      "  waits: {steps: [submit: bad, wait: bad, submit: never]}\n"
                                      "  calls: {steps: [call: bad, submit: never]}\n"
                                      "  forgets: {steps: [submit: bad]}\n"
                                      "  bad: {steps: [fail: no]}\n"
                                      "  never: {steps: [sleep: 1us]}\n"
                                      "load: [{stage: waits, requests: 1}, {stage: calls, "
                                      "requests: 1}, {stage: forgets, requests: 1}]");
    const struct stage_figures *stages = played.result->stages;
    assert_int_equal(stages[0].tasks.failed, 1);
    assert_int_equal(stages[1].tasks.failed, 1);
    assert_int_equal(stages[2].tasks.completed, 1);
    assert_int_equal(stages[4].tasks.sent, 0);
}

static void a_once_stage_has_one_task(void **state)
{
    (void)state;
    g_auto(Played) played = play_text("stages:\n"
                                      "  user: {steps: [submit: cache, wait: cache]}\n"
                                      "  cache: {once: true, steps: [sleep: 2ms]}\n"
                                      "load: [{stage: user, requests: 20}]");
    assert_int_equal(played.result->stages[0].tasks.completed, 20);
    assert_int_equal(played.result->stages[1].tasks.sent, 1);
}

static uint64_t failures_with_seed(const Scenario *scenario, uint64_t seed)
{
    struct run_options options = run_options_default();
    options.seed = seed;
    g_autoptr(RunResult) result = play(scenario, &options);
    return result->totals.requests.failed;
}

static void chance_follows_the_seed_however_threads_interleave(void **state)
{
    (void)state;
    g_autoptr(Scenario) scenario =
        scenario_from("pools: {p: {threads: 4}}\n"
                      "stages: {a: {pool: p, steps: [{fail: unlucky, chance: 25%}]}}\n"
                      "load: [{stage: a, requests: 2000, rate: 1000000/s}]");
    uint64_t failures = failures_with_seed(scenario, 7);
    assert_in_range(failures, 420, 580);
    assert_int_equal(failures_with_seed(scenario, 7), failures);
    assert_int_not_equal(failures_with_seed(scenario, 8), failures);
}

static void a_permit_that_is_handed_over_covers_the_work(void **state)
{
    (void)state;
    struct run_options options = run_options_default();
    options.speed = 100;
    g_autoptr(Scenario) scenario =
        built_in("early-release", "stages.dispatch.steps.1.hand_over=upstream");
    g_autoptr(RunResult) result = play(scenario, &options);
    assert_in_range(result->stages[1].peak_active, 1, 3);
    assert_in_range(result->permits[0].peak_in_use, 1, 3);
    assert_int_equal(result->permits[0].in_use, 0);
}

static void peaks_are_those_of_the_frozen_state(void **state)
{
    (void)state;
    g_auto(Played) played = play_text("permits: {k: 3}\n"
                                      "stages: {a: {steps: [{acquire: k, count: 4}]}}\n"
                                      "load: [{stage: a, requests: 7}]");
    assert_true(played.result->frozen);
    assert_int_equal(played.result->permits[0].peak_in_use, 3);
    assert_int_equal(played.result->stages[0].peak_active, 7);
}

static void a_freeze_ends_a_long_load(void **state)
{
    (void)state;
    g_auto(Played) played = play_text("permits: {k: 2}\n"
                                      "stages: {a: {steps: [acquire: k, leak: k]}}\n"
                                      "load: [{stage: a, requests: 1000000000, every: 1ms}]");
    assert_true(played.result->frozen);
    assert_int_equal(played.result->permits[0].lost, 2);
    assert_true(played.result->unsent > 0);
}

static void a_freeze_that_other_work_thaws_is_not_reported(void **state)
{
    (void)state;
    g_auto(Played) played =
        play_text("pools: {p: {threads: 1, max_threads: 2, queue: 1}}\n"
                  "stages:\n"
                  "  a: {pool: p, steps: [submit: b, wait: b]}\n"
                  "  b: {pool: p, steps: [sleep: 1us]}\n"
                  "  late: {steps: [sleep: 100ms, submit: b]}\n"
                  "load: [{stage: a, requests: 1}, {stage: late, requests: 1}]");
    assert_int_equal(played.result->verdict, VERDICT_SAFE);
    assert_null(played.result->report);
}

static void a_certain_deadlock_is_the_verdict_while_other_work_moves(void **state)
{
    (void)state;
    g_autoptr(Scenario) scenario =
        scenario_from("permits: {k: 1}\n"
                      "stages: {a: {steps: [{acquire: k, count: 2}]}, b: {steps: [sleep: 1h]}}\n"
                      "load: [{stage: a, requests: 1}, {stage: b, requests: 1}]");
    struct run_options options = run_options_default();
    g_autoptr(Run) run = run_create(scenario, &options, NULL);
    while (!lg_deadlock_find(NULL)) {
        assert_false(run_advance(run, LG_MS(1)));
    }
    g_autoptr(RunResult) result = run_conclude(run, NULL);
    assert_int_equal(result->verdict, VERDICT_DEADLOCK);
    assert_true(result->interrupted);
}

static void a_resize_lets_a_frozen_run_go_on(void **state)
{
    (void)state;
    g_autoptr(Scenario) scenario = built_in("shared-pool", NULL);
    struct run_options options = run_options_default();
    options.speed = 1000;
    g_autoptr(Run) run = run_create(scenario, &options, NULL);
    assert_true(run_advance(run, LG_FOREVER));
    g_autoptr(RunResult) frozen = run_conclude(run, NULL);
    assert_false(run_has_thawed(run));

    assert_int_equal(lg_pool_resize_by_id(frozen->pools[0].id, &(lg_pool_sizes){.threads = 6}),
                     LG_OK);
    assert_true(run_has_thawed(run));
    assert_true(run_advance(run, LG_FOREVER));
    g_autoptr(RunResult) freed = run_conclude(run, NULL);
    assert_int_equal(freed->totals.requests.completed, 5);
    assert_false(freed->frozen);
}

static void the_longest_chain_of_calls_fits_a_virtual_thread(void **state)
{
    (void)state;
    g_autoptr(GString) text = g_string_new("pools: {p: {threads: 1, on_wait: suspend}}\n"
                                           "load: [{stage: s1, requests: 1}]\nstages:\n");
    for (int i = 1; i < SCENARIO_MAX_STAGES; i++) {
        g_string_append_printf(text, "  s%d: {pool: p, steps: [call: s%d]}\n", i, i + 1);
    }
    g_string_append_printf(text, "  s%d: {steps: [sleep: 1us]}", SCENARIO_MAX_STAGES);
    g_auto(Played) played = play_text(text->str);
    assert_int_equal(played.result->totals.requests.completed, 1);
}

static void replicas_share_one_load(void **state)
{
    (void)state;
    g_auto(Played) played = play_text("pools: {p: {threads: 2, replicas: 3}}\ncpu_quota: 0.5\n"
                                      "stages: {a: {pool: p, steps: [compute: 100us]}}\n"
                                      "load: [{stage: a, requests: 12, at_once: 4}]");
    assert_int_equal(played.result->totals.requests.completed, 12);
    assert_int_equal(played.result->pools[2].completed, 4);
}

static void a_timeout_that_ends_a_freeze_is_a_stall(void **state)
{
    (void)state;
    struct run_options options = run_options_default();
    options.speed = 10;
    g_autoptr(Scenario) scenario = built_in("timed-wait", NULL);
    g_autoptr(RunResult) result = play(scenario, &options);
    assert_int_equal(result->verdict, VERDICT_STALL);
    assert_true(result->totals.requests.failed > 0);
}

static void the_fail_policy_gives_up_one_request(void **state)
{
    (void)state;
    g_auto(Played) played = play_built_in("shared-pool", LG_ON_DEADLOCK_FAIL);
    assert_int_equal(played.result->verdict, VERDICT_DEADLOCK);
    assert_false(played.result->frozen);
    assert_int_equal(played.result->totals.requests.failed, 1);
    assert_int_equal(played.result->totals.requests.completed, 4);
}

static void the_rescue_policy_serves_every_request(void **state)
{
    (void)state;
    g_auto(Played) played = play_built_in("shared-pool", LG_ON_DEADLOCK_RESCUE);
    assert_int_equal(played.result->report->remedy, LG_REMEDY_LENT_THREAD);
    assert_int_equal(played.result->totals.requests.completed, 5);
}

static void note_event(const struct run_event *event, void *context)
{
    static const char *const names[] = {"submit", "start", "wait", "resume", "probe", "end"};
    if (event->parent == 0 && event->kind <= RUN_EVENT_END) {
        g_string_append_printf(context, "%s@%s ", names[event->kind],
                               event->pool != NULL ? event->pool : "load");
    }
}

static void the_stream_tells_a_task_in_order(void **state)
{
    (void)state;
    g_autoptr(GString) story = g_string_new(NULL);
    g_autoptr(Scenario) scenario = scenario_from("pools: {p: {threads: 1}}\n"
                                                 "stages: {a: {pool: p, steps: [sleep: 200ms]}}\n"
                                                 "load: [{stage: a, requests: 1}]");
    struct run_options options = run_options_default();
    options.listener = (struct run_listener){note_event, story};
    run_result_destroy(play(scenario, &options));
    assert_string_equal(story->str, "submit@load start@p wait@p resume@p end@p ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_burst_is_queued_before_any_of_it_runs),
        cmocka_unit_test(a_request_frees_its_thread_before_the_next_arrives),
        cmocka_unit_test(dropped_requests_stop_counting_and_are_no_deadlock),
        cmocka_unit_test(a_full_pool_runs_a_request_on_its_own_thread),
        cmocka_unit_test(failure_reaches_a_parent_through_wait_and_call_alone),
        cmocka_unit_test(a_once_stage_has_one_task),
        cmocka_unit_test(chance_follows_the_seed_however_threads_interleave),
        cmocka_unit_test(a_permit_that_is_handed_over_covers_the_work),
        cmocka_unit_test(peaks_are_those_of_the_frozen_state),
        cmocka_unit_test(a_freeze_ends_a_long_load),
        cmocka_unit_test(a_freeze_that_other_work_thaws_is_not_reported),
        cmocka_unit_test(a_certain_deadlock_is_the_verdict_while_other_work_moves),
        cmocka_unit_test(a_resize_lets_a_frozen_run_go_on),
        cmocka_unit_test(the_longest_chain_of_calls_fits_a_virtual_thread),
        cmocka_unit_test(replicas_share_one_load),
        cmocka_unit_test(a_timeout_that_ends_a_freeze_is_a_stall),
        cmocka_unit_test(the_fail_policy_gives_up_one_request),
        cmocka_unit_test(the_rescue_policy_serves_every_request),
        cmocka_unit_test(the_stream_tells_a_task_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
