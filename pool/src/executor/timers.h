/* A pool's timers, and the thread that fires them. That thread is no worker, so a task falls due
 * and a virtual thread's wait times out on time however busy the pool is. */
#pragma once

#include "model/pool.h"

/* With the lock. Makes what timers need, the first time. */
INTERNAL lg_status timers_prepare_locked(lg_pool *pool);

/* With the lock. Returns a word to wake once that is released, or NULL. */
INTERNAL atomic_uint *timers_add_locked(lg_pool *pool, struct job *job);

/* With the lock, for a worker that is about to sleep. A task would start a whole wake-up later if
 * only the timer thread woke for it, so one sleeper wakes at the deadline too. Returns that
 * deadline if it is to be this one, who must then pass it to timers_end_lead, or LG_FOREVER. */
INTERNAL int64_t timers_begin_lead_locked(lg_pool *pool);
INTERNAL void timers_end_lead(lg_pool *pool, int64_t led_ns);

/* With the graph lock. Queues every task that is due in one step, and expires every such wait. */
INTERNAL void timers_fire_locked(lg_pool *pool);
INTERNAL void timers_fire(lg_pool *pool);

INTERNAL void timers_destroy(lg_pool *pool);
