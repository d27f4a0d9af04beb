/* Holds each tier of the checker against a slower one, on seeded random designs.
 *
 * `check_soundness_test FIRST COUNT [PATTERN]` tries other seeds, or more, in the matching tests.
 */
#include "support/test.h"

#include "brute_force.h"
#include "random_design.h"
#include "replay.h"

#include "base/duration.h"
#include "proof/counting.h"
#include "proof/cycle.h"
#include "replicas.h"
#include "search/search.h"
#include "search/witness.h"

#include <string.h>

#define EFFORT 400000

static guint32 first_seed = 1;
static guint32 seed_count;
static const struct budget budget = {INT64_MAX, (size_t)1 << 30};

struct sample {
    guint32 seed;
    char *text;
    Scenario *scenario;
    struct question question;
};

/* Returns whether it asserted anything. A proof is put to the test only by a design that freezes.
 */
typedef bool (*Comparison)(const struct sample *sample, Linear *linear);

static void require(const struct sample *sample, bool holds, const char *claim)
{
    if (!holds) {
        fail_msg("seed %u, goal %s: it is not so that %s\n%s", sample->seed,
                 verdict_name(sample->question.goal), claim, sample->text);
    }
}

/* Sets *text to what reproduces it. */
static Scenario *draw_scenario(guint32 seed, int scale, char **text)
{
    if (seed % 3 != 0) {
        *text = random_design(seed, scale);
        return scenario_parse(*text, strlen(*text), "random", NULL, NULL);
    }
    const char *name = NULL;
    g_auto(GStrv) settings = random_variant(seed, scale, &name);
    g_autofree char *lines = g_strjoinv("\n", settings);
    *text = g_strconcat(name, " with\n", lines, NULL);
    return scenario_load(name, (const char *const *)settings, NULL);
}

/* Most designs get all that `check` gives them. It also asks about fewer, to explain a freeze. */
static Freedoms draw_freedoms(guint32 seed, const Scenario *scenario)
{
    Freedoms wanted = seed % 7 == 0 ? FREEDOMS_NONE : seed % 7 == 1 ? seed / 7 : FREEDOMS_ALL;
    return wanted & scenario_freedoms(scenario);
}

static bool has_all_freedoms(const struct sample *sample)
{
    return sample->question.freedoms == scenario_freedoms(sample->scenario);
}

/* At least one design in `least_share` must be compared, or the test would prove little. */
static void compare_on_designs(Comparison compare, int scale, guint32 count, guint32 least_share)
{
    guint32 compared = 0;
    Linear *linear = linear_create(budget.memory_bytes);
    for (guint32 seed = first_seed; seed < first_seed + count; seed++) {
        g_autofree char *text = NULL;
        g_autoptr(Scenario) scenario = draw_scenario(seed, scale, &text);
        if (scenario == NULL) {
            fail_msg("seed %u does not load:\n%s", seed, text);
            break; /* The analyser cannot see that fail_msg ends the test. */
        }
        bool is_timed = strstr(text, "time") != NULL;
        const struct sample sample = {seed,
                                      text,
                                      scenario,
                                      {scenario,
                                       is_timed && seed % 2 == 0 ? VERDICT_STALL : VERDICT_DEADLOCK,
                                       false, draw_freedoms(seed, scenario)}};
        compared += compare(&sample, linear);
    }
    linear_destroy(linear);
    print_message("compared %u of %u\n", compared, count);
    assert_true(compared >= count / least_share);
}

/* Returns false if exact search could not finish. */
static bool search_fewest(const struct sample *sample, int64_t *fewest)
{
    g_autoptr(Search) search = search_create(&sample->question);
    g_autoptr(GArray) schedule = search_continue(search, CHECK_NEVER, EFFORT, &budget);
    *fewest = search_at_least(search);
    if (schedule != NULL) {
        require(sample,
                replay_requests(sample->scenario, schedule, sample->question.freedoms,
                                sample->question.goal, false) == *fewest,
                "the schedule of exact search replays");
    }
    return schedule != NULL || *fewest == CHECK_NEVER;
}

static void require_one_replica_allows(const struct sample *sample, Linear *linear,
                                       int64_t requests)
{
    const Scenario first = first_replica(sample->scenario);
    const struct question question = {&first, sample->question.goal, false,
                                      sample->question.freedoms};
    g_autoptr(Roles) roles = roles_find(&first);
    require(sample, !cycle_test_passes(roles, question.goal, question.freedoms),
            "one replica has the cycle");
    if (replicas_sharing(sample->scenario) != SHARING_POOLS) {
        g_autoptr(Counting) counting =
            counting_create_among(linear, roles, &question, sample->scenario->replicas);
        counting_mind_order(counting);
        require(sample, counting_ask(counting, requests, INT32_MAX, &budget) == ANSWER_POSSIBLE,
                "counting one replica is sound");
    }
}

/* Asks whether the quick proofs wrongly rule out a freeze with this many requests. */
static void require_not_ruled_out(const struct sample *sample, Linear *linear, int64_t requests)
{
    if (sample->scenario->replicas > 1) {
        require_one_replica_allows(sample, linear, requests);
    }
    g_autoptr(Roles) roles = roles_find(sample->scenario);
    require(sample, !cycle_test_passes(roles, sample->question.goal, sample->question.freedoms),
            "the cycle test is sound");
    g_autoptr(Counting) counting = counting_create(linear, roles, &sample->question);
    counting_mind_order(counting);
    require(sample, counting_ask(counting, requests, INT32_MAX, &budget) == ANSWER_POSSIBLE,
            "counting is sound");
}

static bool search_against_brute_force(const struct sample *sample, Linear *linear)
{
    (void)linear;
    struct fewest truth;
    int64_t fewest = 0;
    Freedoms freedoms =
        has_all_freedoms(sample) ? FREEDOMS_WITH_NO_SHORT_CUT : sample->question.freedoms;
    if (!brute_force(sample->scenario, freedoms, 3000, &truth) || !search_fewest(sample, &fewest)) {
        return false;
    }
    require(sample,
            fewest == (sample->question.goal == VERDICT_STALL ? truth.stall : truth.deadlock),
            "exact search agrees with brute force");
    return true;
}

static bool proofs_against_search(const struct sample *sample, Linear *linear)
{
    int64_t fewest = 0;
    if (!search_fewest(sample, &fewest) || fewest == CHECK_NEVER) {
        return false;
    }
    require_not_ruled_out(sample, linear, fewest);
    return true;
}

/* Past the reach of exact search, any schedule that freezes is still a test of the proofs. */
static bool proofs_against_witness(const struct sample *sample, Linear *linear)
{
    g_autoptr(Witness) witness = witness_create(&sample->question);
    const struct hunt hunt = {NULL, 1, CHECK_NEVER - 1, .effort = EFFORT / 10};
    int64_t requests = 0;
    g_autoptr(GArray) schedule = witness_hunt(witness, hunt, &budget, &requests);
    if (schedule != NULL) {
        require(sample,
                replay_requests(sample->scenario, schedule, sample->question.freedoms,
                                sample->question.goal, false) == requests,
                "the witness replays");
        require_not_ruled_out(sample, linear, requests);
    }
    return schedule != NULL;
}

/* Exact search plays every replica here, and the checker only the first where it may. */
static bool checker_against_search(const struct sample *sample, Linear *linear)
{
    (void)linear;
    int64_t fewest = 0;
    bool is_own = sample->question.freedoms == FREEDOMS_NONE;
    if (!(is_own || has_all_freedoms(sample)) || !search_fewest(sample, &fewest)) {
        return false;
    }
    g_autoptr(CheckResult) result = check_scenario(
        sample->scenario, &(struct check_options){.timeout_ns = 120 * NS_PER_S,
                                                  .verdict_only = true,
                                                  .own_pool_only = !has_all_freedoms(sample)});
    enum verdict goal = sample->question.goal;
    require(sample, result->verdict != VERDICT_UNKNOWN, "it decides what exact search can");
    require(sample, (result->verdict >= goal) == (fewest != CHECK_NEVER),
            "the verdict is that of exact search");
    require(sample, (goal == VERDICT_STALL ? result->stall : result->deadlock).at_least <= fewest,
            "the margin is sound");
    if (result->schedule != NULL) {
        require(sample,
                replay_requests(sample->scenario, result->schedule, result->freedoms,
                                result->verdict, false) > 0,
                "the schedule replays among all the replicas");
    }
    return true;
}

static void exact_search_loses_nothing_by_its_short_cuts(void **state)
{
    (void)state;
    compare_on_designs(search_against_brute_force, 1, seed_count, 3);
    compare_on_designs(search_against_brute_force, 2, seed_count / 4, 3);
}

static void exact_search_tries_a_late_wake_before_the_first_request(void **state)
{
    (void)state;
    static const char text[] =
        "pools: {p: {threads: 1, max_threads: 2, queue: 0, when_full: block}}\n"
        "stages: {a: {pool: p, steps: [submit: b, wait: b]}, b: {pool: p, steps: []}}\n"
        "load: [{stage: a, requests: 1}]";
    g_autoptr(Scenario) scenario = scenario_parse(text, strlen(text), "late", NULL, NULL);
    const struct sample sample = {
        .scenario = scenario,
        .question = {scenario, VERDICT_DEADLOCK, false, scenario_freedoms(scenario)}};
    int64_t fewest = 0;
    assert_true(search_fewest(&sample, &fewest));
    assert_int_equal(fewest, 1);
}

static void proofs_never_rule_out_what_exact_search_finds(void **state)
{
    (void)state;
    compare_on_designs(proofs_against_search, 2, seed_count * 2, 4);
}

static void proofs_never_rule_out_a_witness_in_a_larger_design(void **state)
{
    (void)state;
    compare_on_designs(proofs_against_witness, 6, seed_count, 4);
}

static void the_whole_checker_agrees_with_exact_search(void **state)
{
    (void)state;
    compare_on_designs(checker_against_search, 2, seed_count, 3);
}

/* No replica can take all the connections, and two together only just can. */
static void replicas_that_freeze_only_together_are_not_ruled_out(void **state)
{
    (void)state;
    Linear *linear = linear_create(budget.memory_bytes);
    for (int permits = 3; permits <= 4; permits++) {
        g_autofree char *size = g_strdup_printf("permits.db=%d", permits);
        const char *settings[] = {"pools.http={threads: 2, replicas: 2}", size, "load.0.requests=4",
                                  NULL};
        g_autoptr(Scenario) scenario = scenario_load("two-connections", settings, NULL);
        const struct sample sample = {
            0, size, scenario, {scenario, VERDICT_DEADLOCK, false, FREEDOMS_NONE}};
        int64_t fewest = 0;
        assert_true(search_fewest(&sample, &fewest) && fewest == permits);
        require_not_ruled_out(&sample, linear, fewest);
    }
    linear_destroy(linear);
}

/* Each freezes only because a task starts ahead of an older one: on a new thread, or by help. */
static void order_is_not_assumed_where_a_task_can_overtake(void **state)
{
    (void)state;
    static const struct {
        const char *pool;
        const char *last_step;
    } designs[] = {{"max_threads: 2, queue: 1", "acquire: l"}, {"on_wait: help", "wait: c"}};
    Linear *linear = linear_create(budget.memory_bytes);
    for (size_t i = 0; i < G_N_ELEMENTS(designs); i++) {
        g_autofree char *text = g_strdup_printf(
            "pools: {p: {threads: 1, %s}}\n"
            "permits: {k: 1, l: 1}\n"
            "stages:\n"
            "  a: {pool: p, steps: [acquire: k, {submit: b, hand_over: k}, submit: c, %s]}\n"
            "  b: {pool: p, steps: []}\n"
            "  c: {pool: p, steps: [acquire: l, acquire: k]}\n"
            "load: [{stage: a, requests: 1}]\n",
            designs[i].pool, designs[i].last_step);
        g_autoptr(Scenario) scenario = scenario_parse(text, strlen(text), "overtaking", NULL, NULL);
        const struct sample sample = {
            0, text, scenario, {scenario, VERDICT_DEADLOCK, false, FREEDOMS_NONE}};
        int64_t fewest = 0;
        assert_true(search_fewest(&sample, &fewest) && fewest == 1);
        require_not_ruled_out(&sample, linear, fewest);
    }
    linear_destroy(linear);
}

int main(int argc, char **argv)
{
    seed_count = test_is_sanitized() ? 100 : 400;
    if (argc > 3) {
        cmocka_set_test_filter(argv[3]);
    }
    if (argc > 2) {
        first_seed = (guint32)g_ascii_strtoull(argv[1], NULL, 10);
        seed_count = (guint32)g_ascii_strtoull(argv[2], NULL, 10);
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exact_search_loses_nothing_by_its_short_cuts),
        cmocka_unit_test(exact_search_tries_a_late_wake_before_the_first_request),
        cmocka_unit_test(proofs_never_rule_out_what_exact_search_finds),
        cmocka_unit_test(proofs_never_rule_out_a_witness_in_a_larger_design),
        cmocka_unit_test(the_whole_checker_agrees_with_exact_search),
        cmocka_unit_test(replicas_that_freeze_only_together_are_not_ruled_out),
        cmocka_unit_test(order_is_not_assumed_where_a_task_can_overtake),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
