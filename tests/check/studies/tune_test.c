/* Tuning finds the smallest sizes, and recommends none that can freeze. */
#include "scenarios/simulate/played.h"

#include "check/check.h"

#include "studies/tune.h"

typedef struct {
    Scenario *scenario;
    Tuning *tuning;
} Tuned;

static void tuned_clear(Tuned *tuned)
{
    tuning_destroy(tuned->tuning);
    scenario_destroy(tuned->scenario);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tuned, tuned_clear)

static Tuned tune_for(const char *source, const char *settings, const char *goal,
                      int64_t duration_ns, const char *kept)
{
    struct tune_request request = {.runs = 1, .kept = (const char *[]){kept, NULL}};
    assert_true(goal_parse(goal, &request.goal, NULL));
    Tuned tuned = {scenario_of(source, settings), NULL};
    const struct simulate_options options = {
        .seed = 1, .duration_ns = duration_ns, .cannot_freeze = check_own_pool_has_no_cycle};
    tuned.tuning = tune(tuned.scenario, &options, &request, NULL);
    assert_non_null(tuned.tuning);
    return tuned;
}

static int size_of(const Tuned *tuned, guint knob)
{
    assert_int_equal(tuned->tuning->outcome, TUNING_FOUND);
    return g_array_index(tuned->tuning->knobs, struct knob, knob).size;
}

static const char steady[] = "pools: {p: {threads: 50}}\n"
                             "stages: {a: {pool: p, steps: [sleep: 35ms]}}\n"
                             "load: [{stage: a, requests: 1000, every: 10ms}]";

static void it_finds_the_size_that_arithmetic_gives(void **state)
{
    (void)state;
    g_auto(Tuned) down = tune_for(steady, NULL, "p99<=35ms", 0, NULL);
    assert_int_equal(size_of(&down, 0), 4);
    g_auto(Tuned) strict = tune_for(steady, NULL, "p99<35ms", 0, NULL);
    assert_int_equal(strict.tuning->outcome, TUNING_TOO_SLOW);

    g_auto(Tuned) up = tune_for(steady, "pools.p={threads: 1, max_threads: 1}", "max<1s", 0, NULL);
    g_autofree char *settings = g_strjoinv(" ", up.tuning->settings);
    assert_string_equal(settings, "pools.p.threads=4 pools.p.max_threads=4");
}

static void no_safe_pair_of_sizes_is_smaller(void **state)
{
    (void)state;
    static const char load[] = "load.0.rate=500/s;load.0.requests=1000";
    g_auto(Tuned) tuned = tune_for("two-connections", load, "p99<15ms", 0, NULL);
    int total = size_of(&tuned, 0) + size_of(&tuned, 1);
    assert_true(tuned.tuning->proof->any_load);
    /* It is safe exactly when there are more connections than threads. */
    for (int threads = 1; 2 * threads < total; threads++) {
        for (int permits = threads + 1; threads + permits < total; permits++) {
            g_autofree char *settings =
                g_strdup_printf("%s;pools.http.threads=%d;permits.db=%d", load, threads, permits);
            g_auto(Played) played = play("two-connections", settings, 0);
            assert_true(percentile_ms(&played, 99) >= 15);
        }
    }
}

static void sizes_that_only_happen_not_to_freeze_are_not_recommended(void **state)
{
    (void)state;
    g_auto(Tuned) endless = tune_for("shared-pool", "load.0.rate=1/s", "p99<3s", MINUTE, NULL);
    assert_int_equal(endless.tuning->outcome, TUNING_UNSAFE);
    g_auto(Tuned) bounded =
        tune_for("shared-pool", "load.0.rate=1/s;load.0.requests=40", "p99<3s", 0, NULL);
    assert_int_equal(size_of(&bounded, 0), 41);
    assert_false(bounded.tuning->proof->any_load);
    g_auto(Tuned) stalling = tune_for("timed-wait", "load.0.rate=1/s", "p99<3s", MINUTE, NULL);
    assert_int_equal(stalling.tuning->outcome, TUNING_UNSAFE);
}

static void latency_is_not_bought_by_losing_requests(void **state)
{
    (void)state;
    g_auto(Tuned) rejecting = tune_for(steady, "pools.p.queue=0", "p99<1s", 0, NULL);
    assert_int_equal(size_of(&rejecting, 0), 4);
    g_auto(Tuned) allowed = tune_for(steady, "pools.p.queue=0", "p99<1s, LOST <= 50%", 0, NULL);
    assert_int_equal(size_of(&allowed, 0), 2);
    g_auto(Tuned) failing =
        tune_for(steady, "stages.a.steps.1={fail: x, chance: 10%}", "p99<1s", 0, NULL);
    assert_int_equal(size_of(&failing, 0), 4);
}

static void a_pool_that_no_request_waits_for_must_keep_up(void **state)
{
    (void)state;
    g_auto(Tuned) tuned =
        tune_for(steady, "stages.b.steps=[submit: a];load.0.stage=b", "p99<100ms", 0, NULL);
    assert_int_equal(size_of(&tuned, 0), 4);
}

static void fewer_threads_can_be_the_answer(void **state)
{
    (void)state;
    g_auto(Tuned) tuned = tune_for("cpu-quota", NULL, "p99<800ms", 0, NULL);
    assert_in_range(size_of(&tuned, 0), 2, 6);
}

static void a_kept_size_stays_and_replicas_are_sized_alike(void **state)
{
    (void)state;
    g_auto(Tuned) tuned = tune_for(steady,
                                   "pools.p.replicas=2;permits={k: {per_replica: 9}, lock: 1};"
                                   "stages.a.steps=[acquire: k, sleep: 35ms, acquire: lock]",
                                   "p99<40ms", 0, "lock");
    g_autofree char *settings = g_strjoinv(" ", tuned.tuning->settings);
    assert_string_equal(settings, "pools.p.threads=2 permits.k.per_replica=2");
}

/* Tuning gives designs up early and reuses runs, so this plays its answer and the neighbours. */
static void the_answer_meets_the_goal_and_no_size_can_be_lower(void **state)
{
    (void)state;
    static const char chain[] =
        "pools: {p: {threads: 9}, q: {threads: 1, max_threads: 3, queue: 9999}}\n"
        "permits: {k: 9, l: 9}\n"
        "stages: {a: {pool: p, steps: [sleep: {exponential: 9ms}, submit: b, wait: b]},\n"
        "         b: {pool: q, steps: [acquire: k, sleep: 1ms..9ms, acquire: l, sleep: 4ms]}}\n"
        "load: [{stage: a, requests: 8000, rate: 500/s}]";
    g_auto(Tuned) tuned = tune_for(chain, NULL, "p99<70ms", 0, NULL);
    for (int lower = -1; lower < 4; lower++) {
        int sizes[4];
        for (int k = 0; k < 4; k++) {
            sizes[k] = size_of(&tuned, k) - (k == lower);
        }
        g_autofree char *settings = g_strdup_printf(
            "pools.p.threads=%d;pools.q.threads=%d;pools.q.max_threads=%d;permits={k: %d, l: %d}",
            sizes[0], sizes[1], MAX(3, sizes[1]), sizes[2], sizes[3]);
        g_auto(Played) played = play(chain, settings, 0);
        assert_int_equal(percentile_ms(&played, 99) < 70, lower < 0);
        if (lower < 0) {
            assert_near(percentile_ms(&played, 99),
                        tuned.tuning->attainment.latencies_ns[0] / NS_PER_MS, 1e-9);
        }
    }
}

static void a_bad_goal_says_what_is_wrong(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"p99", "in quotes"},
        {"p99>1s", "is not a goal"},
        {"p101<1s", "not a measure"},
        {"p99<500", "not a duration"},
        {"lost<1%", "limit on latency"},
        {"", "limit on latency"},
        {"p99<1s,lost<1", "a percentage"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct goal goal;
        g_autoptr(GError) error = NULL;
        assert_false(goal_parse(cases[i][0], &goal, &error));
        assert_contains(error->message, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_finds_the_size_that_arithmetic_gives),
        cmocka_unit_test(no_safe_pair_of_sizes_is_smaller),
        cmocka_unit_test(sizes_that_only_happen_not_to_freeze_are_not_recommended),
        cmocka_unit_test(latency_is_not_bought_by_losing_requests),
        cmocka_unit_test(a_pool_that_no_request_waits_for_must_keep_up),
        cmocka_unit_test(fewer_threads_can_be_the_answer),
        cmocka_unit_test(a_kept_size_stays_and_replicas_are_sized_alike),
        cmocka_unit_test(the_answer_meets_the_goal_and_no_size_can_be_lower),
        cmocka_unit_test(a_bad_goal_says_what_is_wrong),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
