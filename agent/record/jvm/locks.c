/* The hooks on locks and monitors, and on the waits that give one up. */
#include "jvm/jvm.h"

#include <string.h>

#define FIRST_JDK_WITHOUT_PINNING 24
/* A task that has locked this often at one place, with no other step between, only repeats itself.
 * From then on, one time in 64 is recorded. */
#define ALWAYS_RECORDED 192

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
    if (is_a(env, lock, CLASS_STAMPED_READ_LOCK) || is_a(env, lock, CLASS_STAMPED_WRITE_LOCK)) {
        return object_field(env, lock, "this$0", "Ljava/util/concurrent/locks/StampedLock;");
    }
    return lock;
}

static jobject sync_of_condition(JNIEnv *env, jobject condition)
{
    return object_field(env, condition, "this$0",
                        "Ljava/util/concurrent/locks/AbstractQueuedSynchronizer;");
}

static struct handle signals_of(JNIEnv *env, jobject lock)
{
    uint64_t key = object_key(lock);
    facts_lock();
    struct handle handle = object_handle(object_add(env, lock, key));
    facts_unlock();
    return handle;
}

static struct taken_lock *find_taken(struct thread *thread, uint64_t serial)
{
    for (int i = thread->lock_count - 1; i >= 0; i--) {
        if (thread->locks[i].lock.serial == serial) {
            return &thread->locks[i];
        }
    }
    return NULL;
}

bool is_repeated(uint8_t *count)
{
    *count = *count == UINT8_MAX ? ALWAYS_RECORDED : *count + 1;
    return *count > ALWAYS_RECORDED;
}

bool thread_repeats_itself(const struct event *event)
{
    return is_repeated(&event->thread->lock_takes[event->place]);
}

struct taken_lock lock_identify(const struct event *event, jobject lock, int flags,
                                struct place *place)
{
    struct thread *thread = event->thread;
    if (lock == NULL || thread->lock_count == MAX_LOCKS || thread_task(thread) == NULL) {
        return (struct taken_lock){0};
    }
    jmethodID method = NULL;
    *place = place_of_caller(event->env, &method);
    if (facts.stages[thread->task->stage].has_entries) {
        *place = place_here(event->env, true);
    }
    /* While it is held, it must stay the resource that it was taken as. */
    const struct taken_lock *held =
        thread->lock_count > 0 ? find_taken(thread, lock_serial(lock)) : NULL;
    return (struct taken_lock){
        held != NULL ? held->lock : lock_used(event->env, lock, place->site, method, flags),
        event->may_wait ? signals_of(event->env, lock) : (struct handle){0}};
}

struct taken_lock lock_find(const struct event *event, jobject lock, int flags, struct place *place)
{
    return thread_repeats_itself(event) ? (struct taken_lock){0}
                                        : lock_identify(event, lock, flags, place);
}

/* `can_block` is false for a try and for a read lock. */
static void remember(struct thread *thread, struct taken_lock taken, bool can_block)
{
    if (can_block && thread->lock_count > 0 && find_taken(thread, taken.lock.serial) == NULL) {
        facts_lock();
        int gate = thread->locks[0].lock.resource;
        gate = (facts.resources[gate].log.flags & RESOURCE_MANY) != 0 ? 0 : gate;
        for (int i = 0; i < thread->lock_count; i++) {
            lock_order_add(thread->locks[i].lock, taken.lock, i > 0 ? gate : 0);
        }
        facts_unlock();
    }
    thread->locks[thread->lock_count++] = taken;
}

/* A loop that waits until a child has signalled does not wait at all if the child was quick. */
static void note_skipped_wait(struct task *task, const struct taken_lock *taken)
{
    const struct object *object = object_at(taken->signals);
    struct causes causes;
    causes.count = 0;
    for (int i = 0; object != NULL && i < object->cause_count; i++) {
        const struct cause *cause = &object->causes[i];
        if (facts.stages[cause->stage].log.parent == task->stage &&
            cause->serial > task->ticket.serial) {
            causes.of[causes.count++] = *cause;
        }
    }
    if (causes.count > 0) {
        task_waited_for(task, &causes,
                        &(struct wait){.place.site = taken->lock.site,
                                       .timeout_ns = LOG_NO_TIMEOUT,
                                       .flags = STEP_CONDITION | condition_yields()});
    }
}

void lock_give_up(struct thread *thread, uint64_t serial)
{
    struct taken_lock *found = find_taken(thread, serial);
    if (found == NULL) {
        return;
    }
    struct taken_lock taken = *found;
    thread->lock_count--;
    memmove(found, found + 1, (size_t)(thread->locks + thread->lock_count - found) * sizeof *found);
    /* A wait gives up every entry of the lock, so it is noted as the outermost ends. */
    struct taken_lock *outer = find_taken(thread, serial);
    if (outer != NULL && taken.signals.generation != 0) {
        outer->signals = taken.signals;
    }
    if (thread->task != NULL) {
        facts_lock();
        task_release(thread->task, taken.lock.resource, 1);
        if (task_permits_held(thread->task, taken.lock.resource) == 0) {
            note_skipped_wait(thread->task, &taken);
        }
        facts_unlock();
    }
}

static bool always_waits(enum hook hook)
{
    return hook == HOOK_LOCK || hook == HOOK_READ_LOCK;
}

static void lock(const struct event *event)
{
    struct call *call = event->call;
    call->taken = lock_find(event, sync_of(event->env, event->self), 0, &call->wait.place);
    call->resource = call->taken.lock.resource;
    call->permits = 1;
    call->is_tried = !always_waits(call->hook) && event->first == NULL;
    acquire_begin(event, event_timeout_ns(event));
}

static void locked(const struct event *event)
{
    enum hook hook = event->call->hook;
    bool is_read = hook == HOOK_READ_LOCK || hook == HOOK_TRY_READ_LOCK ||
                   hook == HOOK_CONVERT_TO_READ || is_a(event->env, event->self, CLASS_READ_LOCK) ||
                   is_a(event->env, event->self, CLASS_STAMPED_READ_LOCK);
    acquire_finish(event, is_read ? HOLD_READ : 0);
    if (event->number == 1) {
        remember(event->thread, event->call->taken, !is_read && hook == HOOK_LOCK);
    }
}

static void unlock(const struct event *event)
{
    if (event->thread->lock_count > 0 && event->self != NULL) {
        lock_give_up(event->thread, lock_serial(sync_of(event->env, event->self)));
    }
}

static void converted(const struct event *event)
{
    if (event->number == 1) {
        unlock(event);
    }
    locked(event);
}

void task_takes_lock(struct task *task, int resource, const struct place *place, int flags)
{
    facts_lock();
    task_arrive(task, place);
    task_acquired(task, (struct log_hold){.resource = resource,
                                          .site = place->site,
                                          .permits = 1,
                                          .timeout_ns = LOG_NO_TIMEOUT,
                                          .flags = flags});
    facts_unlock();
}

void lock_take(struct thread *thread, struct taken_lock taken, const struct place *place, int flags)
{
    if (taken.lock.resource != 0 && thread->lock_count < MAX_LOCKS) {
        remember(thread, taken, true);
        task_takes_lock(thread->task, taken.lock.resource, place, flags);
    }
}

static void monitor_enter(const struct event *event)
{
    struct thread *thread = event->thread;
    if (thread->monitor_count++ >= MAX_MONITORS) {
        return;
    }
    struct place place;
    struct taken_lock taken = lock_find(event, event->self, 0, &place);
    thread->monitors[thread->monitor_count - 1] = taken.lock.serial;
    bool pins = thread->is_virtual && jdk_release < FIRST_JDK_WITHOUT_PINNING;
    lock_take(thread, taken, &place, pins ? HOLD_PINS : 0);
}

static void monitor_exit(const struct event *event)
{
    struct thread *thread = event->thread;
    if (thread->monitor_count > 0 && --thread->monitor_count < MAX_MONITORS) {
        lock_give_up(thread, thread->monitors[thread->monitor_count]);
    }
}

/* The lock is given up for the wait, and taken again after it. */
static void begin_without(const struct event *event, jobject object, int64_t timeout_ns, int flags)
{
    struct task *task = thread_task(event->thread);
    struct call *call = event->call;
    const struct taken_lock *taken =
        object != NULL ? find_taken(event->thread, lock_serial(object)) : NULL;
    int lock = taken != NULL ? taken->lock.resource : 0;
    facts_lock();
    for (call->resource = lock; task != NULL && task_permits_held(task, lock) > 0;
         call->permits++) {
        task_release(task, lock, 1);
    }
    facts_unlock();
    wait_begin(event, event->self, timeout_ns == 0 ? 1 : timeout_ns, flags | STEP_CONDITION);
}

static void monitor_wait(const struct event *event)
{
    begin_without(event, event->self, timeout_from_ms(event->amount), 0);
}

static void condition_wait(const struct event *event)
{
    jobject sync = sync_of_condition(event->env, event->self);
    int64_t timeout_ns = event->first == NULL && event->amount != 0
                             ? limit_or_none(event->amount > 0 ? event->amount : 1)
                             : event_timeout_ns(event);
    begin_without(event, sync, timeout_ns, condition_yields());
}

static void condition_leave(const struct event *event)
{
    const struct call *call = event->call;
    wait_leave(event);
    facts_lock();
    for (int i = 0; i < call->permits; i++) {
        task_acquired(event->thread->task, (struct log_hold){.resource = call->resource,
                                                             .site = call->wait.place.site,
                                                             .permits = 1,
                                                             .timeout_ns = LOG_NO_TIMEOUT});
    }
    facts_unlock();
}

/* A signal on a condition also counts for its lock, where a skipped wait looks for it. */
static void notify(const struct event *event)
{
    struct event on_lock = *event;
    on_lock.self = is_a(event->env, event->self, CLASS_CONDITION)
                       ? sync_of_condition(event->env, event->self)
                       : NULL;
    signal_enter(&on_lock);
    signal_enter(event);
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

const struct handler lock_handlers[HOOK_COUNT] = {
    [HOOK_LOCK] = {lock, locked},
    [HOOK_TRY_LOCK] = {lock, locked},
    [HOOK_READ_LOCK] = {lock, locked},
    [HOOK_TRY_READ_LOCK] = {lock, locked},
    [HOOK_CONVERT_TO_WRITE] = {lock, converted},
    [HOOK_CONVERT_TO_READ] = {lock, converted},
    [HOOK_UNLOCK] = {unlock, NULL},
    [HOOK_MONITOR] = {monitor_enter, monitor_exit},
    [HOOK_MONITOR_WAIT] = {monitor_wait, condition_leave},
    [HOOK_CONDITION_WAIT] = {condition_wait, condition_leave},
    [HOOK_NOTIFY] = {notify, NULL},
};
