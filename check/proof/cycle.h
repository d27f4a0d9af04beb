/* The cycle test: a proof that holds at any load and any size. */
#pragma once

#include "roles.h"

/* True if no state as bad as `goal` exists because nothing that is held can wait, however
 * indirectly, for its own kind, for a lost permit or for a dropped task. False proves nothing. */
bool cycle_test_passes(const Roles *roles, enum verdict goal, Freedoms freedoms);
