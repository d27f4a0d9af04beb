/* Adds a program's own figures to /metrics, from lg_monitor_options.add_metrics. */
#pragma once

#include "lifeguard/status.h"

typedef struct lg_metrics lg_metrics;

typedef enum lg_metric_type {
    LG_METRIC_GAUGE,
    LG_METRIC_COUNTER, /* its name should end in _total */
} lg_metric_type;

/* Starts a family, such as "orders_total". Name each family once in a scrape. One whose name
 * Prometheus would refuse is left out, with its samples. */
LG_API void lg_metrics_family(lg_metrics *metrics, const char *name, lg_metric_type type,
                              const char *help);

/* Adds a sample to the latest family. `labels` is NULL, or names and values in turn with NULL at
 * the end. Values may be any text. The monitor's own labels are added, but never replace these. */
LG_API void lg_metrics_sample(lg_metrics *metrics, const char *const *labels, double value);
