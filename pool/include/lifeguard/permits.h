/* A fair semaphore whose permits have owners: a task, or a thread outside any task. Every call but
 * lg_permits_destroy is safe from any thread. */
#pragma once

#include "lifeguard/deadlock.h"
#include "lifeguard/task.h"

typedef struct lg_permits_options {
    const char *name;           /* copied; default "permits-N" */
    size_t size;                /* at least 1 */
    lg_on_deadlock on_deadlock; /* for waits by threads outside any pool */
} lg_permits_options;

/* Returns LG_OK, LG_INVALID or LG_NO_MEMORY. */
LG_API LG_MUST_USE lg_status lg_permits_create(const lg_permits_options *options,
                                               lg_permits **permits);

/* None may be held or waited for. NULL does nothing. */
LG_API void lg_permits_destroy(lg_permits *permits);

/* Takes one permit, waiting behind earlier callers. With a limit of 0 it only tries. If the
 * caller's task or thread ends while it holds one, that is reported and the permit goes back.
 *
 * LG_OK         The caller holds the permit and must give it back or hand it over.
 * LG_TIMED_OUT  The time passed.
 * LG_DEADLOCK   The wait could never end.
 * LG_CANCELLED  The calling task was cancelled.
 * LG_NO_STACKS, LG_NO_THREADS, LG_NO_MEMORY */
#define lg_permits_acquire(permits, timeout_ns)                                                    \
    lg_permits_acquire_at(permits, timeout_ns, LG_SITE("acquire"))
LG_API LG_MUST_USE lg_status lg_permits_acquire_at(lg_permits *permits, int64_t timeout_ns,
                                                   const lg_site *site);

/* Gives back the one that the caller took last, straight to the longest waiter if there is one.
 * Returns LG_OK or LG_NOT_HELD. */
LG_API lg_status lg_permits_release(lg_permits *permits);

/* Gives up one that the caller holds for good, and shrinks the size by one in the same step, as
 * for a broken connection. The size can reach 0. Until the calling task ends or the size is
 * restored, the detector takes it that the task may replace the permit. A thread outside any task
 * should resize first and then forfeit. Returns LG_OK or LG_NOT_HELD. */
LG_API lg_status lg_permits_forfeit(lg_permits *permits);

/* Sets the size. Permits held above it vanish as they come back. Returns LG_OK, or LG_INVALID
 * for 0. */
LG_API lg_status lg_permits_resize(lg_permits *permits, size_t size);
