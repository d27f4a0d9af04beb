/* One thread for the process, which says when a pool stands still for a reason that the detector
 * cannot see. It runs from the first pool's first thread until the last pool is destroyed. */
#pragma once

#include "system/internal.h"

struct watch;

/* With both locks of some pool. If the system refuses, the next call tries again. */
INTERNAL void watch_start_locked(void);

/* From a pool's thread. Has the watch drive the ticker for the next few ticks. */
INTERNAL void watch_ask_for_ticks(void);

/* With the graph lock, when no pool has a thread. Returns the watch, if there is one, to stop. */
INTERNAL struct watch *watch_detach_locked(void);

/* With no lock. NULL does nothing. */
INTERNAL void watch_stop(struct watch *watch);
