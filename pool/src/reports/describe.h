/* Copies live waits into the public structs, which stay true after the locks are released. */
#pragma once

#include "model/pool.h"

/* `site` may be NULL. */
INTERNAL void describe_site(const lg_site *site, uint32_t number, lg_task_info *info);
INTERNAL void describe_frame(const struct frame *frame, lg_task_info *info);

/* For an actor that is not active. It takes no further lock. */
INTERNAL void describe_wait_locked(const struct actor *actor, lg_wait_info *info);

/* Adds a stuck set, which is linked through `next_visited`, to the report. */
INTERNAL void describe_stuck_locked(struct node *stuck, lg_deadlock *report);
