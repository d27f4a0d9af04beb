/* Timing tasks. Two clock reads would cost more than a very short task, so in a run of those most
 * go untimed. The ticker is still read after each, which catches a slow one among them. */
#pragma once

#include "model/actor.h"
#include "model/pool.h"

/* Runs the task, and records its times now or later. */
INTERNAL lg_result sampler_call(struct actor *actor, const struct slot *task);

/* After anything between tasks that may have been slow, so that the next is not blamed for it. */
INTERNAL void sampler_check_tick(struct worker *worker);

/* Records the tasks that went untimed, before the worker stops running them back to back. */
INTERNAL void sampler_record_untimed(struct worker *worker, int64_t now_ns);

/* The time, for a task that the worker stashes. Among very short tasks it may be a tick old. */
INTERNAL int64_t sampler_stamp(struct worker *worker);
