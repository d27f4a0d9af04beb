/* The hooks that link a CompletableFuture, or one of Guava's, to those that it is derived from.
 *
 * Whether a callback runs at once or later, and on which thread, is a race. The links are made
 * where the application asks for them, so that the record is the same either way. */
#include "jvm/jvm.h"

jobject future_of_task(JNIEnv *env, jobject task)
{
    return is_a(env, task, CLASS_COMPLETION)
               ? object_field(env, task, "dep", "Ljava/util/concurrent/CompletableFuture;")
               : NULL;
}

static struct handle handle_of(JNIEnv *env, jobject future)
{
    if (!is_a(env, future, CLASS_FUTURE)) {
        return (struct handle){0};
    }
    uint64_t key = object_key(future);
    facts_lock();
    struct handle handle = object_handle(object_add(env, future, key));
    facts_unlock();
    return handle;
}

static void link_source(struct handle derived, struct handle source)
{
    facts_lock();
    struct object *object = object_at(derived);
    if (object != NULL && source.generation != 0 && source.row != derived.row) {
        object_add_cause(object, (struct cause){.source = source});
    }
    facts_unlock();
}

/* The sources of allOf and anyOf are gathered under a row for their array. */
static struct handle handle_of_array(const struct event *event)
{
    JNIEnv *env = event->env;
    uint64_t key = object_key(event->first) | UINT64_C(1) << 63;
    facts_lock();
    struct object *object = object_add(env, event->first, key);
    object_reset(object);
    object->needs_any = event->call->hook == HOOK_DERIVE_ANY;
    struct handle all = object_handle(object);
    facts_unlock();
    jsize length = (*env)->GetArrayLength(env, event->first);
    for (jsize i = 0; i < length && i < MAX_CAUSES; i++) {
        jsize at = length <= MAX_CAUSES ? i : (jsize)((int64_t)i * (length - 1) / (MAX_CAUSES - 1));
        jobject source = (*env)->GetObjectArrayElement(env, event->first, at);
        link_source(all, handle_of(env, source));
        (*env)->DeleteLocalRef(env, source);
    }
    return all;
}

static void begin_callback(const struct event *event)
{
    struct thread *thread = event->thread;
    if (thread->task == NULL) {
        return;
    }
    facts_lock();
    struct task *callback = task_begin_callback(thread->task, object_at(event->call->source));
    facts_unlock();
    event->call->began_callback = callback != NULL;
    thread->task = callback != NULL ? callback : thread->task;
}

static void end_callback(const struct event *event)
{
    if (event->call->began_callback) {
        thread_end_task(event->thread);
    }
}

static void derive(const struct event *event)
{
    struct call *call = event->call;
    call->source = is_a(event->env, event->first, CLASS_ARRAY)
                       ? handle_of_array(event)
                       : handle_of(event->env, event->self != NULL ? event->self : event->first);
    call->other = handle_of(event->env, event->second);
    call->is_async =
        is_a(event->env, event->first, CLASS_EXECUTOR) && thread_task(event->thread) != NULL;
    if (call->is_async) {
        call->wait.place = thread_place(event->env, event->thread);
    } else if (call->hook == HOOK_DERIVE) {
        begin_callback(event);
    }
}

/* Guava's methods have their sources in many forms, and listen to each. */
static void derive_listening(const struct event *event)
{
    event->call->wait.timeout_ns = event_timeout_ns(event);
    event->call->is_async = thread_task(event->thread) != NULL;
    if (event->call->is_async) {
        event->call->wait.place = thread_place(event->env, event->thread);
    }
}

static void adopt(const struct event *event, struct call *call, jobject future)
{
    call->object = handle_of(event->env, future);
    link_source(call->object, call->source);
    link_source(call->object, call->other);
    facts_lock();
    struct object *object = object_at(call->object);
    if (object != NULL) {
        object->needs_any = call->hook == HOOK_DERIVE_ANY;
        object->timeout_ns = call->wait.timeout_ns > 0 ? call->wait.timeout_ns : object->timeout_ns;
    }
    if (object != NULL && call->hook == HOOK_DERIVE && object_at(call->source) != NULL) {
        object->server = object_at(call->source)->server;
    }
    if (object != NULL && call->is_async) {
        task_arrive(event->thread->task, &call->wait.place);
        object->asker = event->thread->task->stage;
        object->asker_site = call->wait.place.site;
        object->asker_path = call->wait.place.path;
    }
    facts_unlock();
}

/* The first future that a deriving method makes is its result, and may fire before it returns. */
static void future_made(const struct event *event)
{
    struct call *call = thread_call(event->thread, 0);
    if (call != NULL && hook_derives(call->hook) && call->object.generation == 0 &&
        event->thread->task != NULL) {
        adopt(event, call, event->self);
    }
}

static void derived(const struct event *event)
{
    end_callback(event);
    struct handle result = handle_of(event->env, event->self);
    if (event->call->object.generation == 0) {
        event->call->is_async = false;
        adopt(event, event->call, event->self);
    } else {
        link_source(result, event->call->object);
    }
}

static void fire(const struct event *event)
{
    event->call->object = handle_of(event->env, future_of_task(event->env, event->self));
}

/* thenCompose asks this of the stage that its function returns. */
static void source(const struct event *event)
{
    const struct call *call = thread_call(event->thread, 0);
    if (call != NULL && (call->hook == HOOK_FIRE || call->hook == HOOK_DERIVE)) {
        link_source(call->object, handle_of(event->env, event->self));
    }
}

static void listen_to(const struct event *event)
{
    const struct call *call = thread_call(event->thread, 1);
    event->call->source = handle_of(event->env, event->self);
    if (call != NULL && call->hook == HOOK_DERIVE_LISTENING) {
        link_source(call->object, event->call->source);
    }
    begin_callback(event);
}

static void delegate(const struct event *event)
{
    link_source(handle_of(event->env, event->self), handle_of(event->env, event->first));
}

static void time_limit(const struct event *event)
{
    int64_t timeout_ns = event_timeout_ns(event);
    struct handle handle = handle_of(event->env, event->self);
    facts_lock();
    struct object *object = object_at(handle);
    if (object != NULL && timeout_ns > 0) {
        object->timeout_ns = timeout_ns;
    }
    facts_unlock();
}

const struct handler future_handlers[HOOK_COUNT] = {
    [HOOK_FUTURE_MADE] = {future_made, NULL},
    [HOOK_DERIVE] = {derive, derived},
    [HOOK_DERIVE_ANY] = {derive, derived},
    [HOOK_FIRE] = {fire, NULL},
    [HOOK_SOURCE] = {source, NULL},
    [HOOK_TIME_LIMIT] = {time_limit, NULL},
    [HOOK_DERIVE_LISTENING] = {derive_listening, derived},
    [HOOK_LISTEN] = {listen_to, end_callback},
    [HOOK_DELEGATE] = {delegate, NULL},
};
