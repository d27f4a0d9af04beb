/* The instructions that call a hook. */
#include "jvm/rewrite/emit.h"

#include <string.h>

struct parameters read_parameters(struct text descriptor, uint32_t first_local)
{
    static const char kinds[] = "IJFDL"; /* in the order of their opcodes */
    struct parameters parameters = {0};
    size_t at = 1;
    for (; at < descriptor.length && descriptor.at[at] != ')'; at++) {
        const char *kind = strchr(kinds, descriptor.at[at] == '[' ? 'L' : descriptor.at[at]);
        while (at + 1 < descriptor.length && descriptor.at[at] == '[') {
            at++;
        }
        for (bool is_class = descriptor.at[at] == 'L';
             is_class && at < descriptor.length && descriptor.at[at] != ';';) {
            at++;
        }
        if (parameters.count < MAX_PARAMETERS) {
            parameters.loads[parameters.count] = OP_ILOAD + (kind != NULL ? kind - kinds : 0);
            parameters.locals[parameters.count++] = first_local;
        }
        first_local += kind != NULL && (*kind == 'J' || *kind == 'D') ? 2 : 1;
    }
    parameters.result = (char)(at + 1 < descriptor.length ? descriptor.at[at + 1] : 'V');
    return parameters;
}

void put_local(struct output *out, uint32_t opcode, uint32_t local)
{
    if (local > UINT8_MAX) {
        put(out, 1, OP_WIDE);
    }
    put(out, 1, opcode);
    put(out, local > UINT8_MAX ? 2 : 1, local);
}

static void put_parameter(struct output *out, const struct parameters *parameters, uint8_t load,
                          int skip, enum opcode otherwise)
{
    for (int i = 0; i < parameters->count; i++) {
        if (parameters->loads[i] == load && skip-- == 0) {
            put_local(out, load, parameters->locals[i]);
            return;
        }
    }
    put(out, 1, otherwise);
}

void put_call(struct class *class, enum hook hook, bool is_enter, struct output *out)
{
    if (class->enter == 0) {
        struct constants *constants = &class->constants;
        class->enter = constants_add_method(constants, HOOKS_CLASS, "enter", ENTER_DESCRIPTOR);
        class->leave = constants_add_method(constants, HOOKS_CLASS, "leave", LEAVE_DESCRIPTOR);
    }
    put(out, 1, OP_SIPUSH);
    put(out, 2,
        hook | (class->places++ % HOOK_PLACES) << HOOK_BITS |
            (class->may_wait ? HOOK_MAY_WAIT : 0));
    put(out, 1, OP_INVOKESTATIC);
    put(out, 2, is_enter ? class->enter : class->leave);
}

void put_enter(struct class *class, enum hook hook, const struct parameters *parameters,
               struct output *out)
{
    put_parameter(out, parameters, OP_ALOAD, 0, OP_ACONST_NULL);
    put_parameter(out, parameters, OP_ALOAD, 1, OP_ACONST_NULL);
    put_parameter(out, parameters, OP_ILOAD, 0, OP_ICONST_1);
    put_parameter(out, parameters, OP_LLOAD, 0, OP_LCONST_0);
    put_call(class, hook, true, out);
}

void put_stores(const struct parameters *parameters, struct output *out)
{
    for (int i = parameters->count - 1; i >= 0; i--) {
        put_local(out, parameters->loads[i] + OP_ISTORE - OP_ILOAD, parameters->locals[i]);
    }
}

void put_loads(const struct parameters *parameters, struct output *out)
{
    for (int i = 0; i < parameters->count; i++) {
        put_local(out, parameters->loads[i], parameters->locals[i]);
    }
}
