/* Plays one schedule, which priorities choose.
 *
 * The priorities belong to lanes, not to tasks. A lane holds all the like tasks that have the same
 * move to make, so 200 of them line up at one step as readily as 2 do. Replicas of a stage share
 * its lanes. */
#pragma once

#include "question.h"

/* How one lane behaves in a run. */
struct habit {
    uint32_t priority;       /* the highest lane that can move does */
    uint32_t later_priority; /* once it has made `quota` moves */
    int64_t quota;
    /* At a step with a chance: what the first `choices` moves do, and the others do not. */
    bool skips_first;
    int64_t choices;
    bool newest_first;
};

struct lane {
    enum move_kind kind; /* never MOVE_SKIP */
    int owner;           /* a stage, a load or a pool */
    int step;            /* for STEP, FINISH and TIMEOUT */
};

typedef struct driver Driver;

Driver *driver_create(const struct question *question);
void driver_destroy(Driver *driver);

/* Of struct lane. The loads' come first, in order. */
const GArray *driver_lanes(const Driver *driver);

struct run_setup {
    const struct habit *habits; /* for each lane */
    const int64_t *arrivals;    /* the most, for each load */
    int64_t requests;           /* and over all of them */
    int64_t max_moves;
};

/* Returns the requests that it took to reach the goal, or CHECK_NEVER. */
int64_t driver_play(Driver *driver, const struct run_setup *setup, const struct budget *budget);

/* Of struct move: the latest run. */
GArray *driver_schedule(const Driver *driver);

/* Whether the latest run was cut short for lack of memory. */
bool driver_is_out_of_memory(const Driver *driver, const struct budget *budget);
