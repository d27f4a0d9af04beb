/* Finds the application's code inside the wrappers that a task is submitted in. */
#include "jvm/jvm.h"

#include <stdlib.h>
#include <string.h>

#define JUC "java/util/concurrent/"
#define MAX_WRAPPERS 4
#define ACC_STATIC 0x8

/* The field in which each of the JDK's wrappers keeps the task that it wraps. */
static const struct {
    const char *name, *type;
} wrapped[] = {
    {"callable", "L" JUC "Callable;"},    {"task", "Ljava/lang/Runnable;"},
    {"runnable", "Ljava/lang/Runnable;"}, {"fn", "Ljava/util/function/Supplier;"},
    {"fn", "Ljava/lang/Runnable;"},       {"target", "Ljava/lang/Runnable;"},
    {"task", "L" JUC "Future;"},
};

struct task_class {
    jweak class;
    jfieldID inner; /* NULL if it is no wrapper */
    bool is_specific;
};

/* Each struct task_class, by its class's hash. Under the facts' lock. */
static struct map classes;

static bool may_be_a_task(const char *type)
{
    return strstr(type, "Runnable;") != NULL || strstr(type, "Callable;") != NULL ||
           strstr(type, "/function/") != NULL || strstr(type, "java/lang/Object;") != NULL ||
           strstr(type, "/reflect/") != NULL;
}

static bool has_task_field(jclass class)
{
    jint count = 0;
    jfieldID *fields = NULL;
    bool has_one = (*jvmti)->GetClassFields(jvmti, class, &count, &fields) != JVMTI_ERROR_NONE;
    for (jint i = 0; i < count && !has_one; i++) {
        jint access = 0;
        char *type = NULL;
        (*jvmti)->GetFieldModifiers(jvmti, class, fields[i], &access);
        (*jvmti)->GetFieldName(jvmti, class, fields[i], NULL, &type, NULL);
        has_one = (access & ACC_STATIC) == 0 && (type == NULL || may_be_a_task(type));
        deallocate(type);
    }
    deallocate(fields);
    return has_one;
}

static struct task_class examine(JNIEnv *env, jobject task, jclass class)
{
    struct task_class known = {0};
    char name[CLASS_NAME_BYTES];
    class_name(class, name);
    bool may_wrap = strncmp(name, "java/", 5) == 0 || is_a(env, task, CLASS_FUTURE_TASK);
    for (size_t i = 0; may_wrap && known.inner == NULL && i < sizeof wrapped / sizeof *wrapped;
         i++) {
        known.inner = find_field(env, task, wrapped[i].name, wrapped[i].type);
    }
    char *lambda = strstr(name, "$$Lambda");
    if (lambda != NULL) {
        *lambda = '\0';
    }
    known.is_specific = origin_of_class(name) == CODE_APPLICATION && !has_task_field(class);
    return known;
}

static struct task_class find_class(JNIEnv *env, jobject task, jclass class, uint64_t hash)
{
    facts_lock();
    const struct task_class *cached = (struct task_class *)(uintptr_t)map_get(&classes, hash);
    facts_unlock();
    /* Two classes may have one hash, and a field of one must never be read from the other. */
    if (cached != NULL && (*env)->IsSameObject(env, cached->class, class)) {
        return *cached;
    }
    struct task_class known = examine(env, task, class);
    struct task_class *kept = cached == NULL ? malloc(sizeof *kept) : NULL;
    if (kept != NULL) {
        *kept = known;
        kept->class = (*env)->NewWeakGlobalRef(env, class);
        facts_lock();
        if (!map_put(&classes, hash, (uintptr_t)kept)) {
            free(kept);
        }
        facts_unlock();
    }
    return known;
}

struct task_type task_type(JNIEnv *env, jobject task)
{
    struct task_type type = {0};
    for (int depth = 0; task != NULL && depth < MAX_WRAPPERS; depth++) {
        jclass class = (*env)->GetObjectClass(env, task);
        type.hash = object_key(class);
        struct task_class known = find_class(env, task, class, type.hash);
        type.is_specific = known.is_specific;
        task = known.inner != NULL ? (*env)->GetObjectField(env, task, known.inner) : NULL;
    }
    return type;
}
