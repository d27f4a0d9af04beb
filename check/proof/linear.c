/* Linear constraints over whole numbers, solved exactly by Z3. */
#include "linear.h"

#include "base/background.h"
#include "base/duration.h"

#include <stdatomic.h>

/* The default differs between releases of Z3, and the same input should give the same plan. */
#define SIMPLEX_SOLVER 2

#define MAX_TERMS 400000
/* Z3 does not count the work of taking in a term. */
#define WORK_PER_TERM 16
/* Nor that of setting up, in the same units. */
#define COST_OF_PROBLEM 8000
#define COST_OF_SOLVE 12000

#define WATCH_INTERVAL_NS (20 * NS_PER_MS)

struct linear {
    Z3_context z3;
    Z3_sort whole;
    Z3_solver solver;
    Z3_model solution;
    Condition assumed;
    int unknowns;
    int terms;
    int64_t work; /* over all problems */
    int64_t problems;
    int64_t solves;
    unsigned z3_work; /* its own count, which wraps round */

    size_t memory_bytes; /* fixed at create */
    atomic_bool ran_out; /* of that, in this problem */

    Ticker *watch;
    pthread_mutex_t lock;
    const struct budget *solving; /* lock: NULL between solves */
};

Linear *linear_create(size_t memory_bytes)
{
    Linear *linear = g_new(Linear, 1);
    *linear = (Linear){.memory_bytes = memory_bytes, .lock = PTHREAD_MUTEX_INITIALIZER};
    return linear;
}

/* Z3's own limit, memory_max_size, throws from its allocator, which can leave it corrupt. So its
 * use is watched from outside, and may overshoot a little. */
static bool lacks_memory(Linear *linear)
{
    if (Z3_get_estimated_alloc_size() > linear->memory_bytes) {
        linear->ran_out = true;
    }
    return linear->ran_out;
}

bool linear_is_out_of_memory(const Linear *linear)
{
    return linear->ran_out;
}

/* Z3's own timeout knows nothing of signals, and aborts the process if it gets no thread. */
static bool end_spent_solve(void *context)
{
    Linear *linear = context;
    pthread_mutex_lock(&linear->lock);
    if (linear->solving != NULL && (budget_is_spent(linear->solving) || lacks_memory(linear))) {
        Z3_solver_interrupt(linear->z3, linear->solver);
    }
    pthread_mutex_unlock(&linear->lock);
    return true;
}

static void watch_solve(Linear *linear, const struct budget *budget)
{
    pthread_mutex_lock(&linear->lock);
    linear->solving = budget;
    pthread_mutex_unlock(&linear->lock);
}

static void forget_solution(Linear *linear)
{
    if (linear->solution != NULL) {
        Z3_model_dec_ref(linear->z3, g_steal_pointer(&linear->solution));
    }
}

static void forget_problem(Linear *linear)
{
    if (linear->solver != NULL) {
        forget_solution(linear);
        Z3_solver_dec_ref(linear->z3, g_steal_pointer(&linear->solver));
    }
}

void linear_destroy(Linear *linear)
{
    ticker_stop(linear->watch);
    pthread_mutex_destroy(&linear->lock);
    forget_problem(linear);
    g_clear_pointer(&linear->z3, Z3_del_context);
    g_free(linear);
}

static void start_z3(Linear *linear)
{
    Z3_config config = Z3_mk_config();
    linear->z3 = Z3_mk_context(config);
    Z3_del_config(config);
    linear->whole = Z3_mk_int_sort(linear->z3);
    linear->z3_work = 0;
    /* Without a thread to spare, a solve still ends when its effort is used up. */
    if (linear->watch == NULL) {
        linear->watch =
            ticker_start("solver-watch", WATCH_INTERVAL_NS, end_spent_solve, linear, NULL);
    }
}

void linear_begin(Linear *linear)
{
    forget_problem(linear);
    /* A context keeps the terms of all its problems. */
    if (Z3_get_estimated_alloc_size() > linear->memory_bytes / 2) {
        g_clear_pointer(&linear->z3, Z3_del_context);
    }
    if (linear->z3 == NULL) {
        start_z3(linear);
    }
    linear->ran_out = false;
    linear->problems++;
    linear->solver = Z3_mk_simple_solver(linear->z3);
    Z3_solver_inc_ref(linear->z3, linear->solver);
    linear->assumed = NULL;
    linear->unknowns = 0;
    linear->terms = 0;
}

bool linear_is_full(Linear *linear)
{
    return linear->terms > MAX_TERMS || lacks_memory(linear);
}

Sum linear_constant(Linear *linear, int64_t value)
{
    return Z3_mk_int64(linear->z3, value, linear->whole);
}

static Z3_ast expression(Linear *linear, Sum a)
{
    return a != NULL ? a : linear_constant(linear, 0);
}

Sum linear_count(Linear *linear)
{
    Z3_context z3 = linear->z3;
    Sum count = Z3_mk_const(z3, Z3_mk_int_symbol(z3, linear->unknowns++), linear->whole);
    Z3_solver_assert(z3, linear->solver, Z3_mk_ge(z3, count, linear_constant(linear, 0)));
    return count;
}

Sum linear_plus(Linear *linear, Sum a, Sum b)
{
    if (a == NULL || b == NULL) {
        return a != NULL ? a : b;
    }
    linear->terms++;
    linear->work += WORK_PER_TERM;
    return Z3_mk_add(linear->z3, 2, (Z3_ast[]){a, b});
}

Sum linear_times(Linear *linear, int64_t factor, Sum a)
{
    if (factor == 0 || a == NULL) {
        return NULL;
    }
    return factor == 1 ? a
                       : Z3_mk_mul(linear->z3, 2, (Z3_ast[]){linear_constant(linear, factor), a});
}

void linear_add(Linear *linear, Sum *total, int64_t factor, Sum term)
{
    *total = linear_plus(linear, *total, linear_times(linear, factor, term));
}

Condition linear_positive(Linear *linear, Sum a)
{
    return Z3_mk_ge(linear->z3, expression(linear, a), linear_constant(linear, 1));
}

void linear_assume(Linear *linear, Condition condition)
{
    linear->assumed = condition;
}

static void require(Linear *linear, Z3_ast fact)
{
    Z3_solver_assert(linear->z3, linear->solver,
                     linear->assumed != NULL ? Z3_mk_implies(linear->z3, linear->assumed, fact)
                                             : fact);
}

static Z3_ast comparison(Linear *linear, Sum small, Sum large)
{
    return Z3_mk_le(linear->z3, expression(linear, small), expression(linear, large));
}

void linear_at_most(Linear *linear, Sum small, Sum large)
{
    if (small != NULL || large != NULL) {
        require(linear, comparison(linear, small, large));
    }
}

void linear_equal(Linear *linear, Sum a, Sum b)
{
    linear_at_most(linear, a, b);
    linear_at_most(linear, b, a);
}

void linear_if_any(Linear *linear, Sum cause, Sum small, Sum large)
{
    if (cause != NULL) {
        require(linear, Z3_mk_implies(linear->z3, linear_positive(linear, cause),
                                      comparison(linear, small, large)));
    }
}

static void set_limits(Linear *linear, int64_t effort)
{
    Z3_context z3 = linear->z3;
    Z3_params params = Z3_mk_params(z3);
    Z3_params_inc_ref(z3, params);
    Z3_params_set_uint(z3, params, Z3_mk_string_symbol(z3, "rlimit"),
                       (unsigned)MIN(effort, INT32_MAX));
    /* Otherwise Z3 takes Ctrl-C for itself, and the check goes on. */
    Z3_params_set_bool(z3, params, Z3_mk_string_symbol(z3, "ctrl_c"), false);
    Z3_params_set_uint(z3, params, Z3_mk_string_symbol(z3, "arith.solver"), SIMPLEX_SOLVER);
    Z3_solver_set_params(z3, linear->solver, params);
    Z3_params_dec_ref(z3, params);
}

static void count_work(Linear *linear)
{
    Z3_context z3 = linear->z3;
    Z3_stats stats = Z3_solver_get_statistics(z3, linear->solver);
    Z3_stats_inc_ref(z3, stats);
    for (unsigned i = 0; i < Z3_stats_size(z3, stats); i++) {
        if (g_str_equal(Z3_stats_get_key(z3, stats, i), "rlimit count") &&
            Z3_stats_is_uint(z3, stats, i)) {
            unsigned now = Z3_stats_get_uint_value(z3, stats, i);
            linear->work += now - linear->z3_work;
            linear->z3_work = now;
        }
    }
    Z3_stats_dec_ref(z3, stats);
}

int64_t linear_work(const Linear *linear)
{
    return linear->work;
}

int64_t linear_cost(const Linear *linear)
{
    return linear->work + COST_OF_PROBLEM * linear->problems + COST_OF_SOLVE * linear->solves;
}

enum answer linear_solve(Linear *linear, const struct ceiling *ceilings, size_t count,
                         int64_t until, const struct budget *budget)
{
    if (until <= linear->work || budget_is_spent(budget) || lacks_memory(linear)) {
        return ANSWER_OPEN;
    }
    Z3_context z3 = linear->z3;
    g_autofree Z3_ast *bounds = g_new(Z3_ast, count);
    unsigned bound_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (ceilings[i].limit != CHECK_NEVER) {
            bounds[bound_count++] =
                comparison(linear, ceilings[i].sum, linear_constant(linear, ceilings[i].limit));
        }
    }
    set_limits(linear, until - linear->work);
    watch_solve(linear, budget);
    Z3_lbool found = Z3_solver_check_assumptions(z3, linear->solver, bound_count, bounds);
    watch_solve(linear, NULL);
    count_work(linear);
    linear->solves++;
    if (found != Z3_L_TRUE) {
        return found == Z3_L_FALSE ? ANSWER_IMPOSSIBLE : ANSWER_OPEN;
    }
    forget_solution(linear);
    linear->solution = Z3_solver_get_model(z3, linear->solver);
    Z3_model_inc_ref(z3, linear->solution);
    return ANSWER_POSSIBLE;
}

int64_t linear_value(Linear *linear, Sum a)
{
    Z3_ast result = NULL;
    int64_t value = 0;
    if (a != NULL && !(Z3_model_eval(linear->z3, linear->solution, a, true, &result) &&
                       Z3_get_numeral_int64(linear->z3, result, &value))) {
        return CHECK_NEVER - 1;
    }
    return MIN(value, CHECK_NEVER - 1);
}
