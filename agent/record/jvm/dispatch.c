/* The two native methods that every hook calls, and the stack of calls that pairs them up. */
#include "jvm/jvm.h"

#include "jvm/rewrite/class_file.h"

#include <stdlib.h>

/* The JVM finds these by name. RegisterNatives would have it print a warning on standard output. */
#define NATIVE(name) Java_java_util_concurrent_LifeguardHooks_##name
JNIEXPORT void JNICALL NATIVE(enter)(JNIEnv *env, jclass class, jobject self, jobject first,
                                     jobject second, jint number, jlong amount, jint code);
JNIEXPORT void JNICALL NATIVE(leave)(JNIEnv *env, jclass class, jobject result, jint outcome,
                                     jint code);

static struct handler handlers[HOOK_COUNT];

static bool is_paired_on_stack(enum hook hook)
{
    return hook >= FIRST_HOOK_AROUND && hook < HOOK_MONITOR;
}

/* A pool's queue, its new threads and its locks are its own business, and so are a connection
 * pool's. Likewise a wait that is built on another counts once. */
static bool is_part_of(const struct call *outer, enum hook hook)
{
    if (outer == NULL || hook == HOOK_RUN || hook == HOOK_RUN_REJECTED || hook == HOOK_MONITOR) {
        return false;
    }
    if (outer->hook == HOOK_EXECUTE || outer->hook == HOOK_SCHEDULE || outer->hook == HOOK_START) {
        return hook == HOOK_QUEUE_OFFER || hook == HOOK_QUEUE_PUT || hook == HOOK_QUEUE_POLL ||
               hook == HOOK_START || hook == outer->hook;
    }
    if (outer->hook == HOOK_INVOKE_ALL || outer->hook == HOOK_INVOKE) {
        return hook == HOOK_WAIT || hook == HOOK_JOIN_TASK || hook == HOOK_MANAGED_WAIT ||
               hook == HOOK_INVOKE_ALL || hook == HOOK_IS_DONE;
    }
    if (outer->hook == HOOK_DERIVE_LISTENING || outer->hook == HOOK_LISTEN) {
        return hook == HOOK_IS_DONE;
    }
    if (outer->hook == HOOK_BORROW || outer->hook == HOOK_IGNORE) {
        return true;
    }
    return hook == outer->hook && (hook == HOOK_QUEUE_TAKE || hook == HOOK_QUEUE_PUT ||
                                   hook == HOOK_WAIT || hook == HOOK_AWAIT_POOL);
}

static struct call *push_call(struct thread *thread)
{
    if (thread->call_count == thread->call_room) {
        int room = 2 * thread->call_room + 4;
        struct call *larger = realloc(thread->calls, (size_t)room * sizeof *larger);
        if (larger == NULL) {
            return NULL;
        }
        thread->calls = larger;
        thread->call_room = room;
    }
    return &thread->calls[thread->call_count++];
}

/* A hooked call that throws has no `leave`, and would stay blocked for the watchdog. */
static void abandon_statement(struct thread *thread)
{
    if (thread->statement.hook >= FIRST_HOOK_THAT_BLOCKS && !thread->statement.is_muted &&
        thread->task != NULL && thread->task->blockage.since_ns != 0) {
        facts_lock();
        task_resume(thread->task);
        facts_unlock();
    }
    thread->statement.hook = HOOK_NONE;
}

JNIEXPORT void JNICALL NATIVE(enter)(JNIEnv *env, jclass class, jobject self, jobject first,
                                     jobject second, jint number, jlong amount, jint code)
{
    (void)class;
    enum hook hook = code & ((1 << HOOK_BITS) - 1);
    struct thread *thread = thread_current();
    if (thread == NULL || thread->is_busy || hook >= HOOK_COUNT) {
        return;
    }
    struct event event = {env,
                          thread,
                          NULL,
                          self,
                          first,
                          second,
                          number,
                          amount,
                          (code >> HOOK_BITS) & (HOOK_PLACES - 1),
                          (code & HOOK_MAY_WAIT) != 0};
    bool is_muted = is_part_of(thread_call(thread, 0), hook);
    if (hook >= HOOK_MONITOR) {
        abandon_statement(thread);
    }
    if (hook > HOOK_MONITOR || is_paired_on_stack(hook)) {
        event.call = hook > HOOK_MONITOR ? &thread->statement : push_call(thread);
        if (event.call == NULL) {
            return;
        }
        *event.call = (struct call){.hook = hook, .is_muted = is_muted};
        event.call->serial = hook < HOOK_MONITOR ? next_serial() : 0;
    }
    if (!is_muted && handlers[hook].enter != NULL) {
        thread->is_busy = true;
        handlers[hook].enter(&event);
        thread->is_busy = false;
    }
}

/* A stack overflow can skip a `leave`, so calls above the matching one are dropped. */
static struct call *pop_call(struct thread *thread, enum hook hook)
{
    for (int at = thread->call_count - 1; at >= 0; at--) {
        if (thread->calls[at].hook == hook) {
            thread->call_count = at;
            return &thread->calls[at];
        }
    }
    return NULL;
}

JNIEXPORT void JNICALL NATIVE(leave)(JNIEnv *env, jclass class, jobject result, jint outcome,
                                     jint code)
{
    (void)class;
    enum hook hook = code & ((1 << HOOK_BITS) - 1);
    struct thread *thread = thread_current();
    if (thread == NULL || thread->is_busy || hook >= HOOK_COUNT) {
        return;
    }
    struct event event = {.env = env, .thread = thread, .self = result, .number = outcome};
    event.call = is_paired_on_stack(hook)         ? pop_call(thread, hook)
                 : thread->statement.hook == hook ? &thread->statement
                                                  : NULL;
    bool needs_no_call = hook >= HOOK_MONITOR && hook < FIRST_HOOK_THAT_BLOCKS;
    bool can_finish = event.call != NULL && !event.call->is_muted && thread->task != NULL;
    if (handlers[hook].leave != NULL && (needs_no_call || can_finish)) {
        thread->is_busy = true;
        handlers[hook].leave(&event);
        thread->is_busy = false;
    }
    if (hook > HOOK_MONITOR) {
        thread->statement.hook = HOOK_NONE;
    }
}

bool hooks_define(JNIEnv *env)
{
    enum {
        TABLES = 11
    };
    const struct handler *const tables[TABLES] = {
        submit_handlers, wait_handlers,        future_handlers,     permit_handlers,
        lock_handlers,   queue_handlers,       socket_handlers,     poll_handlers,
        flag_handlers,   hidden_lock_handlers, initializer_handlers};
    for (int hook = 0; hook < HOOK_COUNT; hook++) {
        for (size_t i = 0; i < TABLES; i++) {
            handlers[hook] = tables[i][hook].enter != NULL ? tables[i][hook] : handlers[hook];
        }
    }
    struct output file = {0};
    hooks_class_write(&file);
    jclass class =
        (*env)->DefineClass(env, HOOKS_CLASS, NULL, (const jbyte *)file.bytes, (jsize)file.length);
    free(file.bytes);
    /* Linking runs Java code, which must happen before any of that has hooks. */
    if (class != NULL) {
        jmethodID first = (*env)->GetStaticMethodID(env, class, "enter", ENTER_DESCRIPTOR);
        jmethodID second = (*env)->GetStaticMethodID(env, class, "leave", LEAVE_DESCRIPTOR);
        (*env)->CallStaticVoidMethod(env, class, first, NULL, NULL, NULL, 0, (jlong)0, HOOK_COUNT);
        (*env)->ExceptionClear(env);
        (*env)->CallStaticVoidMethod(env, class, second, NULL, 0, HOOK_COUNT);
    }
    bool is_defined = class != NULL && !(*env)->ExceptionCheck(env);
    (*env)->ExceptionClear(env);
    return is_defined;
}
