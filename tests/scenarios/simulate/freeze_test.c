/* Freezes: that they are real, when they formed, and how likely they are. */
#include "played.h"

#include "runs/estimates.h"

#include <math.h>

static void the_bug_hides_for_days_at_low_traffic(void **state)
{
    (void)state;
    g_auto(Played) played = play("rare-freeze", NULL, 0);
    const Simulation *result = played.result;
    assert_int_equal(result->verdict, VERDICT_DEADLOCK);
    assert_in_range(result->trouble_ns, 2 * DAY, 20 * DAY);
    assert_int_equal(lg_deadlock_cause(result->report), LG_CAUSE_STARVED_POOL);
    assert_int_equal(result->ending, ENDING_FROZEN);
    assert_int_equal(result->backlog, SIMULATE_FROZEN_TASKS);
    /* Nothing completes after the freeze, so the backlog grows at the load's rate. */
    assert_near((double)(result->elapsed_ns - result->trouble_ns) / DAY, 100000 / 30000.0, 0.02);
}

static void a_leak_freezes_when_the_last_permit_goes(void **state)
{
    (void)state;
    g_auto(Played) played = play("pools: {p: {threads: 1}}\npermits: {k: 3}\n"
                                 "stages: {a: {pool: p, steps: [acquire: k, sleep: 1s, leak: k]}}\n"
                                 "load: [{stage: a, requests: 10}]",
                                 NULL, 0);
    assert_int_equal(played.result->trouble_ns, 3 * NS_PER_S);
    assert_int_equal(played.result->permits[0].lost, 3);
    assert_int_equal(played.result->requests.unfinished, 7);
}

/* The second load keeps some task moving at every instant, so the model never stands still. */
static void a_freeze_in_one_part_is_found_while_the_rest_goes_on(void **state)
{
    (void)state;
    Scenario *scenario =
        scenario_of("shared-pool", "load.0={stage: handle, requests: 1, every: 1ms, after: 2s};"
                                   "stages.other={steps: [sleep: 1s]};"
                                   "load.1={stage: other, requests: 1, every: 500ms}");
    const struct simulate_options options = {.duration_ns = DAY, .stops_at_freeze = true};
    g_auto(Played) played = {scenario, simulate(scenario, &options, NULL)};
    assert_int_equal(played.result->verdict, VERDICT_DEADLOCK);
    assert_int_equal(played.result->ending, ENDING_FROZEN);
    assert_in_range(played.result->trouble_ns, 2 * NS_PER_S, 5 * NS_PER_S);
    assert_in_range(played.result->requests.sent, 1, 10000);
}

static void a_freeze_that_later_requests_break_still_counts(void **state)
{
    (void)state;
    g_auto(Played) played = play("pools: {p: {threads: 1, max_threads: 2, queue: 1}}\n"
                                 "stages: {a: {pool: p, steps: [submit: b, wait: b]},\n"
                                 "         b: {pool: p, steps: [sleep: 1ms]}}\n"
                                 "load: [{stage: a, requests: 1, after: 100ms},\n"
                                 "       {stage: b, requests: 2, every: 1s}]",
                                 NULL, 0);
    assert_int_equal(played.result->verdict, VERDICT_DEADLOCK);
    assert_int_equal(played.result->backlog, 0);
}

static void an_overload_is_stopped_and_is_no_freeze(void **state)
{
    (void)state;
    g_auto(Played) played = play("pools: {p: {threads: 1}}\n"
                                 "stages: {a: {pool: p, steps: [sleep: 1s]}}\n"
                                 "load: [{stage: a, requests: 1, every: 1ms}]",
                                 NULL, DAY);
    assert_int_equal(played.result->ending, ENDING_OVERLOADED);
    assert_int_equal(played.result->verdict, VERDICT_SAFE);
    assert_int_equal(played.result->pools[0].line.peak, SIMULATE_MAX_TASKS - 1);
}

/* Both requests of the first replica hold a connection and want another. The second is busy. */
static const char one_replica_sticks[] =
    "pools: {p: {threads: 9, replicas: 2}}\npermits: {db: {per_replica: 2}}\n"
    "stages:\n"
    "  a: {pool: p, steps: [acquire: db, sleep: 1s, {acquire: db, timeout: 5s}]}\n"
    "  b: {pool: p, steps: [sleep: 1m]}\n"
    "load: [{stage: a, requests: 3}, {stage: b, requests: 2}]";

static void a_stall_in_one_replica_is_found_as_it_forms(void **state)
{
    (void)state;
    g_auto(Played) played = play(one_replica_sticks, NULL, 0);
    const Simulation *result = played.result;
    assert_int_equal(result->verdict, VERDICT_STALL);
    assert_int_equal(result->trouble_ns, NS_PER_S);
    assert_int_equal(result->report->resource_count, 1);
    assert_string_equal(result->report->resources[0].name, "db[1]");

    /* A wait that times out behind slow work is no stall. */
    g_auto(Played) slow = play(one_replica_sticks,
                               "stages.a.steps=[{acquire: db, timeout: 5s}, sleep: 9s];"
                               "load.0.requests=9",
                               0);
    assert_true(slow.result->requests.failed > 0);
    assert_int_equal(slow.result->verdict, VERDICT_SAFE);
}

static void a_pool_that_work_under_way_will_grow_is_not_frozen(void **state)
{
    (void)state;
    static const char design[] = "pools: {p: {threads: 1, max_threads: 2, queue: 1}}\n"
                                 "stages: {a: {steps: [submit: b, sleep: 1s, submit: c]},\n"
                                 "         b: {pool: p, steps: [submit: c, wait: c]},\n"
                                 "         c: {pool: p, steps: []}}\n"
                                 "load: [{stage: a, requests: 1}]";
    g_auto(Played) grown = play(design, NULL, 0);
    assert_int_equal(grown.result->verdict, VERDICT_SAFE);
    g_auto(Played) left = play(design, "stages.a.steps.2=", 0);
    assert_int_equal(left.result->verdict, VERDICT_DEADLOCK);
    assert_int_equal(left.result->trouble_ns, 0);
}

/* Each request loses the one permit with a chance of 1%, so the time to a freeze is geometric. */
static void the_chance_and_the_time_match_a_known_case(void **state)
{
    (void)state;
    g_autoptr(Scenario) scenario =
        scenario_of("permits: {k: 1}\nstages: {a: {steps: [acquire: k, {leak: k, chance: 1%}]}}\n"
                    "load: [{stage: a, requests: 101, every: 1s}]",
                    NULL);
    g_autoptr(Runs) runs =
        simulate_runs(scenario, &(struct simulate_options){.seed = 1}, 2000, NULL);
    const struct estimate *estimates[] = {&runs->chance, &runs->median_ns, &runs->mean_ns};
    const double truths[] = {1 - pow(0.99, 100), 68.0 * NS_PER_S, 99.0 * NS_PER_S};
    for (size_t i = 0; i < G_N_ELEMENTS(truths); i++) {
        assert_true(estimates[i]->low <= truths[i] && truths[i] <= estimates[i]->high);
        assert_near(estimates[i]->high, estimates[i]->low, 0.2);
    }
    const struct run_outcome *last = &runs->outcomes[1999];
    g_autoptr(Simulation) again =
        simulate(scenario, &(struct simulate_options){.seed = last->seed}, NULL);
    assert_int_equal(again->verdict, last->verdict);
    assert_int_equal(again->requests.completed, last->completed);
}

static void intervals_match_their_definitions(void **state)
{
    (void)state;
    assert_near(estimate_chance(0, 10).high, 0.2775, 0.001);
    assert_near(estimate_chance(5, 10).low, 0.2366, 0.001);
    /* Ten events bound a Poisson mean between 4.795 and 18.39. */
    assert_near(estimate_interval(10, 1).high, 1 / 4.795, 0.005);
    assert_near(estimate_interval(10, 1).low, 1 / 18.39, 0.005);
    const double sorted[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
    struct estimate median = estimate_median(sorted, 10);
    assert_true(median.low == 2 && median.value == 5 && median.high == 9);
    assert_true(isinf(estimate_median(sorted, 5).high));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_bug_hides_for_days_at_low_traffic),
        cmocka_unit_test(a_leak_freezes_when_the_last_permit_goes),
        cmocka_unit_test(a_freeze_in_one_part_is_found_while_the_rest_goes_on),
        cmocka_unit_test(a_freeze_that_later_requests_break_still_counts),
        cmocka_unit_test(an_overload_is_stopped_and_is_no_freeze),
        cmocka_unit_test(a_stall_in_one_replica_is_found_as_it_forms),
        cmocka_unit_test(a_pool_that_work_under_way_will_grow_is_not_frozen),
        cmocka_unit_test(the_chance_and_the_time_match_a_known_case),
        cmocka_unit_test(intervals_match_their_definitions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
