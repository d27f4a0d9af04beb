/* Reading the fields of executors and futures. */
#include "jvm/jvm.h"

#include <stdio.h>
#include <string.h>

#define JUC "java/util/concurrent/"

static const char *const known_names[KNOWN_CLASSES] = {
    [CLASS_FUTURE] = JUC "Future",
    [CLASS_FUTURE_TASK] = JUC "FutureTask",
    [CLASS_COMPLETABLE_FUTURE] = JUC "CompletableFuture",
    [CLASS_COMPLETION] = JUC "CompletableFuture$AsynchronousCompletionTask",
    [CLASS_THREAD] = "java/lang/Thread",
    [CLASS_THREAD_POOL] = JUC "ThreadPoolExecutor",
    [CLASS_SCHEDULED_POOL] = JUC "ScheduledThreadPoolExecutor",
    [CLASS_FORK_JOIN_POOL] = JUC "ForkJoinPool",
    [CLASS_EXECUTOR] = JUC "Executor",
    [CLASS_TIME_UNIT] = JUC "TimeUnit",
    [CLASS_REENTRANT_LOCK] = JUC "locks/ReentrantLock",
    [CLASS_READ_LOCK] = JUC "locks/ReentrantReadWriteLock$ReadLock",
    [CLASS_WRITE_LOCK] = JUC "locks/ReentrantReadWriteLock$WriteLock",
    [CLASS_STAMPED_READ_LOCK] = JUC "locks/StampedLock$ReadLockView",
    [CLASS_STAMPED_WRITE_LOCK] = JUC "locks/StampedLock$WriteLockView",
    [CLASS_CONDITION] = JUC "locks/Condition",
    [CLASS_ARRAY] = "[Ljava/lang/Object;",
};

static _Atomic(jclass) known[KNOWN_CLASSES];

/* FindClass would initialise the class, and the common pool reads its settings then. */
static jclass load_class(JNIEnv *env, const char *name)
{
    char dotted[CLASS_NAME_BYTES];
    snprintf(dotted, sizeof dotted, "%s", name);
    for (char *slash = dotted; (slash = strchr(slash, '/')) != NULL;) {
        *slash = '.';
    }
    jclass classes = (*env)->FindClass(env, "java/lang/Class");
    jmethodID for_name = (*env)->GetStaticMethodID(
        env, classes, "forName", "(Ljava/lang/String;ZLjava/lang/ClassLoader;)Ljava/lang/Class;");
    jclass class = (*env)->CallStaticObjectMethod(env, classes, for_name,
                                                  (*env)->NewStringUTF(env, dotted), false, NULL);
    (*env)->ExceptionClear(env);
    return class;
}

void reflect_start(JNIEnv *env)
{
    for (int i = 0; i < KNOWN_CLASSES; i++) {
        (*env)->PushLocalFrame(env, 8);
        known[i] = (*env)->NewGlobalRef(env, load_class(env, known_names[i]));
        (*env)->PopLocalFrame(env, NULL);
    }
}

bool is_a(JNIEnv *env, jobject object, enum known_class class)
{
    return object != NULL && known[class] != NULL &&
           (*env)->IsInstanceOf(env, object, known[class]);
}

void deallocate(void *memory)
{
    (*jvmti)->Deallocate(jvmti, memory);
}

jfieldID find_field(JNIEnv *env, jobject object, const char *name, const char *type)
{
    if (object == NULL) {
        return NULL;
    }
    jclass class = (*env)->GetObjectClass(env, object);
    jfieldID field = (*env)->GetFieldID(env, class, name, type);
    (*env)->ExceptionClear(env);
    (*env)->DeleteLocalRef(env, class);
    return field;
}

jobject object_field(JNIEnv *env, jobject object, const char *name, const char *type)
{
    jfieldID field = find_field(env, object, name, type);
    return field != NULL ? (*env)->GetObjectField(env, object, field) : NULL;
}

jint int_field(JNIEnv *env, jobject object, const char *name)
{
    jfieldID field = find_field(env, object, name, "I");
    return field != NULL ? (*env)->GetIntField(env, object, field) : 0;
}

bool boolean_field(JNIEnv *env, jobject object, const char *name)
{
    jfieldID field = find_field(env, object, name, "Z");
    return field != NULL && (*env)->GetBooleanField(env, object, field);
}

jlong long_field(JNIEnv *env, jobject object, const char *name)
{
    jfieldID field = find_field(env, object, name, "J");
    return field != NULL ? (*env)->GetLongField(env, object, field) : 0;
}

int64_t call_number(JNIEnv *env, jobject object, const char *name, const char *descriptor)
{
    if (object == NULL) {
        return 0;
    }
    jclass class = (*env)->GetObjectClass(env, object);
    jmethodID method = (*env)->GetMethodID(env, class, name, descriptor);
    int64_t result = 0;
    if (method != NULL) {
        result = descriptor[2] == 'J'   ? (*env)->CallLongMethod(env, object, method)
                 : descriptor[2] == 'Z' ? (*env)->CallBooleanMethod(env, object, method)
                                        : (*env)->CallIntMethod(env, object, method);
    }
    (*env)->ExceptionClear(env);
    (*env)->DeleteLocalRef(env, class);
    return result;
}

int64_t unit_to_ns(JNIEnv *env, jobject unit, int64_t amount)
{
    int64_t product = 0;
    if (__builtin_mul_overflow(long_field(env, unit, "scale"), amount, &product)) {
        return amount > 0 ? INT64_MAX : 0;
    }
    return product > 0 ? product : 0;
}

void class_name(jclass class, char name[CLASS_NAME_BYTES])
{
    char *signature = NULL;
    name[0] = '\0';
    if ((*jvmti)->GetClassSignature(jvmti, class, &signature, NULL) == JVMTI_ERROR_NONE) {
        snprintf(name, CLASS_NAME_BYTES, "%.*s", (int)strcspn(signature + 1, ";"), signature + 1);
        deallocate(signature);
    }
}

void object_class_name(JNIEnv *env, jobject object, char name[CLASS_NAME_BYTES])
{
    name[0] = '\0';
    if (object != NULL) {
        jclass class = (*env)->GetObjectClass(env, object);
        class_name(class, name);
        (*env)->DeleteLocalRef(env, class);
    }
}

uint64_t object_key(jobject object)
{
    jint hash = 0;
    (*jvmti)->GetObjectHashCode(jvmti, object, &hash);
    return (uint32_t)hash;
}

bool future_is_done(JNIEnv *env, jobject future)
{
    if (is_a(env, future, CLASS_COMPLETABLE_FUTURE)) {
        return object_field(env, future, "result", "Ljava/lang/Object;") != NULL;
    }
    return is_a(env, future, CLASS_FUTURE) && call_number(env, future, "isDone", "()Z") != 0;
}
