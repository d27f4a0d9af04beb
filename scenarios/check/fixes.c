/* Finds changes that make a frozen design safe. The frozen state suggests them, and each is checked
 * by reading the scenario again with the very settings that will be printed. */
#include "fixes.h"

#include "fix_settings.h"
#include "roles.h"

#define FIX_EFFORT (4 * FIRST_EFFORT)
#define MAX_STAGES_TRIED 6
#define MAX_STEPS_PAST_PROOF 12

struct advisor {
    Checker *checker;
    const Scenario *scenario;
    const Model *frozen;
    GArray *fixes;
};

struct candidate {
    enum fix_kind kind;
    int subject;
    const char *name;
};

static void clear_fix(void *element)
{
    struct fix *fix = element;
    g_strfreev(fix->settings);
    check_result_destroy(fix->result);
}

GArray *fixes_create(void)
{
    GArray *fixes = g_array_new(FALSE, FALSE, sizeof(struct fix));
    g_array_set_clear_func(fixes, clear_fix);
    return fixes;
}

/* Returns NULL if the fix does not apply, or there is no time to check it. */
static Scenario *apply(const struct advisor *advisor, struct candidate candidate, int64_t size)
{
    g_auto(GStrv) settings =
        fix_settings(advisor->scenario, candidate.kind, candidate.subject, size);
    if (settings[0] == NULL || !checker_has_spare_time(advisor->checker)) {
        return NULL;
    }
    return scenario_with(advisor->scenario, (const char *const *)settings, NULL);
}

static bool is_proved_safe(const struct advisor *advisor, struct candidate candidate, int64_t size)
{
    g_autoptr(Scenario) changed = apply(advisor, candidate, size);
    return changed != NULL && checker_proves_safe(advisor->checker, changed);
}

static enum verdict verdict_with(const struct advisor *advisor, struct candidate candidate,
                                 int64_t size)
{
    g_autoptr(Scenario) changed = apply(advisor, candidate, size);
    if (changed == NULL) {
        return VERDICT_UNKNOWN;
    }
    g_autoptr(CheckResult) result =
        checker_run(advisor->checker, changed, (struct efforts){FIX_EFFORT, 0});
    return result->verdict;
}

/* Keeps the fix if a full check calls the changed design safe. */
static bool offer(struct advisor *advisor, struct candidate candidate, int64_t size, bool is_tight)
{
    if (!is_proved_safe(advisor, candidate, size) &&
        verdict_with(advisor, candidate, size) != VERDICT_SAFE) {
        return false;
    }
    g_autoptr(Scenario) changed = apply(advisor, candidate, size);
    g_autoptr(CheckResult) result =
        changed != NULL
            ? checker_run(advisor->checker, changed, (struct efforts){MARGIN_EFFORT, FIX_EFFORT})
            : NULL;
    if (result == NULL || result->verdict != VERDICT_SAFE) {
        return false;
    }
    guint place = advisor->fixes->len;
    while (result->any_load && place > 0 &&
           !g_array_index(advisor->fixes, struct fix, place - 1).result->any_load) {
        place--;
    }
    const struct fix fix = {
        candidate.kind,
        candidate.name,
        size,
        is_tight,
        fix_settings(advisor->scenario, candidate.kind, candidate.subject, size),
        g_steal_pointer(&result)};
    g_array_insert_val(advisor->fixes, place, fix);
    return true;
}

/* Finds the safe size nearest to `frozen`, in the direction of `far`. Safety need not grow with
 * size, so only the size that is offered, and the one before it, are vouched for. */
static void offer_size(struct advisor *advisor, struct candidate candidate, int64_t frozen,
                       int64_t far)
{
    if (far == frozen || !is_proved_safe(advisor, candidate, far)) {
        return;
    }
    int64_t direction = far > frozen ? 1 : -1;
    int64_t safe = far;
    int64_t unproved = frozen;
    for (int64_t stride = 1; ABS(safe - unproved) > 1; stride *= 2) {
        stride = MIN(stride, ABS(safe - unproved) / 2);
        int64_t size = unproved + direction * stride;
        *(is_proved_safe(advisor, candidate, size) ? &safe : &unproved) = size;
    }
    /* Exact search may clear a few more than counting does. */
    enum verdict nearer = VERDICT_SAFE;
    for (int i = 0; i < MAX_STEPS_PAST_PROOF && nearer == VERDICT_SAFE; i++) {
        nearer = safe - direction == frozen ? VERDICT_DEADLOCK
                                            : verdict_with(advisor, candidate, safe - direction);
        safe -= nearer == VERDICT_SAFE ? direction : 0;
    }
    offer(advisor, candidate, safe, nearer == VERDICT_STALL || nearer == VERDICT_DEADLOCK);
}

static int written_stage(const Model *model, int stage)
{
    return model->scenario->stages[stage].lineage.original;
}

/* Marks the stages whose tasks cannot get into their pool, and those that are waited for. */
static void find_suspects(const Model *frozen, bool *shut_out, bool *awaited)
{
    for (TaskId id = 0; id < frozen->task_slots; id++) {
        const struct task *task = &frozen->tasks[id];
        if (task->status == TASK_QUEUED || task->status == TASK_OFFERED ||
            task->status == TASK_DROPPED) {
            shut_out[written_stage(frozen, task->stage)] = true;
        } else if (task->status == TASK_WAITING) {
            const struct family *family = model_family(frozen, id, task->step);
            int child = written_stage(frozen, model_step(frozen, id)->stage);
            awaited[child] = true;
            shut_out[child] |= family != NULL && family->dropped > 0;
        } else if (task->status == TASK_HOSTING && model_step(frozen, id)->verb == VERB_SUBMIT) {
            shut_out[written_stage(frozen, frozen->tasks[task->guest].stage)] = true;
        }
    }
}

static void move_stages(struct advisor *advisor, const bool *shut_out, const bool *awaited)
{
    const Scenario *scenario = advisor->scenario;
    bool has_own_pool_fix = false;
    int tried = 0;
    for (int s = 0; s < scenario->stage_count && tried < MAX_STAGES_TRIED; s++) {
        const char *name = scenario->stages[s].lineage.key;
        tried += shut_out[s];
        if (shut_out[s]) {
            has_own_pool_fix |= offer(advisor, (struct candidate){FIX_OWN_POOL, s, name}, 0, false);
        }
        if (shut_out[s] && awaited[s]) {
            offer(advisor, (struct candidate){FIX_INLINE, s, name}, 0, false);
        }
    }
    if (tried > 0 && !has_own_pool_fix) {
        offer(advisor, (struct candidate){FIX_OWN_POOL, SCENARIO_NONE, NULL}, 0, false);
    }
}

static void change_pools(struct advisor *advisor, const bool *shut_out)
{
    const Scenario *scenario = advisor->scenario;
    g_autofree bool *has_queue = g_new0(bool, scenario->pool_count);
    for (int i = 0; i < scenario->pool_count; i++) {
        has_queue[scenario->pools[i].lineage.original] |=
            advisor->frozen->pools[i].queue.length > 0;
    }
    for (int i = 0; i < scenario->pool_count; i++) {
        const struct scenario_pool *pool = &scenario->pools[i];
        bool is_short = has_queue[i];
        for (int s = 0; s < scenario->stage_count; s++) {
            is_short |= shut_out[s] && scenario->stages[s].pool == i;
        }
        if (is_short && pool_can_fill(scenario, i) && pool->spec.when_full != LG_WHEN_FULL_ABORT) {
            offer(advisor, (struct candidate){FIX_REJECT, i, pool->lineage.key}, 0, false);
        }
        if (is_short) {
            offer_size(advisor, (struct candidate){FIX_THREADS, i, pool->lineage.key},
                       pool->spec.threads, POOL_SPEC_MAX_SIZE);
        }
    }
}

static void change_permits(struct advisor *advisor)
{
    const Scenario *scenario = advisor->scenario;
    g_autofree bool *tried = g_new0(bool, scenario->permit_count);
    for (int i = 0; i < scenario->permit_count; i++) {
        const struct lineage *lineage = &scenario->permits[i].lineage;
        if (advisor->frozen->permits[i].waiters.length > 0 && !tried[lineage->original]) {
            tried[lineage->original] = true;
            offer_size(advisor, (struct candidate){FIX_PERMITS, i, lineage->key},
                       scenario->permits[i].size, POOL_SPEC_MAX_SIZE);
        }
    }
}

static void cap_requests(struct advisor *advisor)
{
    /* The schedule that froze had no more than this many of any one load. */
    int64_t most = 0;
    for (int i = 0; i < advisor->scenario->written_loads; i++) {
        most = MAX(most, MIN(advisor->frozen->loads[i].sent, advisor->scenario->loads[i].at_once));
    }
    offer_size(advisor, (struct candidate){FIX_AT_ONCE, SCENARIO_NONE, NULL}, most, 1);
}

void fixes_find(Checker *checker, Review *review)
{
    const Scenario *scenario = review->scenario;
    struct advisor advisor = {checker, scenario, review->frozen, review->fixes};
    checker_grant_spare_time(checker);
    g_autofree bool *shut_out = g_new0(bool, scenario->stage_count);
    g_autofree bool *awaited = g_new0(bool, scenario->stage_count);
    find_suspects(review->frozen, shut_out, awaited);

    offer(&advisor, (struct candidate){FIX_RELEASE, SCENARIO_NONE, NULL}, 0, false);
    offer(&advisor, (struct candidate){FIX_UNPIN, SCENARIO_NONE, NULL}, 0, false);
    move_stages(&advisor, shut_out, awaited);
    change_pools(&advisor, shut_out);
    change_permits(&advisor);
    cap_requests(&advisor);
    review->fixes_cut_short = !checker_has_spare_time(checker);
}
