/* Reads a thread's stack. Idle and starved workers are both WAITING: only the frames differ. */
#include "analysis.h"
#include "frames.h"

bool activity_awaits_work(enum jvm_activity activity)
{
    return activity >= JVM_ON_FUTURE;
}

unsigned thread_site_depth(const struct dump *dump, const struct thread *thread)
{
    unsigned depth = 0;
    while (depth < thread->frame_count && thread_frame(dump, thread, depth)->text != thread->site) {
        depth++;
    }
    return depth;
}

static bool is_park(const struct frame_pattern *pattern)
{
    return pattern != NULL && pattern->role >= ROLE_PARK && pattern->role <= ROLE_PINNED_PARK;
}

static bool is_wait(const struct frame_pattern *pattern)
{
    return is_park(pattern) || (pattern != NULL && pattern->role == ROLE_ACTIVITY);
}

/* Looks at the whole stack for the pool's own frames. Returns whether the worker is idle. */
static bool read_pool_frames(const struct dump *dump, struct thread *thread)
{
    bool is_idle = false;
    const struct frame_pattern *callee = NULL;
    for (unsigned depth = 0; depth < thread->frame_count; depth++) {
        const struct frame_pattern *pattern = thread_frame(dump, thread, depth)->pattern;
        if (pattern != NULL) {
            is_idle |=
                pattern->role == ROLE_IDLE || (pattern->role == ROLE_LOOP && is_wait(callee));
            thread->is_leased |=
                pattern->role == ROLE_LEASED || (pattern->role == ROLE_RESERVED && is_wait(callee));
            thread->is_carrier |= pattern->role == ROLE_CARRIER;
            thread->serves_request |= pattern->role == ROLE_REQUEST;
            /* The outermost pool counts, but some are built on the plain executor. */
            bool is_base =
                pattern->pool_kind == JVM_EXECUTOR &&
                (thread->pool_kind == JVM_SCHEDULED || thread->pool_kind == JVM_EVENT_LOOPS);
            if (pattern->pool_kind != JVM_NO_POOL && !is_base) {
                thread->pool_kind = pattern->pool_kind;
            }
        }
        callee = pattern;
    }
    if (thread->is_carrier) {
        thread->pool_kind = JVM_CARRIERS;
    } else if (thread->is_virtual || thread->pool_kind == JVM_VIRTUAL) {
        thread->is_virtual = true;
        thread->pool_kind = JVM_VIRTUAL;
    }
    return is_idle;
}

/* Reads the library frames above the application's first. The outermost wait names the reason: a
 * connection pool waits on a queue, which waits on a condition. */
static enum jvm_activity read_wait(const struct dump *dump, struct thread *thread)
{
    enum jvm_activity reason = JVM_ON_CONDITION;
    for (unsigned depth = 0; depth < thread->frame_count; depth++) {
        const struct frame *frame = thread_frame(dump, thread, depth);
        const struct frame_pattern *pattern = frame->pattern;
        if (pattern == NULL) {
            thread->site = frame->text;
            break;
        }
        thread->is_timed |= pattern->role == ROLE_TIMED_PARK;
        thread->is_pinned |= pattern->role == ROLE_PINNED_PARK;
        thread->may_await_readers |=
            pattern->activity == JVM_ON_LOCK && (strstr(frame->text, "$WriteLock.") != NULL ||
                                                 strstr(frame->text, ".StampedLock.") != NULL);
        /* A queue's own lock is not the queue being full, and a pool's back-off is not a wait. */
        if (reason == JVM_ON_LOCK || reason == JVM_SLEEPING) {
            continue;
        }
        if (pattern->role == ROLE_ACTIVITY) {
            reason = pattern->activity;
        } else if (pattern->role == ROLE_SYSTEM_CALL) {
            reason = JVM_IN_IO;
        }
    }
    return reason;
}

static bool is_parked_on_lock(const struct thread *thread)
{
    return thread->await_kind == AWAIT_PARKED &&
           g_str_has_prefix(thread->awaited_class, "java.util.concurrent.locks.Reentrant");
}

static enum jvm_activity read_activity(const struct dump *dump, struct thread *thread)
{
    enum jvm_activity reason = read_wait(dump, thread);
    if (thread->state == THREAD_BLOCKED || thread->await_kind == AWAIT_CLASS ||
        thread_awaits_unnamed_class(dump, thread)) {
        return JVM_ON_LOCK;
    }
    const struct frame *top = thread->frame_count > 0 ? thread_frame(dump, thread, 0) : NULL;
    if (top != NULL && thread->is_carrier &&
        g_str_has_prefix(top->text, "jdk.internal.vm.Continuation.run(")) {
        return JVM_CARRYING;
    }
    if (top == NULL || top->pattern == NULL) {
        return JVM_RUNNING;
    }
    if (top->pattern->role == ROLE_SYSTEM_CALL) {
        return JVM_IN_IO;
    }
    /* A thread that has been woken is RUNNABLE before it has left the park. */
    bool is_asleep = is_park(top->pattern) || top->pattern->activity == JVM_SLEEPING;
    if (!is_asleep || thread->state == THREAD_RUNNABLE) {
        return JVM_RUNNING;
    }
    return is_parked_on_lock(thread) ? JVM_ON_LOCK : reason;
}

/* For a thread whose loop no pattern names: it waits for input, or in no application's code. */
static bool seems_idle(const struct thread *thread, enum jvm_activity activity)
{
    if (thread->pool_kind != JVM_NO_POOL && thread->pool_kind != JVM_EVENT_LOOPS) {
        return false;
    }
    return activity == JVM_ON_INPUT ||
           (thread->site == NULL && (activity == JVM_IN_IO || activity == JVM_ON_CONDITION));
}

void activity_classify(struct dump *dump)
{
    GHashTableIter frames;
    void *value = NULL;
    for (g_hash_table_iter_init(&frames, dump->frames);
         g_hash_table_iter_next(&frames, NULL, &value);) {
        struct frame *frame = value;
        frame->pattern = frame_pattern_find(frame->text);
    }
    for (unsigned i = 0; i < dump->threads->len; i++) {
        struct thread *thread = dump->threads->pdata[i];
        bool is_idle = read_pool_frames(dump, thread);
        enum jvm_activity activity = read_activity(dump, thread);
        thread->activity = is_idle || seems_idle(thread, activity) ? JVM_IDLE : activity;
        thread->serves_request |= thread->pool_kind == JVM_TOMCAT || thread->pool_kind == JVM_JETTY;
        thread->is_timed |= thread->state == THREAD_TIMED_WAITING;
        /* A look into the JVM sees the queues, and has no need to go by names. */
        if (thread->activity == JVM_ON_CONDITION && dump->format != FORMAT_LIVE &&
            bare_wait_read(dump, thread) == AWAITS_RESULT) {
            thread->activity = JVM_ON_FUTURE;
        }
    }
}
