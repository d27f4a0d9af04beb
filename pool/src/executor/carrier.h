/* Virtual threads.
 *
 * A carrier runs the worker loop itself on a fiber, so a task that never waits needs no switch.
 * When a task suspends it keeps that fiber, and the carrier goes on with a spare. When the task
 * resumes, the fiber that found it in the queue becomes a spare, and once the task ends its own
 * fiber goes on as the loop. */
#pragma once

#include "model/pool.h"

/* Makes sure that the worker has a spare fiber. Returns LG_OK or LG_NO_STACKS. */
INTERNAL lg_status carrier_reserve_fiber(struct worker *worker);
INTERNAL void carrier_give_up_fiber(struct worker *worker);

/* On the worker's own stack, with a fiber reserved. Returns when it has left the pool. */
INTERNAL void carrier_run(struct worker *worker);

/* Returns when `loop`, by then a spare, is needed again. */
INTERNAL void carrier_resume(struct actor *loop, struct actor *ready);

/* Whether the pool has more spare fibers than it keeps, and freeing a few of those. */
INTERNAL bool carrier_has_spares(lg_pool *pool);
INTERNAL void carrier_trim(lg_pool *pool);

INTERNAL void carrier_destroy_fibers(lg_pool *pool);
