/* Ending tasks that will not run. */
#pragma once

#include "model/pool.h"

/* Ends a task that the caller has claimed before it started, wherever it is. */
INTERNAL void cancel_claimed(lg_future *future);

/* The two halves of that. After the first, no queue or observer sees the task. */
INTERNAL void cancel_withdraw(lg_future *future);
INTERNAL void cancel_finish(lg_future *future, lg_status status);

/* Drops a claimed task that has been taken out, or was never let in, because the pool is full. */
INTERNAL void drop_claimed(lg_future *future);
