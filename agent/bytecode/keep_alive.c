/* Follows new objects through a method's local variables, in the order of the code. */
#include "bytecode/keep_alive.h"

#include "bytecode/code.h"

/* As ASTORE_0 is to ISTORE_0. */
#define ALOAD_0 (OP_ILOAD_0 + OP_ASTORE_0 - OP_ISTORE_0)

/* The bit of the local that the instruction names in either of these forms, or 0. */
static uint64_t named_local(struct input instruction, uint32_t form, uint32_t short_form)
{
    const uint32_t opcode = take(&instruction, 1);
    if (opcode == form) {
        return UINT64_C(1) << take(&instruction, 1) % 64;
    }
    return opcode - short_form < 4 ? UINT64_C(1) << (opcode - short_form) : 0;
}

static bool makes_awaitable(const struct constants *constants, struct input instruction)
{
    if (take(&instruction, 1) != OP_INVOKESPECIAL) {
        return false;
    }
    const struct member callee = constant_method(constants, take(&instruction, 2));
    return text_is(callee.name, "<init>") && text_starts(callee.owner, "java/util/concurrent/");
}

bool keeps_alive_at(const struct constants *constants, struct input code, size_t offset)
{
    uint64_t unused = 0; /* the locals that hold such an object, and have not been read */
    bool is_on_top = false;
    for (size_t pc = 0, length = 0; pc < offset; pc += length) {
        length = instruction_length(code, pc);
        if (length == 0) {
            return false;
        }
        const struct input instruction = {code.at + pc, code.at + pc + length, false};
        const uint64_t stored = named_local(instruction, OP_ASTORE, OP_ASTORE_0);
        const uint64_t loaded = named_local(instruction, OP_ALOAD, ALOAD_0);
        const uint64_t kept = is_on_top ? stored : 0;
        is_on_top = (unused & loaded) != 0 || makes_awaitable(constants, instruction);
        unused = (unused & ~(stored | loaded)) | kept;
    }
    return is_on_top;
}
