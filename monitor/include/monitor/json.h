/* The JSON form of snapshots. Each call returns a new reference. */
#pragma once

#include <jansson.h>
#include <lifeguard/monitor.h>
#include <lifeguard/snapshot.h>

/* core_threads, max_threads, threads, active, completed, queued (due or not), shutdown and
 * terminated, as the JDK has them, and the rest of the snapshot's counters. */
json_t *pool_stats_json(const lg_pool_stats *stats);

json_t *permits_stats_json(const lg_permits_stats *stats);

/* A worker's state, its task and where that was submitted, and what it waits for. */
json_t *worker_stats_json(const lg_worker_stats *worker);

/* The document that /pools serves. */
json_t *monitor_json(lg_monitor *monitor);
