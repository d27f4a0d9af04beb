/* Running one task, and counting and timing it. */
#pragma once

#include "model/pool.h"

/* Runs what the actor's worker took from the queue, and frees that thread or the one that it has
 * moved to by the end. */
INTERNAL void run_slot(struct actor *actor, const struct slot *slot);
INTERNAL void run_future(struct actor *actor, lg_future *future);

/* Runs a claimed future inside the actor's task, and drops the pool's reference. A helped task is
 * one of the pool's runs, and one that its submitter runs is not. */
INTERNAL void run_nested(struct actor *actor, lg_future *future, bool is_helped);

/* Records the tasks that went untimed, before the worker stops running them back to back. */
INTERNAL void run_record_untimed(struct worker *worker, int64_t now_ns);
