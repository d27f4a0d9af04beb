/* Follows new objects through a method's local variables, in the order of the code. */
#include "bytecode/keep_alive.h"

static bool makes_awaitable(const struct body *body, size_t pc)
{
    if (opcode_at(body, pc) != OP_INVOKESPECIAL) {
        return false;
    }
    const struct member callee = callee_at(body, pc);
    return text_is(callee.name, "<init>") && text_starts(callee.owner, "java/util/concurrent/");
}

bool keeps_alive_at(const struct body *body, size_t offset)
{
    uint64_t unused = 0; /* the locals that hold such an object, and have not been read */
    bool is_on_top = false;
    for (size_t pc = 0; pc < offset; pc = next_pc(body, pc)) {
        if (instruction_length(body->code, pc) == 0) {
            return false;
        }
        const uint64_t stored = stored_at(body, pc);
        const uint64_t loaded = loaded_at(body, pc);
        const uint64_t kept = is_on_top ? stored : 0;
        is_on_top = (unused & loaded) != 0 || makes_awaitable(body, pc);
        unused = (unused & ~(stored | loaded)) | kept;
    }
    return is_on_top;
}
