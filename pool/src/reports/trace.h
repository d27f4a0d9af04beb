/* Calls to a pool's observer. No lock may be held. */
#pragma once

#include "model/pool.h"

static inline bool pool_is_observed(const lg_pool *pool)
{
    return pool->options.observer.observe != NULL;
}

/* SUBMIT, START or END, if the task's pool is observed. */
INTERNAL void trace_task(lg_trace_kind kind, const lg_future *future, lg_status status);

/* For an actor whose pool is observed. */
INTERNAL void trace_wait(struct actor *actor, const lg_wait_info *wait);
INTERNAL void trace_resume(struct actor *actor, lg_status status);
