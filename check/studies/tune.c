/* A local search over sizes.
 *
 * It finds sizes that meet the goal, shrinks them as far as the goal allows, and then grows what it
 * must for a proof. Neither latency nor safety always improves with size, so nothing is inferred:
 * the sizes that it ends with were themselves simulated and checked. */
#include "studies/tune.h"

#include "candidates.h"
#include "sizes.h"

#include <math.h>
#include <string.h>

/* Unless the goal says otherwise, this much more may be lost than no size could save. */
#define EXTRA_LOSS 0.001
#define SHRINK_FACTOR 0.7
#define FEW_KNOBS 3

struct tuner {
    Tuning *tuning;
    Candidates *candidates;
    size_t count;     /* of knobs */
    size_t bytes;     /* in a list of sizes */
    bool needs_proof; /* for sizes to pass */
};

static const struct knob *knob_at(const struct tuner *tuner, size_t index)
{
    return &g_array_index(tuner->tuning->knobs, struct knob, index);
}

static bool passes(struct tuner *tuner, const int32_t *sizes)
{
    return candidates_meet_goal(tuner->candidates, sizes) &&
           (!tuner->needs_proof || candidates_prove_safe(tuner->candidates, sizes));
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
 * that the goal leaves. No stride is longer than `longest`. */
static void descend(struct tuner *tuner, int32_t *sizes, int32_t longest)
{
    g_autofree int32_t *strides = g_memdup2(sizes, tuner->bytes);
    for (bool goes_on = true; goes_on;) {
        goes_on = false;
        for (size_t k = 0; k < tuner->count; k++) {
            strides[k] = CLAMP(MIN(strides[k], sizes[k] / 2), 1, longest);
            bool passed = try_lowering(tuner, sizes, k, strides[k]);
            goes_on |= passed || strides[k] > 1;
            strides[k] /= passed ? 1 : 2;
        }
    }
}

/* Takes two from a size, and gives one to the first other that makes up for it. Most sizes cannot
 * lose two even if all the others gain one, which saves trying each. */
static bool trade(struct tuner *tuner, int32_t *sizes, size_t down)
{
    g_autofree int32_t *all_up = g_memdup2(sizes, tuner->bytes);
    for (size_t k = 0; k < tuner->count; k++) {
        all_up[k] += k != down;
    }
    if (tuner->count > FEW_KNOBS && !try_lowering(tuner, all_up, down, 2)) {
        return false;
    }
    for (size_t up = 0; up < tuner->count; up++) {
        sizes[up]++;
        if (up != down && try_lowering(tuner, sizes, down, 2)) {
            return true;
        }
        sizes[up]--;
    }
    return false;
}

static void shrink(struct tuner *tuner, int32_t *sizes)
{
    descend(tuner, sizes, INT32_MAX);
    for (size_t k = 0, settled = 0; settled < tuner->count; k = (k + 1) % tuner->count) {
        settled++;
        if (trade(tuner, sizes, k)) {
            descend(tuner, sizes, 1);
            settled = 0;
        }
    }
}

/* Starts from all that the load would use if nothing made it wait. Under a CPU quota or a kept
 * size, fewer threads can do better, so those are tried next, and last the scenario's own. */
static bool find_start(struct tuner *tuner, int32_t *sizes)
{
    Tuning *tuning = tuner->tuning;
    g_autofree int32_t *peaks = g_new0(int32_t, tuner->count);
    for (size_t k = 0; k < tuner->count; k++) {
        sizes[k] = MAX(TUNE_MAX_SIZE, knob_at(tuner, k)->was);
    }
    tuning->attainment = candidates_measure(tuner->candidates, sizes, peaks);
    for (size_t k = 0; k < tuner->count; k++) {
        sizes[k] = peaks[k] = MAX(1, peaks[k]);
    }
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

static void search(struct tuner *tuner)
{
    Tuning *tuning = tuner->tuning;
    g_autofree int32_t *sizes = g_new0(int32_t, tuner->count);
    if (isnan(tuning->goal.most_lost)) {
        tuning->goal.most_lost = candidates_unavoidable_loss(tuner->candidates) + EXTRA_LOSS;
    }
    tuning->outcome = TUNING_TOO_SLOW;
    if (find_start(tuner, sizes)) {
        shrink(tuner, sizes);
        tuning->outcome = make_safe(tuner, sizes) ? TUNING_FOUND : TUNING_UNSAFE;
        tuning->attainment = candidates_measure(tuner->candidates, sizes, NULL);
    }
    for (size_t k = 0; k < tuner->count; k++) {
        g_array_index(tuning->knobs, struct knob, k).size = sizes[k];
    }
    tuning->settings = sizes_settings(tuning->scenario, tuning->knobs, sizes);
    tuning->checked = candidates_scenario(tuner->candidates, sizes);
    if (tuning->checked != NULL && tuning->outcome != TUNING_TOO_SLOW) {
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
    g_autoptr(Candidates) candidates = candidates_create(tuning, options);
    search(&(struct tuner){tuning, candidates, knobs->len, .bytes = knobs->len * sizeof(int32_t)});
    GError *failure = candidates_take_error(candidates);
    if (failure != NULL) {
        g_propagate_error(error, failure);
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
