/* Linear constraints over whole numbers, solved exactly by Z3. */
#pragma once

#include "question.h"

#include <z3.h>

/* A linear expression. NULL is zero, so a zeroed struct is a set of empty totals. */
typedef Z3_ast Sum;

/* NULL is "always". */
typedef Z3_ast Condition;

typedef struct linear Linear;

/* Z3 is slow to start, so it starts on first use and one Linear serves many problems.
 * `memory_bytes` is for all that Z3 holds in the process. */
Linear *linear_create(size_t memory_bytes);
void linear_destroy(Linear *linear);

/* Forgets the constraints and starts a new problem. */
void linear_begin(Linear *linear);

/* Whether the problem has grown too large to be worth solving any larger. */
bool linear_is_full(Linear *linear);

/* Whether the problem was given up for lack of memory. */
bool linear_is_out_of_memory(const Linear *linear);

/* A new unknown, from zero up. */
Sum linear_count(Linear *linear);
Sum linear_constant(Linear *linear, int64_t value);
Sum linear_plus(Linear *linear, Sum a, Sum b);
Sum linear_times(Linear *linear, int64_t factor, Sum a);

/* *total += factor * term */
void linear_add(Linear *linear, Sum *total, int64_t factor, Sum term);

Condition linear_positive(Linear *linear, Sum a);

/* The constraints that follow hold only where `condition` does, until the next call. */
void linear_assume(Linear *linear, Condition condition);

void linear_at_most(Linear *linear, Sum small, Sum large);
void linear_equal(Linear *linear, Sum a, Sum b);

/* If `cause` is above zero then small <= large. */
void linear_if_any(Linear *linear, Sum cause, Sum small, Sum large);

enum answer {
    ANSWER_IMPOSSIBLE,
    ANSWER_POSSIBLE,
    ANSWER_OPEN, /* the effort, the time or the memory ran out */
};

struct ceiling {
    Sum sum;
    int64_t limit; /* or CHECK_NEVER */
};

/* All the work done so far, in units that do not depend on the machine. */
int64_t linear_work(const Linear *linear);

/* The same with what each problem and each solve cost however small they are. */
int64_t linear_cost(const Linear *linear);

/* Solves the constraints, with these ceilings for this call only. It gives up when linear_work
 * reaches `until`. */
enum answer linear_solve(Linear *linear, const struct ceiling *ceilings, size_t count,
                         int64_t until, const struct budget *budget);

/* The value in the latest solution, or CHECK_NEVER - 1 if it is larger. */
int64_t linear_value(Linear *linear, Sum a);
