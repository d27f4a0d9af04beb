/* Tasks that join a queue when another future ends. */
#pragma once

#include "model/pool.h"

/* Accepts a claimed future into its pool, to wait for `before`. */
INTERNAL lg_status continuation_enter(lg_future *future, lg_future *before);

/* Stops a continuation that is being cancelled from watching. */
INTERNAL void continuation_detach(lg_future *future);
