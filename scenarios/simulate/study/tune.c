/* A local search over sizes.
 *
 * It finds sizes that meet the goal, shrinks them as far as the goal allows, and then grows what it
 * must for a proof. Neither latency nor safety always improves with size, so nothing is inferred:
 * the sizes that it ends with were themselves simulated and checked. */
#include "simulate/tune.h"

#include "base/duration.h"
#include "base/error.h"
#include "sizes.h"

#include <math.h>
#include <string.h>

#define CHECK_TIMEOUT_NS (2 * NS_PER_S)
/* Unless the goal says otherwise, this much more may be lost than no size could save. */
#define EXTRA_LOSS 0.001
#define SHRINK_FACTOR 0.7

struct tuner {
    Tuning *tuning;
    const struct simulate_options *options;
    size_t count;       /* of knobs */
    size_t bytes;       /* in a list of sizes */
    bool needs_proof;   /* for sizes to pass */
    GHashTable *trials; /* by their sizes */
    GError *error;      /* after which nothing passes */
};

struct trial {
    struct attainment attainment;
    bool is_checked;
    bool is_safe;
};

static const struct knob *knob_at(const struct tuner *tuner, size_t index)
{
    return &g_array_index(tuner->tuning->knobs, struct knob, index);
}

static bool tuner_goes_on(void *watcher, struct headway of_run)
{
    (void)of_run;
    const struct tuner *tuner = watcher;
    const struct headway headway = {tuner->tuning->designs_tried, 0, "designs tried"};
    return tuner->options->goes_on == NULL ||
           tuner->options->goes_on(tuner->options->watcher, headway);
}

static Scenario *resized(struct tuner *tuner, const int32_t *sizes)
{
    if (tuner->error == NULL && !tuner_goes_on(tuner, (struct headway){0})) {
        error_set(&tuner->error, "interrupted");
    }
    if (tuner->error != NULL) {
        return NULL;
    }
    const Tuning *tuning = tuner->tuning;
    g_auto(GStrv) settings = sizes_settings(tuning->scenario, tuning->knobs, sizes);
    return scenario_with(tuning->scenario, (const char *const *)settings, &tuner->error);
}

/* With `peaks`, makes every run and raises them to what was in use. Without, stops at the first run
 * that misses the goal. */
static struct attainment measure(struct tuner *tuner, const Scenario *scenario, int32_t *peaks)
{
    Tuning *tuning = tuner->tuning;
    struct attainment attainment = {0};
    struct simulate_options options = {
        .seed = tuner->options->seed,
        .duration_ns = tuner->options->duration_ns,
        .stops_at_freeze = true,
        .goes_on = tuner_goes_on,
        .watcher = tuner,
    };
    tuning->designs_tried++;
    for (int i = 0; i < tuning->runs && tuner->error == NULL; i++, options.seed++) {
        g_autoptr(Simulation) run = simulate(scenario, &options, &tuner->error);
        if (run == NULL) {
            break;
        }
        goal_measure(&tuning->goal, run, &attainment);
        for (size_t k = 0; peaks != NULL && k < tuner->count; k++) {
            peaks[k] = MAX(peaks[k], sizes_peak(knob_at(tuner, k), run));
        }
        if (peaks == NULL && !goal_is_met(&tuning->goal, &attainment)) {
            break;
        }
    }
    return attainment;
}

static struct trial *trial_of(struct tuner *tuner, const int32_t *sizes)
{
    g_autoptr(GBytes) key = g_bytes_new(sizes, tuner->bytes);
    struct trial *trial = g_hash_table_lookup(tuner->trials, key);
    if (trial == NULL) {
        trial = g_new0(struct trial, 1);
        g_autoptr(Scenario) scenario = resized(tuner, sizes);
        trial->attainment = measure(tuner, scenario, NULL);
        g_hash_table_insert(tuner->trials, g_steal_pointer(&key), trial);
    }
    return trial;
}

static bool is_proved_safe(struct tuner *tuner, const int32_t *sizes)
{
    g_autoptr(Scenario) scenario = resized(tuner, sizes);
    if (scenario == NULL) {
        return false;
    }
    g_autoptr(Scenario) loaded = scenario_as_simulated(scenario, tuner->options);
    const struct check_options options = {.timeout_ns = CHECK_TIMEOUT_NS, .verdict_only = true};
    g_autoptr(CheckResult) result = check_scenario(loaded, &options);
    return result->verdict == VERDICT_SAFE;
}

static bool passes(struct tuner *tuner, const int32_t *sizes)
{
    struct trial *trial = trial_of(tuner, sizes);
    if (tuner->error != NULL || !goal_is_met(&tuner->tuning->goal, &trial->attainment)) {
        return false;
    }
    if (tuner->needs_proof && !trial->is_checked) {
        trial->is_checked = true;
        trial->is_safe = is_proved_safe(tuner, sizes);
    }
    return !tuner->needs_proof || trial->is_safe;
}

/* Keeps the change only if the sizes then pass. */
static bool try_lowering(struct tuner *tuner, int32_t *sizes, size_t knob, int32_t by)
{
    sizes[knob] -= by;
    bool passed = sizes[knob] >= 1 && passes(tuner, sizes);
    sizes[knob] += passed ? 0 : by;
    return passed;
}

/* Lowers the sizes in turn, by ever finer strides, so that the first does not use up all the slack
 * that the goal leaves. */
static void descend(struct tuner *tuner, int32_t *sizes)
{
    g_autofree int32_t *strides = g_memdup2(sizes, tuner->bytes);
    for (bool goes_on = true; goes_on;) {
        goes_on = false;
        for (size_t k = 0; k < tuner->count; k++) {
            strides[k] = MAX(1, MIN(strides[k], sizes[k] / 2));
            bool passed = try_lowering(tuner, sizes, k, strides[k]);
            goes_on |= passed || strides[k] > 1;
            strides[k] /= passed ? 1 : 2;
        }
    }
}

/* Gives one to a size to take two from another. */
static bool trade(struct tuner *tuner, int32_t *sizes)
{
    for (size_t up = 0; up < tuner->count; up++) {
        sizes[up]++;
        for (size_t down = 0; down < tuner->count; down++) {
            if (down != up && try_lowering(tuner, sizes, down, 2)) {
                return true;
            }
        }
        sizes[up]--;
    }
    return false;
}

static void shrink(struct tuner *tuner, int32_t *sizes)
{
    do {
        descend(tuner, sizes);
    } while (trade(tuner, sizes));
}

/* Starts from all that the load would use if nothing made it wait. Under a CPU quota or a kept
 * size, fewer threads can do better, so those are tried next, and last the scenario's own. */
static bool find_start(struct tuner *tuner, int32_t *sizes)
{
    Tuning *tuning = tuner->tuning;
    g_autofree int32_t *peaks = g_new0(int32_t, tuner->count);
    for (size_t k = 0; k < tuner->count; k++) {
        sizes[k] = MAX(TUNE_MAX_SIZE, knob_at(tuner, k)->was);
        peaks[k] = 1;
    }
    g_autoptr(Scenario) ample = resized(tuner, sizes);
    tuning->attainment = measure(tuner, ample, peaks);
    memcpy(sizes, peaks, tuner->bytes);
    for (bool has_next = true; has_next;) {
        if (passes(tuner, sizes)) {
            return true;
        }
        has_next = false;
        for (size_t k = 0; k < tuner->count; k++) {
            if (knob_at(tuner, k)->is_pool && sizes[k] > 1) {
                sizes[k] = (int32_t)(sizes[k] * SHRINK_FACTOR);
                has_next = true;
            }
        }
    }
    for (size_t k = 0; k < tuner->count; k++) {
        sizes[k] = knob_at(tuner, k)->was;
    }
    if (passes(tuner, sizes)) {
        return true;
    }
    memcpy(sizes, peaks, tuner->bytes);
    return false;
}

static int64_t total(const struct tuner *tuner, const int32_t *sizes)
{
    int64_t sum = 0;
    for (size_t k = 0; k < tuner->count; k++) {
        sum += sizes[k];
    }
    return sum;
}

/* Raises the knobs from `first` to before `end` all the way, and shrinks from there. The result
 * replaces `best`, which starts zeroed, if it is smaller. */
static void try_raising(struct tuner *tuner, const int32_t *sizes, size_t first, size_t end,
                        int32_t *best)
{
    g_autofree int32_t *raised = g_memdup2(sizes, tuner->bytes);
    for (size_t k = first; k < end; k++) {
        raised[k] = MAX(TUNE_MAX_SIZE, knob_at(tuner, k)->was);
    }
    if (!passes(tuner, raised)) {
        return;
    }
    shrink(tuner, raised);
    if (best[0] == 0 || total(tuner, raised) < total(tuner, best)) {
        memcpy(best, raised, tuner->bytes);
    }
}

/* Tries each size alone, then the permits, the pools, and all together. */
static bool make_safe(struct tuner *tuner, int32_t *sizes)
{
    tuner->needs_proof = true;
    if (passes(tuner, sizes)) {
        return true;
    }
    g_autofree int32_t *best = g_new0(int32_t, tuner->count);
    size_t pools = 0;
    for (size_t k = 0; k < tuner->count; k++) {
        try_raising(tuner, sizes, k, k + 1, best);
        pools += knob_at(tuner, k)->is_pool;
    }
    const size_t groups[][2] = {{pools, tuner->count}, {0, pools}, {0, tuner->count}};
    for (size_t i = 0; i < G_N_ELEMENTS(groups) && best[0] == 0; i++) {
        try_raising(tuner, sizes, groups[i][0], groups[i][1], best);
    }
    if (best[0] > 0) {
        memcpy(sizes, best, tuner->bytes);
    }
    return best[0] > 0;
}

/* What is lost even if nothing is ever short, as by a `fail` step. */
static double unavoidable_loss(struct tuner *tuner)
{
    g_autoptr(Scenario) boundless = scenario_copy(tuner->tuning->scenario);
    boundless->cpu_quota = 0;
    for (int i = 0; i < boundless->pool_count; i++) {
        boundless->pools[i].spec.threads = POOL_SPEC_MAX_SIZE;
        boundless->pools[i].spec.max_threads = POOL_SPEC_MAX_SIZE;
    }
    for (int i = 0; i < boundless->permit_count; i++) {
        boundless->permits[i].size = POOL_SPEC_MAX_SIZE;
    }
    g_autofree int32_t *peaks = g_new0(int32_t, tuner->count);
    return measure(tuner, boundless, peaks).lost;
}

static void search(struct tuner *tuner)
{
    Tuning *tuning = tuner->tuning;
    g_autofree int32_t *sizes = g_new0(int32_t, tuner->count);
    if (isnan(tuning->goal.most_lost)) {
        tuning->goal.most_lost = unavoidable_loss(tuner) + EXTRA_LOSS;
    }
    tuning->outcome = TUNING_TOO_SLOW;
    if (find_start(tuner, sizes)) {
        shrink(tuner, sizes);
        tuning->outcome = make_safe(tuner, sizes) ? TUNING_FOUND : TUNING_UNSAFE;
        tuning->attainment = trial_of(tuner, sizes)->attainment;
    }
    for (size_t k = 0; k < tuner->count; k++) {
        g_array_index(tuning->knobs, struct knob, k).size = sizes[k];
    }
    tuning->settings = sizes_settings(tuning->scenario, tuning->knobs, sizes);
    g_autoptr(Scenario) scenario = resized(tuner, sizes);
    if (scenario != NULL && tuning->outcome != TUNING_TOO_SLOW) {
        tuning->checked = scenario_as_simulated(scenario, tuner->options);
        tuning->proof = check_scenario(tuning->checked, NULL);
        tuning->outcome = tuning->proof->verdict == VERDICT_SAFE ? TUNING_FOUND : TUNING_UNSAFE;
    }
}

Tuning *tune(const Scenario *scenario, const struct simulate_options *options,
             const struct tune_request *request, GError **error)
{
    GArray *knobs = sizes_find(scenario, request->kept, error);
    if (knobs == NULL) {
        return NULL;
    }
    g_autoptr(Tuning) tuning = g_new(Tuning, 1);
    *tuning = (Tuning){
        .scenario = scenario, .goal = request->goal, .runs = request->runs, .knobs = knobs};
    g_autoptr(GHashTable) trials =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, g_free);
    struct tuner tuner = {tuning, options, knobs->len, knobs->len * sizeof(int32_t),
                          .trials = trials};
    search(&tuner);
    if (tuner.error != NULL) {
        g_propagate_error(error, tuner.error);
        return NULL;
    }
    return g_steal_pointer(&tuning);
}

void tuning_destroy(Tuning *tuning)
{
    if (tuning != NULL) {
        g_array_unref(tuning->knobs);
        g_strfreev(tuning->settings);
        check_result_destroy(tuning->proof);
        scenario_destroy(tuning->checked);
        g_free(tuning);
    }
}
