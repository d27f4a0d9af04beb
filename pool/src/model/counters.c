/* What one thread has done, and the histograms' buckets. */
#include "counters.h"

#define FIRST_BOUND_NS 1000

/* The bounds run 1, 1.5, 2, 3, 4, 6, 8... microseconds. */
int64_t lg_histogram_bound_ns(size_t bucket)
{
    if (bucket >= LG_HISTOGRAM_BUCKETS - 1) {
        return LG_FOREVER;
    }
    int64_t doubling_ns = (int64_t)FIRST_BOUND_NS << (bucket / 2);
    return bucket % 2 == 0 ? doubling_ns : doubling_ns + doubling_ns / 2;
}

/* A doubling has two buckets, so eight slices, which the three bits after the top one tell apart.
 */
static size_t slice_of(int64_t duration_ns)
{
    uint64_t eighths = (uint64_t)duration_ns / (FIRST_BOUND_NS / 8);
    if (eighths < 8) {
        return eighths / 2;
    }
    size_t doublings = 60 - (size_t)__builtin_clzll(eighths);
    size_t slice = LG_BUCKET_SLICES + 8 * doublings + ((eighths >> doublings) & 7);
    return slice < LG_HISTOGRAM_SLICES ? slice : LG_HISTOGRAM_SLICES - 1;
}

void times_record(struct times *times, int64_t duration_ns, uint32_t weight)
{
    duration_ns = duration_ns > 0 ? duration_ns : 0;
    counter_raise(&times->slices[slice_of(duration_ns)], weight);
    counter_raise(&times->sum_ns, (int64_t)((uint64_t)duration_ns * weight));
}

static void add_times(const struct times *times, lg_histogram *histogram, uint64_t *slices)
{
    for (size_t i = 0; i < LG_HISTOGRAM_SLICES; i++) {
        uint64_t count = atomic_load(&times->slices[i]);
        if (count == 0) {
            continue;
        }
        histogram->buckets[i / LG_BUCKET_SLICES] += count;
        histogram->count += count;
        if (slices != NULL) {
            slices[i] += count;
        }
    }
    histogram->sum_ns += atomic_load(&times->sum_ns);
}

uint64_t counters_add_to(const struct counters *counters, lg_pool_stats *stats,
                         lg_pool_slices *slices)
{
    stats->failed += atomic_load(&counters->failed);
    uint64_t progress = atomic_load(&counters->progress);
    stats->completed += progress / PROGRESS_COMPLETED;
    add_times(&counters->queue_time, &stats->queue_time,
              slices != NULL ? slices->queue_time : NULL);
    add_times(&counters->run_time, &stats->run_time, slices != NULL ? slices->run_time : NULL);
    return progress;
}
