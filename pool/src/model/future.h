/* A task that can be referred to, or a promise. */
#pragma once

#include "job.h"
#include "lifeguard/pool.h"
#include "system/internal.h"

enum future_flag {
    /* Whoever sets this has the sole right to run, submit or end the task. */
    FUTURE_CLAIMED = 1 << 0,
    FUTURE_CANCEL_ASKED = 1 << 1,
    /* Set under the graph lock. The task's end must then take that lock, so until it is released
     * the future's runner stays alive. */
    FUTURE_WATCHED = 1 << 2,
    FUTURE_ENDED = 1 << 3,
    FUTURE_IS_PROMISE = 1 << 4,
    FUTURE_IS_PERIODIC = 1 << 5,
    FUTURE_IS_DETACHED = 1 << 6, /* the submitter kept no reference */
    FUTURE_IS_CONTINUATION = 1 << 7,
    FUTURE_HANDS_OVER = 1 << 8,
    FUTURE_WAS_DROPPED = 1 << 9,
    FUTURE_WAS_PREPARED = 1 << 10,
    FUTURE_CAN_START = 1 << 11, /* prepared, and not yet started */
    FUTURE_WAS_DELAYED = 1 << 12,
    FUTURE_IS_COMBINED = 1 << 13, /* a promise for all or any of several */
    FUTURE_IS_POOL_END = 1 << 14, /* the promise `pool->ended` */
    /* It was delayed during its pool's shutdown, or stems from a task that was. */
    FUTURE_IS_OVERTIME = 1 << 15,
    FUTURE_IN_GROUP = 1 << 16,
};
#define FUTURE_HAS_EXTRA                                                                           \
    (FUTURE_IS_PERIODIC | FUTURE_IS_CONTINUATION | FUTURE_HANDS_OVER | FUTURE_IS_PROMISE |         \
     FUTURE_IN_GROUP)
#define FUTURE_STATUS_SHIFT 24
#define FUTURE_REFERENCE (UINT64_C(1) << 32)

/* Something to tell when a future ends: a parked actor, a promise's sources, or else a
 * continuation. */
struct watcher {
    struct link link; /* graph lock */
    struct actor *actor;
    struct sources *sources;
};

/* The pool's task that completed a promise, for hazards. Zeroed if there was none. */
struct origin {
    uint32_t pool_id;
    bool was_running; /* it made the promise itself, so nobody waited for it to get a thread */
    const lg_site *site;
    uint64_t run; /* see actor_run_id */
};

/* What few tasks need. It follows the future in memory, and only if it is needed. */
struct future_extra {
    lg_future *future;
    lg_permits *hand_over;
    struct hold *hold; /* graph lock: the permit handed to it, until it starts */

    struct origin origin; /* a promise's, or the last one before a continuation; read once ended */
    uint64_t visit;       /* graph lock, like the next: for a walk over followers */
    lg_future *next_to_visit;

    union {
        struct { /* FUTURE_IS_CONTINUATION */
            lg_future
                *before; /* graph lock: set while `watcher` is listed, and alive for as long */
            struct watcher watcher; /* on `before` */
        };
        struct {                     /* FUTURE_IS_PROMISE */
            struct sources *sources; /* graph lock */
            uint64_t made_in_run;    /* fixed */
        };
        struct {                 /* FUTURE_IN_GROUP */
            struct group *group; /* fixed */
            struct link sibling; /* the group's lock, like the next */
            bool has_left_group;
        };
        struct {                  /* FUTURE_IS_PERIODIC */
            lg_schedule schedule; /* claimant; `at_ns` is the current run's deadline */
            struct link periodic; /* the pool's lock */
        };
    };
};

struct lg_future {
    struct job job;
    /* Flags, the status and the references share a word, so that one operation ends the task and
     * drops the pool's reference. */
    _Atomic uint64_t state;
    union {
        struct { /* claimant, until it ends */
            lg_task_fn run;
            void *arg;
            void (*cleanup)(void *arg);
        };
        lg_result result;
    };
    const lg_site *site;  /* fixed */
    uint32_t number;      /* fixed */
    uint32_t pool_id;     /* with `pool` */
    lg_pool *pool;        /* fixed once it is submitted; alive while it is pending */
    struct list watchers; /* graph lock: oldest first */
};

#define FUTURE_WITH_EXTRA_BYTES (sizeof(lg_future) + sizeof(struct future_extra))

static inline lg_future *future_of(struct job *job)
{
    return CONTAINER(job, lg_future, job);
}

/* Only for a future that has FUTURE_HAS_EXTRA. */
static inline struct future_extra *future_extra(const lg_future *future)
{
    return (struct future_extra *)(future + 1);
}

/* For one with an extra that another thread wrote last, and that this one will soon write. */
static inline void future_prefetch(const void *future)
{
    for (size_t at = 0; at < FUTURE_WITH_EXTRA_BYTES; at += CACHE_LINE_BYTES) {
        __builtin_prefetch((const char *)future + at, 1);
    }
}

static inline bool future_has(const lg_future *future, unsigned flags)
{
    return (atomic_load(&future->state) & flags) != 0;
}

/* The bits to add to the state of a future that ends so. */
static inline uint64_t future_ending(lg_status status)
{
    return FUTURE_ENDED | (uint64_t)status << FUTURE_STATUS_SHIFT;
}

/* For a future that has ended. */
static inline struct origin future_origin(const lg_future *future)
{
    bool has_one = future_has(future, FUTURE_IS_PROMISE | FUTURE_IS_CONTINUATION);
    return has_one ? future_extra(future)->origin : (struct origin){0};
}

static inline bool future_claim(lg_future *future)
{
    return (atomic_fetch_or(&future->state, FUTURE_CLAIMED) & FUTURE_CLAIMED) == 0;
}

static inline void future_unclaim(lg_future *future)
{
    atomic_fetch_and(&future->state, ~(uint64_t)FUTURE_CLAIMED);
}

/* A cancel that came during the claim found nothing to do, so on false the claimant must end it. */
static inline bool future_unclaim_unless_cancelled(lg_future *future)
{
    uint64_t flags = atomic_load(&future->state);
    while ((flags & FUTURE_CANCEL_ASKED) == 0) {
        if (atomic_compare_exchange_weak(&future->state, &flags, flags ^ FUTURE_CLAIMED)) {
            return true;
        }
    }
    return false;
}

/* The submitter's unclaim, under the pool's lock. Until that is released nobody else can write to
 * a future that the submit itself has made. */
static inline void future_publish_locked(lg_future *future)
{
    uint64_t state = atomic_load_explicit(&future->state, memory_order_relaxed);
    if ((state & FUTURE_WAS_PREPARED) != 0) {
        future_unclaim(future);
    } else {
        atomic_store_explicit(&future->state, state ^ FUTURE_CLAIMED, memory_order_relaxed);
    }
}

/* With the graph lock. Returns false if it has ended. */
static inline bool future_watch_locked(lg_future *future)
{
    return (atomic_fetch_or(&future->state, FUTURE_WATCHED) & FUTURE_ENDED) == 0;
}
