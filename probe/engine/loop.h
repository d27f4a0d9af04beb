/* An event loop over one libcurl multi handle. Only loop_wake is safe from another thread. */
#pragma once

#include "job.h"
#include "tls.h"

struct loop;

/* Called as each request ends. The job is the callee's again. */
typedef void (*loop_ended_fn)(struct job *job, const struct hop *hop, void *context);

struct loop *loop_create(const struct probe_options *options, struct trust *trust,
                         loop_ended_fn ended, void *context, GError **error);

/* It must have no requests out. */
void loop_destroy(struct loop *loop);

/* The most connections to keep open for later requests. */
void loop_keep_connections(struct loop *loop, int count);

/* Starts the job's next request, which may end at once. */
void loop_start(struct loop *loop, struct job *job);

/* Waits until something happens, at most until `until_ns`, and deals with it. */
void loop_turn(struct loop *loop, int64_t until_ns);

/* Makes the present or the next turn return. */
void loop_wake(struct loop *loop);

/* Ends every request as stopped, unless its reply has come. */
void loop_abort(struct loop *loop);
