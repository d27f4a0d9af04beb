/* A run of any length as a fixed number of equal slices of time. */
#pragma once

#include <stdint.h>

#define TIMELINE_SLICES 62

struct slice {
    int64_t sent;
    int64_t completed;
    int64_t failed;
    int64_t refused;   /* rejected or dropped */
    double latency_ns; /* in all, of those that completed or failed */
    int64_t backlog;   /* the most tasks that were unfinished at once */
};

struct timeline {
    double slice_ns;
    int64_t end_ns; /* of the last slice */
    int count;      /* from 1 */
    struct slice slices[TIMELINE_SLICES];
};

/* `expected_ns`, which may be 0, is a length that should come out as a whole number of slices. */
void timeline_start(struct timeline *timeline, int64_t expected_ns);

static inline struct slice *timeline_last(struct timeline *timeline)
{
    return &timeline->slices[timeline->count - 1];
}

/* Adds slices, or widens them, until the last holds `now_ns`. */
void timeline_extend(struct timeline *timeline, int64_t now_ns, int64_t backlog);

/* Moves on to `now_ns`. `backlog` is what it has been since the last call. */
static inline void timeline_reach(struct timeline *timeline, int64_t now_ns, int64_t backlog)
{
    if (backlog > timeline_last(timeline)->backlog) {
        timeline_last(timeline)->backlog = backlog;
    }
    if (now_ns > timeline->end_ns) {
        timeline_extend(timeline, now_ns, backlog);
    }
}

/* NAN if no request ended in the slice. */
double slice_mean_latency_ns(const struct slice *slice);
