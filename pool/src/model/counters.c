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

static size_t bucket_of(int64_t duration_ns)
{
    uint64_t halves = (uint64_t)duration_ns / (FIRST_BOUND_NS / 2);
    if (halves < 2) {
        return 0;
    }
    size_t top_bit = 63 - (size_t)__builtin_clzll(halves);
    size_t bucket = 2 * top_bit - 1 + ((halves >> (top_bit - 1)) & 1);
    return bucket < LG_HISTOGRAM_BUCKETS ? bucket : LG_HISTOGRAM_BUCKETS - 1;
}

void times_record(struct times *times, int64_t duration_ns, uint32_t weight)
{
    duration_ns = duration_ns > 0 ? duration_ns : 0;
    counter_raise(&times->buckets[bucket_of(duration_ns)], weight);
    counter_raise(&times->sum_ns, (int64_t)((uint64_t)duration_ns * weight));
}

static void add_times(const struct times *times, lg_histogram *histogram)
{
    for (size_t i = 0; i < LG_HISTOGRAM_BUCKETS; i++) {
        uint64_t count = atomic_load(&times->buckets[i]);
        histogram->buckets[i] += count;
        histogram->count += count;
    }
    histogram->sum_ns += atomic_load(&times->sum_ns);
}

uint64_t counters_add_to(const struct counters *counters, lg_pool_stats *stats)
{
    stats->failed += atomic_load(&counters->failed);
    uint64_t progress = atomic_load(&counters->progress);
    stats->completed += progress / PROGRESS_COMPLETED;
    add_times(&counters->queue_time, &stats->queue_time);
    add_times(&counters->run_time, &stats->run_time);
    return progress;
}
