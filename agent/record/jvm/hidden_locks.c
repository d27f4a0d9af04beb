/* The locks that a map, a cache or a serial executor holds while it runs the application's code.
 *
 * A map has a lock for each few keys, and the recorder reads no key. So all of them are one lock
 * here, and each hold of it is marked as a guess. */
#include "jvm/jvm.h"

#include <string.h>

/* From a hook's `enter` to the end of the call that follows it. */
#define CALL_BYTES 32

static bool has_lock(JNIEnv *env, jobject object)
{
    static const char *const kinds[] = {"ConcurrentHashMap", "Hashtable", "Synchronized", "/cache/",
                                        "Memoiz"};
    char name[CLASS_NAME_BYTES];
    object_class_name(env, object, name);
    bool is_found = false;
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        is_found |= strstr(name, kinds[i]) != NULL;
    }
    return is_found;
}

/* Returns the resource, or 0 if this take is not recorded. */
static int hold(const struct event *event, jobject lock)
{
    struct place place;
    int resource = lock_identify(event, lock, 0, &place).lock.resource;
    if (resource != 0) {
        task_takes_lock(event->thread->task, resource, &place, HOLD_GUESSED);
    }
    return resource;
}

static void release(const struct thread *thread, int resource)
{
    if (thread->task != NULL && resource != 0) {
        facts_lock();
        task_release(thread->task, resource, 1);
        facts_unlock();
    }
}

static const struct hidden_lock *innermost(const struct thread *thread)
{
    int count = thread->hidden_lock_count;
    return count > 0 ? &thread->hidden_locks[count - 1] : NULL;
}

static void drop_innermost(struct thread *thread)
{
    release(thread, thread->hidden_locks[--thread->hidden_lock_count].resource);
}

static bool is_in_call(const struct hidden_lock *lock)
{
    jint frames = 0;
    jvmtiFrameInfo now = {0};
    (*jvmti)->GetFrameCount(jvmti, NULL, &frames);
    (*jvmti)->GetFrameLocation(jvmti, NULL, frames - lock->frames + 1, &now.method, &now.location);
    return now.method == lock->caller.method && now.location > lock->caller.location &&
           now.location <= lock->caller.location + CALL_BYTES;
}

void hidden_locks_drop_thrown(struct thread *thread)
{
    while (innermost(thread) != NULL && !is_in_call(innermost(thread))) {
        drop_innermost(thread);
    }
}

static void call_enter(const struct event *event)
{
    struct thread *thread = event->thread;
    if (thread_repeats_itself(event) || event->self == NULL || !has_lock(event->env, event->self)) {
        return;
    }
    hidden_locks_drop_thrown(thread);
    struct hidden_lock lock = {.object = object_key(event->self)};
    lock.resource = thread->hidden_lock_count < MAX_HIDDEN_LOCKS ? hold(event, event->self) : 0;
    if (lock.resource != 0) {
        (*jvmti)->GetFrameCount(jvmti, NULL, &lock.frames);
        (*jvmti)->GetFrameLocation(jvmti, NULL, 1, &lock.caller.method, &lock.caller.location);
        thread->hidden_locks[thread->hidden_lock_count++] = lock;
    }
}

static void call_leave(const struct event *event)
{
    const struct hidden_lock *lock = innermost(event->thread);
    if (lock != NULL && lock->object == object_key(event->self)) {
        drop_innermost(event->thread);
    }
}

/* The executor's own monitor guards only its queue, so its class stands for the turn to run. */
static void turn_enter(const struct event *event)
{
    JNIEnv *env = event->env;
    event->call->resource = hold(event, (*env)->GetObjectClass(env, event->self));
}

static void turn_leave(const struct event *event)
{
    release(event->thread, event->call->resource);
}

const struct handler hidden_lock_handlers[HOOK_COUNT] = {
    [HOOK_LOCKING_CALL] = {call_enter, call_leave},
    [HOOK_SERIAL_TURN] = {turn_enter, turn_leave},
};
