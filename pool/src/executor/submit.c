/* The public ways into a pool: now, later, or after another future. */
#include "admission.h"
#include "continuation.h"
#include "dispatch.h"
#include "future.h"
#include "future_cache.h"
#include "reports/trace.h"
#include "sampler.h"
#include "schedule.h"
#include "stash.h"
#include "waiting/graph.h"
#include "waiting/hazards.h"
#include "waiting/permits.h"

#include <stdlib.h>

/* At most one is set. With neither, the task is for now. */
struct entrance {
    const lg_schedule *when;
    lg_future *before;
};

static lg_status pass_through(lg_future *future, struct entrance entrance)
{
    if (entrance.when != NULL) {
        return schedule_enter(future, entrance.when);
    }
    if (entrance.before != NULL) {
        hazards_note_follower(future->pool_id, future->site, entrance.before);
        return continuation_enter(future, entrance.before);
    }
    return admission_enter(future);
}

/* Drops the reference that was taken for this. The permits may be gone once the task has run. */
static void finish_hand_over(lg_future *future, lg_status status)
{
    if (status != LG_OK) {
        permits_adopt(actor_current(), future);
    } else {
        graph_lock();
        permits_suspect_handed_locked(future);
        graph_unlock();
    }
    lg_future_release(future);
}

/* Takes a claimed future and a reference for the pool. On LG_OK the pool has both, and the future
 * may be gone. */
static lg_status enter_pool(lg_pool *pool, lg_future *future, struct entrance entrance)
{
    future_set_pool(future, pool);
    bool hands_over = future_has(future, FUTURE_HANDS_OVER) &&
                      permits_are_held(actor_current(), future_extra(future)->hand_over);
    if (hands_over) {
        hazards_note_hand_over(actor_current(), future);
        permits_hand_over(actor_current(), lg_future_retain(future));
    }
    trace_task(LG_TRACE_SUBMIT, future, LG_OK);

    lg_status status = pass_through(future, entrance);
    if (status != LG_OK) {
        trace_task(LG_TRACE_END, future, status);
    }
    if (hands_over) {
        finish_hand_over(future, status);
    }
    return status;
}

/* For a helping pool's own task, which will most likely wait for this one and run it. */
static bool stash_new(struct actor *actor, const lg_task *task, lg_future **handle)
{
    lg_future *future = future_create(task, 2 * FUTURE_REFERENCE);
    if (future == NULL) {
        return false;
    }
    future_set_pool(future, actor->pool);
    future->job.time_ns = sampler_stamp(actor->worker);
    job_set_phase(&future->job, PHASE_QUEUED);
    if (!stash_push(actor, &(struct stashed){.arg = future})) {
        future_cache_keep(future);
        return false;
    }
    *handle = future;
    return true;
}

static NOT_INLINED FLATTENED bool submit_nested(lg_pool *pool, const lg_task *task,
                                                lg_future **future)
{
    struct actor *actor = actor_current();
    return actor->pool == pool && task->hand_over == NULL && atomic_load(&pool->may_stash) &&
           stash_new(actor, task, future);
}

static NOT_INLINED lg_status enter_new(lg_pool *pool, const lg_task *task, struct entrance entrance,
                                       unsigned flags, lg_future **handle)
{
    uint64_t references =
        handle == NULL ? FUTURE_IS_DETACHED | FUTURE_REFERENCE : 2 * FUTURE_REFERENCE;
    lg_future *future = future_create(task, flags | FUTURE_CLAIMED | references);
    if (future == NULL) {
        return LG_NO_MEMORY;
    }
    lg_status status = enter_pool(pool, future, entrance);
    if (status != LG_OK) {
        free(future);
    } else if (handle != NULL) {
        *handle = future;
    }
    return status;
}

static bool fits_a_slot(const lg_task *task)
{
    return task->cleanup == NULL && task->hand_over == NULL && task->number == 0;
}

FLATTENED lg_status lg_pool_submit(lg_pool *pool, const lg_task *task, lg_future **future)
{
    if (task->run == NULL) {
        return LG_INVALID;
    }
    if (future == NULL && pool->uses_slots && fits_a_slot(task)) {
        struct work work = {.slot = {task->run, task->arg, site_or_default(task->site), 0}};
        lg_status status = admission_offer(pool, &work);
        if (status != LG_REJECTED) {
            return status;
        }
    }
    if (future != NULL && pool->options.on_wait == LG_ON_WAIT_HELP &&
        submit_nested(pool, task, future)) {
        return LG_OK;
    }
    return enter_new(pool, task, (struct entrance){0}, 0, future);
}

lg_status lg_pool_schedule(lg_pool *pool, const lg_task *task, const lg_schedule *when,
                           lg_future **future)
{
    bool repeats = when->repeat != LG_REPEAT_NEVER;
    if (task->run == NULL || when->repeat > LG_REPEAT_FIXED_DELAY ||
        (repeats && when->period_ns <= 0)) {
        return LG_INVALID;
    }
    unsigned flags = FUTURE_WAS_DELAYED | (repeats ? FUTURE_IS_PERIODIC : 0);
    return enter_new(pool, task, (struct entrance){.when = when}, flags, future);
}

lg_status lg_future_then(lg_future *before, lg_pool *pool, const lg_task *task, lg_future **future)
{
    if (task->run == NULL) {
        return LG_INVALID;
    }
    if (graph_has_left_behind(before)) {
        return LG_SHUT_DOWN;
    }
    return enter_new(pool, task, (struct entrance){.before = before}, FUTURE_IS_CONTINUATION,
                     future);
}

static void undo_start(lg_future *prepared)
{
    atomic_fetch_and(&prepared->state, ~(uint64_t)FUTURE_WAS_DELAYED);
    atomic_fetch_or(&prepared->state, FUTURE_CAN_START);
    if (future_unclaim_unless_cancelled(prepared)) {
        lg_future_release(prepared);
    } else {
        future_end_unrun(prepared, LG_CANCELLED);
    }
}

lg_status lg_pool_start(lg_pool *pool, lg_future *prepared, const lg_schedule *when)
{
    if (future_has(prepared, FUTURE_IS_PROMISE) ||
        (when != NULL && when->repeat != LG_REPEAT_NEVER)) {
        return LG_INVALID;
    }
    /* One step, so that a second start can neither slip in nor hold up a task that is queued. */
    uint64_t flags = atomic_load(&prepared->state);
    uint64_t flips = FUTURE_CAN_START | FUTURE_CLAIMED | (when != NULL ? FUTURE_WAS_DELAYED : 0);
    do {
        if ((flags & FUTURE_CAN_START) == 0 || (flags & FUTURE_CLAIMED) != 0) {
            return LG_TOO_LATE;
        }
    } while (!atomic_compare_exchange_weak(&prepared->state, &flags, flags ^ flips));

    lg_status status =
        enter_pool(pool, lg_future_retain(prepared), (struct entrance){.when = when});
    if (status != LG_OK) {
        undo_start(prepared);
    } else if (future_has(prepared, FUTURE_WATCHED) || pool->options.on_wait == LG_ON_WAIT_HELP) {
        graph_lock();
        pool_note_late_join_locked(pool);
        graph_unlock();
    }
    return status;
}
