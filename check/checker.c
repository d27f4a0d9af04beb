/* A checker's lifetime and the effort that it has spent. */
#include "checker.h"

#include "base/duration.h"

#define DEFAULT_TIMEOUT_NS (10 * NS_PER_S)
#define DEFAULT_MEMORY_BYTES ((size_t)1 << 30)
/* In moves. With the default timeout, one grant takes about a quarter of a second. */
#define GRANT_EFFORT 1800000
/* How much of linear_cost takes as long as one move. */
#define SOLVER_COST_PER_MOVE 2

Checker *checker_create(const struct check_options *options)
{
    Checker *checker = g_new0(Checker, 1);
    if (options != NULL) {
        checker->options = *options;
    }
    int64_t timeout_ns = checker->options.timeout_ns;
    size_t memory_bytes = checker->options.memory_bytes;
    checker->budget = (struct budget){
        g_get_monotonic_time() + (timeout_ns > 0 ? timeout_ns : DEFAULT_TIMEOUT_NS) / NS_PER_US,
        memory_bytes > 0 ? memory_bytes : DEFAULT_MEMORY_BYTES,
    };
    checker->linear = linear_create(checker->budget.memory_bytes);
    return checker;
}

void checker_destroy(Checker *checker)
{
    linear_destroy(checker->linear);
    g_free(checker);
}

void checker_count_moves(Checker *checker, int64_t moves)
{
    checker->moves += moves;
}

static int64_t effort_spent(const Checker *checker)
{
    return checker->moves + linear_cost(checker->linear) / SOLVER_COST_PER_MOVE;
}

bool checker_is_patient(const Checker *checker)
{
    return checker->options.timeout_ns == 0 || checker->options.timeout_ns >= DEFAULT_TIMEOUT_NS;
}

void checker_grant_effort(Checker *checker, int grants)
{
    int64_t seconds = MAX(checker->options.timeout_ns, DEFAULT_TIMEOUT_NS) / NS_PER_S;
    int64_t grant = GRANT_EFFORT * seconds / (DEFAULT_TIMEOUT_NS / NS_PER_S);
    checker->granted_until = effort_spent(checker) + grants * grant;
}

bool checker_has_effort_left(Checker *checker)
{
    if (checker->granted_until == 0) {
        checker_grant_effort(checker, 1);
    }
    return effort_spent(checker) < checker->granted_until && !budget_is_spent(&checker->budget);
}
