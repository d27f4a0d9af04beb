/* Holds the simulator against real threads, in what a busy machine cannot change. The benchmark
 * compares their latencies in full. */
#include "played.h"

#include "run/run.h"

#define SPEED 50
#define FIXED_FETCH "stages.fetch.steps.0.probe=/delay/500;"

static RunResult *run_for_real(const Scenario *scenario)
{
    struct run_options options = run_options_default();
    options.speed = SPEED;
    g_autoptr(Run) run = run_create(scenario, &options, NULL);
    assert_non_null(run);
    assert_true(run_advance(run, LG_SECONDS(60)));
    RunResult *result = run_conclude(run, NULL);
    assert_non_null(result);
    return result;
}

static void counts_agree_and_real_threads_are_never_faster(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"shared-pool", NULL},
        {"shared-pool", FIXED_FETCH "load.0.requests=2"},
        {"bigger-pool", FIXED_FETCH "load.0.requests=5"},
        {"per-stage-pools", FIXED_FETCH "load.0.requests=20"},
        {"inline-fetch", FIXED_FETCH "load.0.requests=20"},
        {"virtual-threads", FIXED_FETCH "load.0.requests=20"},
        /* With more threads, a partition's children may be queued ahead of its siblings. */
        {"nested-fan-out", "pools.reads.threads=1"},
        {"nested-fan-out-helped", NULL},
        {"mutual-wait", NULL},
        {"caller-runs", NULL},
        {"two-connections-sized", NULL},
        {"unpinned-carriers", NULL},
        {"hot-replicas", "load.0.requests=200"},
        {"cpu-quota", "load.0.requests=50"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        print_message("%s\n", cases[i][0]);
        g_auto(Played) played = play(cases[i][0], cases[i][1], 0);
        g_autoptr(RunResult) real = run_for_real(played.scenario);
        const struct request_counts *simulated = &played.result->requests;
        assert_int_equal(played.result->verdict, real->verdict);
        assert_int_equal(simulated->sent, real->totals.requests.sent);
        assert_int_equal(simulated->completed, real->totals.requests.completed);
        assert_int_equal(simulated->failed, real->totals.requests.failed);
        assert_int_equal(simulated->rejected, real->totals.requests.rejected);
        if (cases[i][1] != NULL && g_str_has_prefix(cases[i][1], FIXED_FETCH)) {
            double took_ms = (double)real->elapsed_ns * SPEED / NS_PER_MS;
            assert_true(took_ms >= 0.95 * percentile_ms(&played, 100));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_agree_and_real_threads_are_never_faster),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
