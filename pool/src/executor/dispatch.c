/* Who gets a task. */
#include "dispatch.h"

#include "stash.h"
#include "system/ticker.h"
#include "waiting/future_wait.h"
#include "waiting/wait.h"
#include "worker.h"

/* Reading the clock is slow. In each tick the first this many tasks read it, and after that
 * one in this many does. The others reuse the latest reading, which is less than a tick old. */
#define EXACT_STAMPS 64

int64_t pool_stamp_locked(lg_pool *pool)
{
    if (pool->options.clock != NULL) {
        return lg_clock_now(pool->options.clock);
    }
    int64_t tick_ns = ticker_read();
    if (tick_ns != pool->stamp_tick_ns) {
        pool->stamp_tick_ns = tick_ns;
        pool->stamps_this_tick = 0;
    }
    uint32_t earlier = pool->stamps_this_tick++;
    if (earlier < EXACT_STAMPS || earlier % EXACT_STAMPS == 0) {
        pool->stamp_ns = platform_now_ns();
    }
    return pool->stamp_ns;
}

void pool_enqueue_locked(lg_pool *pool, struct job *job)
{
    queue_push_job(&pool->queue, job);
    pool->room--;
}

/* A worker that has ended its task is about to take the job, and so is one whose virtual thread is
 * about to wait for an answer. That may not happen, so there another worker is still roused, but it
 * comes only at the end of its poll. Otherwise each step of a chain would change processors. */
void pool_enqueue_freed_locked(lg_pool *pool, struct job *job)
{
    const struct actor *actor = actor_current();
    job->time_ns = pool_stamp_locked(pool);
    bool may_take = actor->pool == pool && !actor->in_callback && !actor->worker->expects_job;
    bool will_take =
        may_take && job->kind == JOB_TASK && !counters_show_busy(&actor->worker->counters);
    if (will_take || (may_take && job->kind == JOB_RESUME)) {
        actor->worker->expects_job = true;
        queue_push_job_quietly(&pool->queue, job);
        pool->room--;
    } else {
        pool_enqueue_locked(pool, job);
    }
    graph_wake_later_locked(will_take ? NULL : pool_rouse_locked(pool));
}

bool pool_push_locked(lg_pool *pool, struct work *work)
{
    int64_t now_ns = pool_stamp_locked(pool);
    if (work->job == NULL) {
        bool is_pushed = queue_push_slot(&pool->queue, &work->slot, now_ns);
        pool->room -= is_pushed ? 1 : 0;
        return is_pushed;
    }
    work->job->time_ns = now_ns;
    pool_enqueue_locked(pool, work->job);
    future_publish_locked(future_of(work->job));
    return true;
}

atomic_uint *pool_rouse_sleeper_locked(lg_pool *pool, struct worker *worker)
{
    link_remove(&worker->asleep);
    pool->sleeping--;
    pool->searching++;
    worker->is_searching = true;
    atomic_store(&worker->roused, 1);
    return &worker->roused;
}

/* The latest sleeper has the warmest cache, and leaves the older ones to reach their keep-alive. */
static atomic_uint *rouse_latest_locked(lg_pool *pool)
{
    struct worker *latest = CONTAINER(list_last(&pool->sleepers), struct worker, asleep);
    return pool_rouse_sleeper_locked(pool, latest);
}

atomic_uint *pool_rouse_locked(lg_pool *pool)
{
    return pool->searching == 0 && pool->sleeping > 0 ? rouse_latest_locked(pool) : NULL;
}

void pool_rouse_all_locked(lg_pool *pool)
{
    while (pool->sleeping > 0) {
        platform_wake(rouse_latest_locked(pool));
    }
}

void pool_update_locked(lg_pool *pool)
{
    pool->room = 0;
    pool->needs_attention = pool->blocked > 0 || pool->surplus > 0 || pool->is_handing_back;
    stash_update_locked(pool);
}

static int32_t pool_free_threads_locked(const lg_pool *pool)
{
    int32_t count = 0;
    list_for_each (at, &pool->workers) {
        count += counters_show_busy(&CONTAINER(at, struct worker, link)->counters) ? 0 : 1;
    }
    return count;
}

static int64_t room_given(const lg_pool *pool, int32_t free_threads)
{
    int32_t queue = pool->options.sizes.queue;
    int64_t bound = queue == LG_UNLIMITED ? INT64_MAX / 2 : queue == LG_HAND_OFF ? 0 : queue;
    int32_t staying = free_threads > pool->surplus ? free_threads - pool->surplus : 0;
    return bound + staying - (int64_t)queue_length(&pool->queue);
}

bool pool_has_room_locked(lg_pool *pool)
{
    /* Counting the idle is enough unless the pool is nearly full. A thread that has just ended
     * its task is free too, and must be counted, or serial submits to a hand-off pool fail. */
    int64_t room = room_given(pool, pool->searching + pool->sleeping);
    if (room <= 0) {
        room = room_given(pool, pool_free_threads_locked(pool));
    }
    bool is_routine = pool->state == POOL_RUNNING && pool->blocked == 0 &&
                      pool->threads >= pool->options.sizes.threads;
    pool->room = is_routine ? room : 0;
    return room > 0;
}

bool pool_accepts_locked(const lg_pool *pool, const struct actor *submitter)
{
    return pool->state == POOL_RUNNING || (pool->state == POOL_DRAINING && submitter->pool == pool);
}

void pool_pass_on_overtime_locked(const lg_pool *pool, lg_future *future)
{
    if (pool->state != POOL_RUNNING && actor_is_in_overtime(actor_current())) {
        atomic_fetch_or(&future->state, FUTURE_IS_OVERTIME);
    }
}

lg_status pool_offer_locked(lg_pool *pool, struct work *work)
{
    const lg_pool_sizes *sizes = &pool->options.sizes;
    if (pool->threads >= sizes->threads && pool_has_room_locked(pool)) {
        return pool_push_locked(pool, work) ? LG_OK : LG_NO_MEMORY;
    }
    if (pool->threads >= sizes->max_threads) {
        return LG_REJECTED;
    }
    lg_status status = worker_start_locked(pool, work);
    /* If the system refuses a thread, those that the pool has will do. */
    if (status != LG_OK && pool->threads > 0 && pool_has_room_locked(pool)) {
        return pool_push_locked(pool, work) ? LG_OK : LG_NO_MEMORY;
    }
    return status;
}

struct job *pool_first_waiting_locked(lg_pool *pool)
{
    queue_refill(&pool->queue);
    const struct list *jobs = &pool->queue.front.jobs;
    struct link *link = list_first(jobs);
    for (int32_t spoken_for = pool_free_threads_locked(pool); spoken_for > 0 && link != NULL;
         spoken_for--) {
        link = list_next(jobs, link);
    }
    return job_of(link);
}

void pool_take_out_locked(lg_pool *pool, lg_future *future)
{
    struct job *job = &future->job;
    enum phase phase = job_phase(job);
    if (phase == PHASE_QUEUED) {
        stash_share_future_locked(pool, future);
        queue_remove_job(&pool->queue, job);
    } else if (link_is_listed(&job->link)) {
        link_remove(&job->link);
    }
    pool->delayed -= phase == PHASE_DELAYED || phase == PHASE_AFTER ? 1 : 0;
    pool->unsettled += phase == PHASE_LOST || phase == PHASE_LEAVING ? 0 : 1;
    job_set_phase(job, PHASE_LEAVING);
}

void pool_settle_task(lg_pool *pool)
{
    lock_acquire(&pool->lock);
    pool->unsettled--;
    /* Only a worker can notice that the pool has drained, so one is woken. */
    atomic_uint *word = pool->state == POOL_RUNNING ? NULL : pool_rouse_locked(pool);
    lock_release(&pool->lock);
    wake_if_any(word);
}

void pool_admit_blocked_locked(lg_pool *pool)
{
    lg_status status = LG_OK;
    while (status != LG_REJECTED && !list_is_empty(&pool->blocked_line)) {
        struct actor *actor = CONTAINER(list_first(&pool->blocked_line), struct actor, wait.line);
        pool_lock_both(pool);
        status = pool_offer_locked(pool, &(struct work){.job = &actor->wait.task->job});
        graph_wake_later_locked(status == LG_OK ? pool_rouse_locked(pool) : NULL);
        pool_unlock_both(pool);
        if (status != LG_REJECTED) {
            wait_end_locked(actor, status);
            pool_note_late_join_locked(pool);
        }
    }
}

void pool_suspect_locked(lg_pool *pool)
{
    if (pool->parked_count > 0 && pool_is_all_parked(pool) &&
        pool->options.on_deadlock != LG_ON_DEADLOCK_IGNORE) {
        graph_suspect_locked(&pool->node);
    }
}

void pool_note_late_join_locked(lg_pool *pool)
{
    helpers_review_locked(pool);
    pool_suspect_locked(pool);
    wait_suspect_end_locked(pool);
}
