/* Tries every move in every state, with none of exact search's short cuts, to test them. */
#pragma once

#include "check/check.h"

/* The fewest requests that reach each, within the stated load, or CHECK_NEVER. */
struct fewest {
    int64_t stall; /* or worse */
    int64_t deadlock;
};

/* Returns false if there are more than `max_states`. */
bool brute_force(const Scenario *scenario, Freedoms freedoms, guint max_states,
                 struct fewest *fewest);
