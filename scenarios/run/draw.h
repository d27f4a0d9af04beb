/* Random draws. Each task has a stream of its own, split from its parent's, so that a seed gives
 * the same draws however the threads interleave. */
#pragma once

#include "format/scenario.h"

struct draws {
    uint64_t state;
    double speed; /* divides every duration */
};

struct draws draws_split(struct draws *draws);

bool draw_chance(struct draws *draws, double chance);
int64_t draw_duration(struct draws *draws, const struct span *span);

/* The time to the next of random arrivals that come at this rate. */
int64_t draw_gap(struct draws *draws, double rate_per_s);
