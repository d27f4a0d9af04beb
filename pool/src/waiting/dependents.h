/* The wait graph backwards: who depends on a parked actor. */
#pragma once

#include "graph.h"

/* Whether at most `most` actors depend on this one, none of them marked by search `visit`. Only
 * waits for its tasks are followed, so any other dependence makes it false. */
INTERNAL bool dependents_are_apart_locked(struct actor *actor, size_t most, uint64_t visit);

static inline bool dependents_exist_locked(struct actor *actor)
{
    return !dependents_are_apart_locked(actor, 0, 0);
}
