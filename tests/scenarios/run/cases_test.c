/* Every case with a known verdict behaves so on the real pool. */
#include "check/check.h"
#include "play.h"
#include "support/test.h"

/* The built-in cases take seconds at their own speed. The generated ones take milliseconds. */
static struct run_options options_for(const Scenario *scenario)
{
    struct run_options options = run_options_default();
    options.speed = g_str_has_prefix(scenario->name, "generated") ? 1 : 200;
    return options;
}

static void safe_cases_finish_with_no_report(void **state)
{
    const GPtrArray *cases = *state;
    for (guint i = 0; i < cases->len; i++) {
        const Scenario *scenario = cases->pdata[i];
        struct run_options options = options_for(scenario);
        for (int seed = 0; scenario->expect == VERDICT_SAFE && seed < repeats(4); seed++) {
            options.seed = seed;
            g_autoptr(RunResult) result = play(scenario, &options);
            if (result->verdict != VERDICT_SAFE || result->unsent > 0) {
                fail_msg("%s with seed %d: %s", scenario->name, seed,
                         run_verdict_name(result->verdict));
            }
        }
    }
}

static void the_worst_case_reaches_each_deadlock_and_stall(void **state)
{
    const GPtrArray *cases = *state;
    for (guint i = 0; i < cases->len; i++) {
        const Scenario *scenario = cases->pdata[i];
        if (scenario->expect == VERDICT_SAFE) {
            continue;
        }
        g_autoptr(CheckResult) found = check_scenario(
            scenario, &(struct check_options){.verdict_only = true, .own_pool_only = true});
        if (found->verdict == VERDICT_SAFE) {
            /* It must then be another runtime's freedom that freezes it. */
            g_autoptr(CheckResult) elsewhere =
                check_scenario(scenario, &(struct check_options){.verdict_only = true});
            assert_int_not_equal(elsewhere->freedoms, FREEDOMS_NONE);
            continue;
        }
        assert_non_null(found->schedule);
        struct run_options options = run_options_default();
        options.speed = 200;
        options.schedule = found->schedule;
        g_autoptr(RunResult) result = play(scenario, &options);
        if (result->verdict != found->verdict) {
            fail_msg("%s: %s", scenario->name, run_verdict_name(result->verdict));
        }
        assert_non_null(result->report);
    }
}

static void a_policy_that_breaks_deadlocks_leaves_none(void **state)
{
    const GPtrArray *cases = *state;
    for (guint i = 0; i < repeats(1) * cases->len; i++) {
        const Scenario *scenario = cases->pdata[i % cases->len];
        if (scenario->expect != VERDICT_DEADLOCK) {
            continue;
        }
        struct run_options options = run_options_default();
        options.seed = i;
        options.speed = 200;
        options.on_deadlock =
            (i + i / cases->len) % 2 ? LG_ON_DEADLOCK_FAIL : LG_ON_DEADLOCK_RESCUE;
        g_autoptr(RunResult) result = play(scenario, &options);
        assert_false(result->frozen);
        assert_int_equal(task_counts_unfinished(&result->totals.requests), 0);
    }
}

static int load_cases(void **state)
{
    *state = all_cases();
    return 0;
}

static int free_cases(void **state)
{
    g_ptr_array_unref(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(safe_cases_finish_with_no_report),
        cmocka_unit_test(the_worst_case_reaches_each_deadlock_and_stall),
        cmocka_unit_test(a_policy_that_breaks_deadlocks_leaves_none),
    };
    return cmocka_run_group_tests(tests, load_cases, free_cases);
}
