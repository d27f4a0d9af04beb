/* Making and ending futures and promises. */
#include "future.h"

#include "waiting/future_wait.h"
#include "waiting/graph.h"
#include "waiting/permits.h"

#include <stdlib.h>

const lg_site *site_or_default(const lg_site *site)
{
    static const lg_site unlabelled = {"task", "", 0};
    return site != NULL ? site : &unlabelled;
}

lg_future *future_create(const lg_task *task, unsigned flags, bool needs_extra)
{
    needs_extra |= task->hand_over != NULL;
    lg_future *future =
        platform_allocate(sizeof *future + (needs_extra ? sizeof(struct future_extra) : 0));
    if (future == NULL) {
        return NULL;
    }
    *future = (lg_future){
        .flags = flags,
        .references = 1,
        .run = task->run,
        .arg = task->arg,
        .cleanup = task->cleanup,
        .site = site_or_default(task->site),
        .number = task->number,
    };
    list_init(&future->watchers);
    if (needs_extra) {
        future->extra = (struct future_extra *)(future + 1);
        *future->extra = (struct future_extra){.future = future, .hand_over = task->hand_over};
    }
    return future;
}

lg_task future_task(const lg_future *future)
{
    return (lg_task){
        .run = future->run,
        .arg = future->arg,
        .site = future->site,
        .cleanup = future->cleanup,
        .hand_over = future->extra == NULL ? NULL : future->extra->hand_over,
        .number = future->number,
    };
}

void future_clean_up(lg_future *future)
{
    if (future->cleanup != NULL) {
        future->cleanup(future->arg);
    }
}

void future_end(lg_future *future, lg_status status, lg_result result)
{
    future->result = result;
    unsigned ended = FUTURE_ENDED | (unsigned)status << FUTURE_STATUS_SHIFT;
    /* These bits were clear, so adding sets them, in one instruction where `or` needs a loop. */
    if ((atomic_fetch_add(&future->flags, ended) & FUTURE_WATCHED) != 0) {
        graph_lock();
        future_tell_watchers_locked(future);
        graph_unlock();
    }
}

void future_end_unrun(lg_future *future, lg_status status)
{
    if (future_has_hand_over(future)) {
        graph_lock();
        permits_abandon_locked(future, false);
        graph_unlock();
    }
    future_clean_up(future);
    future_end(future, status, (lg_result){0});
}

lg_future *lg_future_retain(lg_future *future)
{
    atomic_fetch_add(&future->references, 1);
    return future;
}

void lg_future_release(lg_future *future)
{
    /* The only holder has nobody to race with, and can skip the write. */
    if (future == NULL ||
        (atomic_load(&future->references) > 1 && atomic_fetch_sub(&future->references, 1) > 1)) {
        return;
    }
    /* A pool holds its pending tasks, so this one was prepared and never started. */
    if (!future_has(future, FUTURE_ENDED)) {
        future_clean_up(future);
    }
    free(future);
}

lg_status lg_future_status(const lg_future *future)
{
    unsigned flags = atomic_load(&future->flags);
    return (flags & FUTURE_ENDED) != 0 ? (lg_status)(flags >> FUTURE_STATUS_SHIFT) : LG_PENDING;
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
    lg_future *made = future_create(task, FUTURE_IS_PREPARED, false);
    if (made == NULL) {
        return LG_NO_MEMORY;
    }
    *future = made;
    return LG_OK;
}

lg_status lg_promise_create(const lg_site *site, lg_future **promise)
{
    static const lg_site unlabelled = {"a promise", "", 0};
    lg_task task = {.site = site != NULL ? site : &unlabelled};
    lg_future *made = future_create(&task, FUTURE_IS_PROMISE, false);
    if (made == NULL) {
        return LG_NO_MEMORY;
    }
    *promise = made;
    return LG_OK;
}

lg_status lg_promise_complete(lg_future *promise, lg_result result)
{
    if (!future_has(promise, FUTURE_IS_PROMISE)) {
        return LG_INVALID;
    }
    if (!future_claim(promise)) {
        return LG_TOO_LATE;
    }
    /* The caller may be relying on the reference of a waiter, who is about to let go of it. */
    lg_future_retain(promise);
    future_end(promise, result.error == 0 ? LG_OK : LG_FAILED, result);
    lg_future_release(promise);
    return LG_OK;
}
