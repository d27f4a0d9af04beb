/* A histogram with 128 buckets to each power of two. A bucket stands for the mean of what it holds,
 * so that fixed durations come back exactly. */
#include "simulate/latencies.h"

#include <glib.h>
#include <math.h>

#define FINE_BITS 7
#define BUCKETS ((64 - FINE_BITS) << FINE_BITS)

struct latencies {
    int64_t count;
    int64_t longest_ns;
    double total_ns;
    struct bucket {
        int64_t count;
        double total_ns;
    } buckets[BUCKETS];
};

Latencies *latencies_create(void)
{
    return g_new0(Latencies, 1);
}

void latencies_destroy(Latencies *latencies)
{
    g_free(latencies);
}

void latencies_add(Latencies *latencies, int64_t duration_ns)
{
    int shift = MAX(0, (int)g_bit_storage(duration_ns) - 1 - FINE_BITS);
    struct bucket *bucket = &latencies->buckets[(shift << FINE_BITS) + (duration_ns >> shift)];
    bucket->count++;
    bucket->total_ns += (double)duration_ns;
    latencies->count++;
    latencies->total_ns += (double)duration_ns;
    latencies->longest_ns = MAX(latencies->longest_ns, duration_ns);
}

double latencies_mean_ns(const Latencies *latencies)
{
    return latencies->count > 0 ? latencies->total_ns / (double)latencies->count : NAN;
}

double latencies_percentile_ns(const Latencies *latencies, double percent)
{
    if (latencies->count == 0) {
        return NAN;
    }
    int64_t rank = MAX(1, (int64_t)ceil(percent * (double)latencies->count / 100));
    if (rank >= latencies->count) {
        return (double)latencies->longest_ns;
    }
    const struct bucket *bucket = latencies->buckets;
    for (; rank > bucket->count; bucket++) {
        rank -= bucket->count;
    }
    return bucket->total_ns / (double)bucket->count;
}
