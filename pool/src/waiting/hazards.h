/* Warnings of deadlocks that more load could cause, from what is held while what is waited for.
 * Call these before any wait with no time limit, even one that will not block. */
#pragma once

#include "model/permits.h"
#include "model/pool.h"

INTERNAL void hazards_note_futures(struct actor *actor, lg_future *const *futures, size_t count,
                                   const lg_site *site);
/* After the wait instead, since who completes a promise is known only then. */
INTERNAL void hazards_note_origins(struct actor *actor, lg_future *const *futures, size_t count,
                                   const lg_site *site);
INTERNAL void hazards_note_any_future(struct actor *actor, lg_future *const *futures, size_t count,
                                      const lg_site *site);
/* As a continuation or a future for all is made: whoever waits for it needs `before` too. */
INTERNAL void hazards_note_follower(uint32_t pool_id, const lg_site *site, const lg_future *before);
/* A group's vertex is its pool and the site where it began. */
INTERNAL void hazards_note_spawn(struct actor *actor, const lg_pool *pool, const lg_site *group,
                                 const lg_site *child);
INTERNAL void hazards_note_join(struct actor *actor, const lg_pool *pool, const lg_site *group);
INTERNAL void hazards_note_acquire(struct actor *actor, lg_permits *permits, const lg_site *site);
INTERNAL void hazards_note_blocking_submit(struct actor *actor, const lg_pool *pool,
                                           const lg_site *task);
INTERNAL void hazards_note_hand_over(struct actor *actor, const lg_future *future);
