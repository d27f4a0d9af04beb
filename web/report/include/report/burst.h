/* One plain schedule that puts a design under pressure, to show or to try it. */
#pragma once

#include "model/model.h"

#define BURST_MAX_REQUESTS 100 /* of each load */
#define BURST_MAX_MOVES 5000

typedef struct {
    GArray *schedule;  /* of struct move */
    bool is_cut_short; /* by BURST_MAX_MOVES */
    int lost_stage;    /* of the first task to fail or be turned away, or SCENARIO_NONE */
} Burst;

/* Requests arrive as soon as they may, tasks take turns, and work ends only when nothing else can
 * happen. A step with a chance goes the likelier way, and no timeout fires. */
Burst *burst_play(const Scenario *scenario);

void burst_destroy(Burst *burst);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Burst, burst_destroy)
