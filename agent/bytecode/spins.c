/* A lock and a lock-free update both repeat a compareAndSet until it works. The update reads the
 * value that it expects, so it fails only if another thread has just got on. The lock expects a
 * fixed value, so it fails for as long as another thread keeps the atomic: it is a wait.
 *
 * A loop that reads the value, but goes round without an attempt while that value is wrong, also
 * waits. It may let in any number of threads, so it is marked as a plain poll. */
#include "bytecode/spins.h"

static const struct {
    const char *names;
    enum atomic_use use;
} uses[] = {
    {" get getAcquire getOpaque getPlain getVolatile ", ATOMIC_GET},
    {" set lazySet setRelease setOpaque setPlain setVolatile ", ATOMIC_SET},
    {" getAndSet getAndSetAcquire getAndSetRelease ", ATOMIC_EXCHANGE},
    {" compareAndSet weakCompareAndSet weakCompareAndSetPlain weakCompareAndSetVolatile "
     "weakCompareAndSetAcquire weakCompareAndSetRelease compareAndExchange "
     "compareAndExchangeAcquire compareAndExchangeRelease ",
     ATOMIC_COMPARE},
    {" addAndGet getAndAdd ", ATOMIC_ADD},
    {" incrementAndGet getAndIncrement ", ATOMIC_INCREMENT},
    {" decrementAndGet getAndDecrement ", ATOMIC_DECREMENT},
};

enum atomic_use atomic_use_of(const struct member *callee)
{
    if (!text_starts(callee->owner, "java/util/concurrent/atomic/Atomic") &&
        !text_is(callee->owner, "java/lang/invoke/VarHandle")) {
        return ATOMIC_NONE;
    }
    for (size_t i = 0; i < sizeof uses / sizeof *uses; i++) {
        if (is_among(callee->name, uses[i].names)) {
            return uses[i].use;
        }
    }
    return ATOMIC_NONE;
}

/* The code around one attempt. */
struct spin {
    const struct body *body;
    size_t attempt;
    size_t head, end;
};

static enum atomic_use use_at(const struct body *body, size_t pc)
{
    if (!is_call(opcode_at(body, pc))) {
        return ATOMIC_NONE;
    }
    struct member callee = callee_at(body, pc);
    return atomic_use_of(&callee);
}

/* A method that, by its name, makes one attempt at a lock. */
static bool calls_helper(const struct body *body, size_t pc)
{
    if (!is_call(opcode_at(body, pc))) {
        return false;
    }
    struct member callee = callee_at(body, pc);
    return !text_starts(callee.owner, "java/") && text_has(callee.descriptor, ")Z") &&
           (text_starts(callee.name, "tryLock") || text_starts(callee.name, "tryAcquire") ||
            is_among(callee.name, " lock acquire tryEnter "));
}

/* The innermost loop, up to its first jump back or, if `is_whole`, its last. `end` is 0 if there is
 * none. A loop inside it may end after that jump, so the range grows to hold such loops. */
static struct spin find_range(const struct body *body, size_t attempt, bool is_whole)
{
    struct spin spin = {body, attempt, attempt, 0};
    for (size_t pc = attempt; pc < input_length(body->code); pc = next_pc(body, pc)) {
        size_t target = is_jump(opcode_at(body, pc)) ? jump_target(body, pc) : SIZE_MAX;
        if (next_pc(body, pc) - (target < spin.head ? target : spin.head) > LOOP_BYTES) {
            break;
        }
        if (spin.end == 0 && target <= attempt) {
            spin.head = target;
            spin.end = next_pc(body, pc);
        } else if (target < spin.end && (target > attempt || (is_whole && target == spin.head))) {
            spin.end = next_pc(body, pc);
        }
    }
    return spin;
}

/* Marks in `seen`, by offset from the head, all that can run from `pc` before the next attempt. */
static void walk(const struct spin *spin, size_t pc, bool *seen)
{
    const struct body *body = spin->body;
    while (pc >= spin->head && pc < spin->end && !seen[pc - spin->head]) {
        uint32_t opcode = opcode_at(body, pc);
        seen[pc - spin->head] = true;
        if (pc == spin->attempt || opcode == OP_ATHROW ||
            (opcode >= OP_IRETURN && opcode <= OP_RETURN)) {
            return;
        }
        if (is_test(opcode)) {
            walk(spin, jump_target(body, pc), seen);
        }
        pc = opcode == OP_GOTO ? jump_target(body, pc) : next_pc(body, pc);
    }
}

static bool tries_again(const struct spin *spin, size_t pc)
{
    bool seen[LOOP_BYTES] = {false};
    walk(spin, pc, seen);
    return seen[spin->attempt - spin->head];
}

/* Of the two ways on from a test, the one that leaves the loop if the other stays; otherwise 0. */
static size_t way_out(const struct spin *spin, size_t test)
{
    size_t next = next_pc(spin->body, test);
    size_t target = jump_target(spin->body, test);
    bool next_stays = tries_again(spin, next);
    return next_stays == tries_again(spin, target) ? 0 : next_stays ? target : next;
}

/* The test of the attempt's result that ends the loop, or 0. The result may be kept in a local. */
static size_t find_deciding_test(const struct spin *spin)
{
    const struct body *body = spin->body;
    size_t after = next_pc(body, spin->attempt);
    uint64_t result = stored_at(body, after);
    bool has_result = false;
    for (size_t pc = spin->head; pc < spin->end; pc = next_pc(body, pc)) {
        uint32_t opcode = opcode_at(body, pc);
        has_result |= result != 0 ? (loaded_at(body, pc) & result) != 0 : pc == after;
        if (has_result && is_test(opcode) && way_out(spin, pc) != 0) {
            return pc;
        }
        has_result &= !is_jump(opcode);
    }
    return 0;
}

/* A bit for the local or the field that the instruction reads or, with `writes`, changes. */
static uint64_t variable_at(const struct body *body, size_t pc, bool writes)
{
    uint32_t opcode = opcode_at(body, pc);
    if (opcode == (writes ? OP_PUTFIELD : OP_GETFIELD)) {
        return UINT64_C(1) << (32 + operand(body, pc, 2) % 32);
    }
    if (writes && opcode == OP_IINC) {
        return UINT64_C(1) << operand(body, pc, 1) % 64;
    }
    return writes ? stored_at(body, pc) : loaded_at(body, pc);
}

/* Whether the arguments of the attempt are worked out anew each time, or use what is `changed`. */
static bool has_fresh_arguments(const struct body *body, size_t from, size_t attempt,
                                uint64_t changed)
{
    bool since_test = false;
    bool since_statement = false;
    bool has_choice = false; /* a `?:`, whose test is in the middle of the arguments */
    uint32_t before = OP_NOP;
    for (size_t pc = from; pc < attempt; pc = next_pc(body, pc)) {
        uint32_t opcode = opcode_at(body, pc);
        bool is_fresh = (variable_at(body, pc, false) & changed) != 0 ||
                        use_at(body, pc) == ATOMIC_GET || (opcode >= OP_IADD && opcode < OP_IINC);
        bool ends_statement =
            (variable_at(body, pc, true) != 0 && (before < OP_DUP || before >= OP_SWAP)) ||
            (opcode >= OP_IRETURN && opcode <= OP_RETURN) ||
            (opcode == OP_GOTO && jump_target(body, pc) < pc);
        since_test = (since_test || is_fresh) && !ends_statement && !is_test(opcode);
        since_statement = (since_statement || is_fresh) && !ends_statement;
        has_choice = !ends_statement &&
                     (has_choice || (opcode == OP_GOTO && jump_target(body, pc) <= attempt));
        before = opcode;
    }
    return has_choice ? since_statement : since_test;
}

/* What the loop does between a failure and the next attempt. */
struct round {
    bool runs[LOOP_BYTES]; /* by offset from the head */
    uint64_t changed;
    bool is_bounded;
};

static void read_round(const struct spin *spin, struct round *round)
{
    const struct body *body = spin->body;
    uint64_t counters = find_counters(body, spin->head, spin->end);
    bool is_measured = false;
    for (size_t pc = spin->head; pc < spin->end; pc = next_pc(body, pc)) {
        uint32_t opcode = opcode_at(body, pc);
        if (round->runs[pc - spin->head]) {
            round->changed |= variable_at(body, pc, true);
            round->is_bounded |= is_measured && is_test(opcode) && way_out(spin, pc) != 0;
            is_measured |= (loaded_at(body, pc) & counters) != 0 ||
                           (is_call(opcode) && kind_of_call(body, pc) == CALL_MEASURE);
        }
        is_measured &=
            !is_jump(opcode) && !(is_call(opcode) && kind_of_call(body, pc) == CALL_PAUSE);
    }
}

static bool can_skip_attempt(const struct spin *spin)
{
    bool seen[LOOP_BYTES] = {false};
    walk(spin, spin->head, seen);
    for (size_t pc = spin->head; pc < spin->end; pc = next_pc(spin->body, pc)) {
        if (seen[pc - spin->head] && is_jump(opcode_at(spin->body, pc)) &&
            jump_target(spin->body, pc) == spin->head) {
            return true;
        }
    }
    return false;
}

/* A loop that waits for the atomic to look free before it tries again is part of this one. */
static void mark_loop(const struct spin *spin, const struct round *round, int kind,
                      struct loop_marks *marks)
{
    const struct body *body = spin->body;
    for (size_t pc = spin->head; pc < spin->end; pc = next_pc(body, pc)) {
        if (!round->runs[pc - spin->head]) {
            continue;
        }
        if (marks->at != NULL && pc != spin->head) {
            marks->at[pc] = 0;
        }
        marks_add(marks, pc, LOOP_INSIDE);
        if (is_test(opcode_at(body, pc)) && way_out(spin, pc) != 0) {
            marks_add(marks, way_out(spin, pc), LOOP_EXIT);
        }
    }
    marks_add(marks, spin->head, LOOP_HEAD | LOOP_ASKS | kind);
    /* An inner loop's way out may be this one's head. An earlier loop's is marked in vain. */
    if (marks->at != NULL) {
        marks->at[spin->head] &= ~(LOOP_EXIT | LOOP_SERVES);
    }
}

/* Returns whether the attempt is repeated until it works. */
static bool mark_repeated(const struct body *body, size_t attempt, bool is_helper,
                          struct loop_marks *marks)
{
    struct spin near = find_range(body, attempt, false);
    size_t test = near.end != 0 ? find_deciding_test(&near) : 0;
    if (test == 0) {
        return false;
    }
    size_t exit = way_out(&near, test);
    size_t next = next_pc(body, test);
    struct spin spin = find_range(body, attempt, true);
    struct round round = {0};
    walk(&spin, exit == next ? jump_target(body, test) : next, round.runs);
    read_round(&spin, &round);
    bool is_fresh = has_fresh_arguments(body, spin.head, attempt, round.changed);
    struct text type = callee_at(body, attempt).descriptor;
    bool counts = text_has(type, "II)") || text_has(type, "JJ)");
    if (round.is_bounded || (is_fresh && !(counts && can_skip_attempt(&spin)))) {
        return is_fresh;
    }
    mark_loop(&spin, &round, is_fresh ? LOOP_READS : LOOP_SPINS, marks);
    marks_add(marks, exit, LOOP_EXIT | (is_fresh ? 0 : LOOP_TAKEN));
    marks_add(marks, attempt, is_fresh || is_helper ? 0 : LOOP_SWAPS);
    return true;
}

/* The loop that repeats a lone attempt may be in its caller. */
static void mark_lone(const struct body *body, size_t attempt, struct loop_marks *marks)
{
    uint64_t changed = 0;
    for (size_t pc = 0; pc < attempt; pc = next_pc(body, pc)) {
        changed |= variable_at(body, pc, true);
    }
    if (!has_fresh_arguments(body, 0, attempt, changed)) {
        marks_add(marks, attempt, LOOP_SWAPS);
    }
}

void spins_mark(const struct body *body, struct loop_marks *marks)
{
    for (size_t pc = 0; pc < marks->length; pc = next_pc(body, pc)) {
        enum atomic_use use = use_at(body, pc);
        if (use != ATOMIC_COMPARE && use != ATOMIC_EXCHANGE) {
            if (calls_helper(body, pc)) {
                mark_repeated(body, pc, true, marks);
            }
        } else if (!mark_repeated(body, pc, false, marks)) {
            mark_lone(body, pc, marks);
        }
    }
}
