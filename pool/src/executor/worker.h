/* A pool thread's life. */
#pragma once

#include "model/pool.h"

/* With both pool locks. Starts a thread, with `first` as its task unless that is NULL. A future
 * must be claimed. The thread touches nothing until the locks are released. */
INTERNAL lg_status worker_start_locked(lg_pool *pool, const struct work *first);

/* For a task that will join the queue later: checks that the pool accepts it, and starts a thread
 * if there are fewer than core. Only on LG_OK is the pool's lock then held. */
INTERNAL lg_status worker_lock_for_later_task(lg_pool *pool);

/* With both pool locks, before a task that was accepted earlier joins the queue. If that is full,
 * starts a thread as far as the maximum and the system allow. */
INTERNAL void worker_add_if_full_locked(lg_pool *pool);

/* Takes and runs tasks until the thread that the actor is on has left the pool. */
INTERNAL void worker_loop(struct actor *actor);

/* Joins and frees a worker that has left, and with it all that left before. NULL does nothing. */
INTERNAL void worker_join(struct worker *worker);
