/* Keeping nested tasks on the thread that started them, and sharing them when that matters. */
#pragma once

#include "model/actor.h"
#include "model/pool.h"

/* For a task of the pool. On false nothing has changed, and the entry must go to the queue. */
INTERNAL bool stash_push(struct actor *actor, const struct stashed *entry);

/* Takes back the group's newest child, if the worker's own stash has one. */
INTERNAL bool stash_pop_child(struct worker *worker, const struct group *group,
                              struct stashed *child);

/* Takes back and claims the first of the futures, if they lie in the worker's own stash together
 * and in this order. */
INTERNAL bool stash_pop_future(struct worker *worker, lg_future *const *futures, size_t count);

/* Claims a child that another thread has stashed, and that must end before `group` can. Returns
 * NULL if it finds none. */
INTERNAL lg_future *stash_take_descendant(lg_pool *pool, const struct group *group);

/* Moves all that the worker has stashed to the queue. Only for its own thread. */
INTERNAL void stash_share_own(struct worker *worker);

/* With both pool locks, like the rest. For a searching worker that has found the queue empty: moves
 * one task there, or returns false and has the next one shared as it is stashed. */
INTERNAL bool stash_gather_locked(lg_pool *pool);

/* If the future is in a stash, moves it to the queue and returns true. */
INTERNAL bool stash_share_future_locked(lg_pool *pool, const lg_future *future);

/* After a change to the pool's state, sizes or threads. */
INTERNAL void stash_update_locked(lg_pool *pool);

INTERNAL void stash_destroy(struct stash *stash);
