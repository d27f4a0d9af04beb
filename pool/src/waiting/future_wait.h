/* Waiting for futures. */
#pragma once

#include "model/pool.h"

/* The future has ended: wakes its waiters in order and releases its continuations. */
INTERNAL void future_tell_watchers_locked(lg_future *future);

/* The future will never end, which may leave its waiters stuck, and its continuations'. */
INTERNAL void future_suspect_watchers_locked(lg_future *future);

/* A task that others may already await has joined or left the pool's queues. Wakes the threads
 * that can now help, and looks again at those that cannot. */
INTERNAL void helpers_review_locked(lg_pool *pool);
