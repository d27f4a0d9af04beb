/* Plays one schedule, which priorities choose.
 *
 * The priorities belong to lanes, not to tasks. A lane holds all the like tasks that have the same
 * move to make, so 200 of them line up at one step as readily as 2 do. Replicas of a stage share
 * its lanes. */
#pragma once

#include "question.h"

/* Priorities fall in three bands. A lane of MOVE_LAG that is held back never moves, since a lag
 * lasts until the next submit however late it is made. */
#define BAND (1 << 20)
enum band {
    HELD_BACK,
    ORDINARY,
    URGENT
};

/* How one lane behaves in a run. */
struct habit {
    uint32_t priority;       /* the highest lane that can move does */
    uint32_t later_priority; /* once it has made `quota` moves */
    int64_t quota;
    /* At a step with a chance: what the first `choices` moves do, and the others do not. */
    bool skips_first;
    int64_t choices;
    bool newest_first;

    /* The freedoms that its tasks take where they can, in the first `free_moves` or else after. */
    Freedoms freedoms;
    bool frees_first;
    int64_t free_moves;
    int32_t repetitions; /* after which a submit stops short */
    int victim;          /* the stage that a thief prefers */
};

#define NO_STEP (-1)

struct lane {
    enum move_kind kind; /* its usual move. TIMEOUT stands for all that can end a wait early */
    int owner;           /* a stage, a load or a pool */
    int step;            /* of that stage, or NO_STEP. It means nothing in a lane of MOVE_DUE */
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
