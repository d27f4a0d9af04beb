/* Parking and waking, the same for every kind of wait and of actor.
 *
 * A wait calls wait_begin, looks again at what it wants, joins that thing's line, and calls
 * wait_park_locked. Whoever ends it calls wait_end_locked, which takes it out of the line. */
#pragma once

#include "graph.h"

/* The deadline for a time limit, on the actor's clock. */
INTERNAL int64_t wait_deadline(const struct actor *actor, int64_t timeout_ns);

/* Sets aside what parking needs and resets `actor->wait`. Only on LG_OK is the graph locked.
 * `outside_policy` applies if the actor is in no pool. */
INTERNAL lg_status wait_begin(struct actor *actor, enum wait_kind kind, int64_t deadline_ns,
                              const lg_site *site, lg_on_deadlock outside_policy);

/* The same for a wait for futures that has no time limit and is not RESOLVE_YIELDING. A virtual
 * thread that cannot suspend keeps its carrier, so this fails only with LG_CANCELLED. */
INTERNAL lg_status wait_begin_resolved(struct actor *actor, enum resolve resolve,
                                       const lg_site *site, lg_on_deadlock outside_policy);

/* Unlocks the graph, and returns the status that the wait is ended with. */
INTERNAL lg_status wait_park_locked(struct actor *actor);

INTERNAL void wait_end_locked(struct actor *actor, lg_status status);

/* Ends the wait with LG_CANCELLED, unless it is firm. */
INTERNAL void wait_cancel_locked(struct actor *actor);

/* In a child of fork. Drops every wait from the graph, and wakes nobody. */
INTERNAL void waits_forget_locked(void);

/* The deadline has passed. The wait ends when the suspects are examined. */
INTERNAL void wait_expire_locked(struct actor *actor);

/* What the wait depends on has changed, so look for a deadlock through it. */
INTERNAL void wait_suspect_locked(struct actor *actor);

/* What keeps the pool from ending may have changed, so look at those who wait for that. */
INTERNAL void wait_suspect_end_locked(lg_pool *pool);

/* Takes away the mark that a report left, and with it the trust in all such marks. */
INTERNAL void wait_thaw_locked(struct wait *wait);
