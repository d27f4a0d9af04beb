/* The metrics of pools, permits and the process. */
#pragma once

#include "lifeguard/metrics.h"
#include "sampling/sample.h"

void pool_metrics_write(lg_metrics *metrics, const Sample *sample);

/* The time under which this share of a histogram lies, in seconds, or NaN if it is empty. It is
 * interpolated inside its bucket. */
double histogram_quantile(const lg_histogram *histogram, double share);
