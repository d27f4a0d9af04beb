/* Simulates and checks a scenario at one list of sizes after another, and remembers the answers. */
#pragma once

#include "studies/tune.h"

typedef struct candidates Candidates;

/* Reads the scenario, the knobs, the goal and the number of runs from `tuning`, and counts the
 * designs there. A list of sizes has one for each knob. */
Candidates *candidates_create(Tuning *tuning, const struct simulate_options *options);
void candidates_destroy(Candidates *candidates);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Candidates, candidates_destroy)

/* After an error, which this takes away, no sizes pass. */
GError *candidates_take_error(Candidates *candidates);

/* What is lost even if nothing is ever short, as by a `fail` step. */
double candidates_unavoidable_loss(Candidates *candidates);

/* Plays every run to its end. `peaks`, which may be NULL, gets the most of each size that was in
 * use. */
struct attainment candidates_measure(Candidates *candidates, const int32_t *sizes, int32_t *peaks);

/* This gives up on the sizes as soon as they cannot meet the goal. */
bool candidates_meet_goal(Candidates *candidates, const int32_t *sizes);

bool candidates_prove_safe(Candidates *candidates, const int32_t *sizes);

/* The scenario with those sizes and all the load that is simulated, or NULL after an error. */
Scenario *candidates_scenario(Candidates *candidates, const int32_t *sizes);
