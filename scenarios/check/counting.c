/* The counting tier.
 *
 * One census describes the frozen state. If a pool rejects, drops or hands back a task on the way
 * there, it was full at some moment, and a further census describes the first such moment. */
#include "counting.h"

#include "census.h"

struct counting {
    struct census frozen;
    Sum *arrived;
    Sum total;
    int64_t fewest; /* requests in the latest solution, or CHECK_NEVER */
};

static void require_first_overflow(const struct census *frozen, int pool)
{
    struct census moment = {frozen->linear, frozen->roles, frozen->scenario,
                            VERDICT_SAFE,   pool,          .arrived = frozen->arrived};
    linear_assume(frozen->linear, linear_positive(frozen->linear, frozen->pools[pool].overflowed));
    census_take(&moment);
    linear_assume(frozen->linear, NULL);
    census_clear(&moment);
}

Counting *counting_create(Linear *linear, const Roles *roles, const struct question *question)
{
    const Scenario *scenario = question->scenario;
    Counting *counting = g_new0(Counting, 1);
    counting->fewest = CHECK_NEVER;
    counting->arrived = g_new(Sum, scenario->load_count);
    linear_begin(linear);
    for (int i = 0; i < scenario->load_count; i++) {
        counting->arrived[i] = linear_count(linear);
        linear_add(linear, &counting->total, 1, counting->arrived[i]);
    }
    for (int i = 0; i < scenario->written_loads && !question->any_load; i++) {
        const struct load *load = &scenario->loads[i];
        Sum sent = NULL;
        for (int replica = 1; replica <= load_copies(scenario, load); replica++) {
            linear_add(linear, &sent, 1, counting->arrived[lineage_index(&load->lineage, replica)]);
        }
        linear_at_most(linear, sent, linear_constant(linear, load->requests));
    }
    struct census *frozen = &counting->frozen;
    *frozen = (struct census){linear,         roles,         scenario,
                              question->goal, SCENARIO_NONE, .arrived = counting->arrived};
    if (!census_take(frozen)) {
        counting_destroy(counting);
        return NULL;
    }
    linear_at_most(linear, linear_constant(linear, 1), frozen->stopped);
    linear_at_most(linear, linear_constant(linear, 1), counting->total);
    for (int pool = 0; pool < scenario->pool_count && !linear_is_full(linear); pool++) {
        if (frozen->pools[pool].overflowed != NULL) {
            require_first_overflow(frozen, pool);
        }
    }
    return counting;
}

void counting_destroy(Counting *counting)
{
    if (counting != NULL) {
        census_clear(&counting->frozen);
        g_free(counting->arrived);
        g_free(counting);
    }
}

enum answer counting_ask(Counting *counting, int64_t requests, int64_t effort,
                         const struct budget *budget)
{
    Linear *linear = counting->frozen.linear;
    enum answer answer = linear_solve(linear, counting->total, requests, effort, budget);
    if (answer == ANSWER_POSSIBLE) {
        counting->fewest = linear_value(linear, counting->total);
    }
    return answer;
}

bool counting_minimise(Counting *counting, int64_t *at_least, int64_t effort,
                       const struct budget *budget)
{
    /* A solution is often the least already, so every other question is whether it is. */
    for (bool halve = false; *at_least < counting->fewest; halve = !halve) {
        int64_t requests = counting->fewest;
        if (requests != CHECK_NEVER) {
            requests = halve && counting->fewest - *at_least > 2
                           ? *at_least + (requests - *at_least) / 2
                           : requests - 1;
        } else {
            halve = true;
        }
        enum answer answer = counting_ask(counting, requests, effort, budget);
        if (answer == ANSWER_OPEN) {
            return false;
        }
        if (answer == ANSWER_IMPOSSIBLE) {
            *at_least = requests == CHECK_NEVER ? CHECK_NEVER : requests + 1;
        }
    }
    return true;
}

Plan *counting_plan(Counting *counting)
{
    if (counting->fewest == CHECK_NEVER) {
        return NULL;
    }
    const struct census *frozen = &counting->frozen;
    const Scenario *scenario = frozen->scenario;
    Plan *plan = g_new(Plan, 1);
    plan->arrivals = g_new(int64_t, scenario->load_count);
    plan->steps = g_array_new(FALSE, FALSE, sizeof(struct planned_step));
    for (int i = 0; i < scenario->load_count; i++) {
        plan->arrivals[i] = linear_value(frozen->linear, counting->arrived[i]);
    }
    for (int s = 0; s < scenario->stage_count; s++) {
        for (int i = 0; i < scenario->stages[s].step_count; i++) {
            const struct planned_step step = {
                linear_value(frozen->linear, frozen->steps[s][i].passed),
                linear_value(frozen->linear, frozen->steps[s][i].taken),
            };
            g_array_append_val(plan->steps, step);
        }
    }
    return plan;
}

void plan_destroy(Plan *plan)
{
    if (plan != NULL) {
        g_free(plan->arrivals);
        g_array_unref(plan->steps);
        g_free(plan);
    }
}
