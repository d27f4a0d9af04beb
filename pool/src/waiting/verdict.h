/* What becomes of each suspect: nothing, a report, a failed wait or a lent thread. */
#pragma once

#include "lifeguard/deadlock.h"
#include "system/internal.h"

/* Empties the list of suspects. The graph is unlocked around each call of the event handler. */
INTERNAL void verdict_examine_suspects_locked(void);

/* As lg_deadlock_find. Returns 0 if nothing is frozen, or else the `frozen_at` that it has given
 * to each pool with a frozen task. */
INTERNAL uint64_t verdict_find_frozen_locked(lg_deadlock *report);

/* The latest deadlock that had a remedy, or NULL, and when that was. */
INTERNAL const lg_deadlock *verdict_last_broken_locked(int64_t *time_ns);
