/* What one thread has done. Only that thread writes it, and snapshots read it as it goes. */
#pragma once

#include "lifeguard/snapshot.h"
#include "system/internal.h"

#include <stdatomic.h>

struct times {
    _Atomic uint64_t slices[LG_HISTOGRAM_SLICES];
    _Atomic uint64_t sum_ns;
};

struct counters {
    /* Twice the completed runs, plus 1 while it holds a task. One store frees the thread and
     * counts the run, so no snapshot can see one without the other. */
    _Atomic uint64_t progress;
    _Atomic uint64_t failed; /* raised after `progress`, and read before it */
    struct times queue_time;
    struct times run_time;
};

#define PROGRESS_BUSY 1
#define PROGRESS_COMPLETED 2

/* The release pairs with the loads in counters_show_busy and counters_add_to. */
static inline void counter_raise(_Atomic uint64_t *counter, int64_t amount)
{
    uint64_t value = atomic_load_explicit(counter, memory_order_relaxed);
    atomic_store_explicit(counter, value + (uint64_t)amount, memory_order_release);
}

static inline bool counters_show_busy(const struct counters *counters)
{
    return (atomic_load(&counters->progress) & PROGRESS_BUSY) != 0;
}

/* Records a time that stands for `weight` tasks. */
INTERNAL void times_record(struct times *times, int64_t duration_ns, uint32_t weight);

/* Adds the counts and times to `stats` and, unless it is NULL, to `slices`. Returns the
 * `progress` that it read. */
INTERNAL uint64_t counters_add_to(const struct counters *counters, lg_pool_stats *stats,
                                  lg_pool_slices *slices);
