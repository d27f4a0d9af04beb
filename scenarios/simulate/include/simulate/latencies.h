/* Any number of durations in fixed memory. The mean and the longest are exact, and a percentile is
 * within 1%. */
#pragma once

#include <stdint.h>

typedef struct latencies Latencies;

Latencies *latencies_create(void);
void latencies_destroy(Latencies *latencies);

void latencies_add(Latencies *latencies, int64_t duration_ns);

/* At least this many are longer than `limit_ns`. */
int64_t latencies_count_over(const Latencies *latencies, int64_t limit_ns);

/* These two give NAN while there are none. */
double latencies_mean_ns(const Latencies *latencies);

/* The least duration that `percent` of them do not exceed. 100 gives the longest. */
double latencies_percentile_ns(const Latencies *latencies, double percent);
