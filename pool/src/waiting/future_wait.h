/* Waiting for futures. */
#pragma once

#include "model/pool.h"

/* Waits with no time limit, no helping and no note of hazards, and is never a deadlock's victim.
 * Returns LG_OK once the future has ended, or LG_CANCELLED if `resolve` allows it. */
INTERNAL lg_status future_outlast(lg_future *future, enum resolve resolve, const lg_site *site);

/* The same for a join that has already polled for work. It also returns, with LG_PENDING, when the
 * thread that runs the child may have some. */
INTERNAL lg_status future_park_in_join(lg_future *child, const lg_site *site);

/* The actor has stashed a child. Wakes the joins that are parked on its tasks, to come for it. */
INTERNAL void joiners_wake(struct actor *actor);

/* A future that the actor watched has ended. Wakes it, or has it watch the next. */
INTERNAL void future_tell_waiter_locked(struct actor *actor);

/* A task that others may already await has joined or left the pool's queues. Wakes the threads
 * that can now help, and looks again at those that cannot. */
INTERNAL void helpers_review_locked(lg_pool *pool);
