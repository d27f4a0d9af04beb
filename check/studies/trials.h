/* Simulates and checks a scenario at one list of sizes after another, and remembers the answers. */
#pragma once

#include "studies/tune.h"

typedef struct trials Trials;

/* Reads the scenario, the knobs, the goal and the number of runs from `tuning`, and counts the
 * designs there. A list of sizes has one for each knob. */
Trials *trials_create(Tuning *tuning, const struct simulate_options *options);
void trials_destroy(Trials *trials);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trials, trials_destroy)

/* After an error, which this takes away, no sizes pass. */
GError *trials_take_error(Trials *trials);

/* What is lost even if nothing is ever short, as by a `fail` step. */
double trials_unavoidable_loss(Trials *trials);

/* Plays every run to its end. `peaks`, which may be NULL, gets the most of each size that was in
 * use. */
struct attainment trials_measure(Trials *trials, const int32_t *sizes, int32_t *peaks);

/* This gives up on the sizes as soon as they cannot meet the goal. */
bool trials_meet_goal(Trials *trials, const int32_t *sizes);

bool trials_prove_safe(Trials *trials, const int32_t *sizes);

/* The scenario with those sizes and all the load that is simulated, or NULL after an error. */
Scenario *trials_scenario(Trials *trials, const int32_t *sizes);
