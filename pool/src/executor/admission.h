/* Letting a task in now: the pool's offer, and what to do when it is full. */
#pragma once

#include "model/pool.h"

/* Offers the work, after a short wait for room if the pool would block for it. Returns
 * LG_REJECTED if it is full, without applying `when_full`. */
INTERNAL lg_status admission_offer(lg_pool *pool, struct work *work);

/* The same with no wait. */
INTERNAL lg_status admission_offer_at_once(lg_pool *pool, struct work *work);

/* Offers a claimed future to its pool, and applies `when_full`. On LG_OK the pool has taken over
 * the claim and one reference. */
INTERNAL lg_status admission_enter(lg_future *future);
