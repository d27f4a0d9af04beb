/* Polling briefly before sleeping, for as long as that has been paying off.
 *
 * A sleep and a wake cost about ten microseconds, which is more than many waits last. The poll
 * yields between looks, so on one processor it hands over to the thread that it waits for. */
#pragma once

#include "internal.h"

#include <stdbool.h>
#include <stdint.h>

/* One thread's history. Zeroed, it is willing to spin. */
struct spinner {
    int64_t began_ns;
    int64_t looked_ns;
    int64_t resting_until_ns;
    uint32_t probation;
    bool waits_are_long;
};

/* Marks the start of a wait, and says whether to spin for it. */
INTERNAL bool spin_begin(struct spinner *spinner);

/* Yields once. Returns false when it is time to sleep. */
INTERNAL bool spin_again(struct spinner *spinner);

/* Marks the end of the wait, whether it slept or not. */
INTERNAL void spin_end(struct spinner *spinner, bool slept);

/* Yields for a few microseconds without looking at anything. */
INTERNAL void spin_linger(struct spinner *spinner);
