/* A pool thread's life. */
#include "worker.h"

#include "carrier.h"
#include "dispatch.h"
#include "lifeguard/future.h"
#include "run.h"
#include "stash.h"
#include "system/signals.h"
#include "take.h"
#include "waiting/graph.h"
#include "watch.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void run_work(struct actor *actor, const struct work *work)
{
    if (work->job == NULL) {
        run_slot(actor, &work->slot);
    } else if (work->job->kind == JOB_TASK) {
        run_future(actor, future_of(work->job));
    } else {
        carrier_resume(actor, CONTAINER(work->job, struct actor, job));
    }
}

FLATTENED void worker_loop(struct actor *actor)
{
    struct work work;
    /* A virtual thread's loop may find itself on another worker after any task. */
    while (take_next(actor->worker, &work)) {
        run_work(actor, &work);
        stash_share_own(actor->worker);
    }
}

static void free_worker(struct worker *worker)
{
    stash_destroy(&worker->stash);
    free(worker->signal_stack);
    free(worker);
}

void worker_join(struct worker *worker)
{
    if (worker != NULL) {
        pthread_join(worker->thread, NULL);
        free_worker(worker);
    }
}

/* Taking the lock also waits for its starter, who holds it until the worker is in the pool. */
static void introduce(struct worker *worker)
{
    lg_pool *pool = worker->pool;
    char number[12];
    snprintf(number, sizeof number, "%u", worker->number);
    platform_name_thread(pool->name, number);
    signals_use_stack(worker->signal_stack);
    pthread_sigmask(SIG_SETMASK, &pool->signal_mask, NULL);
    int32_t tid = gettid();
    lock_acquire(&pool->lock);
    worker->tid = tid;
    lock_release(&pool->lock);
}

static void *live(void *arg)
{
    struct worker *worker = arg;
    lg_pool *pool = worker->pool;
    introduce(worker);
    if (pool->options.on_wait == LG_ON_WAIT_SUSPEND) {
        carrier_run(worker);
    } else {
        struct actor actor;
        actor_init(&actor, pool);
        actor.worker = worker;
        actor.stack_end = (uintptr_t)__builtin_frame_address(0);
        actor.guard_start =
            actor.stack_end - platform_stack_bytes(pool->options.stack_bytes) - GUARD_BYTES;
        actor_set_current(&actor);
        worker_loop(&actor);
    }
    actor_set_current(NULL);

    /* The pool may now be under its maximum, or without a thread that can move. */
    graph_lock();
    pool_admit_blocked_locked(pool);
    pool_suspect_locked(pool);
    graph_unlock();
    worker_join(worker->predecessor);
    if (worker->ends_pool) {
        lg_promise_complete(pool->ended, lg_value(NULL));
    }
    return NULL;
}

static void give_first_locked(struct worker *worker, const struct work *first)
{
    worker->first = *first;
    int64_t now_ns = pool_stamp_locked(worker->pool);
    if (first->job == NULL) {
        worker->first.slot.queued_ns = now_ns;
    } else if (job_phase(first->job) != PHASE_QUEUED) {
        first->job->time_ns = now_ns;
        job_set_phase(first->job, PHASE_LEAVING);
    }
    take_note_locked(worker, first);
}

static void join_pool_locked(struct worker *worker, const struct work *first)
{
    lg_pool *pool = worker->pool;
    if (first != NULL) {
        give_first_locked(worker, first);
    } else {
        worker->is_searching = true;
        pool->searching++;
    }
    list_append(&pool->workers, &worker->link);
    pool->threads_started++;
    pool->threads++;
    stash_update_locked(pool);
    pool->peak_threads = pool->threads > pool->peak_threads ? pool->threads : pool->peak_threads;
    if (atomic_exchange(&pool->was_frozen, false)) {
        atomic_fetch_add(&the_graph()->episode, 1);
    }
}

NOT_INLINED lg_status worker_start_locked(lg_pool *pool, const struct work *first)
{
    struct worker *worker = platform_allocate_lines(sizeof *worker);
    void *signal_stack = worker == NULL ? NULL : platform_allocate(SIGNAL_STACK_BYTES);
    if (signal_stack == NULL) {
        free(worker);
        return LG_NO_MEMORY;
    }
    worker->signal_stack = signal_stack;
    worker->pool = pool;
    worker->is_new = true;
    worker->number = pool->threads_started + 1;
    worker->started_ns = NOT_TIMED;

    bool is_carrier = pool->options.on_wait == LG_ON_WAIT_SUSPEND;
    lg_status status = is_carrier ? carrier_reserve_fiber(worker) : LG_OK;
    if (status == LG_OK) {
        size_t stack_bytes = is_carrier ? 0 : pool->options.stack_bytes;
        status = platform_start_thread(&worker->thread, stack_bytes, live, worker);
    }
    if (status != LG_OK) {
        carrier_give_up_fiber(worker);
        free_worker(worker);
        return status;
    }
    join_pool_locked(worker, first);
    watch_start_locked();
    return LG_OK;
}

lg_status worker_lock_for_later_task(lg_pool *pool)
{
    lock_acquire(&pool->lock);
    if (pool->state == POOL_RUNNING && pool->threads >= pool->options.sizes.threads) {
        return LG_OK;
    }
    lock_release(&pool->lock);

    pool_lock_both(pool);
    lg_status status = pool_accepts_locked(pool, actor_current()) ? LG_OK : LG_SHUT_DOWN;
    if (status == LG_OK && pool->threads < pool->options.sizes.threads) {
        lg_status started = worker_start_locked(pool, NULL);
        status = pool->threads > 0 ? LG_OK : started;
    }
    lock_release(&pool->take_lock);
    if (status != LG_OK) {
        lock_release(&pool->lock);
    }
    return status;
}

void worker_add_if_full_locked(lg_pool *pool)
{
    if (pool->threads < pool->options.sizes.max_threads && !pool_has_room_locked(pool)) {
        worker_start_locked(pool, NULL);
    }
}
