/* Ending tasks that will not run. */
#pragma once

#include "model/pool.h"

/* Ends a task that the caller has claimed before it started, wherever it is. */
INTERNAL void cancel_claimed(lg_future *future);

/* The first half of that, after which no pool or observer sees it. future_end_unrun is the rest. */
INTERNAL void cancel_withdraw(lg_future *future);

/* Drops a claimed task that has been taken out, or was never let in, because the pool is full. */
INTERNAL void drop_claimed(lg_future *future);
