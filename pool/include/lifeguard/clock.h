/* Time, and a clock that a test moves by hand. */
#pragma once

#include "lifeguard/status.h"

typedef struct lg_clock lg_clock;

/* The time on `clock`, or on CLOCK_MONOTONIC if it is NULL. */
LG_API int64_t lg_clock_now(const lg_clock *clock);

/* A manual clock, at 0. In a pool that is given it, delays, periods, keep-alive, and its tasks'
 * sleeps and time limits all follow it. Returns LG_OK or LG_NO_MEMORY. */
LG_API LG_MUST_USE lg_status lg_clock_create(lg_clock **clock);

/* Destroy its pools first. */
LG_API void lg_clock_destroy(lg_clock *clock);

/* Moves the clock in one jump. On return, what fell due is queued or woken; lg_pool_settle waits
 * for it to run. */
LG_API void lg_clock_advance(lg_clock *clock, int64_t duration_ns);
