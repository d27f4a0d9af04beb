/* Describes the objects that the rules lead to, nearest first. It reads fields as they are, with
 * no lock and no call into Java. */
#include "session.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MAX_OBJECTS 500000
#define MAX_WRAPPERS 12
#define SHALLOW_ELEMENTS 256
#define TEXT_CHARACTERS 200

int64_t object_meet(struct session *session, jobject object, struct path path, bool only_if_ruled)
{
    int64_t class_index = object != NULL ? class_index_of(session, object) : -1;
    if (class_index < 0 || (only_if_ruled && session->classes[class_index].rule < 0)) {
        return 0;
    }
    jlong tag = 0;
    (*session->jvmti)->GetTag(session->jvmti, object, &tag);
    if (tag < 0) {
        return 0; /* a class */
    }
    if (tag >> ID_BITS == session->look) {
        return tag & ID_MASK;
    }
    struct visit visit = {NULL, tag != 0 ? tag & ID_MASK : ++session->last_id, (size_t)class_index,
                          path};
    if (session->visit_count < MAX_OBJECTS && !ferror(session->out) &&
        session_grow(session, (void **)&session->visits, session->visit_count, sizeof visit)) {
        visit.object = (*session->jni)->NewGlobalRef(session->jni, object);
    }
    if (visit.object == NULL) {
        session->is_partial = true;
        return visit.id;
    }
    (*session->jvmti)->SetTag(session->jvmti, object, (session->look << ID_BITS) | visit.id);
    session->visits[session->visit_count++] = visit;
    return visit.id;
}

void objects_meet_tagged(struct session *session, const jlong *tags, size_t count)
{
    jint found = 0;
    jobject *objects = NULL;
    if (count > 0) {
        jvmtiEnv *jvmti = session->jvmti;
        (*jvmti)->GetObjectsWithTags(jvmti, (jint)count, tags, &found, &objects, NULL);
    }
    for (jint i = 0; i < found; i++) {
        object_meet(session, objects[i], (struct path){0}, true);
        (*session->jni)->DeleteLocalRef(session->jni, objects[i]);
    }
    session_deallocate(session, objects);
}

static void describe_text(struct session *session, const char *name, jstring string)
{
    JNIEnv *jni = session->jni;
    char text[3 * TEXT_CHARACTERS + 1] = "";
    jsize length = (*jni)->GetStringLength(jni, string);
    (*jni)->GetStringUTFRegion(jni, string, 0, length < TEXT_CHARACTERS ? length : TEXT_CHARACTERS,
                               text);
    (*jni)->ExceptionCheck(jni); /* there is none, but -Xcheck:jni wants the question asked */
    fprintf(session->out, "S %s ", name);
    session_write_text(session, text);
    fputc('\n', session->out);
}

static bool is_string(struct session *session, jobject object)
{
    int64_t index = class_index_of(session, object);
    return index >= 0 && strcmp(session->classes[index].name, "java.lang.String") == 0;
}

static void describe_cut(struct session *session)
{
    fputs("N cut 1\n", session->out);
}

static void describe_reference(struct session *session, const struct visit *visit,
                               const struct field *field)
{
    if (!field->is_named && visit->path.wrappers == MAX_WRAPPERS) {
        return;
    }
    jobject value = (*session->jni)->GetObjectField(session->jni, visit->object, field->id);
    if (value == NULL) {
        return;
    }
    /* Only a thread's or a method's name is text that leaves the JVM. */
    if (field->is_named && strcmp(field->name, "name") == 0 && is_string(session, value)) {
        describe_text(session, field->name, value);
    } else if (field->is_line && visit->path.links >= session->reach) {
        describe_cut(session);
    } else {
        const struct path path = {field->is_named ? 0 : visit->path.wrappers + 1,
                                  field->is_line ? visit->path.links + 1 : 0};
        int64_t id = object_meet(session, value, path, !field->is_named);
        if (id != 0) {
            fprintf(session->out, "%c %s %" PRId64 "\n", field->is_named ? 'R' : 'W', field->name,
                    id);
        }
    }
    (*session->jni)->DeleteLocalRef(session->jni, value);
}

static void describe_field(struct session *session, const struct visit *visit,
                           const struct field *field)
{
    JNIEnv *jni = session->jni;
    int64_t number = 0;
    switch (field->type) {
    case 'I':
        number = (*jni)->GetIntField(jni, visit->object, field->id);
        break;
    case 'J':
        number = (*jni)->GetLongField(jni, visit->object, field->id);
        break;
    case 'Z':
        number = (*jni)->GetBooleanField(jni, visit->object, field->id);
        break;
    case 'L':
    case '[':
        describe_reference(session, visit, field);
        return;
    default:
        return;
    }
    fprintf(session->out, "N %s %" PRId64 "\n", field->name, number);
}

static void describe_elements(struct session *session, const struct visit *visit)
{
    JNIEnv *jni = session->jni;
    jsize length = (*jni)->GetArrayLength(jni, visit->object);
    fprintf(session->out, "N length %d\n", (int)length);
    int left = visit->path.links > 0 ? session->reach : length;
    for (jsize i = 0; i < length && (session->is_deep || i < SHALLOW_ELEMENTS); i++) {
        if (left == 0) {
            describe_cut(session);
            return;
        }
        jobject element = (*jni)->GetObjectArrayElement(jni, visit->object, i);
        (*jni)->ExceptionCheck(jni);
        if (element != NULL) {
            fprintf(session->out, "R [] %" PRId64 "\n",
                    object_meet(session, element, (struct path){0}, false));
            (*jni)->DeleteLocalRef(jni, element);
            left--;
        }
    }
}

static void describe(struct session *session, const struct visit *visit)
{
    /* A copy, because meeting a new class moves the array. */
    const struct class_info info = session->classes[visit->class_index];
    if (info.told_in != session->look) {
        session->classes[visit->class_index].told_in = session->look;
        fprintf(session->out, "C %zu %d ", visit->class_index + 1, info.rule);
        session_write_text(session, info.name);
        fputc('\n', session->out);
        if (info.body != NULL) {
            fprintf(session->out, "B %zu ", visit->class_index + 1);
            session_write_text(session, info.body);
            fputc('\n', session->out);
        }
    }
    fprintf(session->out, "O %" PRId64 " %zu\n", visit->id, visit->class_index + 1);
    if (info.name[0] == '[' && info.name[1] == 'L') {
        describe_elements(session, visit);
    }
    for (size_t i = 0; i < info.field_count; i++) {
        if (session->is_deep || !info.fields[i].is_deep) {
            describe_field(session, visit, &info.fields[i]);
        }
    }
}

void objects_describe(struct session *session)
{
    for (size_t i = 0; i < session->visit_count; i++) {
        const struct visit visit = session->visits[i];
        describe(session, &visit);
        (*session->jni)->DeleteGlobalRef(session->jni, visit.object);
    }
    free(session->visits);
    session->visits = NULL;
    session->visit_count = 0;
}
