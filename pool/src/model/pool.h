/* A pool and its threads. "Both" means take_lock and lock: either is enough to read. */
#pragma once

#include "actor.h"
#include "counters.h"
#include "queue.h"
#include "stash.h"
#include "system/lock.h"
#include "system/platform.h"
#include "system/stacks.h"

/* What a worker took from the queue: a job, or else the slot. */
struct work {
    struct job *job;
    struct slot slot;
};

#define NOT_TIMED INT64_MIN

/* See executor/sampler.h. */
struct sampler {
    uint32_t fast_streak;
    uint32_t skips_left;
    uint32_t skipped;
    uint32_t rounds_this_tick;
    int64_t last_end_ns;    /* the last exact reading, from which the untimed tasks run */
    int64_t tick_ns;        /* the tick, for as long as they may */
    int64_t fast_run_ns;    /* how long the last fast task that was timed ran */
    int64_t last_queued_ns; /* how long the last timed one had been queued */
};

struct worker {
    lg_pool *pool;   /* fixed */
    uint32_t number; /* fixed */
    pthread_t thread;
    int32_t tid;      /* lock */
    struct link link; /* both: in `workers` */

    const lg_site *site;        /* take_lock: of the task that it holds */
    uint32_t task_number;       /* take_lock */
    _Atomic int64_t started_ns; /* own: when that task began, or NOT_TIMED */
    uint64_t seen_progress;     /* both: when a snapshot first saw an untimed task */
    int64_t seen_ns;            /* both */
    struct actor *parked;       /* graph lock: the actor that is parked on this thread */

    int64_t watched_cpu_ns; /* graph lock: its processor time at the watch's last look */

    struct link asleep;    /* lock: in `sleepers` */
    int64_t idle_since_ns; /* lock: on the pool's clock */
    bool is_searching;     /* lock: awake and about to look at the queue */
    bool is_still; /* graph lock: it used next to no processor time between the last two looks */
    atomic_uint roused;

    /* The rest is its own. */
    struct work first;
    bool is_new;
    bool took_several; /* from its last batch */
    bool expects_job;  /* it has queued one since its last take, and is likely to take it itself */
    bool wakes_precisely;
    bool ends_pool;             /* it was the last to leave a drained pool */
    struct worker *predecessor; /* the thread that left before it, which it joins */
    struct sampler sampler;
    struct spinner spinner;
    struct fiber *spare_fiber; /* what it goes on with if its task suspends */
    struct fiber *left_fiber;  /* what it has just switched away from */
    bool left_is_spare;
    struct context *home; /* the thread's own stack */
    void *signal_stack;
    struct counters counters;

    struct stash stash;
};

enum pool_state {
    POOL_RUNNING,
    POOL_DRAINING, /* only its own tasks may submit */
    POOL_STOPPING, /* nobody may, and its tasks are cancelled */
};

struct timers {
    struct wheel *wheel;    /* lock: made at first use, with the thread */
    int64_t fired_until_ns; /* lock */
    int64_t wakes_at_ns;    /* lock: when the thread next looks */
    int64_t led_ns;         /* lock: when a sleeping worker next looks, or 0 */
    bool should_exit;       /* lock */
    pthread_t thread;       /* none under a manual clock */
    atomic_uint roused;
};

/* What the watch remembers of a pool. The graph lock guards it. */
struct watched {
    size_t taken;   /* from its queue, at the last look */
    bool is_still;  /* it has taken nothing more, and all its threads are still */
    unsigned looks; /* in a row at which it stood still with work to do */
    unsigned reports;
    bool has_reported; /* on this standstill */
};

struct fibers {
    struct lock lock;
    struct stacks stacks; /* fiber lock */
    struct fiber *spares; /* fiber lock: they keep their memory until a trim */
    size_t spare_count;   /* fiber lock */
};

struct lg_pool { // NOLINT(clang-analyzer-optin.performance.Padding): a line for each side
    /* What each submit touches. */
    alignas(CACHE_LINE_BYTES) struct lock lock;
    int64_t room;      /* lock: this many more tasks are sure to be accepted into the queue */
    int32_t searching; /* lock: not 0 while the queue has tasks and a worker sleeps */
    int32_t sleeping;  /* lock */
    int64_t stamp_ns;  /* lock: see pool_stamp_locked */
    int64_t stamp_tick_ns;
    uint32_t stamps_this_tick;

    struct queue queue; /* lock for the back, take_lock for the front */

    /* What each take touches. */
    alignas(CACHE_LINE_BYTES) struct lock take_lock;
    bool needs_attention; /* both: workers must take the slow path; see pool_update_locked */

    /* Fixed at creation, but for `options.sizes`, which both and the graph lock guard. */
    alignas(CACHE_LINE_BYTES) lg_pool_options options;
    char name[LG_NAME_BYTES];
    uint32_t id;
    bool uses_slots;
    bool is_inherited; /* from the parent of this process, so its threads are not here */
    lg_future *ended;  /* a promise */
    lg_site ending;    /* that promise's */
    char ending_label[sizeof "the end of pool " + LG_NAME_BYTES];
    sigset_t signal_mask; /* its creator's, which a process that a task starts inherits */

    /* What each nested task reads, and little writes. */
    alignas(CACHE_LINE_BYTES) atomic_bool may_stash; /* both */
    atomic_bool wants_work;                          /* both: see executor/stash.c */
    _Atomic enum pool_state state;                   /* both, and graph lock */
    _Atomic int32_t threads;                         /* both */
    int32_t peak_threads;                            /* both */
    uint32_t threads_started;                        /* both */
    int32_t surplus;                                 /* both: threads due to retire */
    int32_t lent;                                    /* both: of those, for rescues */
    bool is_handing_back;                            /* both */
    bool has_drained;                                /* both: its threads are leaving */
    size_t blocked;                                  /* both, and graph lock */
    struct list workers;                             /* both: oldest first */
    struct list sleepers;                            /* lock: oldest first */
    struct worker *last_to_leave;                    /* both: not yet joined */
    int64_t trim_at_ns;                              /* both: in real time, or 0 */

    size_t delayed;              /* lock: tasks that are DELAYED or AFTER */
    size_t suspended;            /* lock */
    size_t unsettled;            /* lock: tasks that are LOST or LEAVING */
    struct list following;       /* lock: those that are AFTER */
    struct list lost;            /* lock */
    struct list periodic;        /* lock */
    lg_pool_stats totals;        /* lock: its own counters, and the tallies of retired threads */
    lg_pool_slices total_slices; /* lock: likewise */
    struct timers timers;
    struct fibers fibers;

    struct list parked;       /* graph lock: actors that are parked on its threads */
    int32_t parked_count;     /* graph lock */
    struct list waits;        /* graph lock: those and its suspended ones, oldest first */
    struct list blocked_line; /* graph lock: oldest first */
    uint64_t deadlocks;       /* graph lock */
    uint64_t last_deadlock;   /* graph lock: the search that found it */
    uint64_t frozen_at;       /* graph lock: see verdict_find_frozen_locked */
    uint64_t hazards;         /* graph lock */
    atomic_bool was_frozen;   /* a report left it frozen since it last gained a thread */
    struct watched watched;
    struct poller *poller;  /* graph lock: made at the first wait for a descriptor */
    struct link registered; /* graph lock */
    struct node node;
};

static inline void pool_lock_both(lg_pool *pool)
{
    lock_acquire(&pool->take_lock);
    lock_acquire(&pool->lock);
}

static inline void pool_unlock_both(lg_pool *pool)
{
    lock_release(&pool->take_lock);
    lock_release(&pool->lock);
}

static inline int64_t pool_now_ns(const lg_pool *pool)
{
    return pool->options.clock == NULL ? platform_now_ns() : lg_clock_now(pool->options.clock);
}

/* With the graph lock. */
static inline bool pool_is_all_parked(const lg_pool *pool)
{
    return pool->parked_count >= atomic_load(&pool->threads);
}

/* With the graph lock. Whether a task that falls due may start a thread. */
static inline bool pool_grows_for_timers(const lg_pool *pool)
{
    const lg_pool_options *options = &pool->options;
    return options->sizes.queue != LG_UNLIMITED && !options->dropped_tasks_hang &&
           options->sizes.max_threads > options->sizes.threads;
}

/* With the lock: accepted tasks that are neither queued nor on a thread. */
static inline size_t pool_held_back_locked(const lg_pool *pool)
{
    return pool->delayed + pool->suspended + pool->unsettled;
}
