/* Simulations are what tuning costs, so this plays as little as it can. */
#include "trials.h"

#include "base/duration.h"
#include "base/error.h"
#include "simulate/batch.h"
#include "sizes.h"

#include <string.h>

#define CHECK_TIMEOUT_NS (2 * NS_PER_S)

/* The runs of one design. */
struct trial {
    const Trials *trials;
    int32_t *sizes;
    int32_t *peaks;
    struct attainment attainment;
    bool may_give_up;
    bool gave_up;
};

struct trials {
    Tuning *tuning;
    struct simulate_options options;
    const struct simulate_options *callers_options;
    size_t bytes; /* in a list of sizes */
    /* No run sends more requests than this, or 0 if that is not known. */
    int64_t most_sent;
    GPtrArray *played;
    GHashTable *proofs; /* by their sizes */
    GError *error;
};

static void trial_destroy(void *element)
{
    struct trial *trial = element;
    g_free(trial->sizes);
    g_free(trial->peaks);
    g_free(trial);
}

static bool goes_on(void *watcher, struct headway of_batch)
{
    (void)of_batch;
    const Trials *trials = watcher;
    const struct simulate_options *options = trials->callers_options;
    const struct headway headway = {trials->tuning->designs_tried, .unit = "designs tried"};
    return options->goes_on == NULL || options->goes_on(options->watcher, headway);
}

Trials *trials_create(Tuning *tuning, const struct simulate_options *options)
{
    Trials *trials = g_new(Trials, 1);
    *trials = (Trials){
        .tuning = tuning,
        .options = {options->seed, options->duration_ns, .goes_on = goes_on, .watcher = trials},
        .callers_options = options,
        .bytes = tuning->knobs->len * sizeof(int32_t),
        .played = g_ptr_array_new_with_free_func(trial_destroy),
        .proofs =
            g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL),
    };
    return trials;
}

void trials_destroy(Trials *trials)
{
    g_ptr_array_unref(trials->played);
    g_hash_table_unref(trials->proofs);
    g_clear_error(&trials->error);
    g_free(trials);
}

GError *trials_take_error(Trials *trials)
{
    return g_steal_pointer(&trials->error);
}

static Scenario *resized(Trials *trials, const int32_t *sizes)
{
    if (trials->error == NULL && !goes_on(trials, (struct headway){0})) {
        error_set(&trials->error, "interrupted");
    }
    if (trials->error != NULL) {
        return NULL;
    }
    const Tuning *tuning = trials->tuning;
    return sizes_apply(tuning->scenario, tuning->knobs, sizes);
}

Scenario *trials_scenario(Trials *trials, const int32_t *sizes)
{
    g_autoptr(Scenario) scenario = resized(trials, sizes);
    return scenario != NULL ? scenario_as_simulated(scenario, &trials->options) : NULL;
}

static bool hear_progress(void *context, const Simulation *so_far)
{
    struct trial *trial = context;
    const Trials *trials = trial->trials;
    trial->gave_up = trial->may_give_up &&
                     goal_is_out_of_reach(&trials->tuning->goal, so_far, trials->most_sent);
    return !trial->gave_up;
}

static bool hear_result(void *context, int index, const Simulation *result)
{
    (void)index;
    struct trial *trial = context;
    const Tuning *tuning = trial->trials->tuning;
    goal_measure(&tuning->goal, result, &trial->attainment);
    for (guint k = 0; k < tuning->knobs->len; k++) {
        const struct knob *knob = &g_array_index(tuning->knobs, struct knob, k);
        trial->peaks[k] = MAX(trial->peaks[k], sizes_peak(knob, result));
    }
    trial->gave_up = trial->may_give_up && !goal_is_met(&tuning->goal, &trial->attainment);
    return !trial->gave_up;
}

/* A seed sends the same requests to every design, unless something holds the load back. */
static bool load_is_fixed(const Trials *trials, const struct attainment *attainment)
{
    const Scenario *scenario = trials->tuning->scenario;
    for (int i = 0; i < scenario->written_loads; i++) {
        if (scenario->loads[i].at_once != LG_UNLIMITED && trials->options.duration_ns > 0) {
            return false;
        }
    }
    return !attainment->is_troubled;
}

/* `scenario` is NULL after an error. */
static const struct trial *play(Trials *trials, const Scenario *scenario, const int32_t *sizes,
                                bool may_give_up)
{
    struct trial *trial = g_new(struct trial, 1);
    *trial = (struct trial){trials, g_memdup2(sizes, trials->bytes), g_malloc0(trials->bytes),
                            .may_give_up = may_give_up};
    g_ptr_array_add(trials->played, trial);
    trials->tuning->designs_tried++;
    const struct batch batch = {scenario,    &trials->options, trials->tuning->runs,
                                hear_result, hear_progress,    trial};
    trial->gave_up |= scenario == NULL || !batch_play(&batch, &trials->error);
    if (!trial->gave_up && load_is_fixed(trials, &trial->attainment)) {
        trials->most_sent = MAX(trials->most_sent, trial->attainment.most_sent);
    }
    return trial;
}

/* A size that was never all in use made no difference, nor would any other down to its peak. */
static bool plays_alike(const struct trial *trial, const int32_t *sizes)
{
    for (guint k = 0; k < trial->trials->tuning->knobs->len; k++) {
        bool is_ample =
            !trial->gave_up && trial->peaks[k] < trial->sizes[k] && trial->peaks[k] <= sizes[k];
        if (sizes[k] != trial->sizes[k] && !is_ample) {
            return false;
        }
    }
    return true;
}

static const struct trial *trial_of(Trials *trials, const int32_t *sizes, bool may_give_up)
{
    for (guint i = trials->played->len; i-- > 0;) {
        const struct trial *trial = trials->played->pdata[i];
        if ((may_give_up || !trial->gave_up) && plays_alike(trial, sizes)) {
            return trial;
        }
    }
    g_autoptr(Scenario) scenario = resized(trials, sizes);
    return play(trials, scenario, sizes, may_give_up);
}

double trials_unavoidable_loss(Trials *trials)
{
    const Tuning *tuning = trials->tuning;
    g_autoptr(Scenario) boundless = scenario_copy(tuning->scenario);
    boundless->cpu_quota = 0;
    for (int i = 0; i < boundless->pool_count; i++) {
        boundless->pools[i].spec.threads = POOL_SPEC_MAX_SIZE;
        boundless->pools[i].spec.max_threads = POOL_SPEC_MAX_SIZE;
    }
    for (int i = 0; i < boundless->permit_count; i++) {
        boundless->permits[i].size = POOL_SPEC_MAX_SIZE;
    }
    /* No design has these sizes, so this one stands for no other. */
    g_autofree int32_t *none = g_malloc0(trials->bytes);
    return play(trials, boundless, none, false)->attainment.lost;
}

struct attainment trials_measure(Trials *trials, const int32_t *sizes, int32_t *peaks)
{
    const struct trial *trial = trial_of(trials, sizes, false);
    if (peaks != NULL) {
        memcpy(peaks, trial->peaks, trials->bytes);
    }
    return trial->attainment;
}

bool trials_meet_goal(Trials *trials, const int32_t *sizes)
{
    if (trials->error != NULL) {
        return false;
    }
    const struct trial *trial = trial_of(trials, sizes, true);
    return !trial->gave_up && goal_is_met(&trials->tuning->goal, &trial->attainment);
}

bool trials_prove_safe(Trials *trials, const int32_t *sizes)
{
    g_autoptr(GBytes) key = g_bytes_new(sizes, trials->bytes);
    void *known = NULL;
    if (g_hash_table_lookup_extended(trials->proofs, key, NULL, &known)) {
        return known != NULL;
    }
    g_autoptr(Scenario) scenario = trials_scenario(trials, sizes);
    if (scenario == NULL) {
        return false;
    }
    const struct check_options options = {.timeout_ns = CHECK_TIMEOUT_NS, .verdict_only = true};
    g_autoptr(CheckResult) result = check_scenario(scenario, &options);
    bool is_safe = result->verdict == VERDICT_SAFE;
    g_hash_table_insert(trials->proofs, g_steal_pointer(&key), is_safe ? trials : NULL);
    return is_safe;
}
