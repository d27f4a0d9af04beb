/* The hooks on semaphores, connection pools, locks and monitors. */
#include "jvm/jvm.h"

#define NS_PER_MS INT64_C(1000000)
#define FIRST_JDK_WITHOUT_PINNING 24
/* A task that has locked this often at one place, with no other step between, only repeats itself.
 * From then on, one time in 64 is recorded. */
#define ALWAYS_RECORDED 192

static void semaphore_made(const struct event *event)
{
    if (event->number > 0) {
        resource_made(event->env, event->thread, event->self, RESOURCE_PERMITS, event->number);
    }
}

static void begin_acquire(const struct event *event, int64_t timeout_ns)
{
    struct call *call = event->call;
    call->is_muted = call->resource == 0 || call->permits <= 0;
    call->is_tried |= timeout_ns == 0;
    call->wait.timeout_ns = call->is_tried ? LOG_NO_TIMEOUT : timeout_ns;
    if (!call->is_muted) {
        facts_lock();
        task_block(event->thread->task, call->resource, NULL, &call->wait);
        facts_unlock();
    }
}

static void finish_acquire(const struct event *event, int flags)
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
    call->resource = semaphore_used(event->env, event->thread, event->self);
    call->permits = event->number;
    if (call->resource == 0 && !call->is_tried) {
        wait_enter(event);
        return;
    }
    call->wait.place = thread_place(event->env, event->thread);
    begin_acquire(event, timeout_ns);
}

static void acquired(const struct event *event)
{
    if (event->call->resource == 0) {
        wait_leave(event);
    } else {
        finish_acquire(event, 0);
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
    begin_acquire(event, ms < 0 || ms >= INT32_MAX ? LOG_NO_TIMEOUT : ms * NS_PER_MS);
}

static void give_back(const struct event *event)
{
    give_up(event->thread, resource_of(event->self), 1);
}

/* Returns the lock's resource, or 0 if this take is not recorded. */
static int find_lock(const struct event *event, jobject lock, struct place *place)
{
    struct thread *thread = event->thread;
    uint8_t *takes = &thread->lock_takes[event->place];
    *takes = *takes == UINT8_MAX ? ALWAYS_RECORDED : *takes + 1;
    if (*takes > ALWAYS_RECORDED || lock == NULL || thread_task(thread) == NULL) {
        return 0;
    }
    jmethodID method = NULL;
    *place = place_of_caller(event->env, &method);
    if (facts.stages[thread->task->stage].has_entries) {
        *place = place_here(event->env, true);
    }
    return lock_used(event->env, lock, place->site, method);
}

/* A read lock, a write lock and a condition have this in common. */
static jobject sync_of(JNIEnv *env, jobject lock)
{
    if (is_a(env, lock, CLASS_REENTRANT_LOCK)) {
        return object_field(env, lock, "sync", "Ljava/util/concurrent/locks/ReentrantLock$Sync;");
    }
    if (is_a(env, lock, CLASS_READ_LOCK) || is_a(env, lock, CLASS_WRITE_LOCK)) {
        return object_field(env, lock, "sync",
                            "Ljava/util/concurrent/locks/ReentrantReadWriteLock$Sync;");
    }
    return lock;
}

static void lock(const struct event *event)
{
    struct call *call = event->call;
    call->resource = find_lock(event, sync_of(event->env, event->self), &call->wait.place);
    call->permits = 1;
    call->is_tried = call->hook == HOOK_TRY_LOCK && event->first == NULL;
    begin_acquire(event, event_timeout_ns(event));
}

static void locked(const struct event *event)
{
    finish_acquire(event, is_a(event->env, event->self, CLASS_READ_LOCK) ? HOLD_READ : 0);
}

static void unlock(const struct event *event)
{
    const struct task *task = event->thread->task;
    if (task != NULL && task->held != 0 && event->self != NULL) {
        give_up(event->thread, resource_of(sync_of(event->env, event->self)), 1);
    }
}

static void monitor_enter(const struct event *event)
{
    struct thread *thread = event->thread;
    if (thread->monitor_count++ >= MAX_MONITORS) {
        return;
    }
    struct place place;
    int resource = find_lock(event, event->self, &place);
    thread->monitors[thread->monitor_count - 1] = resource;
    if (resource != 0) {
        bool pins = thread->is_virtual && jdk_release < FIRST_JDK_WITHOUT_PINNING;
        facts_lock();
        task_arrive(thread->task, &place);
        task_acquired(thread->task, (struct log_hold){.resource = resource,
                                                      .site = place.site,
                                                      .permits = 1,
                                                      .timeout_ns = LOG_NO_TIMEOUT,
                                                      .flags = pins ? HOLD_PINS : 0});
        facts_unlock();
    }
}

static void monitor_exit(const struct event *event)
{
    struct thread *thread = event->thread;
    if (thread->monitor_count > 0 && --thread->monitor_count < MAX_MONITORS) {
        give_up(thread, thread->monitors[thread->monitor_count], 1);
    }
}

void JNICALL on_monitor_contended(jvmtiEnv *jvmti_env, JNIEnv *env, jthread current, jobject lock)
{
    (void)jvmti_env;
    (void)current;
    struct thread *thread = thread_current();
    int resource =
        thread != NULL && thread->task != NULL && !thread->is_busy ? resource_of(lock) : 0;
    if (resource != 0 && facts.resources[resource].log.type == RESOURCE_LOCK &&
        thread->task->blockage.since_ns == 0) {
        struct wait wait = {.place = place_here(env, false), .timeout_ns = LOG_NO_TIMEOUT};
        facts_lock();
        task_block(thread->task, resource, NULL, &wait);
        facts_unlock();
        thread->is_contending = true;
    }
}

void JNICALL on_monitor_entered(jvmtiEnv *jvmti_env, JNIEnv *env, jthread current, jobject lock)
{
    (void)jvmti_env;
    (void)env;
    (void)current;
    (void)lock;
    struct thread *thread = thread_current();
    if (thread != NULL && thread->is_contending) {
        thread->is_contending = false;
        facts_lock();
        task_resume(thread->task);
        facts_unlock();
    }
}

const struct handler permit_handlers[HOOK_COUNT] = {
    [HOOK_SEMAPHORE_MADE] = {semaphore_made, NULL},
    [HOOK_ACQUIRE] = {acquire, acquired},
    [HOOK_TRY_ACQUIRE] = {acquire, acquired},
    [HOOK_RELEASE] = {release, NULL},
    [HOOK_BORROW] = {borrow, acquired},
    [HOOK_GIVE_BACK] = {give_back, NULL},
    [HOOK_LOCK] = {lock, locked},
    [HOOK_TRY_LOCK] = {lock, locked},
    [HOOK_UNLOCK] = {unlock, NULL},
    [HOOK_MONITOR] = {monitor_enter, monitor_exit},
};
