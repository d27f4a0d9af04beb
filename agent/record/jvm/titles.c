/* Names a stage after the first method of the application's that its first task enters.
 *
 * Proxies and decorators hide that method from the submitter. So the JVM reports each method that
 * this one thread enters, which is slow, and stops as soon as the name is known. */
#include "jvm/jvm.h"

#define MAX_METHODS 20000
/* A lambda with no more code than this only passes its arguments on. */
#define FORWARDING_BYTES 20

static void report_methods(jvmtiEventMode mode)
{
    jthread current = NULL;
    if ((*jvmti)->GetCurrentThread(jvmti, &current) == JVMTI_ERROR_NONE && current != NULL) {
        (*jvmti)->SetEventNotificationMode(jvmti, mode, JVMTI_EVENT_METHOD_ENTRY, current);
    }
}

void titling_begin(struct thread *thread, int stage)
{
    if (thread->titling_stage == 0) {
        thread->titling_stage = stage;
        thread->titling_budget = MAX_METHODS;
        report_methods(JVMTI_ENABLE);
    }
}

void titling_end(struct thread *thread)
{
    thread->titling_stage = 0;
    report_methods(JVMTI_DISABLE);
}

static bool only_forwards(jmethodID method)
{
    jlocation start = 0;
    jlocation end = 0;
    return (*jvmti)->GetMethodLocation(jvmti, method, &start, &end) == JVMTI_ERROR_NONE &&
           end < FORWARDING_BYTES;
}

void JNICALL on_method_entry(jvmtiEnv *jvmti_env, JNIEnv *env, jthread current, jmethodID method)
{
    (void)jvmti_env;
    (void)current;
    struct thread *thread = thread_current();
    if (thread == NULL || thread->titling_stage == 0 || thread->is_busy) {
        return;
    }
    struct method_facts known = method_facts(env, method);
    bool is_final = --thread->titling_budget == 0;
    if (known.origin == CODE_APPLICATION && !known.is_synthetic && !known.is_initializer &&
        !known.is_constructor) {
        int site = site_at(env, method, -1);
        facts_lock();
        facts.stages[thread->titling_stage].log.title = site;
        fact_write(LOG_STAGE, thread->titling_stage);
        facts_unlock();
        is_final |= !known.is_lambda || !only_forwards(method);
    }
    if (is_final) {
        titling_end(thread);
    }
}
