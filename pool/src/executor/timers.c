/* A pool's timers, and the thread that fires them. */
#include "timers.h"

#include "dispatch.h"
#include "model/wheel.h"
#include "waiting/wait.h"
#include "worker.h"

#include <stdlib.h>

/* A worker that wakes for a deadline goes first, or the two would meet at the graph lock. */
#define LEADER_GRACE_NS 60000

void timers_fire_locked(lg_pool *pool)
{
    struct timers *timers = &pool->timers;
    bool has_queued = false;
    bool may_grow = pool_grows_for_timers(pool);
    if (may_grow) {
        lock_acquire(&pool->take_lock);
    }
    lock_acquire(&pool->lock);
    timers->fired_until_ns = pool_now_ns(pool);
    struct job *job = NULL;
    while (timers->wheel != NULL &&
           (job = wheel_pop_due(timers->wheel, timers->fired_until_ns)) != NULL) {
        if (job->kind == JOB_TIMEOUT) {
            wait_expire_locked(CONTAINER(job, struct actor, job));
        } else {
            if (may_grow) {
                worker_add_if_full_locked(pool);
            }
            pool->delayed--;
            pool_enqueue_locked(pool, job);
            has_queued = true;
        }
    }
    graph_wake_later_locked(has_queued ? pool_rouse_locked(pool) : NULL);
    lock_release(&pool->lock);
    if (may_grow) {
        lock_release(&pool->take_lock);
    }
    if (has_queued) {
        pool_note_late_join_locked(pool);
    }
}

void timers_fire(lg_pool *pool)
{
    graph_lock();
    timers_fire_locked(pool);
    graph_unlock();
}

/* Returns false when the thread should exit. */
static bool plan_next_look(lg_pool *pool, int64_t *look_ns)
{
    struct timers *timers = &pool->timers;
    lock_acquire(&pool->lock);
    /* A planned wake-up is kept even if its timer was cancelled. Timers that are due after it then
     * need not wake this thread. */
    int64_t earliest_ns = wheel_earliest_ns(timers->wheel);
    if (timers->wakes_at_ns <= timers->fired_until_ns || earliest_ns < timers->wakes_at_ns) {
        timers->wakes_at_ns = earliest_ns;
    }
    bool has_leader = pool->delayed > 0 && pool->sleeping + pool->searching > 0;
    *look_ns = time_after(timers->wakes_at_ns, has_leader ? LEADER_GRACE_NS : 0);
    atomic_store(&timers->roused, 0);
    bool goes_on = !timers->should_exit;
    lock_release(&pool->lock);
    return goes_on;
}

static void *keep_time(void *arg)
{
    lg_pool *pool = arg;
    platform_name_thread(pool->name, "timer");
    platform_wake_precisely();

    int64_t look_ns = 0;
    while (plan_next_look(pool, &look_ns)) {
        if (look_ns <= platform_now_ns() || !platform_await(&pool->timers.roused, look_ns)) {
            timers_fire(pool);
        }
    }
    return NULL;
}

lg_status timers_prepare_locked(lg_pool *pool)
{
    struct timers *timers = &pool->timers;
    if (timers->wheel != NULL) {
        return LG_OK;
    }
    struct wheel *wheel = platform_allocate_lines(sizeof *wheel);
    if (wheel == NULL) {
        return LG_NO_MEMORY;
    }
    if (pool->options.clock == NULL &&
        platform_start_thread(&timers->thread, 0, keep_time, pool) != LG_OK) {
        free(wheel);
        return LG_NO_THREADS;
    }
    timers->wheel = wheel;
    timers->wakes_at_ns = LG_FOREVER;
    return LG_OK;
}

atomic_uint *timers_add_locked(lg_pool *pool, struct job *job)
{
    struct timers *timers = &pool->timers;
    wheel_add(timers->wheel, job);
    if (pool->options.clock != NULL) {
        return NULL;
    }
    bool is_earliest = job->time_ns < timers->wakes_at_ns;
    bool plan_is_spent = timers->wakes_at_ns <= timers->fired_until_ns && timers->led_ns == 0;
    if (job->kind == JOB_TASK && (is_earliest || plan_is_spent)) {
        /* Wake a sleeping worker, so that it too wakes at the deadline. This is rare enough to do
         * under the lock. */
        wake_if_any(pool_rouse_locked(pool));
    }
    if (!is_earliest) {
        return NULL;
    }
    timers->wakes_at_ns = job->time_ns;
    return atomic_exchange(&timers->roused, 1) == 0 ? &timers->roused : NULL;
}

int64_t timers_begin_lead_locked(lg_pool *pool)
{
    struct timers *timers = &pool->timers;
    if (pool->delayed == 0 || timers->wheel == NULL || pool->options.clock != NULL) {
        return LG_FOREVER;
    }
    int64_t earliest_ns = wheel_earliest_ns(timers->wheel);
    if (earliest_ns == LG_FOREVER || (timers->led_ns != 0 && timers->led_ns <= earliest_ns)) {
        return LG_FOREVER;
    }
    timers->led_ns = earliest_ns;
    return earliest_ns;
}

void timers_end_lead(lg_pool *pool, int64_t led_ns)
{
    lock_acquire(&pool->lock);
    if (pool->timers.led_ns == led_ns) {
        pool->timers.led_ns = 0;
    }
    lock_release(&pool->lock);
    if (led_ns <= platform_now_ns()) {
        timers_fire(pool);
    }
}

void timers_destroy(lg_pool *pool)
{
    struct timers *timers = &pool->timers;
    if (timers->wheel != NULL && pool->options.clock == NULL) {
        lock_acquire(&pool->lock);
        timers->should_exit = true;
        atomic_store(&timers->roused, 1);
        lock_release(&pool->lock);
        platform_wake(&timers->roused);
        pthread_join(timers->thread, NULL);
    }
    free(timers->wheel);
}
