/* The metrics of pools, permits and the process. */
#pragma once

#include "lifeguard/metrics.h"
#include "sampling/sample.h"

void pool_metrics_write(lg_metrics *metrics, const Sample *sample);
