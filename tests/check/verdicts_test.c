/* The checker on designs whose verdicts are known. */
#include "support/test.h"

#include "replay.h"

#include "base/duration.h"
#include "check/check.h"
#include "format/library.h"

#include <string.h>

/* A loaded machine must not turn a verdict into `unknown`. */
static const struct check_options patient = {.timeout_ns = 120 * NS_PER_S};

static CheckResult *check_verdict(const Scenario *scenario, const struct check_options *options)
{
    CheckResult *result = check_scenario(scenario, options);
    if (result->verdict != scenario->expect) {
        fail_msg("%s is %s, not %s", scenario->file, verdict_name(scenario->expect),
                 verdict_name(result->verdict));
    }
    if (result->verdict == VERDICT_SAFE) {
        assert_null(result->schedule);
    } else {
        const struct threshold *shown =
            result->verdict == VERDICT_STALL ? &result->stall : &result->deadlock;
        assert_int_equal(
            replay_requests(scenario, result->schedule, result->freedoms, result->verdict, false),
            shown->at_most);
    }
    return result;
}

static CheckResult *check_built_in(const char *name, const char *const *settings)
{
    g_autoptr(Scenario) scenario = scenario_load(name, settings, NULL);
    assert_non_null(scenario);
    return check_verdict(scenario, &patient);
}

static void built_in_scenarios_get_their_verdicts(void **state)
{
    (void)state;
    g_auto(GStrv) names = library_names();
    for (size_t i = 0; names[i] != NULL; i++) {
        check_result_destroy(check_built_in(names[i], NULL));
    }
}

static void least_requests_are_exact(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        int64_t requests;
    } known[] = {
        {"shared-pool", 5},
        {"bigger-pool", 10},
        {"download-parts", 8},
        {"blocking-submit", 4},
        {"two-connections", 10},
        {"connection-across-tasks", 12},
        {"discarded-task", 3},
        {"core-and-max", 7},
        {"permit-leak", 21},
        {"nested-fan-out", 1},
        {"mutual-wait", 1},
        {"caller-runs", 1},
        {"per-stage-pools", CHECK_NEVER},
        {"inline-fetch", CHECK_NEVER},
        {"virtual-threads", CHECK_NEVER},
        {"two-connections-sized", CHECK_NEVER},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        g_autoptr(CheckResult) result = check_built_in(known[i].name, NULL);
        assert_int_equal(check_min_requests(result), known[i].requests);
        assert_int_equal(result->any_load, known[i].requests == CHECK_NEVER);
    }
}

/* These verdicts were found by brute force, with another reading of the rules than our model. */
static void generated_scenarios_get_their_verdicts(void **state)
{
    (void)state;
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(SOURCE_DIR "/tests/data/generated.jsonl", &text, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
    struct check_options options = patient;
    options.verdict_only = true;
    for (size_t i = 0; lines[i] != NULL; i++) {
        g_autofree char *name = g_strdup_printf("line %zu", i + 1);
        g_autoptr(Scenario) scenario = scenario_parse(lines[i], strlen(lines[i]), name, NULL, NULL);
        assert_non_null(scenario);
        check_result_destroy(check_verdict(scenario, &options));
    }
}

static void production_sizes_are_decided(void **state)
{
    (void)state;
    g_autoptr(CheckResult) under =
        check_built_in("shared-pool", (const char *[]){"pools.shared.threads=200",
                                                       "load.0.requests=199", "expect=safe", NULL});
    assert_int_equal(check_min_requests(under), 200);
    g_autoptr(CheckResult) fan_out = check_built_in(
        "download-parts", (const char *[]){"stages.download.steps.0.count=1000", NULL});
    assert_int_equal(check_min_requests(fan_out), 8);
}

static void the_order_of_a_queue_counts_at_any_size(void **state)
{
    (void)state;
    g_autoptr(CheckResult) ordered = check_built_in(
        "safe-by-order", (const char *[]){"pools.workers.threads=40", "load.0.requests=39", NULL});
    assert_int_equal(check_min_requests(ordered), 40);
    g_autoptr(CheckResult) capped = check_built_in(
        "connection-across-tasks", (const char *[]){"permits.db=100", "load.0.requests=10000",
                                                    "load.0.at_once=100", "expect=safe", NULL});
    assert_true(capped->any_load);
}

static void a_thousand_replicas_that_share_a_database_are_decided(void **state)
{
    (void)state;
    static const char pool[] = "pools.http={threads: 16, replicas: 1000}";
    g_autoptr(CheckResult) enough = check_built_in(
        "two-connections",
        (const char *[]){pool, "permits.db=16001", "load.0.requests=1000000", "expect=safe", NULL});
    assert_true(enough->any_load);
    g_autoptr(CheckResult) too_few =
        check_built_in("two-connections",
                       (const char *[]){pool, "permits.db=16", "load.0.requests=1000000", NULL});
    assert_int_equal(too_few->deadlock.at_most, 16);
}

/* Only counting can prove this, and Z3 needs more than a megabyte to start. */
static void the_solver_keeps_to_the_memory_limit(void **state)
{
    (void)state;
    const char *settings[] = {"pools.shared.threads=200", "load.0.requests=199", NULL};
    g_autoptr(Scenario) scenario = scenario_load("shared-pool", settings, NULL);
    const struct check_options options = {.timeout_ns = 300 * NS_PER_MS, .memory_bytes = 1 << 20};
    g_autoptr(CheckResult) result = check_scenario(scenario, &options);
    assert_int_equal(result->verdict, VERDICT_UNKNOWN);
}

static void running_out_of_budget_is_unknown_and_never_safe(void **state)
{
    (void)state;
    g_autoptr(Scenario) scenario =
        scenario_load(SOURCE_DIR "/tests/data/undecided.yaml", NULL, NULL);
    const struct check_options options = {.timeout_ns = 300 * NS_PER_MS, .memory_bytes = 1 << 20};
    g_autoptr(CheckResult) result = check_scenario(scenario, &options);
    assert_int_equal(result->verdict, VERDICT_UNKNOWN);
    assert_true(result->deadlock.at_least <= 40);
    assert_null(result->schedule);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(built_in_scenarios_get_their_verdicts),
        cmocka_unit_test(least_requests_are_exact),
        cmocka_unit_test(generated_scenarios_get_their_verdicts),
        cmocka_unit_test(production_sizes_are_decided),
        cmocka_unit_test(the_order_of_a_queue_counts_at_any_size),
        cmocka_unit_test(a_thousand_replicas_that_share_a_database_are_decided),
        cmocka_unit_test(the_solver_keeps_to_the_memory_limit),
        cmocka_unit_test(running_out_of_budget_is_unknown_and_never_safe),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
