/* A waiting thread that runs the tasks it waits for. */
#pragma once

#include "model/pool.h"

/* Runs those of the futures that wait in the queue of the actor's pool, oldest first, until none
 * is left there. `*from` marks how many at the start of the array are past helping. */
INTERNAL void help_with(struct actor *actor, lg_future *const *futures, size_t count, size_t *from);
