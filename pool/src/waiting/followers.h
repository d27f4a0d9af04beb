/* Passing on news of a future to those that follow it: waiters, continuations and promises. */
#pragma once

#include "model/sources.h"
#include "system/internal.h"

/* Takes over the sources, in place of any that their promise had. It must be watched. */
INTERNAL void followers_add_locked(struct sources *sources);

/* The future has ended: wakes its waiters in order, releases its continuations, and ends the
 * promises that this decides. */
INTERNAL void followers_tell_locked(lg_future *future);

/* What the future needs has changed, which may leave stuck whoever waits for it or a follower. */
INTERNAL void followers_suspect_locked(lg_future *future);
