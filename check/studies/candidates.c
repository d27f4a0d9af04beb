/* Simulations are what tuning costs, so this plays as little as it can. */
#include "candidates.h"

#include "base/duration.h"
#include "base/error.h"
#include "simulate/batch.h"
#include "sizes.h"

#include <string.h>

#define CHECK_TIMEOUT_NS (2 * NS_PER_S)

/* The runs of one design. */
struct candidate {
    const Candidates *candidates;
    int32_t *sizes;
    int32_t *peaks;
    struct attainment attainment;
    bool may_give_up;
    bool gave_up;
};

struct candidates {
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

static void candidate_destroy(void *element)
{
    struct candidate *candidate = element;
    g_free(candidate->sizes);
    g_free(candidate->peaks);
    g_free(candidate);
}

static bool goes_on(void *watcher, struct headway of_batch)
{
    (void)of_batch;
    const Candidates *candidates = watcher;
    const struct simulate_options *options = candidates->callers_options;
    const struct headway headway = {candidates->tuning->designs_tried, .unit = "designs tried"};
    return options->goes_on == NULL || options->goes_on(options->watcher, headway);
}

Candidates *candidates_create(Tuning *tuning, const struct simulate_options *options)
{
    Candidates *candidates = g_new(Candidates, 1);
    *candidates = (Candidates){
        .tuning = tuning,
        .options = {options->seed, options->duration_ns, .goes_on = goes_on, .watcher = candidates},
        .callers_options = options,
        .bytes = tuning->knobs->len * sizeof(int32_t),
        .played = g_ptr_array_new_with_free_func(candidate_destroy),
        .proofs =
            g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL),
    };
    return candidates;
}

void candidates_destroy(Candidates *candidates)
{
    g_ptr_array_unref(candidates->played);
    g_hash_table_unref(candidates->proofs);
    g_clear_error(&candidates->error);
    g_free(candidates);
}

GError *candidates_take_error(Candidates *candidates)
{
    return g_steal_pointer(&candidates->error);
}

static Scenario *resized(Candidates *candidates, const int32_t *sizes)
{
    if (candidates->error == NULL && !goes_on(candidates, (struct headway){0})) {
        error_set(&candidates->error, "interrupted");
    }
    if (candidates->error != NULL) {
        return NULL;
    }
    const Tuning *tuning = candidates->tuning;
    return sizes_apply(tuning->scenario, tuning->knobs, sizes);
}

Scenario *candidates_scenario(Candidates *candidates, const int32_t *sizes)
{
    g_autoptr(Scenario) scenario = resized(candidates, sizes);
    return scenario != NULL ? scenario_as_simulated(scenario, &candidates->options) : NULL;
}

static bool hear_progress(void *context, const Simulation *so_far)
{
    struct candidate *candidate = context;
    const Candidates *candidates = candidate->candidates;
    candidate->gave_up =
        candidate->may_give_up &&
        goal_is_out_of_reach(&candidates->tuning->goal, so_far, candidates->most_sent);
    return !candidate->gave_up;
}

static bool hear_result(void *context, int index, const Simulation *result)
{
    (void)index;
    struct candidate *candidate = context;
    const Tuning *tuning = candidate->candidates->tuning;
    goal_measure(&tuning->goal, result, &candidate->attainment);
    for (guint k = 0; k < tuning->knobs->len; k++) {
        const struct knob *knob = &g_array_index(tuning->knobs, struct knob, k);
        candidate->peaks[k] = MAX(candidate->peaks[k], sizes_peak(knob, result));
    }
    candidate->gave_up =
        candidate->may_give_up && !goal_is_met(&tuning->goal, &candidate->attainment);
    return !candidate->gave_up;
}

/* A seed sends the same requests to every design, unless something holds the load back. */
static bool load_is_fixed(const Candidates *candidates, const struct attainment *attainment)
{
    const Scenario *scenario = candidates->tuning->scenario;
    for (int i = 0; i < scenario->written_loads; i++) {
        if (scenario->loads[i].at_once != LG_UNLIMITED && candidates->options.duration_ns > 0) {
            return false;
        }
    }
    return !attainment->is_troubled;
}

/* `scenario` is NULL after an error. */
static const struct candidate *play(Candidates *candidates, const Scenario *scenario,
                                    const int32_t *sizes, bool may_give_up)
{
    struct candidate *candidate = g_new(struct candidate, 1);
    *candidate = (struct candidate){candidates, g_memdup2(sizes, candidates->bytes),
                                    g_malloc0(candidates->bytes), .may_give_up = may_give_up};
    g_ptr_array_add(candidates->played, candidate);
    candidates->tuning->designs_tried++;
    const struct batch batch = {scenario,    &candidates->options, candidates->tuning->runs,
                                hear_result, hear_progress,        candidate};
    candidate->gave_up |= scenario == NULL || !batch_play(&batch, &candidates->error);
    if (!candidate->gave_up && load_is_fixed(candidates, &candidate->attainment)) {
        candidates->most_sent = MAX(candidates->most_sent, candidate->attainment.most_sent);
    }
    return candidate;
}

/* A size that was never all in use made no difference, nor would any other down to its peak. */
static bool plays_alike(const struct candidate *candidate, const int32_t *sizes)
{
    for (guint k = 0; k < candidate->candidates->tuning->knobs->len; k++) {
        bool is_ample = !candidate->gave_up && candidate->peaks[k] < candidate->sizes[k] &&
                        candidate->peaks[k] <= sizes[k];
        if (sizes[k] != candidate->sizes[k] && !is_ample) {
            return false;
        }
    }
    return true;
}

static const struct candidate *candidate_for(Candidates *candidates, const int32_t *sizes,
                                             bool may_give_up)
{
    for (guint i = candidates->played->len; i-- > 0;) {
        const struct candidate *candidate = candidates->played->pdata[i];
        if ((may_give_up || !candidate->gave_up) && plays_alike(candidate, sizes)) {
            return candidate;
        }
    }
    g_autoptr(Scenario) scenario = resized(candidates, sizes);
    return play(candidates, scenario, sizes, may_give_up);
}

double candidates_unavoidable_loss(Candidates *candidates)
{
    const Tuning *tuning = candidates->tuning;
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
    g_autofree int32_t *none = g_malloc0(candidates->bytes);
    return play(candidates, boundless, none, false)->attainment.lost;
}

struct attainment candidates_measure(Candidates *candidates, const int32_t *sizes, int32_t *peaks)
{
    const struct candidate *candidate = candidate_for(candidates, sizes, false);
    if (peaks != NULL) {
        memcpy(peaks, candidate->peaks, candidates->bytes);
    }
    return candidate->attainment;
}

bool candidates_meet_goal(Candidates *candidates, const int32_t *sizes)
{
    if (candidates->error != NULL) {
        return false;
    }
    const struct candidate *candidate = candidate_for(candidates, sizes, true);
    return !candidate->gave_up && goal_is_met(&candidates->tuning->goal, &candidate->attainment);
}

bool candidates_prove_safe(Candidates *candidates, const int32_t *sizes)
{
    g_autoptr(GBytes) key = g_bytes_new(sizes, candidates->bytes);
    void *known = NULL;
    if (g_hash_table_lookup_extended(candidates->proofs, key, NULL, &known)) {
        return known != NULL;
    }
    g_autoptr(Scenario) scenario = candidates_scenario(candidates, sizes);
    if (scenario == NULL) {
        return false;
    }
    const struct check_options options = {.timeout_ns = CHECK_TIMEOUT_NS, .verdict_only = true};
    g_autoptr(CheckResult) result = check_scenario(scenario, &options);
    bool is_safe = result->verdict == VERDICT_SAFE;
    g_hash_table_insert(candidates->proofs, g_steal_pointer(&key), is_safe ? candidates : NULL);
    return is_safe;
}
