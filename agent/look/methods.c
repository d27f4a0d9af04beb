/* Reads the code of loaded methods. */
#include "methods.h"

#include <stdlib.h>

/* The JVM does not give an agent the exception handlers. */
static struct output read_code(struct session *session, jmethodID method)
{
    struct output attribute = {0};
    jint length = 0;
    unsigned char *code = NULL;
    (*session->jvmti)->GetBytecodes(session->jvmti, method, &length, &code);
    put(&attribute, 4, 0);
    put(&attribute, 4, (uint32_t)length);
    put_bytes(&attribute, code, (size_t)length);
    put(&attribute, 2, 0);
    session_deallocate(session, code);
    return attribute;
}

static struct output read_constants(struct session *session, jclass klass)
{
    struct output pool = {0};
    jint count = 0;
    jint length = 0;
    unsigned char *entries = NULL;
    (*session->jvmti)->GetConstantPool(session->jvmti, klass, &count, &length, &entries);
    put(&pool, 2, (uint32_t)count);
    put_bytes(&pool, entries, (size_t)length);
    session_deallocate(session, entries);
    return pool;
}

static struct input written(const struct output *out)
{
    return (struct input){out->bytes, out->bytes + (out->failed ? 0 : out->length), false};
}

bool method_read(struct session *session, jclass klass, jmethodID id, struct method *method)
{
    method->code_bytes = read_code(session, id);
    method->constant_bytes = read_constants(session, klass);
    method->attribute = written(&method->code_bytes);
    method->body = read_body(NULL, &method->constants, method->attribute);
    struct input entries = written(&method->constant_bytes);
    return constants_read(&method->constants, &entries);
}

void method_free(struct method *method)
{
    constants_free(&method->constants);
    free(method->code_bytes.bytes);
    free(method->constant_bytes.bytes);
}

/* Its calls into java.lang only box and unbox. */
static char *first_callee(const struct body *body)
{
    for (size_t pc = 0; pc < input_length(body->code); pc = next_pc(body, pc)) {
        if (!is_call(opcode_at(body, pc))) {
            continue;
        }
        const struct member callee = callee_at(body, pc);
        if (!text_starts(callee.owner, "java/lang/") && !text_is(callee.name, "<init>")) {
            char *name = NULL;
            return asprintf(&name, "%.*s.%.*s", (int)callee.owner.length, callee.owner.at,
                            (int)callee.name.length, callee.name.at) < 0
                       ? NULL
                       : name;
        }
    }
    return NULL;
}

char *method_of_lambda(struct session *session, jclass klass)
{
    jint count = 0;
    jmethodID *ids = NULL;
    (*session->jvmti)->GetClassMethods(session->jvmti, klass, &count, &ids);
    char *name = NULL;
    for (jint i = 0; i < count && name == NULL; i++) {
        struct method method;
        name = method_read(session, klass, ids[i], &method) ? first_callee(&method.body) : NULL;
        method_free(&method);
    }
    session_deallocate(session, ids);
    return name;
}
