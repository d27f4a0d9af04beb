/* Ending tasks that will not run: cancelled, or dropped by a full pool. */
#include "cancel.h"

#include "continuation.h"
#include "dispatch.h"
#include "future.h"
#include "reports/trace.h"
#include "waiting/followers.h"
#include "waiting/future_wait.h"
#include "waiting/permits.h"
#include "waiting/wait.h"

/* Leaves only the lock held. A delayed task is cancelled without the take_lock. */
static void lock_and_take_out(lg_pool *pool, lg_future *future)
{
    lock_acquire(&pool->lock);
    bool is_queued = job_phase(&future->job) == PHASE_QUEUED;
    if (is_queued) {
        lock_release(&pool->lock);
        pool_lock_both(pool);
    }
    pool_take_out_locked(pool, future);
    if (is_queued) {
        lock_release(&pool->take_lock);
    }
    if (future_has(future, FUTURE_IS_PERIODIC) && link_is_listed(&future_extra(future)->periodic)) {
        link_remove(&future_extra(future)->periodic);
    }
}

static void withdraw(lg_future *future)
{
    lg_pool *pool = future->pool;
    lock_and_take_out(pool, future);
    pool->totals.cancelled++;
    bool affects_waiters = pool->blocked > 0 || pool->state != POOL_RUNNING ||
                           pool->options.on_wait == LG_ON_WAIT_HELP;
    lock_release(&pool->lock);
    if (affects_waiters) {
        graph_lock();
        pool_admit_blocked_locked(pool);
        helpers_review_locked(pool);
        wait_suspect_end_locked(pool);
        graph_unlock();
    }
    if (!future_has(future, FUTURE_WAS_DROPPED)) {
        trace_task(LG_TRACE_END, future, LG_CANCELLED);
    }
}

void cancel_withdraw(lg_future *future)
{
    if (future_has(future, FUTURE_IS_CONTINUATION)) {
        continuation_detach(future);
    }
    if (job_phase(&future->job) != PHASE_NOWHERE) {
        withdraw(future);
    } else {
        lg_future_retain(future); /* in place of a pool's reference */
    }
}

/* Settle the task last. Once it is settled the pool may terminate, and its owner may then free what
 * the clean-up uses. */
void cancel_finish(lg_future *future, lg_status status)
{
    lg_pool *pool = job_phase(&future->job) == PHASE_NOWHERE ? NULL : future->pool;
    future_end_unrun(future, status);
    if (pool != NULL) {
        pool_settle_task(pool);
    }
}

void cancel_claimed(lg_future *future)
{
    cancel_withdraw(future);
    cancel_finish(future, LG_CANCELLED);
}

static void interrupt_runner(lg_future *future)
{
    graph_lock();
    enum phase phase = job_phase(&future->job);
    if ((phase == PHASE_RUNNING || phase == PHASE_BLOCKED) && future_watch_locked(future)) {
        struct actor *runner = future->job.runner;
        atomic_store(&runner->has_cancelled_frame, true);
        if (atomic_load(&runner->state) == ACTOR_PARKED &&
            (phase == PHASE_BLOCKED || actor_is_cancelled(runner))) {
            wait_cancel_locked(runner);
        }
    }
    graph_unlock();
}

lg_status lg_future_cancel(lg_future *future)
{
    if (graph_has_left_behind(future)) {
        return LG_TOO_LATE;
    }
    uint64_t before = atomic_fetch_or(&future->state, FUTURE_CLAIMED | FUTURE_CANCEL_ASKED);
    if ((before & FUTURE_CLAIMED) == 0) {
        cancel_claimed(future);
        return LG_OK;
    }
    if ((before & FUTURE_ENDED) == 0) {
        interrupt_runner(future);
    }
    return LG_TOO_LATE;
}

lg_status lg_future_cancel_and_wait_at(lg_future *future, const lg_site *site)
{
    lg_future_cancel(future);
    future_outlast(future, RESOLVE_FIRM, site);
    return lg_future_status(future);
}

/* The task stays pending, and counted as unsettled, until something cancels it. */
static void lose(lg_pool *pool, lg_future *future)
{
    atomic_fetch_or(&future->state, FUTURE_WAS_DROPPED);
    graph_lock();
    permits_abandon_locked(future, true);
    followers_suspect_locked(future);
    lock_acquire(&pool->lock);
    bool is_lost = pool->state == POOL_RUNNING;
    if (is_lost) {
        list_append(&pool->lost, &future->job.link);
        job_set_phase(&future->job, PHASE_LOST);
        is_lost = future_unclaim_unless_cancelled(future);
    }
    lock_release(&pool->lock);
    graph_unlock();
    if (!is_lost) {
        cancel_claimed(future);
    }
}

void drop_claimed(lg_future *future)
{
    lg_pool *pool = future->pool;
    trace_task(LG_TRACE_END, future, LG_DISCARDED);
    lock_and_take_out(pool, future);
    lock_release(&pool->lock);
    if (pool->options.dropped_tasks_hang && !future_has(future, FUTURE_IN_GROUP)) {
        lose(pool, future);
    } else {
        cancel_finish(future, LG_DISCARDED);
    }
}
