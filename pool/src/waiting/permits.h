/* What the executor needs of permits: moving one with a task, and collecting those left behind. */
#pragma once

#include "model/actor.h"
#include "model/permits.h"

INTERNAL bool permits_are_held(struct actor *actor, const lg_permits *permits);

/* Moves one of `extra->hand_over` from the actor's task, which holds one, to the future. */
INTERNAL void permits_hand_over(struct actor *actor, lg_future *future);

/* Moves the permit that the future was handed, if any, to the actor's task. */
INTERNAL void permits_adopt(struct actor *actor, lg_future *future);

/* Gives back, or loses, the permit handed to a task that will not run. */
INTERNAL void permits_abandon_locked(lg_future *future, bool is_lost);

/* In a child of fork, with no waiters. The permits that others hold will never come back. */
INTERNAL void permits_lose_others_locked(lg_permits *permits, const struct actor *survivor);

/* Gives back and reports each permit that the actor's task still holds. */
INTERNAL void permits_collect(struct actor *actor);

/* Those who wait for the permit that the future still has, if any, may now be stuck behind it. */
INTERNAL void permits_suspect_handed_locked(const lg_future *future);
