/* Delayed and periodic tasks. */
#include "schedule.h"

#include "dispatch.h"
#include "timers.h"
#include "worker.h"

/* Releases the lock, after which the future may be gone. */
static void delay_and_unlock(lg_future *future, int64_t due_ns, int64_t now_ns)
{
    lg_pool *pool = future->pool;
    future->job.time_ns = due_ns;
    job_set_phase(&future->job, PHASE_DELAYED);
    pool->delayed++;
    /* `now_ns` was read before the lock, and others with this deadline may have fired since. */
    bool is_due = due_ns <= now_ns || due_ns <= pool->timers.fired_until_ns;
    atomic_uint *word = timers_add_locked(pool, &future->job);
    lock_release(&pool->lock);
    wake_if_any(word);
    if (is_due) {
        timers_fire(pool);
    }
}

lg_status schedule_enter(lg_future *future, const lg_schedule *when)
{
    lg_pool *pool = future->pool;
    int64_t now_ns = pool_now_ns(pool);
    int64_t due_ns = when->at_ns == 0 ? time_after(now_ns, when->delay_ns) : when->at_ns;
    due_ns = due_ns > now_ns ? due_ns : now_ns;
    bool repeats = when->repeat != LG_REPEAT_NEVER;

    lg_status status = worker_lock_for_later_task(pool);
    if (status != LG_OK) {
        return status;
    }
    /* During a shutdown a chain of tasks may be delayed once, so that a retry cannot go on for
     * ever. */
    bool is_overtime = pool->state != POOL_RUNNING;
    bool is_refused = is_overtime && (repeats || actor_is_in_overtime(actor_current()));
    status = is_refused ? LG_SHUT_DOWN : timers_prepare_locked(pool);
    if (status != LG_OK) {
        lock_release(&pool->lock);
        return status;
    }
    if (is_overtime) {
        atomic_fetch_or(&future->state, FUTURE_IS_OVERTIME);
    }
    if (repeats) {
        future_extra(future)->schedule = *when;
        future_extra(future)->schedule.at_ns = due_ns;
        list_append(&pool->periodic, &future_extra(future)->periodic);
    }
    /* Set the phase first: a canceller that sees PHASE_NOWHERE concludes that the task is in no
     * pool. */
    job_set_phase(&future->job, PHASE_DELAYED);
    future_publish_locked(future);
    delay_and_unlock(future, due_ns, now_ns);
    return LG_OK;
}

static int64_t next_due_ns(const lg_schedule *schedule, int64_t now_ns)
{
    if (schedule->repeat == LG_REPEAT_FIXED_DELAY) {
        return time_after(now_ns, schedule->period_ns);
    }
    int64_t next_ns = time_after(schedule->at_ns, schedule->period_ns);
    if (schedule->repeat == LG_REPEAT_FIXED_RATE_SKIP && next_ns < now_ns) {
        int64_t past_ns = (now_ns - next_ns) % schedule->period_ns;
        return past_ns == 0 ? now_ns : time_after(now_ns - past_ns, schedule->period_ns);
    }
    return next_ns;
}

bool schedule_repeat(lg_future *future, bool has_failed)
{
    lg_pool *pool = future->pool;
    lg_schedule *schedule = &future_extra(future)->schedule;
    int64_t now_ns = pool_now_ns(pool);
    schedule->at_ns = next_due_ns(schedule, now_ns);

    lock_acquire(&pool->lock);
    /* From here on it has no runner for a canceller to wake. */
    job_set_phase(&future->job, PHASE_LEAVING);
    if (pool->state == POOL_RUNNING && !(has_failed && schedule->stop_on_failure) &&
        future_unclaim_unless_cancelled(future)) {
        delay_and_unlock(future, schedule->at_ns, now_ns);
        return true;
    }
    if (link_is_listed(&future_extra(future)->periodic)) {
        link_remove(&future_extra(future)->periodic);
    }
    lock_release(&pool->lock);
    return false;
}
