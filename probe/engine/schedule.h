/* Which job goes next. Jobs wait here, and not in libcurl, where the wait would count toward
 * their time limit. The caller holds the engine's lock and passes the time in. */
#pragma once

#include "job.h"
#include "lookup.h"

struct schedule;

struct schedule *schedule_create(const struct probe_options *options,
                                 const struct resolver *resolver);

/* It must be empty. */
void schedule_destroy(struct schedule *schedule);

void schedule_set_per_host(struct schedule *schedule, int per_host);

/* Queues the job for the host of its next request, to go after `pause_ns` at the earliest. */
void schedule_add(struct schedule *schedule, struct job *job, int64_t now_ns, int64_t pause_ns);

/* Ends the pauses of jobs and hosts that are over. Returns when the next will be, or INT64_MAX. */
int64_t schedule_resume(struct schedule *schedule, int64_t now_ns);

bool schedule_has_ready(const struct schedule *schedule);

/* The oldest job of the host with the fewest requests out, so that slow hosts cannot collect all
 * the slots. There must be one. It counts against its host until it is released. */
struct job *schedule_take(struct schedule *schedule, int64_t now_ns);
void schedule_release(struct schedule *schedule, struct job *job);

/* Leaves the host of a job that is out alone for this long. */
void schedule_pause_host(struct schedule *schedule, const struct job *job, int64_t now_ns,
                         int64_t pause_ns);

/* When the oldest job that has not begun was added, or INT64_MAX. */
int64_t schedule_oldest_new(const struct schedule *schedule);

/* Moves to `removed` the jobs that have not begun and were added by `added_by_ns`. */
void schedule_remove_new(struct schedule *schedule, int64_t added_by_ns, int64_t now_ns,
                         GQueue *removed);

/* Moves every waiting job to `removed`. None may be out. */
void schedule_remove_all(struct schedule *schedule, int64_t now_ns, GQueue *removed);
