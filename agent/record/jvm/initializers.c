/* Knows which of the application's static initializers a thread is in.
 *
 * Only an initializer's start has a hook. The thread's whole stack is then read at each step, until
 * no initializer is left on it. */
#include "jvm/jvm.h"

void initializer_refresh(JNIEnv *env, struct thread *thread)
{
    int site = thread->may_be_initializing ? initializer_here(env) : 0;
    thread->may_be_initializing = site != 0;
    if (thread->task != NULL) {
        thread->task->initializer = site;
    }
}

static void initializer_enter(const struct event *event)
{
    event->thread->may_be_initializing = true;
}

const struct handler initializer_handlers[HOOK_COUNT] = {
    [HOOK_INITIALIZER] = {initializer_enter, NULL},
};
