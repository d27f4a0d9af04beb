/* Walks a class's methods, and writes the code that each hook needs. */
#include "jvm/rewrite/class_file.h"

#include "jvm/rewrite/emit.h"

#include <stdlib.h>

#define MAGIC 0xcafebabe
#define FIRST_VERSION_WITH_CLASS_CONSTANTS 49
#define FIRST_VERSION_WITH_FRAMES 50
#define GETTER_BYTES 48

static void put_method_enter(const struct method *method, struct output *out)
{
    if (!method->is_static) {
        put_local(out, OP_ALOAD, 0);
    } else if (method->hook == HOOK_MONITOR) {
        put(out, 1, OP_LDC_W);
        put(out, 2, method->class->index);
    } else {
        put(out, 1, OP_ACONST_NULL);
    }
    put_enter(method->class, method->hook, &method->parameters, out);
}

static void put_bare_leave(struct class *class, enum hook hook, enum opcode outcome,
                           struct output *out)
{
    put(out, 1, OP_ACONST_NULL);
    put(out, 1, outcome);
    put_call(class, hook, false, out);
}

static void put_return(const struct method *method, uint32_t opcode, struct output *out)
{
    if (opcode == OP_ARETURN) {
        put_bytes(out, (const uint8_t[]){OP_DUP, OP_ICONST_1}, 2);
    } else if (method->parameters.result == 'Z') {
        put_bytes(out, (const uint8_t[]){OP_DUP, OP_ACONST_NULL, OP_SWAP}, 3);
    } else {
        put_bytes(out, (const uint8_t[]){OP_ACONST_NULL, OP_ICONST_1}, 2);
    }
    put_call(method->class, method->hook, false, out);
}

/* The receiver and the arguments go into spare locals and back, so that the hooks can see them. */
static void put_around_call(struct class *class, enum hook hook, const struct member *callee,
                            uint32_t spare, struct output *before, struct output *after)
{
    struct parameters parameters = read_parameters(callee->descriptor, spare + 1);
    put_stores(&parameters, before);
    put(before, 1, hook >= FIRST_STATIC_HOOK ? OP_ACONST_NULL : OP_DUP);
    put(before, 1, OP_DUP);
    put_local(before, OP_ASTORE, spare);
    put_enter(class, hook, &parameters, before);
    put_loads(&parameters, before);
    if (parameters.result == 'Z') {
        put(after, 1, OP_DUP);
    } else if (parameters.result == 'J') {
        put_bytes(after, (const uint8_t[]){OP_DUP2, OP_LCONST_0, OP_LCMP, OP_ICONST_1, OP_IAND}, 5);
    }
    put_local(after, OP_ALOAD, spare);
    put(after, 1, parameters.result == 'Z' || parameters.result == 'J' ? OP_SWAP : OP_ICONST_1);
    put_call(class, hook, false, after);
}

/* A worker's loop calls its task in the middle. The pool is in local 0. */
static void put_around_run(struct class *class, uint32_t spare, struct output *before,
                           struct output *after)
{
    put(before, 1, OP_DUP);
    put_local(before, OP_ASTORE, spare);
    put_local(before, OP_ALOAD, 0);
    put_enter(class, HOOK_WORKER_RUN, &(struct parameters){1, {OP_ALOAD}, {spare}, 'V'}, before);
    put(before, 1, OP_ACONST_NULL);
    put_local(before, OP_ASTORE, spare);
    put_bare_leave(class, HOOK_WORKER_RUN, OP_ICONST_1, after);
}

/* Above the marks is a number that tells this method's loops from those of its callers. */
static void put_loop_hook(const struct method *method, enum hook hook, uint32_t marks,
                          struct output *out)
{
    uint32_t number = (uint32_t)(method->code - method->class->constants.whole.at) % 251;
    put_bytes(out, (const uint8_t[]){OP_ACONST_NULL, OP_DUP, OP_DUP, OP_SIPUSH}, 4);
    put(out, 2, number << LOOP_MARK_BITS | (marks & ((1 << LOOP_MARK_BITS) - 1)));
    put(out, 1, OP_LCONST_0);
    put_call(method->class, hook, true, out);
}

static bool is_call(uint32_t opcode)
{
    return opcode == OP_INVOKEVIRTUAL || opcode == OP_INVOKEINTERFACE || opcode == OP_INVOKESTATIC;
}

static void around(void *context, struct input instruction, uint32_t spare, struct output *before,
                   struct output *after)
{
    const struct method *method = context;
    struct class *class = method->class;
    uint32_t marks = method->loops != NULL ? method->loops[instruction.at - method->code] : 0;
    if ((marks & LOOP_EXIT) != 0) {
        put_loop_hook(method, HOOK_LOOP_EXIT, (marks & LOOP_TAKEN) != 0 ? LOOP_SPINS : 0, before);
    }
    if ((marks & LOOP_HEAD) != 0) {
        put_loop_hook(method, HOOK_LOOP_HEAD, marks, before);
    }
    if (class->is_application) {
        put_flag_hooks(method, instruction, marks, spare, before, after);
    }
    uint32_t opcode = take(&instruction, 1);
    if (opcode >= OP_IRETURN && opcode <= OP_RETURN) {
        if (method->hook != HOOK_NONE && method->hook < FIRST_HOOK_AT_START) {
            put_method_enter(method, before);
        } else if (method->hook >= FIRST_HOOK_AROUND && method->hook != HOOK_WORKER_RUN) {
            put_return(method, opcode, before);
        }
    } else if (opcode == OP_MONITORENTER && class->is_application) {
        put(before, 1, OP_DUP);
        put_enter(class, HOOK_MONITOR, &(struct parameters){0}, before);
    } else if (opcode == OP_MONITOREXIT && class->is_application) {
        put_bare_leave(class, HOOK_MONITOR, OP_ICONST_1, after);
    } else if (is_call(opcode)) {
        struct member callee = constant_method(&class->constants, take(&instruction, 2));
        enum hook hook =
            class->is_application ? hook_for_call(&callee, class->names_locking_map) : HOOK_NONE;
        if (method->hook == HOOK_WORKER_RUN && text_is(callee.owner, "java/lang/Runnable")) {
            put_around_run(class, spare, before, after);
        } else if (hook != HOOK_NONE &&
                   (opcode == OP_INVOKESTATIC) == (hook >= FIRST_STATIC_HOOK)) {
            put_around_call(class, hook, &callee, spare, before, after);
        }
    }
}

/* Returns whether any instruction needs a hook, and sets what only the code can tell. */
static bool survey_code(struct method *method, struct input attribute, bool *failed)
{
    struct class *class = method->class;
    free(method->loops);
    method->loops = loops_mark(&class->pausers, &class->constants, attribute, failed);
    take(&attribute, 4);
    struct input code = take_part(&attribute, take(&attribute, 4));
    bool needs_hook = method->loops != NULL;
    method->code = code.at;
    method->is_getter &= input_length(code) <= GETTER_BYTES;
    class->may_wait = false;
    for (size_t pc = 0, length = 0; (length = instruction_length(code, pc)) > 0; pc += length) {
        struct input instruction = {code.at + pc, code.end, false};
        needs_hook |= touches_flag(method, instruction, 0);
        uint32_t opcode = take(&instruction, 1);
        needs_hook |= opcode == OP_MONITORENTER;
        if (is_call(opcode)) {
            struct member callee = constant_method(&class->constants, take(&instruction, 2));
            enum hook hook = hook_for_call(&callee, class->names_locking_map);
            needs_hook |= hook != HOOK_NONE;
            if (method->may_take_turn && text_is(callee.owner, "java/lang/Runnable")) {
                method->hook = HOOK_SERIAL_TURN;
            }
            class->may_wait |= (hook == HOOK_MONITOR_WAIT || hook == HOOK_CONDITION_WAIT) &&
                               text_starts(callee.descriptor, "()");
        }
    }
    return needs_hook;
}

static void write_code(struct method *method, struct input attribute, struct output *out)
{
    struct class *class = method->class;
    struct insertions insertions = {.around = around,
                                    .context = method,
                                    .has_frames = class->version >= FIRST_VERSION_WITH_FRAMES};
    if (method->hook >= FIRST_HOOK_AT_START && method->hook != HOOK_WORKER_RUN) {
        put_method_enter(method, &insertions.prologue);
    }
    if (method->hook >= FIRST_HOOK_AROUND && method->hook != HOOK_WORKER_RUN) {
        put_bare_leave(class, method->hook, OP_ICONST_M1, &insertions.handler);
        put(&insertions.handler, 1, OP_ATHROW);
    }
    code_rewrite(attribute, &class->constants, &insertions, out);
    free(insertions.prologue.bytes);
    free(insertions.handler.bytes);
}

static struct method read_method(struct class *class, struct input header)
{
    uint32_t access = take(&header, 2);
    struct member member = {.name = constant_text(&class->constants, take(&header, 2))};
    member.descriptor = constant_text(&class->constants, take(&header, 2));
    struct method method = {class,
                            hook_for_method(class->rules, &member),
                            .is_static = (access & ACC_STATIC) != 0,
                            .is_synchronized = (access & ACC_SYNCHRONIZED) != 0,
                            .is_constructor = text_starts(member.name, "<"),
                            .is_getter = !text_has(member.descriptor, ")V")};
    if ((access & ACC_BRIDGE) != 0) {
        method.hook = HOOK_NONE;
    } else if (method.hook != HOOK_NONE) {
        method.parameters = read_parameters(member.descriptor, !method.is_static);
    } else if (class->is_application && method.is_synchronized &&
               (!method.is_static || class->version >= FIRST_VERSION_WITH_CLASS_CONSTANTS)) {
        method.hook = HOOK_MONITOR;
    } else if (class->is_application && text_is(member.name, "<clinit>")) {
        method.hook = HOOK_INITIALIZER;
    } else {
        method.may_take_turn = class->is_serial && !method.is_static && !method.is_constructor &&
                               !text_is(member.name, "execute");
    }
    return method;
}

static void write_method(struct class *class, struct input *in, struct output *out)
{
    struct input header = take_part(in, 6);
    struct method method = read_method(class, header);
    uint32_t count = take(in, 2);
    put_bytes(out, header.at, input_length(header));
    put(out, 2, count);
    for (; count > 0 && !in->failed; count--) {
        uint32_t name = take(in, 2);
        struct input attribute = take_part(in, take(in, 4));
        put(out, 2, name);
        put(out, 4, 0);
        size_t start = out->length;
        if (text_is(constant_text(&class->constants, name), "Code") &&
            ((class->is_application && survey_code(&method, attribute, &out->failed)) ||
             method.hook != HOOK_NONE)) {
            write_code(&method, attribute, out);
        } else {
            put_bytes(out, attribute.at, input_length(attribute));
        }
        patch(out, start - 4, 4, (uint32_t)(out->length - start));
    }
    free(method.loops);
}

static void find_pausers(struct class *class, struct input in, uint32_t methods)
{
    for (; methods > 0 && !in.failed; methods--) {
        take(&in, 2);
        struct text name = constant_text(&class->constants, take(&in, 2));
        take(&in, 2);
        for (uint32_t count = take(&in, 2); count > 0 && !in.failed; count--) {
            bool is_code = text_is(constant_text(&class->constants, take(&in, 2)), "Code");
            struct input attribute = take_part(&in, take(&in, 4));
            if (is_code) {
                pausers_consider(&class->pausers, &class->constants, name, attribute);
            }
        }
    }
}

static bool names(const struct class *class, const char *word)
{
    struct input all = class->constants.whole;
    return text_has((struct text){(const char *)all.at, input_length(all)}, word);
}

static void classify(struct class *class, struct input interfaces)
{
    class->names_locking_map = names(class, "ConcurrentHashMap") || names(class, "ConcurrentMap") ||
                               names(class, "synchronizedMap") || names(class, "Hashtable");
    while (input_length(interfaces) >= 2) {
        struct text name = constant_class(&class->constants, take(&interfaces, 2));
        class->is_serial |= text_is(name, "java/util/concurrent/Executor") && names(class, "Queue");
    }
}

/* Writes all that follows the constants. */
static void write_body(struct class *class, struct input *in, struct output *out)
{
    const uint8_t *start = in->at;
    take(in, 2);
    class->index = take(in, 2);
    class->rules = hooks_for_class(constant_class(&class->constants, class->index));
    class->is_application &= class->rules == NULL;
    take(in, 2);
    classify(class, take_part(in, 2 * (size_t)take(in, 2)));
    class->fields = *in;
    for (uint32_t fields = take(in, 2); fields > 0; fields--) {
        take_part(in, 6);
        for (uint32_t attributes = take(in, 2); attributes > 0; attributes--) {
            take(in, 2);
            take_part(in, take(in, 4));
        }
    }
    uint32_t methods = take(in, 2);
    put_bytes(out, start, (size_t)(in->at - start));
    if (class->is_application) {
        find_pausers(class, *in, methods);
    }
    for (; methods > 0 && !in->failed; methods--) {
        write_method(class, in, out);
    }
    put_bytes(out, in->at, input_length(*in));
}

enum rewritten class_rewrite(struct input class_file, bool is_application, struct output *out)
{
    struct input header = take_part(&class_file, 6);
    struct class class = {.version = take(&class_file, 2), .is_application = is_application};
    class.places = (uint32_t)input_length(class_file);
    struct output body = {0};
    bool is_read = constants_read(&class.constants, &class_file);
    if (is_read) {
        write_body(&class, &class_file, &body);
    }
    if (class.enter != 0) {
        put_bytes(out, header.at, input_length(header));
        put(out, 2, class.version);
        constants_write(&class.constants, out);
        put_bytes(out, body.bytes, body.length);
    }
    free(body.bytes);
    constants_free(&class.constants);
    if (!is_read || class_file.failed || body.failed || out->failed) {
        return CLASS_REFUSED;
    }
    return class.enter != 0 ? CLASS_REWRITTEN : CLASS_UNCHANGED;
}

void hooks_class_write(struct output *out)
{
    struct constants constants = {.count = 1};
    struct output body = {0};
    put(&body, 2, ACC_PUBLIC | ACC_FINAL);
    put(&body, 2, constants_add_class(&constants, HOOKS_CLASS));
    put(&body, 2, constants_add_class(&constants, "java/lang/Object"));
    put(&body, 4, 0); /* no interfaces or fields */
    put(&body, 2, 2);
    for (int i = 0; i < 2; i++) {
        put(&body, 2, ACC_PUBLIC | ACC_STATIC | ACC_NATIVE);
        put(&body, 2, constants_add_text(&constants, i == 0 ? "enter" : "leave"));
        put(&body, 2, constants_add_text(&constants, i == 0 ? ENTER_DESCRIPTOR : LEAVE_DESCRIPTOR));
        put(&body, 2, 0);
    }
    put(&body, 2, 0);
    put(out, 4, MAGIC);
    put(out, 4, FIRST_VERSION_WITH_FRAMES);
    constants_write(&constants, out);
    put_bytes(out, body.bytes, body.length);
    out->failed |= body.failed;
    free(body.bytes);
    constants_free(&constants);
}
