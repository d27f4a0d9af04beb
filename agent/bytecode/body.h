/* Reading the instructions of one method. */
#pragma once

#include "bytecode/code.h"
#include "bytecode/loops.h"

/* A longer loop is not looked at. */
#define LOOP_BYTES 1024

enum call_kind {
    CALL_OTHER,
    CALL_PAUSE,
    CALL_PARK,
    CALL_READ,
    CALL_IS_DONE,
    CALL_TRY,
    CALL_MEASURE, /* of a clock, an iterator or a counter */
    CALL_NEUTRAL, /* such as logging or boxing */
};

struct body {
    const struct pausers *pausers;
    const struct constants *constants;
    struct input code, handlers;
};

uint32_t opcode_at(const struct body *body, size_t pc);
uint32_t operand(const struct body *body, size_t pc, int width);

/* The end of the code, after an instruction that is not whole. */
size_t next_pc(const struct body *body, size_t pc);
bool is_test(uint32_t opcode);
bool is_jump(uint32_t opcode);
size_t jump_target(const struct body *body, size_t pc);
bool is_among(struct text name, const char *names);
bool is_call(uint32_t opcode);
struct member callee_at(const struct body *body, size_t pc);
enum call_kind kind_of_call(const struct body *body, size_t pc);
struct body read_body(const struct pausers *pausers, const struct constants *constants,
                      struct input attribute);

/* The bit of the local that the instruction loads or stores, or 0. */
uint64_t loaded_at(const struct body *body, size_t pc);
uint64_t stored_at(const struct body *body, size_t pc);

/* The bits of the locals that the code between the two offsets counts in. */
uint64_t find_counters(const struct body *body, size_t head, size_t end);

/* Those of loops.h, by offset. `at` is NULL until there is one. */
struct loop_marks {
    uint16_t *at;
    size_t length;
    bool failed;
};

void marks_add(struct loop_marks *marks, size_t pc, int mark);
