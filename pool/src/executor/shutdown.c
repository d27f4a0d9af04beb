/* Shutting a pool down, gracefully or at once. */
#include "cancel.h"
#include "dispatch.h"
#include "future.h"
#include "model/wheel.h"
#include "waiting/wait.h"

/* With the graph lock. Returns false if the pool was already that far. */
static bool raise_state_locked(lg_pool *pool, enum pool_state state)
{
    if (pool->state >= state) {
        return false;
    }
    pool_lock_both(pool);
    pool->state = state;
    pool->is_handing_back = state == POOL_STOPPING;
    pool_update_locked(pool);
    pool_unlock_both(pool);

    for (struct link *next = list_first(&pool->blocked_line); next != NULL;) {
        struct actor *actor = CONTAINER(next, struct actor, wait.line);
        next = list_next(&pool->blocked_line, next);
        if (!pool_accepts_locked(pool, actor)) {
            wait_end_locked(actor, LG_SHUT_DOWN);
        }
    }
    return true;
}

/* With both pool locks, which it releases. A worker finds the pool drained, unless there is none.
 */
static void look_for_end_and_unlock(lg_pool *pool)
{
    bool has_ended = pool->threads == 0;
    atomic_uint *word = pool_rouse_locked(pool);
    pool_unlock_both(pool);
    wake_if_any(word);
    if (has_ended) {
        lg_promise_complete(pool->ended, lg_value(NULL));
    }
}

/* The next task that would never end by itself: periodic, or lost. A periodic one that is running
 * is left to find the pool shut down when it tries to repeat. */
static lg_future *claim_endless(lg_pool *pool)
{
    lg_future *future = NULL;
    lock_acquire(&pool->lock);
    struct link *link = NULL;
    while (future == NULL && (link = list_pop(&pool->periodic)) != NULL) {
        future = CONTAINER(link, struct future_extra, periodic)->future;
        future = future_claim(future) ? future : NULL;
    }
    while (future == NULL && (link = list_pop(&pool->lost)) != NULL) {
        future = future_of(job_of(link));
        future = future_claim(future) ? future : NULL;
    }
    lock_release(&pool->lock);
    return future;
}

static void cancel_endless(lg_pool *pool)
{
    for (lg_future *future = claim_endless(pool); future != NULL; future = claim_endless(pool)) {
        cancel_claimed(future);
    }
}

lg_status lg_pool_shutdown(lg_pool *pool, int64_t timeout_ns)
{
    if (pool->is_inherited) {
        return LG_SHUT_DOWN;
    }
    graph_lock();
    bool is_first = raise_state_locked(pool, POOL_DRAINING);
    graph_unlock();
    if (is_first) {
        cancel_endless(pool);
        pool_lock_both(pool);
        look_for_end_and_unlock(pool);
    }
    if (actor_current()->pool == pool) {
        return timeout_ns > 0 ? LG_DEADLOCK : LG_TIMED_OUT;
    }
    return lg_future_wait_at(pool->ended, timeout_ns, NULL);
}

static void cancel_waits_locked(const lg_pool *pool)
{
    struct list *waits = &the_graph()->waits;
    for (struct link *next = list_first(waits); next != NULL;) {
        struct actor *actor = CONTAINER(next, struct actor, wait.parked);
        next = list_next(waits, next);
        if (actor->pool == pool) {
            wait_cancel_locked(actor);
        }
    }
}

/* With both pool locks. Finds the next task that has not started: queued, then delayed, then the
 * rest. Virtual threads that are ready to resume have started, and collect in `resuming`. */
static bool find_unstarted_locked(lg_pool *pool, struct work *work, struct list *resuming)
{
    struct queue *queue = &pool->queue;
    queue_refill(queue);
    while ((work->job = queue_next_job(queue)) != NULL && work->job->kind == JOB_RESUME) {
        queue_remove_job(queue, work->job);
        list_append(resuming, &work->job->link);
    }
    if (work->job != NULL || queue_pop_slot(queue, &work->slot)) {
        return true;
    }
    /* The waits have all been ended, so the timers hold only tasks. */
    work->job = pool->timers.wheel == NULL ? NULL : wheel_pop_due(pool->timers.wheel, LG_FOREVER);
    work->job = work->job != NULL ? work->job : job_of(list_first(&pool->following));
    work->job = work->job != NULL ? work->job : job_of(list_first(&pool->lost));
    return work->job != NULL;
}

/* With both pool locks. Returns false if the task is already being cancelled. */
static bool take_over_locked(lg_pool *pool, const struct work *work)
{
    if (work->job == NULL) {
        pool->totals.cancelled++;
        return true;
    }
    pool_take_out_locked(pool, future_of(work->job));
    return future_claim(future_of(work->job));
}

static void hand_back_one(const struct work *work, lg_hand_back_fn hand_back, void *context)
{
    if (work->job == NULL) {
        lg_task task = {.run = work->slot.run, .arg = work->slot.arg, .site = work->slot.site};
        if (hand_back != NULL) {
            hand_back(&task, context);
        }
        return;
    }
    /* The observer comes first, while `arg` is still good. */
    lg_future *future = future_of(work->job);
    cancel_withdraw(future);
    lg_task task = future_task(future);
    if (hand_back != NULL && !future_has(future, FUTURE_IN_GROUP) && hand_back(&task, context)) {
        future->cleanup = NULL;
    }
    cancel_finish(future, LG_CANCELLED);
}

size_t lg_pool_shutdown_now(lg_pool *pool, lg_hand_back_fn hand_back, void *context)
{
    graph_lock();
    bool is_first = raise_state_locked(pool, POOL_STOPPING);
    cancel_waits_locked(pool);
    graph_unlock();
    if (!is_first) {
        return 0;
    }

    struct list resuming;
    list_init(&resuming);
    size_t count = 0;
    struct work work;
    pool_lock_both(pool);
    while (find_unstarted_locked(pool, &work, &resuming)) {
        if (take_over_locked(pool, &work)) {
            pool_unlock_both(pool);
            hand_back_one(&work, hand_back, context);
            count++;
            pool_lock_both(pool);
        }
    }
    while (!list_is_empty(&resuming)) {
        pool_enqueue_locked(pool, job_of(list_pop(&resuming)));
    }
    pool->is_handing_back = false;
    pool_update_locked(pool);
    look_for_end_and_unlock(pool);
    return count;
}
