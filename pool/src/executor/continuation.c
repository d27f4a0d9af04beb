/* Tasks that join a queue when another future ends. */
#include "continuation.h"

#include "dispatch.h"
#include "future.h"
#include "waiting/executor_hooks.h"
#include "waiting/wait.h"
#include "worker.h"

static void join_queue_locked(lg_future *future)
{
    lg_pool *pool = future->pool;
    if (pool->is_inherited) {
        return;
    }
    pool_lock_both(pool);
    /* A pool that is stopping may have taken it out already. */
    if (job_phase(&future->job) == PHASE_AFTER) {
        worker_add_if_full_locked(pool);
        link_remove(&future->job.link);
        pool->delayed--;
        pool_enqueue_freed_locked(pool, &future->job);
        queue_refill(&pool->queue); /* so that taking it needs only one lock */
    }
    pool_unlock_both(pool);
    pool_note_late_join_locked(pool);
}

lg_status continuation_enter(lg_future *future, lg_future *before)
{
    lg_pool *pool = future->pool;
    graph_lock();
    lg_status status = worker_lock_for_later_task(pool);
    if (status != LG_OK) {
        graph_unlock();
        return status;
    }
    pool_pass_on_overtime_locked(pool, future);
    list_append(&pool->following, &future->job.link);
    pool->delayed++;
    job_set_phase(&future->job, PHASE_AFTER);
    future_publish_locked(future);
    lock_release(&pool->lock);

    if (future_watch_locked(before)) {
        future_extra(future)->before = before;
        list_append(&before->watchers, &future_extra(future)->watcher.link);
        wait_suspect_end_locked(pool);
    } else {
        future_extra(future)->origin = future_origin(before);
        join_queue_locked(future);
    }
    graph_unlock();
    return LG_OK;
}

/* What watches a continuation is most likely another. If it is not, this does no harm. */
static void prefetch_next_link_locked(const lg_future *future)
{
    struct link *next = list_first(&future->watchers);
    if (next != NULL) {
        future_prefetch((lg_future *)CONTAINER(next, struct future_extra, watcher.link) - 1);
    }
}

void executor_release_continuation_locked(lg_future *future)
{
    future_extra(future)->origin = future_origin(future_extra(future)->before);
    future_extra(future)->before = NULL;
    prefetch_next_link_locked(future);
    join_queue_locked(future);
}

void continuation_detach(lg_future *future)
{
    graph_lock();
    if (future_extra(future)->before != NULL) {
        link_remove(&future_extra(future)->watcher.link);
        future_extra(future)->before = NULL;
    }
    graph_unlock();
}
