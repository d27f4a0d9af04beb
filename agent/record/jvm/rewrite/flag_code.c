/* The hooks beside the reads and writes of flags: atomics, volatile fields and boolean ones.
 *
 * `enter` gets the atomic or the field's object, the value as a reference and as an int, and in
 * the long a hash of the field's name. HOOK_SWAP has no field, and gets the value that is expected
 * in the second reference and the long. A write is reported before it happens, so that whoever sees
 * the new value finds its writer. */
#include "jvm/rewrite/emit.h"

#include "bytecode/spins.h"
#include "core/map.h"

/* The receiver and the values must fit the spare locals. */
#define MAX_ATOMIC_PARAMETERS 3

/* A value in a spare local, with the opcode that loads it. Zeroed, it is none. */
struct value {
    uint8_t load;
    uint32_t local;
};

struct flag_use {
    enum hook hook;
    struct value object, value, expected;
    uint32_t field;
};

static bool is_volatile(const struct class *class, struct text name)
{
    struct input in = class->fields;
    for (uint32_t count = take(&in, 2); count > 0 && !in.failed; count--) {
        uint32_t access = take(&in, 2);
        if (text_equals(constant_text(&class->constants, take(&in, 2)), name)) {
            return (access & ACC_VOLATILE) != 0;
        }
        take(&in, 2);
        for (uint32_t attributes = take(&in, 2); attributes > 0; attributes--) {
            take(&in, 2);
            take_part(&in, take(&in, 4));
        }
    }
    return false;
}

/* How a value of that type is loaded, or 0 for one that makes no flag. */
static uint8_t load_of(char type)
{
    bool is_none = type == 'F' || type == 'D' || type == 'V';
    return is_none ? 0 : type == 'J' ? OP_LLOAD : type == 'L' || type == '[' ? OP_ALOAD : OP_ILOAD;
}

/* Whether another class's field is volatile cannot be known here, so its type decides. */
static bool is_flag_field(const struct method *method, const struct member *field,
                          bool is_lone_read)
{
    const struct class *class = method->class;
    bool is_own = text_equals(field->owner, constant_class(&class->constants, class->index));
    if (field->descriptor.length == 0 || load_of(field->descriptor.at[0]) == 0) {
        return false;
    }
    return (is_own && is_volatile(class, field->name)) ||
           (text_is(field->descriptor, "Z") &&
            (method->is_synchronized || (!is_own && !is_lone_read)));
}

bool touches_flag(const struct method *method, struct input instruction, uint32_t marks)
{
    const struct constants *constants = &method->class->constants;
    uint32_t opcode = take(&instruction, 1);
    bool is_inside = (marks & LOOP_INSIDE) != 0;
    bool may_look = is_inside || method->is_getter;
    if (opcode == OP_INVOKEVIRTUAL) {
        struct member callee = constant_method(constants, take(&instruction, 2));
        enum atomic_use use = atomic_use_of(&callee);
        return use != ATOMIC_NONE && (use != ATOMIC_GET || may_look) &&
               read_parameters(callee.descriptor, 0).count <= MAX_ATOMIC_PARAMETERS;
    }
    bool reads = opcode == OP_GETFIELD || opcode == OP_GETSTATIC;
    bool writes = opcode == OP_PUTFIELD || opcode == OP_PUTSTATIC;
    /* No other code may be given an object that is still being made. */
    if (!(reads && may_look) && !(writes && !method->is_constructor)) {
        return false;
    }
    struct member field = constant_field(constants, take(&instruction, 2));
    return is_flag_field(method, &field, reads && !is_inside);
}

static void put_reference(struct value value, struct output *out)
{
    if (value.load == OP_ALOAD) {
        put_local(out, OP_ALOAD, value.local);
    } else {
        put(out, 1, OP_ACONST_NULL);
    }
}

static void put_int(struct value value, enum opcode otherwise, struct output *out)
{
    if (value.load != OP_ILOAD && value.load != OP_LLOAD) {
        put(out, 1, otherwise);
        return;
    }
    put_local(out, value.load, value.local);
    put(out, 1, value.load == OP_LLOAD ? OP_L2I : OP_NOP);
}

static void put_short(uint32_t number, struct output *out)
{
    put(out, 1, OP_SIPUSH);
    put(out, 2, number & UINT16_MAX);
}

static void put_use(struct class *class, const struct flag_use *use, struct output *out)
{
    bool is_by_one = use->hook == HOOK_ADD || use->hook == HOOK_SUBTRACT;
    put_reference(use->object, out);
    put_reference(use->value, out);
    put_reference(use->expected, out);
    put_int(use->value, is_by_one ? OP_ICONST_1 : OP_ICONST_0, out);
    if (use->field != 0) {
        put_short(use->field >> 16, out);
        put_short(16, out);
        put(out, 1, OP_ISHL);
        put_short(use->field, out);
        put(out, 1, OP_IXOR);
    } else {
        put_int(use->expected, OP_ICONST_0, out);
    }
    put(out, 1, OP_I2L);
    put_call(class, use->hook, true, out);
}

/* Leaves the value on the stack as well. */
static struct value put_copy(uint8_t load, uint32_t local, struct output *out)
{
    put(out, 1, load == OP_LLOAD ? OP_DUP2 : OP_DUP);
    put_local(out, load + OP_ISTORE - OP_ILOAD, local);
    return (struct value){load, local};
}

/* A spare local would keep its object from the collector until the method returns. */
static void put_forget(uint32_t spare, uint32_t count, struct output *out)
{
    for (uint32_t i = 0; i < count; i++) {
        put(out, 1, OP_ACONST_NULL);
        put_local(out, OP_ASTORE, spare + i);
    }
}

static void put_field_hook(struct class *class, uint32_t opcode, const struct member *field,
                           uint32_t spare, struct output *before, struct output *after)
{
    bool is_static = opcode == OP_GETSTATIC || opcode == OP_PUTSTATIC;
    bool reads = opcode == OP_GETSTATIC || opcode == OP_GETFIELD;
    uint64_t hash = hash_mix(hash_bytes(field->name.at, field->name.length),
                             is_static ? hash_bytes(field->owner.at, field->owner.length) : 0);
    struct flag_use use = {reads ? HOOK_LOOK : HOOK_SET,
                           .value = {load_of(field->descriptor.at[0]), spare + 1},
                           .field = (uint32_t)(hash >> 32) | 1};
    if (!reads) {
        put_local(before, use.value.load + OP_ISTORE - OP_ILOAD, use.value.local);
    }
    if (!is_static) {
        use.object = put_copy(OP_ALOAD, spare, before);
    }
    if (reads) {
        put_copy(use.value.load, use.value.local, after);
    }
    put_use(class, &use, reads ? after : before);
    if (!reads) {
        put_local(before, use.value.load, use.value.local);
    }
    put_forget(spare, 2, after);
}

static struct value parameter_at(const struct parameters *parameters, int index)
{
    return index >= 0 ? (struct value){parameters->loads[index], parameters->locals[index]}
                      : (struct value){0};
}

static void put_atomic_hook(struct class *class, const struct member *callee, uint32_t marks,
                            uint32_t spare, struct output *before, struct output *after)
{
    static const struct {
        enum hook hook;
        int values;
    } forms[] = {
        [ATOMIC_GET] = {HOOK_LOOK, 0},
        [ATOMIC_SET] = {HOOK_SET, 1},
        [ATOMIC_EXCHANGE] = {HOOK_SET, 1},
        [ATOMIC_COMPARE] = {HOOK_SET, 2},
        [ATOMIC_ADD] = {HOOK_ADD, 1},
        [ATOMIC_INCREMENT] = {HOOK_ADD, 0},
        [ATOMIC_DECREMENT] = {HOOK_SUBTRACT, 0},
    };
    enum atomic_use form = atomic_use_of(callee);
    int values = forms[form].values;
    struct parameters parameters = read_parameters(callee->descriptor, spare + 1);
    struct flag_use use = {(marks & LOOP_SWAPS) != 0 ? HOOK_SWAP : forms[form].hook,
                           .value =
                               parameter_at(&parameters, values > 0 ? parameters.count - 1 : -1)};
    if (use.hook == HOOK_SWAP && values == 2) {
        use.expected = parameter_at(&parameters, parameters.count - 2);
    }
    put_stores(&parameters, before);
    use.object = put_copy(OP_ALOAD, spare, before);
    /* An updater or a VarHandle is first given the object whose field it changes. */
    if (parameters.count > values && parameters.loads[0] == OP_ALOAD) {
        use.object = parameter_at(&parameters, 0);
    }
    if (form != ATOMIC_GET) {
        put_use(class, &use, before);
    } else if (load_of(parameters.result) != 0) {
        use.value = put_copy(load_of(parameters.result), spare + SPARE_LOCALS - 2, after);
        put_use(class, &use, after);
    }
    put_loads(&parameters, before);
    put_forget(spare, 1 + (uint32_t)parameters.count, after);
}

void put_flag_hooks(const struct method *method, struct input instruction, uint32_t marks,
                    uint32_t spare, struct output *before, struct output *after)
{
    struct class *class = method->class;
    if (!touches_flag(method, instruction, marks)) {
        return;
    }
    uint32_t opcode = take(&instruction, 1);
    if (opcode == OP_INVOKEVIRTUAL) {
        struct member callee = constant_method(&class->constants, take(&instruction, 2));
        put_atomic_hook(class, &callee, marks, spare, before, after);
    } else {
        struct member field = constant_field(&class->constants, take(&instruction, 2));
        put_field_hook(class, opcode, &field, spare, before, after);
    }
}
