/* Holds the simulator to the results of queueing theory. */
#include "played.h"

#include <math.h>

#define TOLERANCE 0.02

static const char queue[] = "pools: {p: {threads: 1}}\n"
                            "stages: {a: {pool: p, steps: [sleep: {exponential: 10ms}]}}\n"
                            "load: [{stage: a, requests: 1000000, rate: 50/s}]";

/* The chance that all servers are busy where nobody waits. `offered` is in erlangs. */
static double erlang_b(int servers, double offered)
{
    double blocked = 1;
    for (int n = 1; n <= servers; n++) {
        blocked = offered * blocked / (n + offered * blocked);
    }
    return blocked;
}

static double erlang_c_wait_ms(int servers, double offered, double service_ms)
{
    double blocked = erlang_b(servers, offered);
    double waits = blocked / (1 - offered / servers * (1 - blocked));
    return waits * service_ms / (servers - offered);
}

static void assert_wait(const struct resource_figures *figures, double expected_ms)
{
    double wait_ms = figures->mean_wait_ns / NS_PER_MS;
    print_message("mean wait %.4f ms, in theory %.4f ms: %+.2f%%\n", wait_ms, expected_ms,
                  100 * (wait_ms / expected_ms - 1));
    assert_near(wait_ms, expected_ms, TOLERANCE);
}

static void one_thread_agrees_with_erlang_c(void **state)
{
    (void)state;
    g_auto(Played) played = play(queue, NULL, 0);
    assert_wait(&played.result->pools[0], erlang_c_wait_ms(1, 0.5, 10));
    assert_near(played.result->pools[0].utilisation, 0.5, TOLERANCE);
    /* The time in an M/M/1 system is itself exponential. */
    assert_near(percentile_ms(&played, 50), 20 * log(2), TOLERANCE);
    assert_near(percentile_ms(&played, 99), 20 * log(100), TOLERANCE);
}

static void a_pool_agrees_with_erlang_c(void **state)
{
    (void)state;
    g_auto(Played) played =
        play(queue, "pools.p.threads=5;load.0.rate=350/s;load.0.requests=3000000", 0);
    double expected_ms = erlang_c_wait_ms(5, 3.5, 10);
    assert_wait(&played.result->pools[0], expected_ms);
    assert_near(mean_ms(&played) - 10, expected_ms, TOLERANCE);
}

static void permits_agree_with_erlang_c(void **state)
{
    (void)state;
    g_auto(Played) played = play("permits: {k: 2}\n"
                                 "stages: {a: {steps: [acquire: k, sleep: {exponential: 10ms}]}}\n"
                                 "load: [{stage: a, requests: 1000000, rate: 120/s}]",
                                 NULL, 0);
    assert_wait(&played.result->permits[0], erlang_c_wait_ms(2, 1.2, 10));
}

static void rejections_agree_with_erlang_b(void **state)
{
    (void)state;
    g_auto(Played) played =
        play(queue, "pools.p={threads: 4, queue: 0};load.0.rate=300/s;load.0.requests=300000", 0);
    assert_near((double)played.result->requests.rejected / 300000, erlang_b(4, 3), TOLERANCE);
}

static void other_durations_agree_with_pollaczek_khinchine(void **state)
{
    (void)state;
    double sigma = log(4) / 2.32635;
    const struct {
        const char *setting;
        double mean_ms;
        double mean_square;
    } cases[] = {
        {"stages.a.steps.0.sleep=10ms", 10, 100},
        {"stages.a.steps.0.sleep=2ms..18ms", 10, 100 + 16.0 * 16 / 12},
        {"stages.a.steps.0.sleep={lognormal: 8ms, p99: 32ms}", 8 * exp(sigma * sigma / 2),
         64 * exp(2 * sigma * sigma)},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Played) played = play(queue, cases[i].setting, 0);
        double per_ms = 0.05;
        assert_wait(&played.result->pools[0],
                    per_ms * cases[i].mean_square / (2 * (1 - per_ms * cases[i].mean_ms)));
    }
}

/* Under processor sharing, only the mean of the work matters. A queue would give 15 ms here. */
static void a_quota_agrees_with_processor_sharing(void **state)
{
    (void)state;
    g_auto(Played) played = play("cpu_quota: 1\nstages: {a: {steps: [compute: 10ms]}}\n"
                                 "load: [{stage: a, requests: 300000, rate: 50/s}]",
                                 NULL, 0);
    assert_near(mean_ms(&played), 10 / (1 - 0.5), TOLERANCE);
    assert_near(played.result->cpu_utilisation, 0.5, TOLERANCE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_thread_agrees_with_erlang_c),
        cmocka_unit_test(a_pool_agrees_with_erlang_c),
        cmocka_unit_test(permits_agree_with_erlang_c),
        cmocka_unit_test(rejections_agree_with_erlang_b),
        cmocka_unit_test(other_durations_agree_with_pollaczek_khinchine),
        cmocka_unit_test(a_quota_agrees_with_processor_sharing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
