/* The hooks on semaphores and connection pools. */
#include "jvm/jvm.h"

#include "bytecode/loops.h"

#define NS_PER_MS INT64_C(1000000)

static void semaphore_made(const struct event *event)
{
    if (event->number > 0) {
        resource_made(event->env, event->thread, event->self, RESOURCE_PERMITS, event->number);
    }
}

void acquire_begin(const struct event *event, int64_t timeout_ns)
{
    struct call *call = event->call;
    call->is_muted = call->resource == 0 || call->permits <= 0;
    call->is_tried |= timeout_ns == 0;
    /* To try until it works is to wait. */
    if (call->is_tried && !call->is_muted &&
        thread_is_in_loop(event->thread, LOOP_READS | LOOP_SPINS)) {
        call->is_tried = false;
        timeout_ns = LOG_NO_TIMEOUT;
        event->thread->loop.is_explained = true;
    }
    call->wait.timeout_ns = call->is_tried ? LOG_NO_TIMEOUT : timeout_ns;
    if (!call->is_muted) {
        facts_lock();
        task_block(event->thread->task, call->resource, NULL, &call->wait);
        facts_unlock();
    }
}

void acquire_finish(const struct event *event, int flags)
{
    const struct call *call = event->call;
    struct task *task = event->thread->task;
    facts_lock();
    task_resume(task);
    /* One that timed out shows the same need as one that did not. */
    if (event->number == 1 || !call->is_tried) {
        task_acquired(task, (struct log_hold){.resource = call->resource,
                                              .site = call->wait.place.site,
                                              .permits = call->permits,
                                              .timeout_ns = call->wait.timeout_ns,
                                              .flags = flags | (call->is_tried ? HOLD_TRIED : 0)});
    }
    if (event->number != 1 && !call->is_tried) {
        task_release(task, call->resource, call->permits);
    }
    facts_unlock();
}

/* A semaphore that starts empty is a signal, like a latch. */
static void acquire(const struct event *event)
{
    struct call *call = event->call;
    int64_t timeout_ns = event_timeout_ns(event);
    call->is_tried = call->hook == HOOK_TRY_ACQUIRE && event->first == NULL;
    call->is_muted = thread_task(event->thread) == NULL;
    if (call->is_muted) {
        return;
    }
    call->resource = capacity_used(event->env, event->thread, event->self);
    call->permits = event->number;
    if (call->resource == 0 && !call->is_tried) {
        wait_enter(event);
        return;
    }
    call->wait.place = thread_place(event->env, event->thread);
    acquire_begin(event, timeout_ns);
}

static void acquired(const struct event *event)
{
    if (event->call->resource == 0) {
        wait_leave(event);
    } else {
        acquire_finish(event, 0);
    }
}

static void give_up(struct thread *thread, int resource, int permits)
{
    if (resource != 0 && thread_task(thread) != NULL) {
        facts_lock();
        task_release(thread->task, resource, permits);
        facts_unlock();
    }
}

static void release(const struct event *event)
{
    int resource = resource_of(event->self);
    if (resource == 0) {
        signal_enter(event);
    }
    give_up(event->thread, resource, event->number);
}

static void borrow(const struct event *event)
{
    struct call *call = event->call;
    call->is_muted = thread_task(event->thread) == NULL;
    if (call->is_muted) {
        return;
    }
    call->resource = connection_pool_used(event->env, event->self);
    call->permits = 1;
    call->wait.place = thread_place(event->env, event->thread);
    /* HikariCP passes its limit, and writes "none" as the largest int. DBCP's "none" is negative.
     */
    int64_t ms = event->amount != 0
                     ? event->amount
                     : call_number(event->env, event->self, "getMaxWaitMillis", "()J");
    acquire_begin(event, ms < 0 || ms >= INT32_MAX ? LOG_NO_TIMEOUT : ms * NS_PER_MS);
}

static void give_back(const struct event *event)
{
    give_up(event->thread, resource_of(event->self), 1);
}

const struct handler permit_handlers[HOOK_COUNT] = {
    [HOOK_SEMAPHORE_MADE] = {semaphore_made, NULL},
    [HOOK_ACQUIRE] = {acquire, acquired},
    [HOOK_TRY_ACQUIRE] = {acquire, acquired},
    [HOOK_RELEASE] = {release, NULL},
    [HOOK_BORROW] = {borrow, acquired},
    [HOOK_GIVE_BACK] = {give_back, NULL},
};
