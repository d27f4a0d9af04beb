/* Mends the fault that a frozen state shows, finds how the design freezes then, and so on until it
 * is safe. Then it takes back what was not needed.
 *
 * The kinds of change that it uses move no step, stage or permit, so each can be made alone. */
#include "combine.h"

#include "suspects.h"

#include <string.h>

/* Returns false if it has been made already. */
static bool add(struct changes *changes, struct change change)
{
    for (int i = 0; i < changes->count; i++) {
        if (changes->of[i].kind == change.kind && changes->of[i].subject == change.subject) {
            return false;
        }
    }
    changes->of[changes->count++] = change;
    return true;
}

static bool add_own_pool(struct changes *changes, const Scenario *scenario,
                         const struct suspects *suspects, bool only_awaited)
{
    for (int s = 0; s < MIN(scenario->stage_count, SCENARIO_MAX_STAGES); s++) {
        const char *name = scenario->stages[s].lineage.key;
        if (suspects->is_shut_out[s] && (suspects->is_awaited[s] || !only_awaited) &&
            add(changes, (struct change){FIX_OWN_POOL, s, .name = name})) {
            return true;
        }
    }
    return false;
}

static bool add_permits(struct changes *changes, const Scenario *scenario,
                        const struct suspects *suspects)
{
    for (int i = 0; i < MIN(scenario->permit_count, SCENARIO_MAX_PERMITS); i++) {
        const char *name = scenario->permits[i].lineage.key;
        if (suspects->is_short_permit[i] && !scenario->permits[i].is_lock &&
            add(changes, (struct change){FIX_PERMITS, i, name, .size = POOL_SPEC_MAX_SIZE})) {
            return true;
        }
    }
    return false;
}

/* Adds the likeliest change that is not made yet. */
static bool mend(struct changes *changes, const Scenario *scenario, const Model *frozen)
{
    const struct suspects suspects = suspects_find(frozen);
    return changes->count < FIX_MAX_CHANGES &&
           ((suspects.has_leak &&
             add(changes, (struct change){FIX_RELEASE, .subject = SCENARIO_NONE})) ||
            (suspects.has_pin &&
             add(changes, (struct change){FIX_UNPIN, .subject = SCENARIO_NONE})) ||
            add_own_pool(changes, scenario, &suspects, true) ||
            add_permits(changes, scenario, &suspects) ||
            add_own_pool(changes, scenario, &suspects, false));
}

/* Returns false unless the changed design freezes, and in a way that another change may mend. */
static bool mend_next(const struct advisor *advisor, struct changes *changes)
{
    g_autoptr(Scenario) changed = trial_apply(advisor, changes);
    g_autoptr(CheckResult) result = changed != NULL ? trial_check(advisor, changed) : NULL;
    if (result == NULL || result->schedule == NULL) {
        return false;
    }
    g_autoptr(Model) frozen = check_frozen_model(changed, result);
    return mend(changes, advisor->scenario, frozen);
}

static void drop_needless(const struct advisor *advisor, struct changes *changes)
{
    for (int i = changes->count - 1; i >= 0; i--) {
        struct changes fewer = *changes;
        memmove(&fewer.of[i], &fewer.of[i + 1], (--fewer.count - i) * sizeof *fewer.of);
        if (trial_proves_safe(advisor, &fewer)) {
            *changes = fewer;
        }
    }
}

void combine_changes(const struct advisor *advisor, const Model *frozen)
{
    struct changes changes = {0};
    bool goes_on = mend(&changes, advisor->scenario, frozen);
    while (goes_on && !trial_proves_safe(advisor, &changes)) {
        goes_on = mend_next(advisor, &changes);
    }
    if (!goes_on) {
        return;
    }
    drop_needless(advisor, &changes);
    for (int i = 0; i < changes.count; i++) {
        if (changes.of[i].kind == FIX_PERMITS) {
            trial_tighten(advisor, &changes, i,
                          advisor->scenario->permits[changes.of[i].subject].size);
        }
    }
    trial_offer(advisor, &changes);
}
