/* Ending tasks that will not run. */
#pragma once

#include "model/pool.h"

/* Ends a task that the caller has claimed before it started, wherever it is. With `is_kept` its
 * clean-up is left to whoever took it over. */
INTERNAL void cancel_claimed(lg_future *future, bool is_kept);

/* Drops a claimed task that has been taken out, or was never let in, because the pool is full. */
INTERNAL void drop_claimed(lg_future *future);
