/* The entry point of the library that `lifeguard record` has each JVM load.
 *
 * It adds calls to the JDK's executors, futures and synchronisers, and to the application's locks,
 * as their classes load. Whatever goes wrong here, the JVM goes on, and the log says what is
 * missing. */
#include "jvm/jvm.h"

#include "jvm/rewrite/class_file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FIRST_JDK 11
/* The place of can_support_virtual_threads, which older headers lack. */
#define VIRTUAL_THREADS_BIT 44
/* They lack these events too. */
#define VIRTUAL_THREAD_START 87
#define VIRTUAL_THREAD_END 88

jvmtiEnv *jvmti;
int jdk_release;

static void note_gap(const char *predicate, const char *subject)
{
    char text[2 * CLASS_NAME_BYTES];
    snprintf(text, sizeof text, "%s%s", subject, predicate);
    facts_lock();
    fact_gap(text);
    facts_unlock();
}

static void JNICALL on_class_file(jvmtiEnv *jvmti_env, JNIEnv *env, jclass redefined,
                                  jobject loader, const char *name, jobject domain, jint length,
                                  const unsigned char *bytes, jint *new_length,
                                  unsigned char **new_bytes)
{
    (void)jvmti_env;
    (void)redefined;
    if (name == NULL) {
        return;
    }
    note_warming_up();
    bool is_application =
        loader != NULL && origin_of_new_class(env, name, domain) == CODE_APPLICATION;
    if (!is_application && hooks_for_class((struct text){name, strlen(name)}) == NULL) {
        return;
    }
    struct output out = {0};
    enum rewritten result =
        class_rewrite((struct input){bytes, bytes + length, false}, is_application, &out);
    if (result == CLASS_REWRITTEN &&
        (*jvmti)->Allocate(jvmti, (jlong)out.length, new_bytes) == JVMTI_ERROR_NONE) {
        memcpy(*new_bytes, out.bytes, out.length);
        *new_length = (jint)out.length;
    } else if (result != CLASS_UNCHANGED) {
        note_gap(" has no room for the recorder's calls, so its locks were not seen.", name);
    }
    free(out.bytes);
}

static void hook_loaded_classes(JNIEnv *env)
{
    jint count = 0;
    jclass *classes = NULL;
    (*env)->PushLocalFrame(env, 4096);
    (*jvmti)->GetLoadedClasses(jvmti, &count, &classes);
    jint hooked = 0;
    for (jint i = 0; i < count; i++) {
        char name[CLASS_NAME_BYTES];
        class_name(classes[i], name);
        if (hooks_for_class((struct text){name, strlen(name)}) != NULL) {
            classes[hooked++] = classes[i];
        }
    }
    if (hooked > 0 && (*jvmti)->RetransformClasses(jvmti, hooked, classes) != JVMTI_ERROR_NONE) {
        note_gap(" refused the recorder's changes to its own classes.", "A JVM");
    }
    deallocate(classes);
    (*env)->PopLocalFrame(env, NULL);
}

static void *keep(void *env, void *object)
{
    return (*(JNIEnv *)env)->NewWeakGlobalRef(env, object);
}

static bool matches(void *env, void *identity, void *object)
{
    return (*(JNIEnv *)env)->IsSameObject(env, identity, object);
}

static void drop(void *env, void *identity)
{
    (*(JNIEnv *)env)->DeleteWeakGlobalRef(env, identity);
}

static void enable(jvmtiEvent event)
{
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, event, NULL);
}

static void JNICALL on_start(jvmtiEnv *jvmti_env, JNIEnv *env, jthread current)
{
    (void)jvmti_env;
    (void)current;
    static const struct identities weak_references = {keep, matches, drop};
    objects_identify_by(&weak_references);
    if (!hooks_define(env)) {
        note_gap(" refused the recorder's class.", "A JVM");
        return;
    }
    enable(JVMTI_EVENT_CLASS_FILE_LOAD_HOOK);
    hook_loaded_classes(env);
    reflect_start(env);
    enable(JVMTI_EVENT_THREAD_START);
    enable(JVMTI_EVENT_THREAD_END);
    enable(JVMTI_EVENT_MONITOR_CONTENDED_ENTER);
    enable(JVMTI_EVENT_MONITOR_CONTENDED_ENTERED);
    if (jdk_release >= FIRST_JDK_WITH_VIRTUAL_THREADS) {
        enable((jvmtiEvent)VIRTUAL_THREAD_START);
        enable((jvmtiEvent)VIRTUAL_THREAD_END);
    }
    watchdog_start();
}

static void JNICALL on_death(jvmtiEnv *jvmti_env, JNIEnv *env)
{
    (void)jvmti_env;
    (void)env;
    facts_lock();
    watchdog_doubt_unfinished();
    facts_flush();
    facts_unlock();
}

static bool add_capabilities(void)
{
    jvmtiCapabilities wanted = {
        .can_tag_objects = 1,
        .can_get_bytecodes = 1,
        .can_get_synthetic_attribute = 1,
        .can_get_source_file_name = 1,
        .can_get_line_numbers = 1,
        .can_generate_method_entry_events = 1,
        .can_generate_monitor_events = 1,
        .can_retransform_classes = 1,
    };
    if (jdk_release >= FIRST_JDK_WITH_VIRTUAL_THREADS) {
        ((unsigned char *)&wanted)[VIRTUAL_THREADS_BIT / 8] |= 1U << VIRTUAL_THREADS_BIT % 8;
    }
    return (*jvmti)->AddCapabilities(jvmti, &wanted) == JVMTI_ERROR_NONE;
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    (void)options;
    (void)reserved;
    /* A build tool may pass the option on as well as the variable that holds it. */
    if (jvmti != NULL || !facts_open()) {
        return JNI_OK;
    }
    jint version = 0;
    if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) == JNI_OK) {
        (*jvmti)->GetVersionNumber(jvmti, &version);
    }
    jdk_release = (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR;
    if (jdk_release < FIRST_JDK || !add_capabilities()) {
        note_gap(" could not be recorded; it takes JDK 11 or later.", "A JVM");
        return JNI_OK;
    }
    union {
        jvmtiEventCallbacks named;
        jvmtiEventThreadStart numbered[VIRTUAL_THREAD_END + 1 - JVMTI_MIN_EVENT_TYPE_VAL];
    } callbacks;
    memset(&callbacks, 0, sizeof callbacks);
    callbacks.named = (jvmtiEventCallbacks){
        .VMInit = on_start,
        .VMDeath = on_death,
        .ThreadStart = on_thread_start,
        .ThreadEnd = on_thread_end,
        .ClassFileLoadHook = on_class_file,
        .MethodEntry = on_method_entry,
        .MonitorContendedEnter = on_monitor_contended,
        .MonitorContendedEntered = on_monitor_entered,
    };
    callbacks.numbered[VIRTUAL_THREAD_START - JVMTI_MIN_EVENT_TYPE_VAL] = on_virtual_thread_start;
    callbacks.numbered[VIRTUAL_THREAD_END - JVMTI_MIN_EVENT_TYPE_VAL] = on_thread_end;
    (*jvmti)->SetEventCallbacks(jvmti, &callbacks.named, sizeof callbacks);
    enable(JVMTI_EVENT_VM_INIT);
    enable(JVMTI_EVENT_VM_DEATH);
    return JNI_OK;
}
