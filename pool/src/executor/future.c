/* Making and ending futures. */
#include "future.h"

#include "barrier.h"
#include "future_cache.h"
#include "group.h"
#include "model/pool.h"
#include "reports/events.h"
#include "waiting/followers.h"
#include "waiting/graph.h"
#include "waiting/permits.h"

#include <string.h>

const lg_site *site_or_default(const lg_site *site)
{
    static const lg_site unlabelled = {"task", "", 0};
    return site != NULL ? site : &unlabelled;
}

void future_init(lg_future *future, const lg_task *task, uint64_t state)
{
    *future = (lg_future){
        .state = state,
        .run = task->run,
        .arg = task->arg,
        .cleanup = task->cleanup,
        .site = site_or_default(task->site),
        .number = task->number,
    };
    list_init(&future->watchers);
    if ((state & FUTURE_HAS_EXTRA) != 0) {
        /* An initialiser need not clear the whole union. */
        struct future_extra *extra = memset(future_extra(future), 0, sizeof *extra);
        extra->future = future;
        extra->hand_over = task->hand_over;
    }
}

lg_future *future_create(const lg_task *task, uint64_t state)
{
    state |= task->hand_over != NULL ? FUTURE_HANDS_OVER : 0;
    lg_future *future = future_cache_take((state & FUTURE_HAS_EXTRA) != 0);
    if (future != NULL) {
        future_init(future, task, state);
    }
    return future;
}

void future_set_pool(lg_future *future, lg_pool *pool)
{
    future->pool = pool;
    future->pool_id = pool->id;
    future->job.policy = (uint8_t)pool->options.on_deadlock;
}

lg_task future_task(const lg_future *future)
{
    return (lg_task){
        .run = future->run,
        .arg = future->arg,
        .site = future->site,
        .cleanup = future->cleanup,
        .hand_over = future_has(future, FUTURE_HANDS_OVER) ? future_extra(future)->hand_over : NULL,
        .number = future->number,
    };
}

void future_clean_up(lg_future *future)
{
    if (future->cleanup != NULL) {
        barrier_clean_up(future->cleanup, future->arg);
    }
}

static NOT_INLINED void end_watched(lg_future *future, uint64_t ended)
{
    atomic_fetch_or(&future->state, ended);
    graph_lock();
    followers_tell_locked(future);
    graph_unlock();
    lg_future_release(future);
}

void future_end(lg_future *future, lg_status status, lg_result result)
{
    if (future_has(future, FUTURE_IN_GROUP)) {
        group_leave(future, status, result);
    }
    future->result = result;
    uint64_t ended = future_ending(status);
    uint64_t state = atomic_load(&future->state);
    while ((state & FUTURE_WATCHED) == 0) {
        if (atomic_compare_exchange_weak(&future->state, &state,
                                         state + ended - FUTURE_REFERENCE)) {
            if (state < 2 * FUTURE_REFERENCE) {
                future_cache_keep(future);
            }
            return;
        }
    }
    end_watched(future, ended);
}

/* As after a run, the clean-up holds the task's permit, and none of those of whoever calls it. */
static void clean_up_with_permit(lg_future *future)
{
    struct actor *actor = actor_current();
    struct frame frame = frame_for(actor->frame, future->site, future->arg, future->number);
    actor->frame = &frame;
    permits_adopt(actor, future);
    future_clean_up(future);
    lg_permits_release(future_extra(future)->hand_over);
    permits_collect(actor);
    actor->frame = frame.caller;
}

void future_end_unrun(lg_future *future, lg_status status)
{
    if (!future_has(future, FUTURE_HANDS_OVER)) {
        future_clean_up(future);
    } else if (!actor_current()->in_callback) {
        clean_up_with_permit(future);
    } else {
        /* A handler's actor may be parked, and then others read its frames. */
        future_clean_up(future);
        graph_lock();
        permits_abandon_locked(future, false);
        graph_unlock();
    }
    future_end(future, status, (lg_result){0});
}

lg_future *lg_future_retain(lg_future *future)
{
    atomic_fetch_add(&future->state, FUTURE_REFERENCE);
    return future;
}

/* A pool holds its pending tasks, so this is a promise, or was prepared and never started. */
static COLD void abandon(lg_future *future)
{
    future_clean_up(future);
    if (!future_has(future, FUTURE_WATCHED)) {
        return;
    }
    future->result = (lg_result){0};
    atomic_fetch_or(&future->state, FUTURE_CLAIMED | future_ending(LG_BROKEN));
    graph_lock();
    bool is_followed = !list_is_empty(&future->watchers);
    graph_unlock();
    /* This comes first, since what follows may end the program. */
    if (is_followed) {
        events_report_abandoned(future);
    }
    graph_lock();
    followers_tell_locked(future);
    graph_unlock();
}

void lg_future_release(lg_future *future)
{
    /* With the only reference, no other thread can race, so the atomic write is skipped. */
    if (future == NULL ||
        (atomic_load(&future->state) >= 2 * FUTURE_REFERENCE &&
         atomic_fetch_sub(&future->state, FUTURE_REFERENCE) >= 2 * FUTURE_REFERENCE)) {
        return;
    }
    if (!future_has(future, FUTURE_ENDED)) {
        abandon(future);
    }
    future_cache_keep(future);
}

lg_status lg_future_status(const lg_future *future)
{
    uint64_t flags = atomic_load(&future->state);
    return (flags & FUTURE_ENDED) != 0 ? (lg_status)(uint8_t)(flags >> FUTURE_STATUS_SHIFT)
                                       : LG_PENDING;
}

lg_result lg_future_result(const lg_future *future)
{
    return future_has(future, FUTURE_ENDED) ? future->result : (lg_result){0};
}

lg_status lg_future_prepare(const lg_task *task, lg_future **future)
{
    if (task->run == NULL) {
        return LG_INVALID;
    }
    lg_future *made =
        future_create(task, FUTURE_WAS_PREPARED | FUTURE_CAN_START | FUTURE_REFERENCE);
    if (made == NULL) {
        return LG_NO_MEMORY;
    }
    *future = made;
    return LG_OK;
}
