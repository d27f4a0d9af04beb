/* A loop is the code from the target of a backward jump to the last jump to it. It polls if it
 * pauses or only reads, has a way out, and is not ended by a count or a clock. One that pauses only
 * after an exception is a retry. */
#include "bytecode/loops.h"

#include "bytecode/code.h"

#include <stdlib.h>
#include <string.h>

#define PAUSER_BYTES 64
#define LOOP_BYTES 1024
#define MAX_EXITS 16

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

/* How the names of methods begin that ask about something, and do not attempt it. */
static const char *const questions[] = {
    "is",  "has", "get",  "poll",  "peek",   "check", "test",     "look",     "find",
    "all", "any", "done", "ready", "finish", "stat",  "contains", "complete", "exists"};

struct body {
    const struct pausers *pausers;
    const struct constants *constants;
    struct input code, handlers;
};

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

static uint32_t opcode_at(const struct body *body, size_t pc)
{
    return pc < input_length(body->code) ? body->code.at[pc] : OP_NOP;
}

static uint32_t operand(const struct body *body, size_t pc, int width)
{
    return take(&(struct input){body->code.at + pc + 1, body->code.end, false}, width);
}

/* The end of the code, after an instruction that is not whole. */
static size_t next_pc(const struct body *body, size_t pc)
{
    size_t length = instruction_length(body->code, pc);
    return length > 0 ? pc + length : input_length(body->code);
}

static bool is_test(uint32_t opcode)
{
    return (opcode >= OP_IFEQ && opcode < OP_GOTO) || opcode == OP_IFNULL || opcode == OP_IFNONNULL;
}

static bool is_jump(uint32_t opcode)
{
    return is_test(opcode) || opcode == OP_GOTO;
}

static size_t jump_target(const struct body *body, size_t pc)
{
    return pc + (size_t)(int16_t)operand(body, pc, 2);
}

static bool is_among(struct text name, const char *names)
{
    for (const char *at = names; (at = strchr(at, ' ')) != NULL; at++) {
        if (strncmp(at + 1, name.at, name.length) == 0 && at[1 + name.length] == ' ') {
            return true;
        }
    }
    return false;
}

static bool is_call(uint32_t opcode)
{
    return opcode >= OP_INVOKEVIRTUAL && opcode <= OP_INVOKEINTERFACE;
}

static struct member callee_at(const struct body *body, size_t pc)
{
    return constant_method(body->constants, operand(body, pc, 2));
}

static enum call_kind kind_of_call(const struct body *body, size_t pc)
{
    struct member callee = callee_at(body, pc);
    for (size_t i = 0; i < sizeof call_kinds / sizeof *call_kinds; i++) {
        if (text_starts(callee.owner, call_kinds[i].owner) &&
            (call_kinds[i].names == NULL || is_among(callee.name, call_kinds[i].names))) {
            return call_kinds[i].kind;
        }
    }
    for (int i = 0; i < body->pausers->count; i++) {
        struct text name = body->pausers->names[i];
        if (name.length == callee.name.length &&
            memcmp(name.at, callee.name.at, name.length) == 0) {
            return CALL_PAUSE;
        }
    }
    return CALL_OTHER;
}

static struct body read_body(const struct pausers *pausers, const struct constants *constants,
                             struct input attribute)
{
    struct body body = {.pausers = pausers, .constants = constants};
    take(&attribute, 4);
    body.code = take_part(&attribute, take(&attribute, 4));
    body.handlers = take_part(&attribute, 8 * (size_t)take(&attribute, 2));
    return body;
}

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

/* The bit of the local that the instruction loads or stores, as `first` and `first_short` say. */
static uint64_t local_bit(const struct body *body, size_t pc, uint32_t first, uint32_t first_short)
{
    uint32_t opcode = opcode_at(body, pc);
    if (opcode >= first && opcode < first + LOCAL_TYPES) {
        return UINT64_C(1) << operand(body, pc, 1) % 64;
    }
    bool is_short = opcode >= first_short && opcode < first_short + 4 * LOCAL_TYPES;
    return is_short ? UINT64_C(1) << (opcode - first_short) % 4 : 0;
}

static void find_counters(const struct body *body, struct loop *loop)
{
    uint32_t before = OP_NOP;
    for (size_t pc = loop->head; pc < loop->end; pc = next_pc(body, pc)) {
        if (opcode_at(body, pc) == OP_IINC) {
            loop->counters |= UINT64_C(1) << operand(body, pc, 1) % 64;
        } else if (before >= OP_IADD && before < OP_IINC) {
            loop->counters |= local_bit(body, pc, OP_ISTORE, OP_ISTORE_0);
        }
        before = opcode_at(body, pc);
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
    find_counters(body, loop);
    for (size_t pc = loop->head, next = 0; pc < loop->end; pc = next) {
        uint32_t opcode = opcode_at(body, pc);
        next = is_test(opcode) ? read_test(body, pc, condition, loop) : next_pc(body, pc);
        condition.ends_with_is_done = false;
        if (is_jump(opcode)) {
            condition = (struct condition){0};
        } else if (is_call(opcode)) {
            read_call(body, pc, &condition, loop);
        }
        condition.is_measured |= (local_bit(body, pc, OP_ILOAD, OP_ILOAD_0) & loop->counters) != 0;
        loop->reads |= opcode == OP_GETSTATIC || opcode == OP_GETFIELD || opcode == OP_BALOAD;
        loop->works |= opcode == OP_PUTSTATIC || opcode == OP_PUTFIELD ||
                       (opcode >= OP_IASTORE && opcode < OP_POP);
        loop->computes |= opcode >= OP_IADD && opcode <= OP_IINC;
        loop->stores |= local_bit(body, pc, OP_ISTORE, OP_ISTORE_0) != 0;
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

uint8_t *loops_mark(const struct pausers *pausers, const struct constants *constants,
                    struct input attribute, bool *failed)
{
    struct body body = read_body(pausers, constants, attribute);
    size_t length = input_length(body.code);
    uint8_t *marks = NULL;
    for (size_t pc = 0; pc < length; pc = next_pc(&body, pc)) {
        if (!is_jump(opcode_at(&body, pc)) || !closes_loop(&body, pc)) {
            continue;
        }
        struct loop loop = {.head = jump_target(&body, pc), .end = next_pc(&body, pc)};
        read_loop(&body, &loop);
        int mark = judge(&body, &loop);
        if (mark == 0) {
            continue;
        }
        marks = marks != NULL ? marks : calloc(length + 1, 1);
        if (marks == NULL) {
            *failed = true;
            return NULL;
        }
        marks[loop.head] |= mark;
        for (int i = 0; i < loop.exit_count; i++) {
            marks[loop.exits[i] < length ? loop.exits[i] : length] |= LOOP_EXIT;
        }
    }
    return marks;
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
            /* A spin on a getter, as in `while (!job.isReady()) {}`. */
            bool only_asks = loop.tests_unknown_call && loop.has_question && !loop.works &&
                             !loop.stores && !loop.computes && !loop.is_bounded;
            return (struct loop_reading){true, judge(&body, &loop) | (only_asks ? LOOP_ASKS : 0),
                                         loop.tries > 0, loop.tests_is_done};
        }
    }
    return (struct loop_reading){0};
}
