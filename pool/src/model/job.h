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

/* Where a task is in its life. */
enum phase {
    PHASE_NOWHERE, /* not submitted; a promise stays here */
    PHASE_BLOCKED, /* its submitter, the `runner`, waits for room */
    PHASE_AFTER,   /* a continuation */
    PHASE_DELAYED,
    PHASE_QUEUED,
    PHASE_RUNNING,
    PHASE_LOST,    /* dropped but left pending */
    PHASE_LEAVING, /* taken out by whoever claimed it */
};

struct job {
    struct link link; /* the guard of the list that it is in */
    union {
        int64_t time_ns;      /* the same: when it is due, or when it was queued */
        struct actor *runner; /* while a task is RUNNING or BLOCKED */
    };
    uint32_t slots_before; /* the same: see queue.h */
    uint8_t kind;          /* fixed */
    uint8_t policy; /* a task's pool's `on_deadlock`, which outlives that pool here. A promise takes
                       its sources', under the graph lock */
    _Atomic uint8_t phase; /* written under the pool's lock, or by the task's claimant */
};

/* Reading a phase acquires what was written before it was set: the task's pool and runner. */
static inline enum phase job_phase(const struct job *job)
{
    return (enum phase)atomic_load_explicit(&job->phase, memory_order_acquire);
}

static inline void job_set_phase(struct job *job, enum phase phase)
{
    atomic_store_explicit(&job->phase, (uint8_t)phase, memory_order_release);
}

static inline struct job *job_of(struct link *link)
{
    return link == NULL ? NULL : CONTAINER(link, struct job, link);
}
