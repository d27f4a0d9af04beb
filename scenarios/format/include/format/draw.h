/* All that a scenario leaves to chance, drawn from a seed.
 *
 * Give each task a stream of its own, split from its parent's. A seed then gives a request the same
 * durations however tasks interleave, and in any design that it is sent to. */
#pragma once

#include "format/scenario.h"

/* Thirty years. No draw is longer, so that sums of a few cannot overflow. */
#define DRAW_LONGEST_NS INT64_C(1000000000000000000)

struct draws {
    uint64_t state;
    double speed; /* divides every duration */
};

struct draws draws_split(struct draws *draws);

bool draw_chance(struct draws *draws, double chance);

/* Never 0, which would turn a timed wait into a try. */
int64_t draw_duration(struct draws *draws, const struct span *span);

/* The time from a request that was due `due_ns` after the start to the load's next, by its `every`
 * or its `rate` and `peaks`. It is 0 in a burst. */
int64_t draw_spacing(struct draws *draws, const struct load *load, int64_t due_ns);

/* The index of the load, or of its copy for another replica, that takes the load's next request
 * after `sent` earlier ones. */
int draw_load_copy(struct draws *draws, const Scenario *scenario, const struct load *load,
                   int64_t sent);
