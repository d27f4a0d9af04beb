/* The state of pools and permits at one instant. Safe from any thread, and on a frozen pool. */
#pragma once

#include "lifeguard/pool.h"

/* Bucket i counts times under lg_histogram_bound_ns(i) that no earlier bucket counts. After 16
 * tasks of under 2 us in a row, a thread times one in 64 and counts the rest at their mean. A
 * slow task among them is still recorded, to within a tick: 4 ms, or more on an overloaded machine.
 * A group's child that runs where it was spawned may be timed only with the task around it. */
#define LG_HISTOGRAM_BUCKETS 64
typedef struct lg_histogram {
    uint64_t buckets[LG_HISTOGRAM_BUCKETS];
    uint64_t count;
    uint64_t sum_ns;
} lg_histogram;

/* Two bounds for each doubling, from 1 us. The last is LG_FOREVER. */
LG_API int64_t lg_histogram_bound_ns(size_t bucket);

/* The same counts for percentiles, with each bucket cut into slices of equal width. Bucket i has
 * the slices from i * LG_BUCKET_SLICES on. */
#define LG_BUCKET_SLICES 4
#define LG_HISTOGRAM_SLICES ((size_t)LG_HISTOGRAM_BUCKETS * LG_BUCKET_SLICES)
typedef struct lg_pool_slices {
    uint64_t queue_time[LG_HISTOGRAM_SLICES];
    uint64_t run_time[LG_HISTOGRAM_SLICES];
} lg_pool_slices;

typedef struct lg_pool_stats {
    char name[LG_NAME_BYTES];
    uint32_t id;         /* never used again in this process */
    lg_pool_sizes sizes; /* with the defaults filled in */
    lg_when_full when_full;
    lg_on_wait on_wait;
    int32_t threads;
    int32_t peak_threads;
    int32_t active;           /* threads that hold a task */
    int32_t waiting;          /* of those, the ones parked in a library wait or sleep */
    size_t ready;             /* in the queue, with virtual threads that are ready to resume */
    size_t delayed;           /* not yet due, with continuations that are not yet released */
    size_t suspended;         /* virtual threads that wait without a carrier */
    size_t blocked;           /* submitters that wait for room */
    int64_t oldest_queued_ns; /* the age of the head of the queue, or 0 */
    uint64_t completed;       /* runs on the pool's threads, failed and periodic ones included */
    uint64_t failed;
    uint64_t cancelled; /* before they ran */
    uint64_t rejected;  /* found the pool full and were refused, dropped or run by the caller */
    uint64_t deadlocks; /* reports that involved this pool */
    uint64_t hazards;
    bool shutdown;
    bool terminated;
    lg_histogram queue_time;
    lg_histogram run_time;
} lg_pool_stats;

typedef enum lg_worker_state {
    LG_WORKER_IDLE,
    LG_WORKER_RUNNING,
    LG_WORKER_WAITING,
} lg_worker_state;

typedef struct lg_worker_stats {
    uint32_t thread; /* from 1, never used again in its pool */
    int32_t tid;     /* the kernel's id, or 0 while the thread starts */
    lg_worker_state state;
    uint64_t completed; /* with `thread`, tells one task from the next */
    lg_task_info task;
    int64_t task_ns; /* it has held the task for at least this long */
    int64_t wait_ns; /* WAITING: for how long */
    lg_wait_info wait;
} lg_worker_stats;

typedef struct lg_permits_stats {
    char name[LG_NAME_BYTES];
    uint32_t id; /* never used again in this process */
    size_t size;
    size_t in_use;
    size_t peak_in_use;
    size_t waiters;
    size_t lost;
} lg_permits_stats;

/* Neither allocates. */
LG_API void lg_pool_get_stats(lg_pool *pool, lg_pool_stats *stats);
LG_API void lg_permits_get_stats(lg_permits *permits, lg_permits_stats *stats);

typedef struct lg_pool_snapshot {
    lg_pool_stats stats;
    lg_worker_stats *workers; /* `stats.threads` of them, oldest first */
    bool is_frozen; /* it has a task in the snapshot's `deadlock`, listed there or omitted */
} lg_pool_snapshot;

/* Every pool and every set of permits in the process, oldest first. */
typedef struct lg_snapshot {
    lg_pool_snapshot *pools;
    size_t pool_count;
    lg_permits_stats *permits;
    size_t permits_count;
    lg_deadlock *deadlock;      /* what lg_deadlock_find gives, or NULL if nothing is frozen */
    lg_deadlock *last_broken;   /* the latest that a failed wait or a lent thread ended, or NULL */
    int64_t last_broken_age_ns; /* in real time */
    lg_pool_slices *slices;     /* one for each of `pools` */
} lg_snapshot;

/* Returns LG_OK or LG_NO_MEMORY. The snapshot owns all that it points to. */
LG_API LG_MUST_USE lg_status lg_snapshot_create(lg_snapshot **snapshot);
LG_API void lg_snapshot_destroy(lg_snapshot *snapshot);

/* lg_pool_resize for the pool with this `id`, which another thread may be destroying. Returns
 * LG_SHUT_DOWN if it is gone. */
LG_API LG_MUST_USE lg_status lg_pool_resize_by_id(uint32_t id, const lg_pool_sizes *sizes);

typedef struct lg_headroom lg_headroom;

/* For a tool that sizes pools. Until this is destroyed, a pool with this name that would deadlock
 * with fewer than `max_threads` gains a core thread instead, and nothing is reported.
 * Returns LG_OK or LG_NO_MEMORY. Destroying NULL does nothing. */
LG_API LG_MUST_USE lg_status lg_headroom_create(const char *pool_name, int32_t max_threads,
                                                lg_headroom **headroom);
LG_API void lg_headroom_destroy(lg_headroom *headroom);
