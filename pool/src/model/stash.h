/* The tasks that a thread's own task has just started, kept where it can take them back without
 * touching anything that other threads use. executor/stash.c says when they are shared. */
#pragma once

#include "lifeguard/task.h"
#include "system/lock.h"

#define STASH_ENTRIES 256

/* A group's child, which has no future yet, or else a task that has one. */
struct stashed {
    struct group *group; /* NULL for a future, which is then `arg` */
    lg_task_fn run;
    void *arg;
    const lg_site *site;
};

/* A ring. The lock guards it all. Only its own thread changes `newest`, and only a thread with both
 * pool locks changes `oldest`. */
struct stash {
    struct lock lock;
    atomic_uint oldest;
    atomic_uint newest; /* one past it */
    uint32_t spare_count;
    struct stashed *entries; /* made at first use */
    /* Memory for a future for each child, so that sharing cannot fail. Chained through `arg`. */
    lg_future *spares;
};

/* Without the lock this is a hint, but to its own thread 0 is certain. The acquire pairs with the
 * release in drop_oldest_locked, after which the sharer no longer touches that entry's group. */
static inline uint32_t stash_count(const struct stash *stash)
{
    return atomic_load_explicit(&stash->newest, memory_order_relaxed) -
           atomic_load_explicit(&stash->oldest, memory_order_acquire);
}
