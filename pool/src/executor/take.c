/* How a worker gets its next task.
 *
 * No task is left waiting beside a sleeping worker, because of one invariant under the pool's
 * lock: if the queue has tasks and a worker sleeps, some worker is searching. A submit rouses one
 * if none is, and a searcher that finds a task rouses the next if more are left. A worker
 * between two tasks stands in for a searcher for one job that it queues itself. */
#include "take.h"

#include "carrier.h"
#include "dispatch.h"
#include "sampler.h"
#include "stash.h"
#include "timers.h"
#include "waiting/graph.h"

/* Spare memory from a burst is kept this long, in case another follows. */
#define TRIM_AFTER_NS LG_MS(250)

/* A period in which a worker has no task. */
struct idleness {
    bool has_begun;
    bool may_spin;
    bool has_slept;
};

void take_note_locked(struct worker *worker, const struct work *work)
{
    if (work->job == NULL) {
        worker->site = work->slot.site;
        worker->task_number = 0;
    } else if (work->job->kind == JOB_TASK) {
        worker->site = future_of(work->job)->site;
        worker->task_number = future_of(work->job)->number;
    } else {
        worker->site = CONTAINER(work->job, struct actor, job)->root.site;
        worker->task_number = CONTAINER(work->job, struct actor, job)->root.number;
    }
    counter_raise(&worker->counters.progress, PROGRESS_BUSY);
}

/* With the take_lock. If it fails with `work->job` set, that task is being cancelled. */
static bool take_front_locked(struct worker *worker, struct work *work)
{
    struct queue *queue = &worker->pool->queue;
    struct job *job = queue_next_job(queue);
    work->job = job;
    if (job == NULL ? !queue_pop_slot(queue, &work->slot)
                    : job->kind == JOB_TASK && !future_claim(future_of(job))) {
        return false;
    }
    if (job != NULL) {
        queue_remove_job(queue, job);
    }
    take_note_locked(worker, work);
    return true;
}

static bool take_any_locked(struct worker *worker, struct work *work)
{
    lg_pool *pool = worker->pool;
    queue_refill(&pool->queue);
    while (!take_front_locked(worker, work)) {
        if (work->job != NULL) {
            pool_take_out_locked(pool, future_of(work->job));
        } else if (stash_gather_locked(pool)) {
            queue_refill(&pool->queue);
        } else {
            return false;
        }
    }
    return true;
}

static void start_searching_locked(struct worker *worker)
{
    worker->is_searching = true;
    worker->pool->searching++;
}

static void stop_waiting_locked(struct worker *worker)
{
    if (worker->is_searching) {
        worker->is_searching = false;
        worker->pool->searching--;
    } else if (link_is_listed(&worker->asleep)) {
        link_remove(&worker->asleep);
        worker->pool->sleeping--;
    }
}

static void unlock_and_pass_on(lg_pool *pool, bool is_needed)
{
    atomic_uint *word = is_needed ? pool_rouse_locked(pool) : NULL;
    pool_unlock_both(pool);
    wake_if_any(word);
}

static void leave_and_unlock(struct worker *worker)
{
    lg_pool *pool = worker->pool;
    sampler_record_untimed(worker, pool_now_ns(pool));
    counters_add_to(&worker->counters, &pool->totals, &pool->total_slices);
    link_remove(&worker->link);
    pool->threads--;
    pool->surplus -= pool->surplus > 0 ? 1 : 0;
    pool->lent -= pool->lent > 0 ? 1 : 0;
    pool_update_locked(pool);
    worker->predecessor = pool->last_to_leave;
    pool->last_to_leave = worker;
    worker->ends_pool = pool->state != POOL_RUNNING && pool->threads == 0;
    /* This worker stops searching, so another must look for queued tasks or for the end of a
     * shutdown. */
    unlock_and_pass_on(pool, true);
}

static bool has_drained_locked(lg_pool *pool)
{
    if (pool->state != POOL_RUNNING && !pool->is_handing_back && pool_held_back_locked(pool) == 0 &&
        pool->searching + pool->sleeping + 1 == pool->threads) {
        pool->has_drained = true;
        pool_rouse_all_locked(pool);
    }
    return pool->has_drained;
}

static bool may_time_out_locked(const lg_pool *pool)
{
    return pool->threads > pool->options.sizes.threads || pool->options.core_threads_retire;
}

static int64_t keep_alive_end_locked(const struct worker *worker)
{
    return time_after(worker->idle_since_ns, worker->pool->options.sizes.keep_alive_ns);
}

void take_rouse_expired(lg_pool *pool)
{
    lock_acquire(&pool->lock);
    struct link *next = may_time_out_locked(pool) ? list_first(&pool->sleepers) : NULL;
    while (next != NULL) {
        struct worker *worker = CONTAINER(next, struct worker, asleep);
        next = list_next(&pool->sleepers, next);
        if (keep_alive_end_locked(worker) <= pool_now_ns(pool)) {
            platform_wake(pool_rouse_sleeper_locked(pool, worker));
        }
    }
    lock_release(&pool->lock);
}

/* Core threads stay while any task is delayed or otherwise held back, since such a task starts no
 * thread when it joins the queue. */
static bool has_timed_out_locked(struct worker *worker)
{
    const lg_pool *pool = worker->pool;
    if (!may_time_out_locked(pool) || pool->is_handing_back) {
        return false;
    }
    int64_t now_ns = pool_now_ns(pool);
    if (now_ns < keep_alive_end_locked(worker)) {
        return false;
    }
    worker->idle_since_ns = now_ns;
    return pool->threads > pool->options.sizes.threads || pool_held_back_locked(pool) == 0;
}

static void spin_for_task(struct worker *worker, struct idleness *idleness)
{
    lg_pool *pool = worker->pool;
    atomic_uint *announced = &pool->queue.back.announced;
    unsigned seen = atomic_load_explicit(announced, memory_order_relaxed);
    start_searching_locked(worker);
    pool_unlock_both(pool);
    do {
        idleness->may_spin = spin_again(&worker->spinner);
    } while (idleness->may_spin && atomic_load_explicit(announced, memory_order_relaxed) == seen);
}

/* When spare memory is next to be given back, in real time, or LG_FOREVER if there is none. */
static int64_t plan_trim_locked(lg_pool *pool)
{
    if (!queue_has_spares(&pool->queue) && !carrier_has_spares(pool)) {
        pool->trim_at_ns = 0;
        return LG_FOREVER;
    }
    if (pool->trim_at_ns == 0) {
        pool->trim_at_ns = platform_now_ns() + TRIM_AFTER_NS;
    }
    return pool->trim_at_ns;
}

static void sleep_until(struct worker *worker, int64_t wake_ns)
{
    lg_pool *pool = worker->pool;
    int64_t led_ns = timers_begin_lead_locked(pool);
    atomic_store(&worker->roused, 0);
    list_append(&pool->sleepers, &worker->asleep);
    pool->sleeping++;
    pool_unlock_both(pool);

    if (led_ns != LG_FOREVER && !worker->wakes_precisely) {
        worker->wakes_precisely = true;
        platform_wake_precisely();
    }
    platform_await(&worker->roused, led_ns < wake_ns ? led_ns : wake_ns);
    worker->sampler.fast_streak = 0;
    if (led_ns != LG_FOREVER) {
        timers_end_lead(pool, led_ns);
    }
}

/* A trim gives back a little at a time, so that the worker keeps looking at the queue. */
static void trim_or_sleep(struct worker *worker, struct idleness *idleness)
{
    lg_pool *pool = worker->pool;
    int64_t wake_ns = plan_trim_locked(pool);
    if (wake_ns != LG_FOREVER && wake_ns <= platform_now_ns()) {
        queue_trim(&pool->queue);
        start_searching_locked(worker);
        pool_unlock_both(pool);
        carrier_trim(pool);
        return;
    }
    if (may_time_out_locked(pool) && pool->options.clock == NULL) {
        int64_t retire_ns = keep_alive_end_locked(worker);
        wake_ns = retire_ns < wake_ns ? retire_ns : wake_ns;
    }
    sleep_until(worker, wake_ns);
    idleness->has_slept = true;
}

static void admit_blocked(struct worker *worker)
{
    start_searching_locked(worker);
    pool_unlock_both(worker->pool);
    graph_lock();
    pool_admit_blocked_locked(worker->pool);
    graph_unlock();
}

static void begin_idleness(struct worker *worker, struct idleness *idleness)
{
    idleness->has_begun = true;
    idleness->may_spin = spin_begin(&worker->spinner);
    const lg_clock *clock = worker->pool->options.clock;
    worker->idle_since_ns = clock == NULL ? worker->spinner.began_ns : lg_clock_now(clock);
    sampler_record_untimed(worker, worker->idle_since_ns);
}

/* With both pool locks, which it releases. Returns false if the worker has left. */
static bool idle_once(struct worker *worker, struct idleness *idleness)
{
    lg_pool *pool = worker->pool;
    if (!idleness->has_begun) {
        begin_idleness(worker, idleness);
    }
    if (has_drained_locked(pool) || has_timed_out_locked(worker)) {
        leave_and_unlock(worker);
        return false;
    }
    if (idleness->may_spin && pool->searching == 0) {
        spin_for_task(worker, idleness);
    } else {
        trim_or_sleep(worker, idleness);
    }
    return true;
}

static NOT_INLINED bool take_slowly(struct worker *worker, struct work *work)
{
    lg_pool *pool = worker->pool;
    if (pool->is_inherited) {
        platform_abort("a task returned in a child of fork, where it must call exec or _exit");
    }
    struct idleness idleness = {0};
    /* A worker that outruns a submitter would fetch a few tasks at a time, and slow it with each
     * visit to its cache lines. */
    if (worker->took_several && worker->sampler.fast_streak > 0) {
        spin_linger(&worker->spinner);
    }
    worker->took_several = false;
    for (;;) {
        pool_lock_both(pool);
        stop_waiting_locked(worker);
        if (pool->surplus > 0) {
            leave_and_unlock(worker);
            return false;
        }
        if (pool->blocked > 0 && pool_has_room_locked(pool)) {
            admit_blocked(worker);
        } else if (!pool->is_handing_back && take_any_locked(worker, work)) {
            break;
        } else if (!idle_once(worker, &idleness)) {
            return false;
        }
    }
    bool is_more_left =
        queue_length(&pool->queue) > 0 || (pool->sleeping > 0 && stash_gather_locked(pool));
    unlock_and_pass_on(pool, is_more_left);
    sampler_check_tick(worker);
    if (idleness.has_begun) {
        spin_end(&worker->spinner, idleness.has_slept);
    }
    return true;
}

bool take_next(struct worker *worker, struct work *work)
{
    if (worker->is_new) {
        /* A worker that starts with no task counts as searching, and only the slow path clears
         * that. */
        worker->is_new = false;
        *work = worker->first;
        return counters_show_busy(&worker->counters) || take_slowly(worker, work);
    }
    lg_pool *pool = worker->pool;
    worker->expects_job = false;
    lock_acquire(&pool->take_lock);
    bool is_taken = !pool->needs_attention && take_front_locked(worker, work);
    lock_release(&pool->take_lock);
    worker->took_several |= is_taken;
    return is_taken || take_slowly(worker, work);
}
