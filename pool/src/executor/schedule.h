/* Delayed and periodic tasks. */
#pragma once

#include "model/pool.h"

/* Accepts a claimed future into its pool, for later. */
INTERNAL lg_status schedule_enter(lg_future *future, const lg_schedule *when);

/* After a periodic task's run. Returns true if it will run again, and the caller has given up its
 * claim. Otherwise the schedule is over and the caller must end it. */
INTERNAL bool schedule_repeat(lg_future *future, bool has_failed);
