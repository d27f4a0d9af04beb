/* A worker: it takes jobs from a fleet, probes their URLs and hands in the results. */
#pragma once

#include "fleet/link.h"
#include "probe/options.h"

#include <lifeguard/metrics.h>

struct fleet_worker_options {
    /* Its `concurrency` and `per_host` hold until the fleet has settings for them. */
    struct probe_options probe;
    int64_t lease_ns;     /* the silence after which others take its jobs */
    bool ends_when_empty; /* it leaves once the fleet has no job left */
    bool has_whole_urls;  /* a result's `url` is stored with the secrets in its query */
    /* Gets a line, with no newline, for each event that an operator would want to know of. */
    void (*log)(const char *line);
};

typedef struct fleet_worker FleetWorker;

/* The link and what the options point to must outlive the worker. */
FleetWorker *fleet_worker_create(FleetLink *link, const struct fleet_worker_options *options,
                                 GError **error);
void fleet_worker_destroy(FleetWorker *worker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FleetWorker, fleet_worker_destroy)

/* Works until a stop signal, for which the watch must have been started. On SIGTERM it calls
 * `begin_drain`, which returns how long the probes under way may take. Then it hands back the rest.
 *
 * Fails if Redis refuses it at the start, or cannot be told of its jobs at the end. In between it
 * outlasts any failure. */
bool fleet_worker_run(FleetWorker *worker, int64_t (*begin_drain)(void *context), void *context,
                      GError **error);

struct fleet_worker_figures {
    uint64_t results;
    uint64_t handed_back;
    uint64_t dropped; /* jobs that it had when it found its lease gone */
    int64_t backlog;  /* the whole fleet's */
    int concurrency;
    bool is_connected;
};

/* These two are safe from any thread. The second is a monitor's add_metrics callback. */
struct fleet_worker_figures fleet_worker_figures(const FleetWorker *worker);
void fleet_worker_add_metrics(lg_metrics *metrics, void *worker);
