/* The three-stage design and its fixes give the figures that the JDK gives. */
#include "play.h"
#include "support/test.h"

#include <lifeguard/events.h>

static RunResult *play_fast(const Scenario *scenario, uint64_t seed)
{
    struct run_options options = run_options_default();
    options.seed = seed;
    options.speed = 1000;
    return play(scenario, &options);
}

/* Threads, active, completed and queued in the first pool, for 2, 4, 5, 6 and 50 requests. */
static void assert_figures(const char *name, const char *expected)
{
    static const int loads[] = {2, 4, 5, 6, 50};
    g_autoptr(GString) figures = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(loads); i++) {
        g_autofree char *setting = g_strdup_printf("load.0.requests=%d", loads[i]);
        g_autoptr(Scenario) scenario = built_in(name, setting);
        g_autoptr(RunResult) result = play_fast(scenario, 1);
        const lg_pool_stats *pool = &result->pools[0];
        g_string_append_printf(figures, "%d/%d/%d/%d%s ", pool->threads, pool->active,
                               (int)pool->completed, (int)(pool->ready + pool->delayed),
                               result->frozen ? "-frozen" : "");
        assert_false(pool->shutdown);
    }
    assert_string_equal(g_strchomp(figures->str), expected);
}

static void a_shared_pool_of_five_freezes_from_five_requests(void **state)
{
    (void)state;
    assert_figures("shared-pool", "5/0/6/0 5/0/12/0 5/5/0/5-frozen 5/5/0/6-frozen 5/5/0/50-frozen");
}

static void a_pool_of_ten_only_moves_the_threshold(void **state)
{
    (void)state;
    assert_figures("bigger-pool", "6/0/6/0 10/0/12/0 10/0/15/0 10/0/18/0 10/10/0/50-frozen");
}

static void a_pool_for_each_stage_finishes(void **state)
{
    (void)state;
    assert_figures("per-stage-pools", "2/0/2/0 4/0/4/0 5/0/5/0 5/0/6/0 5/0/50/0");
}

static void an_inline_fetch_finishes(void **state)
{
    (void)state;
    assert_figures("inline-fetch", "4/0/4/0 5/0/8/0 5/0/10/0 5/0/12/0 5/0/100/0");
}

static void the_freeze_does_not_depend_on_luck(void **state)
{
    (void)state;
    g_autoptr(Scenario) scenario = built_in("shared-pool", NULL);
    for (int seed = 0; seed < repeats(200); seed++) {
        g_autoptr(RunResult) result = play_fast(scenario, seed);
        assert_true(result->frozen);
        assert_int_equal(result->pools[0].completed, 0);
        assert_int_equal(lg_deadlock_cause(result->report), LG_CAUSE_STARVED_POOL);
    }
}

static void assert_always_finishes(const char *name, const char *setting, int probes)
{
    g_autoptr(Scenario) scenario = built_in(name, setting);
    uint64_t reports = lg_events_count(LG_EVENT_DEADLOCK);
    for (int seed = 0; seed < repeats(100); seed++) {
        g_autoptr(RunResult) result = play_fast(scenario, seed);
        assert_int_equal(result->verdict, VERDICT_SAFE);
        assert_int_equal(result->totals.probes[PROBE_OK], probes);
    }
    assert_int_equal(lg_events_count(LG_EVENT_DEADLOCK), reports);
}

static void safe_loads_never_raise_a_report(void **state)
{
    (void)state;
    assert_always_finishes("shared-pool", "load.0.requests=4", 8);
    assert_always_finishes("per-stage-pools", NULL, 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_shared_pool_of_five_freezes_from_five_requests),
        cmocka_unit_test(a_pool_of_ten_only_moves_the_threshold),
        cmocka_unit_test(a_pool_for_each_stage_finishes),
        cmocka_unit_test(an_inline_fetch_finishes),
        cmocka_unit_test(the_freeze_does_not_depend_on_luck),
        cmocka_unit_test(safe_loads_never_raise_a_report),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
