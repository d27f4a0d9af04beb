/* Holds a schedule to the rules. */
#pragma once

#include "model/model.h"

/* The requests in a schedule, or -1 unless every move is allowed and it ends as bad as `goal`. With
 * `any_load` it may have more requests than the scenario states. */
int64_t replay_requests(const Scenario *scenario, const GArray *schedule, Freedoms freedoms,
                        enum verdict goal, bool any_load);
