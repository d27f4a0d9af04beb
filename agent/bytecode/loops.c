/* A loop is the code from the target of a backward jump to the last jump to it. It polls if it
 * pauses or only reads, has a way out, and is not ended by a count or a clock. One that pauses only
 * after an exception is a retry. */
#include "bytecode/loops.h"

#include "bytecode/body.h"
#include "bytecode/spins.h"

#include <stdlib.h>

#define PAUSER_BYTES 64
#define MAX_EXITS 16

/* How the names of methods begin that ask about something, and do not attempt it. */
static const char *const questions[] = {
    "is",  "has", "get",  "poll",  "peek",   "check", "test",     "look",     "find",
    "all", "any", "done", "ready", "finish", "stat",  "contains", "complete", "exists"};

struct loop {
    size_t head, end;
    size_t exits[MAX_EXITS];
    int exit_count;
    size_t first_pause, last_test, last_call; /* offsets, each plus 1 so that 0 is none */
    uint64_t counters;                        /* the locals that it counts in */
    int tries;
    bool parks, reads, stores, has_unknown_call, works;
    bool has_question, has_arguments, computes;
    bool is_bounded, tests_unknown_call, tests_is_done;
};

void pausers_consider(struct pausers *pausers, const struct constants *constants, struct text name,
                      struct input attribute)
{
    struct body body = read_body(pausers, constants, attribute);
    size_t length = input_length(body.code);
    bool pauses = false;
    for (size_t pc = 0; pc < length && length <= PAUSER_BYTES; pc = next_pc(&body, pc)) {
        uint32_t opcode = opcode_at(&body, pc);
        /* One that returns something is work that happens to take time. */
        if ((opcode >= OP_IRETURN && opcode < OP_RETURN) ||
            (is_jump(opcode) && jump_target(&body, pc) <= pc)) {
            return;
        }
        pauses |= is_call(opcode) && kind_of_call(&body, pc) == CALL_PAUSE;
    }
    if (pauses && pausers->count < MAX_PAUSERS) {
        pausers->names[pausers->count++] = name;
    }
}

static bool is_outside(const struct loop *loop, size_t pc)
{
    return pc < loop->head || pc >= loop->end;
}

/* Where the straight run of code from `pc` ends, if it leaves the loop; otherwise 0. */
static size_t end_of_way_out(const struct body *body, const struct loop *loop, size_t pc)
{
    for (; pc < loop->end; pc = next_pc(body, pc)) {
        uint32_t opcode = opcode_at(body, pc);
        if (is_jump(opcode)) {
            bool leaves = opcode == OP_GOTO && is_outside(loop, jump_target(body, pc));
            return leaves ? next_pc(body, pc) : 0;
        }
        if ((opcode >= OP_IRETURN && opcode <= OP_RETURN) || opcode == OP_ATHROW) {
            return next_pc(body, pc);
        }
    }
    return pc;
}

/* What has been seen since the last jump or pause. */
struct condition {
    bool is_measured, has_unknown_call, ends_with_is_done;
};

/* Returns where to read on, which is past any code that runs only on the way out. */
static size_t read_test(const struct body *body, size_t pc, struct condition condition,
                        struct loop *loop)
{
    size_t next = next_pc(body, pc);
    bool jumps_out = is_outside(loop, jump_target(body, pc));
    size_t way_end = jumps_out ? next : end_of_way_out(body, loop, next);
    if (way_end == 0 || loop->exit_count == MAX_EXITS) {
        return next;
    }
    loop->exits[loop->exit_count++] = jumps_out ? jump_target(body, pc) : next;
    loop->last_test = pc + 1;
    loop->is_bounded |= condition.is_measured;
    loop->tests_unknown_call |= condition.has_unknown_call;
    loop->tests_is_done |=
        condition.ends_with_is_done && jumps_out == (opcode_at(body, pc) != OP_IFEQ);
    return way_end;
}

static void read_call(const struct body *body, size_t pc, struct condition *condition,
                      struct loop *loop)
{
    enum call_kind kind = kind_of_call(body, pc);
    if (kind == CALL_PAUSE || kind == CALL_PARK) {
        loop->first_pause = loop->first_pause != 0 ? loop->first_pause : pc + 1;
        loop->parks |= kind == CALL_PARK;
        *condition = (struct condition){0};
    } else if (kind == CALL_OTHER) {
        struct member callee = callee_at(body, pc);
        struct text type = callee.descriptor;
        for (size_t i = 0; i < sizeof questions / sizeof *questions; i++) {
            loop->has_question |= text_starts(callee.name, questions[i]);
        }
        loop->has_arguments |= !text_starts(type, "()");
        uint32_t after = opcode_at(body, next_pc(body, pc));
        bool is_statement = (type.length > 0 && type.at[type.length - 1] == 'V') ||
                            after == OP_POP || after == OP_POP2;
        loop->works |= is_statement;
        loop->has_unknown_call = condition->has_unknown_call = true;
        loop->last_call = pc + 1;
    }
    loop->tries += kind == CALL_TRY;
    loop->reads |= kind == CALL_READ || kind == CALL_IS_DONE || kind == CALL_TRY;
    condition->is_measured |= kind == CALL_MEASURE;
    condition->ends_with_is_done = kind == CALL_IS_DONE;
}

static void read_loop(const struct body *body, struct loop *loop)
{
    struct condition condition = {0};
    loop->counters = find_counters(body, loop->head, loop->end);
    for (size_t pc = loop->head, next = 0; pc < loop->end; pc = next) {
        uint32_t opcode = opcode_at(body, pc);
        next = is_test(opcode) ? read_test(body, pc, condition, loop) : next_pc(body, pc);
        condition.ends_with_is_done = false;
        if (is_jump(opcode)) {
            condition = (struct condition){0};
        } else if (is_call(opcode)) {
            read_call(body, pc, &condition, loop);
        }
        condition.is_measured |= (loaded_at(body, pc) & loop->counters) != 0;
        loop->reads |= opcode == OP_GETSTATIC || opcode == OP_GETFIELD || opcode == OP_BALOAD;
        loop->works |= opcode == OP_PUTSTATIC || opcode == OP_PUTFIELD ||
                       (opcode >= OP_IASTORE && opcode < OP_POP);
        loop->computes |= opcode >= OP_IADD && opcode <= OP_IINC;
        loop->stores |= stored_at(body, pc) != 0;
    }
}

static bool pauses_after_exception(const struct body *body, const struct loop *loop)
{
    for (struct input table = body->handlers; input_length(table) > 0;) {
        size_t start = take(&table, 2);
        take(&table, 2);
        size_t handler = take(&table, 2);
        bool is_catch = take(&table, 2) != 0;
        if (is_catch && start >= loop->head && handler < loop->first_pause) {
            return true;
        }
    }
    return false;
}

/* The marks for its head, or 0 if it does not poll. */
static int judge(const struct body *body, const struct loop *loop)
{
    bool only_reads = loop->reads && !loop->works && !loop->has_unknown_call && loop->tries <= 1;
    bool waits =
        loop->first_pause != 0 ? !pauses_after_exception(body, loop) : only_reads && !loop->stores;
    bool asks = loop->tests_is_done || (!loop->works && loop->last_call < loop->last_test);
    /* Such a loop goes through its input at a steady pace. */
    bool is_paced = loop->works && loop->tests_unknown_call;
    /* Such a one calls something until that works, and may count its attempts or back off. */
    bool retries = loop->tests_unknown_call && !loop->has_question && !loop->parks &&
                   (loop->has_arguments || loop->computes);
    if (loop->exit_count == 0 || loop->is_bounded ||
        !(loop->tests_is_done || (waits && !is_paced && !retries))) {
        return 0;
    }
    return LOOP_HEAD | (asks ? LOOP_ASKS : 0) | (only_reads ? LOOP_READS : 0) |
           (loop->parks ? LOOP_PARKS : 0);
}

/* Whether the jump at `pc` is the last one back to its target. */
static bool closes_loop(const struct body *body, size_t pc)
{
    size_t head = jump_target(body, pc);
    if (head > pc || pc - head > LOOP_BYTES) {
        return false;
    }
    for (size_t at = next_pc(body, pc); at < input_length(body->code) && at - head <= LOOP_BYTES;
         at = next_pc(body, at)) {
        if (is_jump(opcode_at(body, at)) && jump_target(body, at) == head) {
            return false;
        }
    }
    return true;
}

/* A spin on a getter, as in `while (!job.isReady()) {}`. */
static bool only_asks(const struct loop *loop)
{
    return loop->tests_unknown_call && loop->has_question && !loop->works && !loop->stores &&
           !loop->computes && !loop->is_bounded;
}

/* Whether it reads a field whose name says that the loop is to last until the program stops. */
static bool serves(const struct body *body, const struct loop *loop)
{
    static const char names[] = " running isRunning keepRunning alive active stop stopped stopping "
                                "stopRequested shutdown shuttingDown closed quit terminated ";
    for (size_t pc = loop->head; pc < loop->last_test; pc = next_pc(body, pc)) {
        uint32_t opcode = opcode_at(body, pc);
        if ((opcode == OP_GETFIELD || opcode == OP_GETSTATIC) &&
            is_among(constant_field(body->constants, operand(body, pc, 2)).name, names)) {
            return true;
        }
    }
    return false;
}

static void mark_poll(const struct body *body, size_t back_jump, struct loop_marks *marks)
{
    struct loop loop = {.head = jump_target(body, back_jump), .end = next_pc(body, back_jump)};
    read_loop(body, &loop);
    int mark = judge(body, &loop);
    mark = mark == 0 && only_asks(&loop) ? LOOP_HEAD | LOOP_ASKS : mark;
    if (mark == 0) {
        return;
    }
    marks_add(marks, loop.head, mark | (serves(body, &loop) ? LOOP_SERVES : 0));
    for (size_t pc = loop.head; pc < loop.last_test; pc++) {
        marks_add(marks, pc, LOOP_INSIDE);
    }
    for (int i = 0; i < loop.exit_count; i++) {
        marks_add(marks, loop.exits[i], LOOP_EXIT);
    }
}

uint16_t *loops_mark(const struct pausers *pausers, const struct constants *constants,
                     struct input attribute, bool *failed)
{
    struct body body = read_body(pausers, constants, attribute);
    struct loop_marks marks = {.length = input_length(body.code)};
    for (size_t pc = 0; pc < marks.length; pc = next_pc(&body, pc)) {
        if (is_jump(opcode_at(&body, pc)) && closes_loop(&body, pc)) {
            mark_poll(&body, pc, &marks);
        }
    }
    spins_mark(&body, &marks);
    *failed |= marks.failed;
    return marks.at;
}

static bool spins(const struct body *body, const struct loop *loop)
{
    struct loop_marks marks = {.length = input_length(body->code)};
    spins_mark(body, &marks);
    bool is_spin = marks.at != NULL && (marks.at[loop->head] & LOOP_SPINS) != 0;
    free(marks.at);
    return is_spin;
}

struct loop_reading loops_read_at(const struct pausers *pausers, const struct constants *constants,
                                  struct input attribute, size_t offset)
{
    struct body body = read_body(pausers, constants, attribute);
    for (size_t pc = 0; pc < input_length(body.code); pc = next_pc(&body, pc)) {
        if (pc >= offset && is_jump(opcode_at(&body, pc)) && jump_target(&body, pc) <= offset &&
            closes_loop(&body, pc)) {
            struct loop loop = {.head = jump_target(&body, pc), .end = next_pc(&body, pc)};
            read_loop(&body, &loop);
            int marks = judge(&body, &loop) | (only_asks(&loop) ? LOOP_ASKS : 0) |
                        (spins(&body, &loop) ? LOOP_READS : 0);
            return (struct loop_reading){true, marks, loop.tries > 0, loop.tests_is_done};
        }
    }
    return (struct loop_reading){0};
}
