/* Waiting for futures. */
#pragma once

#include "model/pool.h"

/* Waits with no time limit, no helping and no note of hazards, and is never a deadlock's victim.
 * Returns LG_OK once the future has ended, or LG_CANCELLED if `resolve` allows it. */
INTERNAL lg_status future_outlast(lg_future *future, enum resolve resolve, const lg_site *site);

/* The future has ended: wakes its waiters in order and releases its continuations. */
INTERNAL void future_tell_watchers_locked(lg_future *future);

/* The future will never end, which may leave its waiters stuck, and its continuations'. */
INTERNAL void future_suspect_watchers_locked(lg_future *future);

/* A task that others may already await has joined or left the pool's queues. Wakes the threads
 * that can now help, and looks again at those that cannot. */
INTERNAL void helpers_review_locked(lg_pool *pool);
