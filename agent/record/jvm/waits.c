/* The hooks on waiting for futures, latches, barriers and threads, and on signalling
 * them. A wait is noted as it ends, when its signaller is known, and whether or not it parked. */
#include "jvm/jvm.h"

#define NS_PER_MS 1000000
#define YEAR_NS (INT64_C(365) * 24 * 3600 * 1000000000)
#define FIRST_JDK_WITH_MANAGED_CONDITIONS 14

int64_t limit_or_none(int64_t timeout_ns)
{
    return timeout_ns >= YEAR_NS ? LOG_NO_TIMEOUT : timeout_ns;
}

int64_t event_timeout_ns(const struct event *event)
{
    jobject unit = is_a(event->env, event->first, CLASS_TIME_UNIT)    ? event->first
                   : is_a(event->env, event->second, CLASS_TIME_UNIT) ? event->second
                                                                      : NULL;
    return unit != NULL ? limit_or_none(unit_to_ns(event->env, unit, event->amount))
                        : LOG_NO_TIMEOUT;
}

int condition_yields(void)
{
    return jdk_release >= FIRST_JDK_WITH_MANAGED_CONDITIONS ? STEP_YIELDS : 0;
}

int64_t timeout_from_ms(int64_t ms)
{
    return ms <= 0 || ms >= YEAR_NS / NS_PER_MS ? LOG_NO_TIMEOUT : ms * NS_PER_MS;
}

/* The serial at which the running callback began, or 0. A callback may well call join() on the
 * futures that it follows, and that waits for nothing. */
static uint64_t callback_serial(struct thread *thread)
{
    const struct call *call = NULL;
    for (int skip = 0; (call = thread_call(thread, skip)) != NULL; skip++) {
        if (call->hook == HOOK_FIRE || call->hook == HOOK_LISTEN || hook_derives(call->hook)) {
            return call->serial;
        }
    }
    const struct ticket *ticket = &thread->task->ticket;
    return (facts.stages[ticket->stage].log.flags & STAGE_CONTINUATION) != 0 ? ticket->serial : 0;
}

void wait_begin(const struct event *event, jobject awaited, int64_t timeout_ns, int flags)
{
    struct thread *thread = event->thread;
    struct call *call = event->call;
    struct task *task = thread_task(thread);
    call->is_muted = task == NULL || timeout_ns == 0;
    if (call->is_muted) {
        return;
    }
    uint64_t key = awaited != NULL ? object_key(awaited) : 0;
    facts_lock();
    const struct object *object = awaited != NULL ? object_add(event->env, awaited, key) : NULL;
    call->object = object_handle(object);
    call->is_muted = object != NULL && object->seen_done_by == task->ticket.serial;
    int stage = object != NULL && object->cause_count == 1 ? object->causes[0].stage : 0;
    facts_unlock();
    if (call->is_muted) {
        return;
    }
    hidden_locks_drop_thrown(thread);
    struct place place =
        usual_place(event->env, thread, stage != 0 ? HASH_OF(call->hook, stage) : 0);
    call->wait = (struct wait){place, timeout_ns, .flags = flags};
    uint64_t callback = callback_serial(thread);
    if (callback != 0 && future_is_done(event->env, awaited)) {
        call->wait.ignore_before = callback;
    }
    facts_lock();
    task_block(task, 0, object_at(call->object), &call->wait);
    facts_unlock();
}

void wait_enter(const struct event *event)
{
    wait_begin(event, event->self, event_timeout_ns(event), 0);
}

void wait_leave(const struct event *event)
{
    struct task *task = event->thread->task;
    facts_lock();
    task_resume(task);
    task_waited(task, object_at(event->call->object), &event->call->wait);
    facts_unlock();
}

static void managed_wait(const struct event *event)
{
    wait_begin(event, event->self, event_timeout_ns(event), STEP_YIELDS);
}

static void join_thread(const struct event *event)
{
    wait_begin(event, event->self, timeout_from_ms(event->amount), 0);
}

/* A fork is a part of its forker, so joining one is no step. */
static void join_task(const struct event *event)
{
    uint64_t key = object_key(event->self);
    facts_lock();
    const struct object *object = object_find(event->env, event->self, key);
    event->call->is_muted = object == NULL || object->cause_count == 0;
    facts_unlock();
    if (!event->call->is_muted) {
        managed_wait(event);
    }
}

static void invoke(const struct event *event)
{
    wait_begin(event, event->first, LOG_NO_TIMEOUT, STEP_YIELDS);
}

/* It skips get() on a task that has ended, so its own end stands for the wait. */
static void invoke_all(const struct event *event)
{
    bool yields = is_a(event->env, event->self, CLASS_FORK_JOIN_POOL);
    event->call->resource = -1;
    wait_begin(event, NULL, event_timeout_ns(event), STEP_ALL | (yields ? STEP_YIELDS : 0));
}

static void await_pool(const struct event *event)
{
    event->call->resource = resource_of(event->self);
    event->call->serial = 0;
    wait_begin(event, NULL, event_timeout_ns(event), STEP_ALL);
}

static void children_leave(const struct event *event)
{
    const struct call *call = event->call;
    facts_lock();
    task_resume(event->thread->task);
    task_waited_for_children(event->thread->task, call->serial, call->resource, &call->wait);
    facts_unlock();
}

/* A callback on a future that has already ended runs in the task that adds it. What it signals
 * needed that future all the same. */
void thread_signal(struct thread *thread, struct object *object)
{
    const struct call *call = thread_call(thread, 0);
    if (call != NULL && (call->hook == HOOK_DERIVE || call->hook == HOOK_LISTEN)) {
        object_add_source(object, call->source);
        object_add_source(object, call->other);
    }
    task_signal(thread->task, object, false);
}

void signal_enter(const struct event *event)
{
    struct task *task = thread_task(event->thread);
    if (task == NULL || event->self == NULL) {
        return;
    }
    uint64_t key = object_key(event->self);
    facts_lock();
    thread_signal(event->thread, object_add(event->env, event->self, key));
    facts_unlock();
}

static void shared_wait(const struct event *event)
{
    wait_begin(event, event->self,
               event->amount > 0 ? limit_or_none(event->amount) : LOG_NO_TIMEOUT, 0);
}

static void barrier(const struct event *event)
{
    signal_enter(event);
    wait_enter(event);
}

static void add_sleep(const struct event *event, int64_t duration_ns)
{
    if (event->thread->task != NULL && duration_ns > 0 && duration_ns < YEAR_NS) {
        event->thread->task->slept_ns += duration_ns;
    }
}

static void sleep_ms(const struct event *event)
{
    add_sleep(event, timeout_from_ms(event->amount));
}

static void sleep_units(const struct event *event)
{
    add_sleep(event, unit_to_ns(event->env, event->self, event->amount));
}

const struct handler wait_handlers[HOOK_COUNT] = {
    [HOOK_WAIT] = {wait_enter, wait_leave},
    [HOOK_MANAGED_WAIT] = {managed_wait, wait_leave},
    [HOOK_JOIN_THREAD] = {join_thread, wait_leave},
    [HOOK_JOIN_TASK] = {join_task, wait_leave},
    [HOOK_INVOKE] = {invoke, wait_leave},
    [HOOK_INVOKE_ALL] = {invoke_all, children_leave},
    [HOOK_AWAIT_POOL] = {await_pool, children_leave},
    [HOOK_SHARED_WAIT] = {shared_wait, wait_leave},
    [HOOK_BARRIER] = {barrier, wait_leave},
    [HOOK_SIGNAL] = {signal_enter, NULL},
    [HOOK_SLEEP] = {sleep_ms, NULL},
    [HOOK_UNIT_SLEEP] = {sleep_units, NULL},
};
