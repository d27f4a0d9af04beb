/* A schedule of the model, turned into what real threads need to be told. */
#pragma once

#include "format/scenario.h"

enum cue_kind {
    CUE_ARRIVE, /* send a request of the load `subject` */
    CUE_STEP,   /* let the task `subject` take its next step */
    CUE_SKIP,   /* or leave it out */
    CUE_HELP,   /* or, in its wait step, run the queued task `helped` and no other */
    CUE_RETIRE, /* take an idle thread from the pool `subject` */
    CUE_TICK,   /* only the clock moves, which ends a delay, a sleep or a timed wait */
};

/* Tasks are numbered from 1 in order of creation. */
struct cue {
    enum cue_kind kind;
    uint64_t subject;
    uint64_t helped;
    /* If it starts a delay, a sleep or a timed wait: how many cues later that ends. Otherwise, or
     * if the schedule never ends it, 0. */
    guint lasts;
};

/* One cue for each move. `task_count` receives how many tasks they make. */
GArray *cues_from_schedule(const Scenario *scenario, const GArray *schedule, uint64_t *task_count);
