/* The jobs that a worker holds. Each is a virtual thread that probes its URL, and sends a request
 * only while it has a slot at that host and the worker's lease runs. Redis is not spoken to here.
 * All calls are for the worker's one thread. */
#pragma once

#include "probe/engine.h"

#include <jansson.h>

struct holding;

struct holding *holding_create(const struct probe_options *options, bool has_whole_urls,
                               GError **error);

/* Stops the probes under way. NULL does nothing. */
void holding_destroy(struct holding *holding);

/* The most jobs that this process has the descriptors for. */
int holding_capacity(const struct holding *holding);
void holding_set_concurrency(struct holding *holding, int concurrency);

/* An eventfd that is written when there is something new to collect. */
int holding_news_fd(const struct holding *holding);

/* Starts a job. `slot` is the host where it has a slot, or "". If the pool refuses the job,
 * that status is returned and the job is handed back. */
lg_status holding_start(struct holding *holding, const char *id, const char *url, const char *slot);

/* What there is to tell Redis. The caller owns both values. */
struct news {
    json_t *ended; /* an array of the jobs that have ended since the last time */
    json_t *moves; /* for each ID, the host where that job waits for a slot */
    int busy;      /* the jobs that have not ended */
};
struct news holding_collect(struct holding *holding);

/* Whether every job has ended and been collected. */
bool holding_is_empty(struct holding *holding);

/* Answers a move: the job has its slot, or else is no longer this worker's. */
void holding_settle_move(struct holding *holding, const char *id, bool is_placed);

/* Lets requests begin until this time. */
void holding_extend_lease(struct holding *holding, int64_t until_ns);

/* No job is this worker's any more: they send no further request, and report nothing. Returns how
 * many they were. */
size_t holding_disown_all(struct holding *holding);

/* Ends the probes under way and any later ones, so that their jobs are handed back. */
void holding_stop(struct holding *holding);
