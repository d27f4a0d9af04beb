/* Names pools after their threads, and permits and locks after the fields that hold them. */
#include "jvm/jvm.h"

#include <stdio.h>
#include <string.h>

#define ACC_STATIC 0x8

void set_name(int id, const char *name)
{
    facts_lock();
    snprintf(facts.resources[id].name, NAME_BYTES, "%.63s", name);
    fact_write(LOG_RESOURCE, id);
    facts_unlock();
}

static const char *simple_name(const char *class)
{
    const char *slash = strrchr(class, '/');
    return slash != NULL ? slash + 1 : class;
}

bool name_after_field(JNIEnv *env, int id, jobject object, jmethodID method)
{
    jclass class = NULL;
    jint count = 0;
    jfieldID *fields = NULL;
    if (method == NULL ||
        (*jvmti)->GetMethodDeclaringClass(jvmti, method, &class) != JVMTI_ERROR_NONE ||
        (*jvmti)->GetClassFields(jvmti, class, &count, &fields) != JVMTI_ERROR_NONE) {
        return false;
    }
    bool is_found = false;
    for (jint i = 0; i < count && !is_found; i++) {
        jint access = 0;
        char *name = NULL;
        char *type = NULL;
        (*jvmti)->GetFieldModifiers(jvmti, class, fields[i], &access);
        (*jvmti)->GetFieldName(jvmti, class, fields[i], &name, &type, NULL);
        if ((access & ACC_STATIC) != 0 && type != NULL && type[0] == 'L') {
            jobject value = (*env)->GetStaticObjectField(env, class, fields[i]);
            is_found = (*env)->IsSameObject(env, value, object);
            (*env)->DeleteLocalRef(env, value);
        }
        if (is_found) {
            char owner[CLASS_NAME_BYTES];
            char whole[2 * CLASS_NAME_BYTES];
            class_name(class, owner);
            snprintf(whole, sizeof whole, "%s.%s", simple_name(owner), name);
            set_name(id, whole);
        }
        deallocate(name);
        deallocate(type);
    }
    deallocate(fields);
    return is_found;
}

static bool drop_suffix(char *name, const char *suffix)
{
    size_t length = strlen(name);
    bool has_suffix =
        length > strlen(suffix) && strcmp(name + length - strlen(suffix), suffix) == 0;
    name[has_suffix ? length - strlen(suffix) : length] = '\0';
    return has_suffix;
}

static void drop_trailing(char *name, const char *characters)
{
    for (size_t end = strlen(name); end > 1 && strchr(characters, name[end - 1]) != NULL; end--) {
        name[end - 1] = '\0';
    }
}

void drop_thread_number(char *name)
{
    drop_trailing(name, "0123456789");
    drop_trailing(name, "-_ #.");
    if (!drop_suffix(name, "-thread")) {
        drop_suffix(name, "-worker");
    }
}

void pool_name_after_thread(int pool)
{
    facts_lock();
    bool is_named = pool == 0 || facts.resources[pool].name[0] != '\0';
    facts_unlock();
    jvmtiThreadInfo info;
    if (is_named || (*jvmti)->GetThreadInfo(jvmti, NULL, &info) != JVMTI_ERROR_NONE) {
        return;
    }
    drop_thread_number(info.name);
    /* A server's threads are named after its port, or a hash, which changes from run to run. */
    const char *name = strncmp(info.name, "http-", 5) == 0 ? "http"
                       : strncmp(info.name, "qtp", 3) == 0 ? "jetty"
                                                           : info.name;
    set_name(pool, name[0] != '\0' ? name : "pool");
    deallocate(info.name);
}
