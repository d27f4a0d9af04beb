/* Making and ending futures. */
#pragma once

#include "lifeguard/future.h"
#include "model/pool.h"

INTERNAL const lg_site *site_or_default(const lg_site *site);

/* A future for a valid task, whose `state` is its flags and references. NULL means no memory. */
INTERNAL lg_future *future_create(const lg_task *task, uint64_t state);

/* The same in memory that the caller has. */
INTERNAL void future_init(lg_future *future, const lg_task *task, uint64_t state);

INTERNAL void future_set_pool(lg_future *future, lg_pool *pool);

/* For the claimant, in this order: the clean-up, then the end, which drops the pool's reference. */
INTERNAL void future_clean_up(lg_future *future);
INTERNAL void future_end(lg_future *future, lg_status status, lg_result result);

/* Both, for a task that will not run. A permit that it was handed goes back. */
INTERNAL void future_end_unrun(lg_future *future, lg_status status);

/* The task as it was submitted. */
INTERNAL lg_task future_task(const lg_future *future);
