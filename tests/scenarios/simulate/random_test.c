/* Holds the simulator's verdicts against the checker's and its own, on seeded random designs.
 *
 * `simulate_random_test FIRST COUNT` tries other seeds, or more. */
#include "played.h"

#include "check/check.h"
#include "check/random_design.h"

static guint32 first_seed = 1;
static guint32 seed_count;

/* With sleeps between the steps, so that some tasks move while others are stuck. */
static char *slow_design(guint32 seed, int scale)
{
    g_autofree char *plain = random_design(seed, scale);
    GString *text = g_string_new(plain);
    g_string_replace(text, "{submit:", "{sleep: 1ms..1s, chance: 40%}, {submit:", 0);
    g_string_replace(text, "{acquire:", "{sleep: 1ms..1s, chance: 40%}, {acquire:", 0);
    g_string_replace(text, "]}\n", "{sleep: 1ms..1s, chance: 40%}]}\n", 0);
    return g_string_free(text, FALSE);
}

struct shadow {
    Model *model;
    int64_t time_ns;
};

static void follow(void *context, int64_t time_ns, struct move move)
{
    struct shadow *shadow = context;
    assert_true(time_ns >= shadow->time_ns);
    assert_true(model_allows(shadow->model, move));
    model_apply(shadow->model, move);
    shadow->time_ns = time_ns;
}

static Simulation *simulate_by_the_rules(const Scenario *scenario, uint64_t seed)
{
    g_autoptr(Model) model = model_create(scenario);
    const struct simulate_options options = {.seed = seed,
                                             .stops_at_freeze = true,
                                             .on_move = follow,
                                             .context = &(struct shadow){.model = model}};
    Simulation *result = simulate(scenario, &options, NULL);
    assert_non_null(result);
    assert_int_equal(model->movable + model->timed, 0);
    assert_int_equal(model->unfinished, result->backlog);
    assert_true(result->backlog == 0 || result->verdict == VERDICT_DEADLOCK);
    assert_true(result->trouble_ns <= result->elapsed_ns);
    return result;
}

static void no_run_is_worse_than_the_checker_allows(void **state)
{
    (void)state;
    guint32 troubled = 0;
    for (guint32 seed = first_seed; seed < first_seed + seed_count / 4; seed++) {
        g_autofree char *text = slow_design(seed, 2);
        g_autoptr(Scenario) scenario = scenario_of(text, seed % 2 ? "load.0.rate=2/s" : NULL);
        g_autoptr(Simulation) result = simulate_by_the_rules(scenario, seed);
        if (result->verdict == VERDICT_SAFE) {
            continue;
        }
        troubled++;
        const struct check_options options = {.timeout_ns = NS_PER_S, .verdict_only = true};
        g_autoptr(CheckResult) check = check_scenario(scenario, &options);
        if (check->verdict < result->verdict) {
            fail_msg("seed %u:\n%s", seed, text);
        }
    }
    assert_in_range(troubled, seed_count / 40, seed_count / 5);
}

static bool can_grow(const Scenario *scenario)
{
    for (int i = 0; i < scenario->pool_count; i++) {
        const struct pool_spec *spec = &scenario->pools[i].spec;
        if (spec->queue != LG_UNLIMITED && spec->max_threads > spec->threads) {
            return true;
        }
    }
    return false;
}

#define HEAVY_LOAD "load.0.requests=100;load.0.rate=3/s"

/* The load stops at a deadlock, and all else plays out. Only a new thread can end it then. */
static void a_deadlock_under_heavy_load_is_real(void **state)
{
    (void)state;
    guint32 frozen = 0;
    for (guint32 seed = first_seed; seed < first_seed + seed_count; seed++) {
        g_autofree char *text = slow_design(seed, 4);
        g_autoptr(Scenario) scenario = scenario_of(text, HEAVY_LOAD);
        g_autoptr(Simulation) result = simulate_by_the_rules(scenario, seed);
        if (result->verdict == VERDICT_DEADLOCK && result->backlog == 0 && !can_grow(scenario)) {
            fail_msg("seed %u:\n%s", seed, text);
        }
        frozen += result->verdict == VERDICT_DEADLOCK;
    }
    assert_in_range(frozen, seed_count / 10, seed_count * 9 / 10);
}

/* With the bystander the model never stands still, so only the search of the waits can tell. */
static void work_elsewhere_hides_no_freeze(void **state)
{
    (void)state;
    guint32 stalled = 0;
    for (guint32 seed = first_seed; seed < first_seed + seed_count; seed++) {
        g_autofree char *text = slow_design(seed, 3);
        g_autofree char *with_bystander =
            g_strconcat(text, "  - {stage: bystander, requests: 1}\n", NULL);
        g_auto(Played) alone = play(text, HEAVY_LOAD, 0);
        g_auto(Played) beside =
            play(with_bystander, HEAVY_LOAD ";stages.bystander={steps: [sleep: 9d]}", 0);
        if (!can_grow(alone.scenario) && (alone.result->verdict != beside.result->verdict ||
                                          alone.result->trouble_ns != beside.result->trouble_ns)) {
            fail_msg("seed %u:\n%s", seed, text);
        }
        stalled += alone.result->verdict == VERDICT_STALL;
    }
    assert_true(stalled >= seed_count / 200);
}

int main(int argc, char **argv)
{
    seed_count = test_is_sanitized() ? 400 : 1000;
    if (argc > 2) {
        first_seed = (guint32)g_ascii_strtoull(argv[1], NULL, 10);
        seed_count = (guint32)g_ascii_strtoull(argv[2], NULL, 10);
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_run_is_worse_than_the_checker_allows),
        cmocka_unit_test(a_deadlock_under_heavy_load_is_real),
        cmocka_unit_test(work_elsewhere_hides_no_freeze),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
