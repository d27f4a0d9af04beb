/* Reading the fields of executors and futures. No value of the application's is ever read. */
#include "jvm/jvm.h"

#include <stdio.h>
#include <string.h>

#define JUC "java/util/concurrent/"
#define MAX_WRAPPERS 4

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
    [CLASS_CONDITION] = JUC "locks/Condition",
    [CLASS_ARRAY] = "[Ljava/lang/Object;",
};

static _Atomic(jclass) known[KNOWN_CLASSES];

/* The field in which each of the JDK's wrappers keeps the task that it wraps. */
static const struct {
    const char *name, *type;
} wrapped[] = {
    {"callable", "L" JUC "Callable;"},    {"task", "Ljava/lang/Runnable;"},
    {"runnable", "Ljava/lang/Runnable;"}, {"fn", "Ljava/util/function/Supplier;"},
    {"fn", "Ljava/lang/Runnable;"},       {"target", "Ljava/lang/Runnable;"},
    {"task", "L" JUC "Future;"},
};

/* By a class's hash: 1 more than its row in `wrapped`, or NOT_A_WRAPPER. Under the facts' lock. */
static struct map wrappers;
#define NOT_A_WRAPPER 99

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

static jfieldID find_field(JNIEnv *env, jobject object, const char *name, const char *type)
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

static uint64_t find_wrapping(JNIEnv *env, jobject task)
{
    char name[CLASS_NAME_BYTES];
    object_class_name(env, task, name);
    bool may_wrap = strncmp(name, "java/", 5) == 0 || is_a(env, task, CLASS_FUTURE_TASK);
    for (size_t i = 0; may_wrap && i < sizeof wrapped / sizeof *wrapped; i++) {
        if (find_field(env, task, wrapped[i].name, wrapped[i].type) != NULL) {
            return i + 1;
        }
    }
    return NOT_A_WRAPPER;
}

uint64_t task_type(JNIEnv *env, jobject task)
{
    uint64_t type = 0;
    for (int depth = 0; task != NULL && depth < MAX_WRAPPERS; depth++) {
        jclass class = (*env)->GetObjectClass(env, task);
        type = object_key(class);
        (*env)->DeleteLocalRef(env, class);
        facts_lock();
        uint64_t row = map_get(&wrappers, type);
        facts_unlock();
        if (row == 0) {
            row = find_wrapping(env, task);
            facts_lock();
            map_put(&wrappers, type, row);
            facts_unlock();
        }
        task = row == NOT_A_WRAPPER
                   ? NULL
                   : object_field(env, task, wrapped[row - 1].name, wrapped[row - 1].type);
    }
    return type;
}

bool future_is_done(JNIEnv *env, jobject future)
{
    if (is_a(env, future, CLASS_COMPLETABLE_FUTURE)) {
        return object_field(env, future, "result", "Ljava/lang/Object;") != NULL;
    }
    return is_a(env, future, CLASS_FUTURE) && call_number(env, future, "isDone", "()Z") != 0;
}
