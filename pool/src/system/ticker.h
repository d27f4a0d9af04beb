/* A cheap way to tell that a few milliseconds have passed.
 *
 * Even the kernel's coarse clock costs a tenth of a very short task. So while such tasks stream by,
 * the watch thread keeps a tick in memory, and at other times that clock stands in for it. */
#pragma once

#include "internal.h"

#include <stdint.h>

#define TICK_NS 4000000

/* A value that changes about every TICK_NS, and is good only for comparing with an earlier one. */
INTERNAL int64_t ticker_read(void);

/* Starts a new tick. The caller must make one of these two calls again within TICK_NS. */
INTERNAL void ticker_advance(void);

/* Leaves the ticks to the kernel again. */
INTERNAL void ticker_rest(void);
