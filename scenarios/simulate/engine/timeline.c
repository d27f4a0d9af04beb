/* Slices start narrow, and merge in pairs whenever they run out. */
#include "simulate/timeline.h"

#include "base/duration.h"

#include <math.h>

/* A few slices are left over, for requests that end after the expected time. */
#define EXPECTED_SLICES 60

void timeline_start(struct timeline *timeline, int64_t expected_ns)
{
    *timeline = (struct timeline){.slice_ns = NS_PER_US, .count = 1};
    if (expected_ns > 0) {
        timeline->slice_ns = (double)expected_ns / EXPECTED_SLICES;
        while (timeline->slice_ns > NS_PER_US) {
            timeline->slice_ns /= 2;
        }
    }
}

static void widen(struct timeline *timeline)
{
    timeline->slice_ns *= 2;
    timeline->count /= 2;
    const struct slice *pair = timeline->slices;
    for (int i = 0; i < timeline->count; i++, pair += 2) {
        timeline->slices[i] = (struct slice){
            .sent = pair[0].sent + pair[1].sent,
            .completed = pair[0].completed + pair[1].completed,
            .failed = pair[0].failed + pair[1].failed,
            .refused = pair[0].refused + pair[1].refused,
            .latency_ns = pair[0].latency_ns + pair[1].latency_ns,
            .backlog = MAX(pair[0].backlog, pair[1].backlog),
        };
    }
}

void timeline_extend(struct timeline *timeline, int64_t now_ns, int64_t backlog)
{
    while ((double)now_ns > timeline->count * timeline->slice_ns) {
        if (timeline->count == TIMELINE_SLICES) {
            widen(timeline);
        }
        timeline->slices[timeline->count++] = (struct slice){.backlog = backlog};
    }
    timeline->end_ns = (int64_t)(timeline->count * timeline->slice_ns);
}

double slice_mean_latency_ns(const struct slice *slice)
{
    int64_t ended = slice->completed + slice->failed;
    return ended > 0 ? slice->latency_ns / (double)ended : NAN;
}
