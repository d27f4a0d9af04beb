/* Tries changes on a design. */
#include "trial.h"

#include "fix_settings.h"
#include "reliance.h"

#define TRIAL_EFFORT (4 * FIRST_EFFORT)
#define MAX_STEPS_PAST_PROOF 12
/* What it costs to read a scenario again, in moves. */
#define EFFORT_PER_STAGE 500

Scenario *trial_apply(const struct advisor *advisor, const struct changes *changes)
{
    g_auto(GStrv) settings = fix_settings(advisor->scenario, changes);
    if (settings[0] == NULL || !checker_has_effort_left(advisor->checker)) {
        return NULL;
    }
    checker_count_moves(advisor->checker,
                        (int64_t)EFFORT_PER_STAGE * advisor->scenario->stage_count);
    Scenario *changed = scenario_with(advisor->scenario, (const char *const *)settings, NULL);
    if (changed != NULL && advisor->accepts_every_task) {
        accept_every_task(changed);
    }
    return changed;
}

bool trial_proves_safe(const struct advisor *advisor, const struct changes *changes)
{
    g_autoptr(Scenario) changed = trial_apply(advisor, changes);
    return changed != NULL && checker_proves_safe(advisor->checker, changed);
}

CheckResult *trial_check(const struct advisor *advisor, const Scenario *changed)
{
    return checker_run(advisor->checker, changed, (struct efforts){.verdict = TRIAL_EFFORT});
}

static enum verdict verdict_with(const struct advisor *advisor, const struct changes *changes)
{
    g_autoptr(Scenario) changed = trial_apply(advisor, changes);
    g_autoptr(CheckResult) result = changed != NULL ? trial_check(advisor, changed) : NULL;
    return result != NULL ? result->verdict : VERDICT_UNKNOWN;
}

void trial_tighten(const struct advisor *advisor, struct changes *changes, int index,
                   int64_t frozen)
{
    struct change *change = &changes->of[index];
    int64_t safe = change->size;
    int64_t direction = safe > frozen ? 1 : -1;
    int64_t unproved = frozen;
    for (int64_t stride = 1; ABS(safe - unproved) > 1; stride *= 2) {
        stride = MIN(stride, ABS(safe - unproved) / 2);
        change->size = unproved + direction * stride;
        *(trial_proves_safe(advisor, changes) ? &safe : &unproved) = change->size;
    }
    /* Exact search may clear a few more than counting does. */
    enum verdict nearer = VERDICT_SAFE;
    for (int i = 0; i < MAX_STEPS_PAST_PROOF && nearer == VERDICT_SAFE; i++) {
        change->size = safe - direction;
        bool was_seen_to_freeze = change->size == frozen && changes->count == 1;
        nearer = was_seen_to_freeze ? VERDICT_DEADLOCK : verdict_with(advisor, changes);
        safe -= nearer == VERDICT_SAFE ? direction : 0;
    }
    change->size = safe;
    change->is_tight = nearer == VERDICT_STALL || nearer == VERDICT_DEADLOCK;
}

/* From the best: safe at any load, safe at the stated load, and safe only by failing requests. */
static int rank_of(const struct fix *fix)
{
    const struct reliance *turning_away = &fix->reliances[RELIES_ON_TURNING_AWAY];
    if (turning_away->at_stated_load || fix->changes.of[0].kind == FIX_REJECT) {
        return 2;
    }
    return fix->result->any_load && !turning_away->holds ? 0 : 1;
}

const struct fix *trial_offer(const struct advisor *advisor, const struct changes *changes)
{
    if (!trial_proves_safe(advisor, changes) && verdict_with(advisor, changes) != VERDICT_SAFE) {
        return NULL;
    }
    g_autoptr(Scenario) changed = trial_apply(advisor, changes);
    g_autoptr(CheckResult) result =
        changed != NULL
            ? checker_run(advisor->checker, changed,
                          (struct efforts){.verdict = MARGIN_EFFORT, .margin = TRIAL_EFFORT})
            : NULL;
    if (result == NULL || result->verdict != VERDICT_SAFE) {
        return NULL;
    }
    struct fix fix = {*changes, fix_settings(advisor->scenario, changes),
                      .result = g_steal_pointer(&result)};
    reliances_find(advisor->checker, changed, fix.result,
                   (struct efforts){.verdict = TRIAL_EFFORT, .margin = FIRST_EFFORT},
                   fix.reliances);
    guint index = advisor->fixes->len;
    while (index > 0 &&
           rank_of(&g_array_index(advisor->fixes, struct fix, index - 1)) > rank_of(&fix)) {
        index--;
    }
    g_array_insert_val(advisor->fixes, index, fix);
    return &g_array_index(advisor->fixes, struct fix, index);
}
