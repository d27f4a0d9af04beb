/* The process's pools at one instant. Every view, alarm and decision starts from one. */
#pragma once

#include "monitor/foreign.h"
#include "process_usage.h"

#include <glib.h>
#include <jansson.h>
#include <lifeguard/snapshot.h>

/* What the kernel has counted for some threads. */
struct thread_times {
    int64_t cpu_ns;
    int64_t delay_ns; /* ready to run, but without a processor */
};

struct pool_sample {
    char *name; /* valid UTF-8, and no other pool's */
    const lg_pool_stats *stats;
    const lg_worker_stats *workers;
    const lg_pool_slices *slices; /* NULL for a foreign pool */
    bool deadlocked;
    const struct foreign_pool *foreign; /* NULL for a pool of this process */
    /* Only a sampler fills in these, since they need the past. */
    struct thread_times times; /* of all the threads that it has had */
    lg_pool_slices recent;
};

struct permits_sample {
    char *name; /* valid UTF-8, and no other set's */
    const lg_permits_stats *stats;
};

typedef struct {
    int64_t time_ns;
    lg_snapshot *snapshot;
    ForeignSnapshot *foreign; /* which holds `snapshot`, if that is of another process */
    struct pool_sample *pools;
    size_t pool_count;
    struct permits_sample *permits;
    size_t permits_count;
} Sample;

Sample *sample_take(const lg_clock *clock);

/* Of the source, or of this process if its `take` is NULL. */
Sample *sample_take_from(const struct foreign_source *source, const lg_clock *clock);
void sample_destroy(Sample *sample);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sample, sample_destroy)

struct process_usage sample_usage(const Sample *sample);

/* The document that /pools serves. Without `in_full` it has only what the status block shows. */
json_t *sample_json(const Sample *sample, int64_t start_ns, bool in_full);
