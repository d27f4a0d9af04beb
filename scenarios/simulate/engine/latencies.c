/* A histogram with 128 buckets to each power of two. A bucket stands for the mean of what it holds,
 * so that fixed durations come back exactly. */
#include "simulate/latencies.h"

#include <float.h>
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

static int64_t bucket_of(int64_t duration_ns)
{
    int shift = MAX(0, (int)g_bit_storage(duration_ns) - 1 - FINE_BITS);
    return (shift << FINE_BITS) + (duration_ns >> shift);
}

void latencies_add(Latencies *latencies, int64_t duration_ns)
{
    struct bucket *bucket = &latencies->buckets[bucket_of(duration_ns)];
    bucket->count++;
    bucket->total_ns += (double)duration_ns;
    latencies->count++;
    latencies->total_ns += (double)duration_ns;
    latencies->longest_ns = MAX(latencies->longest_ns, duration_ns);
}

int64_t latencies_count_over(const Latencies *latencies, int64_t limit_ns)
{
    int64_t count = 0;
    int64_t last = bucket_of(latencies->longest_ns);
    for (int64_t i = bucket_of(MAX(limit_ns, 0)) + 1; i <= last; i++) {
        count += latencies->buckets[i].count;
    }
    return count;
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
    /* A percent such as 99.9 is not exact, and must not push a whole rank up by one. */
    double share = percent / 100 * (double)latencies->count;
    int64_t rank = MAX(1, (int64_t)ceil(share * (1 - 4 * DBL_EPSILON)));
    if (rank >= latencies->count) {
        return (double)latencies->longest_ns;
    }
    const struct bucket *bucket = latencies->buckets;
    for (; rank > bucket->count; bucket++) {
        rank -= bucket->count;
    }
    return bucket->total_ns / (double)bucket->count;
}
