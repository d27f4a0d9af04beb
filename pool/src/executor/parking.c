/* The executor's part in parking an actor and waking it. */
#include "carrier.h"
#include "dispatch.h"
#include "timers.h"
#include "waiting/executor_hooks.h"
#include "waiting/graph.h"

lg_status executor_prepare_wait(struct actor *actor, bool needs_timer)
{
    lg_status status = LG_OK;
    if (needs_timer) {
        lock_acquire(&actor->pool->lock);
        status = timers_prepare_locked(actor->pool);
        lock_release(&actor->pool->lock);
    }
    if (status == LG_OK && actor_would_suspend(actor)) {
        status = carrier_reserve_fiber(actor->worker);
    }
    return status;
}

void executor_time_wait_locked(struct actor *actor)
{
    lg_pool *pool = actor->pool;
    lock_acquire(&pool->lock);
    graph_wake_later_locked(timers_add_locked(pool, &actor->job));
    lock_release(&pool->lock);
}

void executor_resume_locked(struct actor *actor)
{
    lg_pool *pool = actor->pool;
    lock_acquire(&pool->lock);
    actor_stop_timer_locked(actor);
    actor->job.kind = JOB_RESUME;
    pool->suspended--;
    pool_enqueue_freed_locked(pool, &actor->job);
    lock_release(&pool->lock);
    /* It may own a permit, or be awaited, while every carrier is pinned. */
    pool_suspect_locked(pool);
}

void executor_unblock_submit_locked(lg_pool *pool)
{
    pool_lock_both(pool);
    pool->blocked--;
    pool_update_locked(pool);
    pool_unlock_both(pool);
}
