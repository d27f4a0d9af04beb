/* Works out, once for each class, which rule applies to it and which of its fields to read. It
 * starts from objects, so it never loads or initializes a class. */
#include "methods.h"

#include <stdlib.h>
#include <string.h>

#define ACC_STATIC 0x0008
#define WORD_BYTES 256

/* Takes "Ljava/lang/Thread;". */
static char *name_from_signature(const char *signature)
{
    bool is_class = signature[0] == 'L';
    char *name = is_class ? strndup(signature + 1, strlen(signature) - 2) : strdup(signature);
    for (char *slash = name; name != NULL && (slash = strchr(slash, '/')) != NULL;) {
        *slash = '.';
    }
    return name;
}

char *class_name(struct session *session, jclass klass)
{
    char *signature = NULL;
    if ((*session->jvmti)->GetClassSignature(session->jvmti, klass, &signature, NULL) != 0) {
        return NULL;
    }
    char *name = name_from_signature(signature);
    session_deallocate(session, signature);
    return name;
}

static int own_rule(struct session *session, jclass klass)
{
    char *name = class_name(session, klass);
    int rule = name != NULL ? session->rule_count - 1 : -1;
    while (rule >= 0 && strcmp(session->rules[rule].class_name, name) != 0) {
        rule--;
    }
    free(name);
    return rule;
}

static bool lists(const struct rule *rule, const char *mark, const char *field)
{
    char word[WORD_BYTES];
    snprintf(word, sizeof word, " %s%s ", mark, field);
    return strstr(rule->fields, word) != NULL;
}

/* Goes through the class, its superclasses and all their interfaces. */
static void apply_rules(struct session *session, jclass klass, int *first_rule, bool *is_task)
{
    int rule = own_rule(session, klass);
    if (rule >= 0) {
        *first_rule = *first_rule < 0 || rule < *first_rule ? rule : *first_rule;
        *is_task |= lists(&session->rules[rule], "", "*");
    }
    jint count = 0;
    jclass *interfaces = NULL;
    (*session->jvmti)->GetImplementedInterfaces(session->jvmti, klass, &count, &interfaces);
    for (jint i = 0; i < count; i++) {
        apply_rules(session, interfaces[i], first_rule, is_task);
        (*session->jni)->DeleteLocalRef(session->jni, interfaces[i]);
    }
    session_deallocate(session, interfaces);
    jclass parent = (*session->jni)->GetSuperclass(session->jni, klass);
    if (parent != NULL) {
        apply_rules(session, parent, first_rule, is_task);
        (*session->jni)->DeleteLocalRef(session->jni, parent);
    }
}

/* Returns whether the rule names the field at all. */
static bool read_marks(const struct rule *rule, const char *name, struct field *field)
{
    const bool is_both = lists(rule, "+>", name);
    field->is_deep = is_both || lists(rule, "+", name);
    field->is_line = is_both || lists(rule, ">", name);
    return field->is_deep || field->is_line || lists(rule, "", name);
}

/* Without a rule, every reference is read, since any may be to a wrapped task. */
static void consider_field(struct session *session, struct class_info *info, jclass klass,
                           jfieldID id, const struct rule *rule)
{
    jvmtiEnv *jvmti = session->jvmti;
    jint modifiers = 0;
    char *name = NULL;
    char *signature = NULL;
    if ((*jvmti)->GetFieldModifiers(jvmti, klass, id, &modifiers) != 0 ||
        (modifiers & ACC_STATIC) != 0 ||
        (*jvmti)->GetFieldName(jvmti, klass, id, &name, &signature, NULL) != 0) {
        return;
    }
    struct field field = {.id = id, .type = signature[0], .is_named = rule != NULL};
    bool is_wanted = rule != NULL ? read_marks(rule, name, &field) : field.type == 'L';
    if (is_wanted &&
        session_grow(session, (void **)&info->fields, info->field_count, sizeof field)) {
        field.name = rule != NULL ? strdup(name) : name_from_signature(signature);
        info->fields[info->field_count] = field;
        info->field_count += field.name != NULL;
    }
    session_deallocate(session, name);
    session_deallocate(session, signature);
}

static void list_fields(struct session *session, struct class_info *info, jclass klass,
                        bool is_task)
{
    for (; klass != NULL; klass = (*session->jni)->GetSuperclass(session->jni, klass)) {
        int rule = own_rule(session, klass);
        jint count = 0;
        jfieldID *ids = NULL;
        if (rule >= 0 || is_task) {
            (*session->jvmti)->GetClassFields(session->jvmti, klass, &count, &ids);
        }
        for (jint i = 0; i < count; i++) {
            consider_field(session, info, klass, ids[i], rule >= 0 ? &session->rules[rule] : NULL);
        }
        session_deallocate(session, ids);
    }
}

static bool learn(struct session *session, jclass klass)
{
    struct class_info info = {.name = class_name(session, klass), .rule = -1};
    if (info.name == NULL ||
        !session_grow(session, (void **)&session->classes, session->class_count, sizeof info)) {
        free(info.name);
        return false;
    }
    bool is_task = false;
    apply_rules(session, klass, &info.rule, &is_task);
    list_fields(session, &info, klass, is_task);
    if (is_task && strstr(info.name, "$$Lambda") != NULL) {
        info.body = method_of_lambda(session, klass);
    }
    session->classes[session->class_count++] = info;
    return true;
}

/* A class's tag is minus its number. Nothing here keeps the class from being unloaded. */
int64_t class_index_of(struct session *session, jobject object)
{
    jclass klass = (*session->jni)->GetObjectClass(session->jni, object);
    jlong tag = 0;
    (*session->jvmti)->GetTag(session->jvmti, klass, &tag);
    if (tag >= 0 && learn(session, klass)) {
        tag = -(jlong)session->class_count;
        (*session->jvmti)->SetTag(session->jvmti, klass, tag);
    }
    (*session->jni)->DeleteLocalRef(session->jni, klass);
    return tag < 0 ? -tag - 1 : -1;
}

void classes_free(struct session *session)
{
    for (size_t i = 0; i < session->class_count; i++) {
        for (size_t k = 0; k < session->classes[i].field_count; k++) {
            free(session->classes[i].fields[k].name);
        }
        free(session->classes[i].fields);
        free(session->classes[i].name);
        free(session->classes[i].body);
    }
    free(session->classes);
}
