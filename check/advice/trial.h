/* Tries changes on a design. Each trial reads the scenario again with the very settings that would
 * be printed, and fails once the checker's grant of effort is spent. */
#pragma once

#include "check/review.h"
#include "checker.h"

struct advisor {
    Checker *checker;
    const Scenario *scenario;
    GArray *fixes;
    bool accepts_every_task; /* trials lift the bounds at which a pool turns tasks away */
};

/* Returns NULL if the changes do not apply, or there is no effort left to check them. */
Scenario *trial_apply(const struct advisor *advisor, const struct changes *changes);

/* By the quick proofs alone. */
bool trial_proves_safe(const struct advisor *advisor, const struct changes *changes);

/* A short check of a changed design. */
CheckResult *trial_check(const struct advisor *advisor, const Scenario *changed);

/* Moves the size of one change, which is proved safe, as near to `frozen` as stays safe. Safety
 * need not grow with size, so only the size that it leaves, and the one before, are vouched for. */
void trial_tighten(const struct advisor *advisor, struct changes *changes, int index,
                   int64_t frozen);

/* Adds the changes to the fixes if a full check calls the changed design safe. Returns the fix,
 * which is valid until the next call, or NULL. */
const struct fix *trial_offer(const struct advisor *advisor, const struct changes *changes);
