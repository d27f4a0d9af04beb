/* Task groups, as the rest of the executor sees them. */
#pragma once

#include "model/actor.h"
#include "model/pool.h"

/* For a child with a future, which has returned `result`. Runs the siblings that it stashed. */
INTERNAL void group_finish_child(struct actor *actor, struct group *group, lg_result result);

/* For a child that is about to end so. Its group may be gone once this returns. */
INTERNAL void group_leave(lg_future *child, lg_status status, lg_result result);
