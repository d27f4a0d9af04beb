/* Calls to a pool's observer. */
#include "trace.h"

static COLD void observe(const lg_pool *pool, lg_trace_event *event)
{
    struct actor *actor = actor_current();
    event->time_ns = pool_now_ns(pool);
    event->pool = pool->name;
    if (actor->pool != NULL) {
        event->thread_pool = actor->pool->name;
        event->thread = actor->worker->number;
    }
    bool was_in_callback = actor->in_callback;
    actor->in_callback = true;
    pool->options.observer.observe(event, pool->options.observer.context);
    actor->in_callback = was_in_callback;
}

static COLD void observe_task(lg_trace_kind kind, const lg_future *future, lg_status status)
{
    lg_trace_event event = {
        .kind = kind,
        .task_id = (uintptr_t)future,
        .site = future->site,
        .number = future->number,
        .arg = future->arg,
        .status = status,
    };
    observe(future->pool, &event);
}

void trace_task(lg_trace_kind kind, const lg_future *future, lg_status status)
{
    if (pool_is_observed(future->pool)) {
        observe_task(kind, future, status);
    }
}

static lg_trace_event event_in_frame(lg_trace_kind kind, const struct frame *frame)
{
    return (lg_trace_event){
        .kind = kind,
        .task_id = (uintptr_t)frame->future,
        .site = frame->site,
        .number = frame->number,
        .arg = frame->arg,
    };
}

COLD void trace_wait(struct actor *actor, const lg_wait_info *wait)
{
    lg_trace_event event = event_in_frame(LG_TRACE_WAIT, actor->frame);
    event.wait = wait;
    observe(actor->pool, &event);
}

COLD void trace_resume(struct actor *actor, lg_status status)
{
    lg_trace_event event = event_in_frame(LG_TRACE_RESUME, actor->frame);
    event.status = status;
    observe(actor->pool, &event);
}
