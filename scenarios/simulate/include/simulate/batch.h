/* Runs of one scenario with successive seeds, shared among the machine's cores. */
#pragma once

#include "simulate/simulate.h"

struct batch {
    const Scenario *scenario;
    /* Run i, from 0, has this seed plus i, and ends at its freeze. `on_move` is not called, and
     * `goes_on` only on the caller's thread, with a count of runs. */
    const struct simulate_options *options;
    int count;
    /* These two are called one at a time, from any thread. Returning false ends the batch, and runs
     * that are under way are not heard of again. */
    bool (*hear_result)(void *context, int index, const Simulation *result);
    bool (*hear_progress)(void *context, const Simulation *so_far); /* may be NULL */
    void *context;
};

/* Fails if a run does. */
bool batch_play(const struct batch *batch, GError **error);
