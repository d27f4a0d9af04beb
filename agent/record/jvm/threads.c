/* Each thread's state, and the beginning and end of the tasks that it runs. */
#include "jvm/jvm.h"

#include <stdlib.h>
#include <string.h>

/* Quicker to reach than the JVM's storage, on a thread that will never carry a virtual one. */
static _Thread_local struct thread *never_carries __attribute__((tls_model("initial-exec")));

struct thread *thread_current(void)
{
    if (never_carries != NULL) {
        return never_carries;
    }
    /* Unlike C's, this storage follows a virtual thread from one carrier to the next. */
    void *state = NULL;
    if ((*jvmti)->GetThreadLocalStorage(jvmti, NULL, &state) != JVMTI_ERROR_NONE) {
        return NULL;
    }
    if (state == NULL) {
        state = calloc(1, sizeof(struct thread));
        if ((*jvmti)->SetThreadLocalStorage(jvmti, NULL, state) != JVMTI_ERROR_NONE) {
            free(state);
            return NULL;
        }
    }
    struct thread *thread = state;
    if (thread != NULL && (jdk_release < FIRST_JDK_WITH_VIRTUAL_THREADS ||
                           (thread->is_worker && !thread->is_virtual))) {
        never_carries = thread;
    }
    return thread;
}

struct task *thread_task(struct thread *thread)
{
    if (thread->task == NULL && !thread->is_worker) {
        facts_lock();
        thread->task = task_begin(NULL, NULL);
        facts_unlock();
    }
    return thread->task;
}

struct call *thread_call(struct thread *thread, int skip)
{
    int at = thread->call_count - 1 - skip;
    return at >= 0 && !thread->calls[at].began_task ? &thread->calls[at] : NULL;
}

void thread_forget_repeats(struct thread *thread)
{
    memset(thread->lock_takes, 0, sizeof thread->lock_takes);
    memset(thread->flag_sets, 0, sizeof thread->flag_sets);
}

struct place thread_place(JNIEnv *env, struct thread *thread)
{
    thread_forget_repeats(thread);
    initializer_refresh(env, thread);
    struct place place = place_here(env, task_has_entries(thread->task));
    /* What is beneath a fork on its stack depends on which thread took it. */
    place.path = thread->task->ticket.is_fork ? facts.sites[place.site].hash : place.path;
    return place;
}

uint64_t ticket_key(JNIEnv *env, jobject task, int pool)
{
    return object_key(task) +
           (pool == 0 || is_a(env, task, CLASS_FUTURE) ? 0 : (uint64_t)pool << 32);
}

bool thread_begin_task(JNIEnv *env, struct thread *thread, jobject task, int pool)
{
    uint64_t key = ticket_key(env, task, pool);
    facts_lock();
    struct object *object = object_find(env, task, key);
    struct task *begun = NULL;
    if (object != NULL && object->ticket.stage != 0) {
        object->ticket.is_started = true;
        begun = task_begin(&object->ticket, thread->task);
    }
    struct stage *stage = &facts.stages[begun != NULL ? begun->stage : 0];
    bool needs_title = begun != NULL && !begun->ticket.is_fork && !stage->is_titling;
    stage->is_titling |= needs_title;
    facts_unlock();
    if (begun == NULL) {
        return false;
    }
    thread_forget_repeats(thread);
    if (needs_title && !stage->has_entries) {
        titling_begin(thread, begun->stage);
    }
    thread->task = begun;
    return true;
}

void thread_end_task(struct thread *thread)
{
    if (thread->titling_stage != 0 && !thread->task->ticket.is_fork) {
        titling_end(thread);
    }
    spin_locks_forget(thread);
    hidden_locks_drop_thrown(thread);
    facts_lock();
    thread->task = task_end(thread->task);
    facts_unlock();
}

void JNICALL on_thread_start(jvmtiEnv *jvmti_env, JNIEnv *env, jthread started)
{
    (void)jvmti_env;
    struct thread *thread = thread_current();
    if (thread != NULL) {
        thread_begin_task(env, thread, started, 0);
    }
}

void JNICALL on_virtual_thread_start(jvmtiEnv *jvmti_env, JNIEnv *env, jthread started)
{
    struct thread *thread = thread_current();
    if (thread != NULL) {
        thread->is_virtual = true;
        on_thread_start(jvmti_env, env, started);
    }
}

static void thread_end(JNIEnv *env, struct thread *thread, jthread ended)
{
    if (thread->task != NULL && !thread->is_worker) {
        uint64_t key = object_key(ended);
        facts_lock();
        task_signal(thread->task, object_add(env, ended, key), true);
        facts_unlock();
    }
    while (thread->task != NULL) {
        thread_end_task(thread);
    }
    (*jvmti)->SetThreadLocalStorage(jvmti, NULL, NULL);
    never_carries = NULL;
    free(thread->calls);
    free(thread);
}

void JNICALL on_thread_end(jvmtiEnv *jvmti_env, JNIEnv *env, jthread ended)
{
    (void)jvmti_env;
    struct thread *thread = thread_current();
    if (thread != NULL) {
        thread_end(env, thread, ended);
    }
}
