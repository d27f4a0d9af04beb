/* Task groups, as the rest of the executor sees them. */
#pragma once

#include "model/pool.h"

/* For a child that is about to end so. Its group may be gone once this returns. */
INTERNAL void group_leave(lg_future *child, lg_status status, lg_result result);
