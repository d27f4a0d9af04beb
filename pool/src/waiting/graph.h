/* The process's wait graph: its lock, who is parked, and what needs a look from the detector. */
#pragma once

#include "model/pool.h"

#define DEFERRED_WAKES 16

/* The lock guards every field but `episode`. */
struct graph {
    pthread_mutex_t lock;
    atomic_bool is_held; /* a hint, for those who poll before they sleep on the lock */
    struct list pools;
    struct list permits;
    struct list waits;    /* every parked actor */
    struct list failable; /* of those, the ones that a deadlock would end with LG_DEADLOCK */
    struct list suspects; /* nodes that may have just become stuck, oldest first */
    uint64_t visit;       /* the latest search */
    size_t reporting;     /* reports on their way to the event handler */
    size_t frozen;        /* parked waits that a report has marked */
    /* Those marks hold only while this stays the same. Whatever might thaw a wait raises it. */
    _Atomic uint64_t episode;
    atomic_uint *wakes[DEFERRED_WAKES];
    size_t wake_count;
    /* Pools from before a fork. They are never freed, since their tasks are left half done. This
     * changes only while the process has one thread, so reading it needs no lock. */
    struct list inherited;
};

INTERNAL struct graph *the_graph(void);

INTERNAL void graph_lock(void);

/* Examines the suspects, which may release the lock for a while to report, and then unlocks. */
INTERNAL void graph_unlock(void);
INTERNAL void graph_unlock_without_examining(void);

INTERNAL void graph_suspect_locked(struct node *node);
INTERNAL void graph_clear_suspect_locked(struct node *node);

/* Wakes `word`, which may be NULL, once the lock is released. */
INTERNAL void graph_wake_later_locked(atomic_uint *word);

INTERNAL lg_pool *graph_find_pool_locked(uint32_t id);

/* Whether the future is a task's, and pending in a pool that this process inherited. */
INTERNAL bool graph_has_left_behind(const lg_future *future);

/* An id for a pool or a set of permits, from 1. */
INTERNAL uint32_t graph_new_id(void);
