/* What an instruction is, and what kind of method it calls. */
#include "bytecode/body.h"

#include <stdlib.h>
#include <string.h>

/* The start of a class's name, and methods with a space on each side, or NULL for all. */
static const struct {
    const char *owner, *names;
    enum call_kind kind;
} call_kinds[] = {
    {"java/util/concurrent/locks/LockSupport", " park ", CALL_PARK},
    {"", " sleep yield onSpinWait parkNanos parkUntil sleepUninterruptibly sleepQuietly ",
     CALL_PAUSE},
    {"", " isDone ", CALL_IS_DONE},
    {"", " hasNext hasMoreElements next readLine nanoTime currentTimeMillis elapsed ",
     CALL_MEASURE},
    {"java/time/", " now millis instant ", CALL_MEASURE},
    {"java/util/concurrent/", " tryLock tryAcquire tryWriteLock tryReadLock ", CALL_TRY},
    {"java/util/concurrent/atomic/", " get getAcquire getOpaque sum intValue ", CALL_READ},
    {"java/util/", " isEmpty size contains containsKey peek getCount isTerminated ", CALL_READ},
    {"java/util/Map", " get ", CALL_READ},
    {"java/util/concurrent/Concurrent", " get ", CALL_READ},
    {"java/lang/Thread", " isAlive ", CALL_READ},
    {"java/lang/Thread", " currentThread interrupt interrupted isInterrupted ", CALL_NEUTRAL},
    {"java/lang/", " valueOf booleanValue intValue longValue equals min max ", CALL_NEUTRAL},
    {"java/lang/StringBuilder", NULL, CALL_NEUTRAL},
    {"java/io/PrintStream", NULL, CALL_NEUTRAL},
    {"", " trace debug fine info warn warning log printStackTrace ", CALL_NEUTRAL},
};

uint32_t opcode_at(const struct body *body, size_t pc)
{
    return pc < input_length(body->code) ? body->code.at[pc] : OP_NOP;
}

uint32_t operand(const struct body *body, size_t pc, int width)
{
    return take(&(struct input){body->code.at + pc + 1, body->code.end, false}, width);
}

size_t next_pc(const struct body *body, size_t pc)
{
    size_t length = instruction_length(body->code, pc);
    return length > 0 ? pc + length : input_length(body->code);
}

bool is_test(uint32_t opcode)
{
    return (opcode >= OP_IFEQ && opcode < OP_GOTO) || opcode == OP_IFNULL || opcode == OP_IFNONNULL;
}

bool is_jump(uint32_t opcode)
{
    return is_test(opcode) || opcode == OP_GOTO;
}

size_t jump_target(const struct body *body, size_t pc)
{
    return pc + (size_t)(int16_t)operand(body, pc, 2);
}

bool is_among(struct text name, const char *names)
{
    for (const char *at = names; (at = strchr(at, ' ')) != NULL; at++) {
        if (strncmp(at + 1, name.at, name.length) == 0 && at[1 + name.length] == ' ') {
            return true;
        }
    }
    return false;
}

bool is_call(uint32_t opcode)
{
    return opcode >= OP_INVOKEVIRTUAL && opcode <= OP_INVOKEINTERFACE;
}

struct member callee_at(const struct body *body, size_t pc)
{
    return constant_method(body->constants, operand(body, pc, 2));
}

enum call_kind kind_of_call(const struct body *body, size_t pc)
{
    struct member callee = callee_at(body, pc);
    for (size_t i = 0; i < sizeof call_kinds / sizeof *call_kinds; i++) {
        if (text_starts(callee.owner, call_kinds[i].owner) &&
            (call_kinds[i].names == NULL || is_among(callee.name, call_kinds[i].names))) {
            return call_kinds[i].kind;
        }
    }
    for (int i = 0; i < body->pausers->count; i++) {
        if (text_equals(body->pausers->names[i], callee.name)) {
            return CALL_PAUSE;
        }
    }
    return CALL_OTHER;
}

struct body read_body(const struct pausers *pausers, const struct constants *constants,
                      struct input attribute)
{
    struct body body = {.pausers = pausers, .constants = constants};
    take(&attribute, 4);
    body.code = take_part(&attribute, take(&attribute, 4));
    body.handlers = take_part(&attribute, 8 * (size_t)take(&attribute, 2));
    return body;
}

static uint64_t local_bit(const struct body *body, size_t pc, uint32_t first, uint32_t first_short)
{
    uint32_t opcode = opcode_at(body, pc);
    if (opcode >= first && opcode < first + LOCAL_TYPES) {
        return UINT64_C(1) << operand(body, pc, 1) % 64;
    }
    bool is_short = opcode >= first_short && opcode < first_short + 4 * LOCAL_TYPES;
    return is_short ? UINT64_C(1) << (opcode - first_short) % 4 : 0;
}

uint64_t loaded_at(const struct body *body, size_t pc)
{
    return local_bit(body, pc, OP_ILOAD, OP_ILOAD_0);
}

uint64_t stored_at(const struct body *body, size_t pc)
{
    return local_bit(body, pc, OP_ISTORE, OP_ISTORE_0);
}

uint64_t find_counters(const struct body *body, size_t head, size_t end)
{
    uint64_t counters = 0;
    uint32_t before = OP_NOP;
    for (size_t pc = head; pc < end; pc = next_pc(body, pc)) {
        if (opcode_at(body, pc) == OP_IINC) {
            counters |= UINT64_C(1) << operand(body, pc, 1) % 64;
        } else if (before >= OP_IADD && before < OP_IINC) {
            counters |= stored_at(body, pc);
        }
        before = opcode_at(body, pc);
    }
    return counters;
}

void marks_add(struct loop_marks *marks, size_t pc, int mark)
{
    marks->at = marks->at != NULL ? marks->at : calloc(marks->length + 1, sizeof *marks->at);
    marks->failed |= marks->at == NULL;
    if (marks->at != NULL) {
        marks->at[pc < marks->length ? pc : marks->length] |= mark;
    }
}
