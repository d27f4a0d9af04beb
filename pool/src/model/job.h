/* An entry that can sit in a pool's queue or among its timers, without allocating. */
#pragma once

#include "system/list.h"

#include <stdatomic.h>
#include <stdint.h>

enum job_kind {
    JOB_TASK,    /* inside an lg_future */
    JOB_RESUME,  /* inside a virtual thread that can go on */
    JOB_TIMEOUT, /* inside an actor whose wait has a deadline */
};

/* Where a task is. */
enum place {
    PLACE_NOWHERE, /* not submitted; a promise stays here */
    PLACE_BLOCKED, /* its submitter, the `runner`, waits for room */
    PLACE_AFTER,   /* a continuation */
    PLACE_DELAYED,
    PLACE_QUEUED,
    PLACE_RUNNING,
    PLACE_LOST,    /* dropped but left pending */
    PLACE_LEAVING, /* taken out by whoever claimed it */
};

struct job {
    struct link link; /* the guard of the list that it is in */
    union {
        int64_t time_ns;      /* the same: when it is due, or when it was queued */
        struct actor *runner; /* while a task is RUNNING or BLOCKED */
    };
    uint32_t slots_before; /* the same: see queue.h */
    uint8_t kind;          /* fixed */
    uint8_t policy;        /* a task's pool's `on_deadlock`, which outlives that pool here */
    _Atomic uint8_t place; /* written under the pool's lock, or by the task's claimant */
};

/* Reading a place acquires what was written before it was set: the task's pool and runner. */
static inline enum place job_place(const struct job *job)
{
    return (enum place)atomic_load_explicit(&job->place, memory_order_acquire);
}

static inline void job_set_place(struct job *job, enum place place)
{
    atomic_store_explicit(&job->place, (uint8_t)place, memory_order_release);
}

static inline struct job *job_of(struct link *link)
{
    return link == NULL ? NULL : CONTAINER(link, struct job, link);
}
