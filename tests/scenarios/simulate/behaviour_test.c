/* What the clock adds to the rules, on cases that can be worked out by hand. */
#include "played.h"

#include "engine/timers.h"

#include <string.h>

#define EXACT 1e-6

static const char sleeper[] = "pools: {p: {threads: 2}}\n"
                              "stages: {a: {pool: p, steps: [sleep: 10ms]}}\n"
                              "load: [{stage: a, requests: 6}]";

static void a_burst_waits_its_turn(void **state)
{
    (void)state;
    g_auto(Played) played = play(sleeper, NULL, 0);
    const struct resource_figures *pool = &played.result->pools[0];
    assert_int_equal(played.result->requests.completed, 6);
    assert_int_equal(played.result->elapsed_ns, 30 * NS_PER_MS);
    assert_near(percentile_ms(&played, 50), 20, EXACT);
    assert_near(percentile_ms(&played, 99), 30, EXACT);
    assert_near(pool->mean_wait_ns, 10 * NS_PER_MS, EXACT);
    assert_near(pool->utilisation, 1, EXACT);
    assert_int_equal(pool->line.peak, 4);
}

static void each_way_to_lose_a_request_is_counted(void **state)
{
    (void)state;
    g_auto(Played) rejecting = play(sleeper, "pools.p.queue=1", 0);
    assert_int_equal(rejecting.result->requests.rejected, 3);
    g_auto(Played) dropping = play(sleeper, "pools.p.queue=1;pools.p.when_full=discard-oldest", 0);
    assert_int_equal(dropping.result->requests.dropped, 3);
    assert_int_equal(dropping.result->requests.completed, 3);
    g_auto(Played) failing =
        play(sleeper, "stages.a.steps.1={fail: x, chance: 25%};load.0.requests=20000", 0);
    assert_near((double)failing.result->requests.failed, 5000, 0.05);
    g_auto(Played) unseen = play(sleeper, "stages.b.steps=[fail: x];stages.a.steps.1.submit=b", 0);
    assert_int_equal(unseen.result->requests.completed, 6);
    assert_int_equal(unseen.result->lost_tasks, 6);
}

static void work_that_ends_makes_room_for_an_arrival_at_that_instant(void **state)
{
    (void)state;
    g_auto(Played) played = play(sleeper, "pools.p={threads: 1, queue: 0};load.0.every=10ms", 0);
    assert_int_equal(played.result->requests.completed, 6);
}

/* If they all woke together, this design would look a quarter faster than it is. */
static void equal_sleeps_behave_as_nearly_equal_ones_do(void **state)
{
    (void)state;
    g_auto(Played) equal = play("two-connections-sized", NULL, 0);
    g_auto(Played) near = play("two-connections-sized",
                               "stages.request.steps.1.sleep=4.9ms..5.1ms;"
                               "stages.request.steps.3.sleep=4.9ms..5.1ms",
                               0);
    assert_near(mean_ms(&equal), mean_ms(&near), 0.15);
}

static void at_once_holds_requests_back(void **state)
{
    (void)state;
    g_auto(Played) played = play(sleeper, "load.0.at_once=1;load.0.every=1ms", 0);
    assert_int_equal(played.result->elapsed_ns, 60 * NS_PER_MS);
    assert_int_equal(played.result->requests.held_back, 5);
    assert_near(percentile_ms(&played, 100), 10, EXACT);
}

static void a_timeout_fires_only_while_its_step_waits(void **state)
{
    (void)state;
    g_auto(Played) played =
        play("permits: {k: 1}\n"
             "stages: {a: {steps: [{acquire: k, timeout: 15ms}, sleep: 10ms]}}\n"
             "load: [{stage: a, requests: 3}]",
             NULL, 0);
    assert_int_equal(played.result->requests.completed, 2);
    assert_int_equal(played.result->requests.failed, 1);
    assert_int_equal(played.result->verdict, VERDICT_SAFE);
    assert_near(played.result->permits[0].mean_wait_ns, 25.0 * NS_PER_MS / 3, EXACT);
}

/* Three threads above core work for 10 ms and idle for 40, in each second. */
static void threads_above_core_retire(void **state)
{
    (void)state;
    g_auto(Played) played =
        play("pools: {p: {threads: 1, max_threads: 9, queue: 0, keep_alive: 40ms}}\n"
             "stages: {a: {steps: [{submit: b, count: 4}]}, b: {pool: p, steps: [sleep: 10ms]}}\n"
             "load: [{stage: a, requests: 1, every: 1s}]",
             NULL, 5 * NS_PER_S);
    assert_int_equal(played.result->pools[0].size.peak, 4);
    assert_near(played.result->pools[0].size.mean, 1 + 3 * 0.05, 0.001);
}

static void peaks_change_the_rate_for_their_time(void **state)
{
    (void)state;
    g_auto(Played) played =
        play(sleeper,
             "load.0.rate=20/s;load.0.peaks=[{at: 5m, for: 1m, repeat: 20m, rate: 100/s},"
             "{at: 330s, for: 90s, rate: 50/s}]",
             60 * MINUTE);
    const struct timeline *timeline = &played.result->timeline;
    assert_near(timeline->slice_ns, MINUTE, EXACT);
    int64_t sent = 0;
    for (int minute = 0; minute < 60; minute++) {
        double rate = minute % 20 == 5 ? 100 : minute == 6 ? 50 : 20;
        assert_near((double)timeline->slices[minute].sent, 60 * rate, 0.1);
        sent += timeline->slices[minute].sent;
    }
    assert_int_equal(sent, played.result->requests.sent);
}

static void requests_are_spread_over_replicas(void **state)
{
    (void)state;
    g_auto(Played) even = play(sleeper, "pools.p.replicas=3", 0);
    assert_near(percentile_ms(&even, 100), 10, EXACT);

    g_auto(Played) skewed = play("hot-replicas", NULL, 10 * MINUTE);
    for (int i = 0; i < 10; i++) {
        assert_near(skewed.result->pools[i].used.mean, 33 * (i < 3 ? 0.7 / 3 : 0.3 / 7), 0.05);
    }
    g_auto(Played) level = play("hot-replicas", "load.0.spread=random", 0);
    assert_true(percentile_ms(&skewed, 99) > 2 * percentile_ms(&level, 99));
}

static void a_permit_is_shared_or_for_each_replica(void **state)
{
    (void)state;
    static const char text[] = "pools: {p: {threads: 2, replicas: 3}}\npermits: {k: 1}\n"
                               "stages: {a: {pool: p, steps: [acquire: k, sleep: 10ms]}}\n"
                               "load: [{stage: a, requests: 6}]";
    g_auto(Played) shared = play(text, NULL, 0);
    assert_int_equal(shared.result->elapsed_ns, 60 * NS_PER_MS);
    g_auto(Played) each = play(text, "permits.k={per_replica: 1}", 0);
    assert_int_equal(each.result->elapsed_ns, 20 * NS_PER_MS);

    g_auto(Played) lesson = play("replicas-one-database", NULL, 0);
    assert_int_equal(lesson.result->permits[0].used.peak, 200);
    assert_true(lesson.result->requests.failed > 1000);
    g_auto(Played) fitted = play("replicas-one-database", "pools.app.threads=10", 0);
    assert_int_equal(fitted.result->requests.failed, 0);
}

static void compute_steps_share_each_replicas_quota(void **state)
{
    (void)state;
    static const char text[] = "pools: {p: {threads: 8}}\n"
                               "stages: {a: {pool: p, steps: [compute: 10ms]}}\n"
                               "load: [{stage: a, requests: 4}]";
    static const struct {
        const char *settings;
        double latency_ms;
    } cases[] = {
        {NULL, 10},
        {"cpu_quota=1", 40},
        {"cpu_quota=500m", 80},
        {"cpu_quota=64", 10},
        {"cpu_quota=1;pools.p.replicas=2", 20},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Played) played = play(text, cases[i].settings, 0);
        assert_near(mean_ms(&played), cases[i].latency_ms, EXACT);
    }
    g_auto(Played) many = play("cpu-quota", NULL, 0);
    g_auto(Played) few = play("cpu-quota", "pools.workers.threads=4", 0);
    assert_true(percentile_ms(&few, 99) < percentile_ms(&many, 99) * 0.75);
}

static void a_probe_takes_what_its_page_or_its_step_says(void **state)
{
    (void)state;
    g_auto(Played) page = play(sleeper, "stages.a.steps.0={probe: '/delay/7.5?x'}", 0);
    assert_near(percentile_ms(&page, 1), 7.5, EXACT);
    g_auto(Played) told = play(sleeper, "stages.a.steps.0={probe: 'http://a.test', takes: 3ms}", 0);
    assert_near(percentile_ms(&told, 1), 3, EXACT);
}

static void what_cannot_be_played_is_refused(void **state)
{
    (void)state;
    static const struct {
        const char *settings;
        int64_t duration_ns;
        const char *message;
    } cases[] = {
        {"stages.a.steps.0={probe: 'http://a.test'}", 0, "add 'takes:"},
        {"load.0.requests=3000000", 0, "a burst of 3000000"},
        {NULL, DAY, "--for needs a load with a 'rate'"},
        {"load.0.every=0us", DAY, "shorten --for"},
        {"load.0.every=3650d;load.0.requests=20", 0, "95 years"},
        {"cpu_quota=1m;stages.a.steps.0={compute: 3650d}", 0, "95 years"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Scenario) scenario = scenario_of(sleeper, cases[i].settings);
        g_autoptr(GError) error = NULL;
        const struct simulate_options options = {.duration_ns = cases[i].duration_ns};
        assert_null(simulate(scenario, &options, &error));
        assert_contains(error->message, cases[i].message);
    }
}

static void slips_in_the_new_keys_are_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"stages.a.steps.0.sleep={lognormal: 9ms, p99: 1ms}", "at most 'p99'"},
        {"stages.a.steps.0.sleep={exponential: 9ms, p99: 1s}", "write either"},
        {"stages.a.steps.0.sleep={exponental: 9ms}", "did you mean 'exponential'?"},
        {"load.0.peaks=[{for: 1s, rate: 1/s}]", "'peaks' needs a 'rate'"},
        {"load.0.rate=1/s;load.0.peaks=[{for: 2s, repeat: 1s, rate: 9/s}]", "longer than 'for'"},
        {"load.0.spread=random", "'spread' needs replicas"},
        {"permits.k={per_replica: 1}", "'per_replica' needs replicas"},
        {"pools.p.replicas=2;load.0.spread={hot: 2, share: 9%}", "fewer than the 2 replicas"},
        {"pools.p.replicas=2;pools.q={threads: 1, replicas: 3}", "the same number"},
        {"pools.p.replicas=2;pools.q.threads=1;stages.b={pool: q, steps: [submit: a]}",
         "belongs to no replica"},
        {"pools.p.replicas=2;stages.a[2]={steps: []}", "which is taken"},
        {"cpu_quota=0", "is not a CPU quota"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(GStrv) settings = g_strsplit(cases[i][0], ";", -1);
        g_autoptr(GError) error = NULL;
        assert_null(
            scenario_parse(sleeper, strlen(sleeper), "x", (const char *const *)settings, &error));
        assert_contains(error->message, cases[i][1]);
    }
}

static void timers_come_out_in_order_whatever_is_cancelled(void **state)
{
    (void)state;
    enum {
        COUNT = 2000
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct timers timers = {.can_cancel = true};
    int64_t due_ns[COUNT];
    for (int i = 0; i < COUNT; i++) {
        timers_add(&timers, i, due_ns[i] = g_rand_int_range(random, 0, 300));
    }
    for (int i = 0; i < COUNT; i += 2) {
        timers_cancel(&timers, i);
    }
    assert_int_equal(timers.count, COUNT / 2);
    for (int64_t last = -1; timers.count > 0;) {
        int owner = timers_pop(&timers);
        assert_true(owner % 2 == 1 && due_ns[owner] * COUNT + owner > last);
        last = due_ns[owner] * COUNT + owner;
    }
    timers_clear(&timers);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_burst_waits_its_turn),
        cmocka_unit_test(each_way_to_lose_a_request_is_counted),
        cmocka_unit_test(work_that_ends_makes_room_for_an_arrival_at_that_instant),
        cmocka_unit_test(equal_sleeps_behave_as_nearly_equal_ones_do),
        cmocka_unit_test(at_once_holds_requests_back),
        cmocka_unit_test(a_timeout_fires_only_while_its_step_waits),
        cmocka_unit_test(threads_above_core_retire),
        cmocka_unit_test(peaks_change_the_rate_for_their_time),
        cmocka_unit_test(requests_are_spread_over_replicas),
        cmocka_unit_test(a_permit_is_shared_or_for_each_replica),
        cmocka_unit_test(compute_steps_share_each_replicas_quota),
        cmocka_unit_test(a_probe_takes_what_its_page_or_its_step_says),
        cmocka_unit_test(what_cannot_be_played_is_refused),
        cmocka_unit_test(slips_in_the_new_keys_are_refused),
        cmocka_unit_test(timers_come_out_in_order_whatever_is_cancelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
