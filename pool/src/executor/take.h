/* How a worker gets its next task: at once, after a spin or a sleep, or not at all. */
#pragma once

#include "model/pool.h"

/* Returns false once the worker has left the pool. */
INTERNAL bool take_next(struct worker *worker, struct work *work);

/* With the take_lock. Marks the worker as busy with this work. */
INTERNAL void take_note_locked(struct worker *worker, const struct work *work);

/* After a manual clock has moved: wakes the sleepers whose keep-alive has passed. */
INTERNAL void take_rouse_expired(lg_pool *pool);
