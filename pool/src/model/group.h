/* A task group, as it lies in the caller's lg_group. */
#pragma once

#include "lifeguard/group.h"
#include "system/list.h"
#include "system/lock.h"

/* A child that has a future is in one of the lists until it is about to end. One that has none is
 * in a stash, or runs under the join or under a sibling that has one. Whoever spawns is the maker
 * or a running child, and the join outlasts those. */
struct __attribute__((may_alias)) group {
    lg_pool *pool;              /* fixed */
    const lg_site *site;        /* fixed */
    struct actor *maker;        /* fixed: NULL unless it is on one of the pool's threads */
    const struct group *parent; /* fixed: the group of which the maker is a child, or NULL */
    _Atomic lg_status status;   /* written under the lock. If not LG_OK, it is cancelled */
    struct lock lock;
    lg_result failure;       /* lock */
    struct list fresh;       /* lock: children that may still be queued */
    struct list taken;       /* lock: those that the join has found started, or has run */
    struct list cancelled;   /* lock */
    uint32_t stashed;        /* maker: its stash holds no more of the children than this */
    atomic_bool has_futures; /* written under the lock: the lists are in use */
};

_Static_assert(sizeof(struct group) <= sizeof(lg_group), "a group must fit its public struct");

/* With its lock, before a child is listed. Most groups never list one. */
static inline void group_expect_futures_locked(struct group *group)
{
    if (!atomic_load(&group->has_futures)) {
        list_init(&group->fresh);
        list_init(&group->taken);
        list_init(&group->cancelled);
        atomic_store(&group->has_futures, true);
    }
}

static inline bool group_is_cancelled(const struct group *group)
{
    return atomic_load(&group->status) != LG_OK;
}
