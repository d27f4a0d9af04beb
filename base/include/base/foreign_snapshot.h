/* Another process's pools, in the form that our own have. It does not change once it is shared. */
#pragma once

#include <lifeguard/snapshot.h>
#include <stdatomic.h>

/* Such a pool has no task times, and no counts of failures, cancellations, rejections or hazards.
 * The flags say whether it counts its completed tasks, and whether its queue can be read. */
struct foreign_pool {
    bool keeps_completed;
    bool keeps_queue;
    int64_t cpu_ns; /* of its threads, as far as they have been seen */
};

typedef struct {
    atomic_int references;
    int pid;
    int64_t taken_ns; /* on the monotonic clock */
    lg_snapshot snapshot;
    struct foreign_pool *pools; /* one for each pool of `snapshot`, in its order */
} ForeignSnapshot;

/* With zeroed pools. Their `workers`, and the `deadlock`, are freed with g_free. */
ForeignSnapshot *foreign_snapshot_create(int pid, size_t pool_count);

/* Both are safe from any thread. */
ForeignSnapshot *foreign_snapshot_retain(ForeignSnapshot *snapshot);
void foreign_snapshot_release(ForeignSnapshot *snapshot);
