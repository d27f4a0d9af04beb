/* Running one task, and counting it. */
#pragma once

#include "model/pool.h"

/* Runs what the actor's worker took from the queue, and frees that thread or the one that it has
 * moved to by the end. */
INTERNAL void run_slot(struct actor *actor, const struct slot *slot);
INTERNAL void run_future(struct actor *actor, lg_future *future);

/* Runs a claimed future inside the actor's task, and drops the pool's reference. A helped task is
 * one of the pool's runs, and one that its submitter runs is not. */
INTERNAL void run_nested(struct actor *actor, lg_future *future, bool is_helped);

/* Runs a group's child that has no future, inside the actor's task. */
INTERNAL lg_result run_stashed(struct actor *actor, const struct stashed *child);
