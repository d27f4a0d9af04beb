/* The counting tier.
 *
 * One census describes the frozen state. A census of an earlier moment is just as large, so it is
 * added only when a solution shows that it could help. */
#include "counting.h"

#include "history.h"

/* Which pieces of a pool's history are among the constraints. */
struct recalled {
    bool first_overflow;
    bool first_growth;
    bool last_start;
};

struct counting {
    struct census frozen;
    Sum *arrived;
    Sum total;
    int32_t replicas;          /* that the census stands for */
    struct recalled *recalled; /* for each pool */
    bool minds_order;
    int64_t fewest; /* requests in the best solution, or CHECK_NEVER */
};

/* If a task of any replica waits for a shared permit, then all of them are taken, and some replica
 * has at least its share. If none does, a replica is stuck by itself. The census is of that one. */
static void require_part_in_freeze(const struct census *frozen, int32_t replicas)
{
    Linear *linear = frozen->linear;
    Sum waiters = NULL;
    Sum shares = NULL;
    for (int i = 0; i < frozen->scenario->permit_count; i++) {
        const struct scenario_permit *permit = &frozen->scenario->permits[i];
        if (permit->lineage.replica == 0) {
            Sum has_share = linear_count(linear);
            linear_if_any(linear, has_share, linear_constant(linear, permit->size),
                          linear_times(linear, replicas, frozen->permits[i].most));
            linear_add(linear, &shares, 1, has_share);
            linear_add(linear, &waiters, 1, frozen->permits[i].waiters);
        }
    }
    linear_if_any(linear, waiters, linear_constant(linear, 1), shares);
    linear_at_most(linear, linear_constant(linear, 1),
                   linear_plus(linear, frozen->stopped, shares));
}

Counting *counting_create_among(Linear *linear, const Roles *roles, const struct question *question,
                                int32_t replicas)
{
    const Scenario *scenario = question->scenario;
    Counting *counting = g_new0(Counting, 1);
    counting->replicas = replicas;
    counting->fewest = CHECK_NEVER;
    counting->arrived = g_new(Sum, scenario->load_count);
    counting->recalled = g_new0(struct recalled, scenario->pool_count + 1);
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
    *frozen = (struct census){linear,
                              roles,
                              scenario,
                              question->freedoms,
                              question->goal,
                              SCENARIO_NONE,
                              .arrived = counting->arrived,
                              .has_peers = replicas > 1};
    if (!census_take(frozen)) {
        counting_destroy(counting);
        return NULL;
    }
    /* Thieves could otherwise be counted as stuck on each other in a ring. But a child or guest
     * starts later than the task that waits for it, so the latest to start is stuck on neither. */
    if ((question->freedoms & FREEDOM_STEALING) != 0) {
        linear_if_any(linear, frozen->stopped, linear_constant(linear, 1), frozen->root_causes);
    }
    if (frozen->has_peers) {
        require_part_in_freeze(frozen, replicas);
    } else {
        linear_at_most(linear, linear_constant(linear, 1), frozen->stopped);
    }
    linear_at_most(linear, linear_constant(linear, 1), counting->total);
    return counting;
}

Counting *counting_create(Linear *linear, const Roles *roles, const struct question *question)
{
    return counting_create_among(linear, roles, question, 1);
}

void counting_destroy(Counting *counting)
{
    if (counting != NULL) {
        census_clear(&counting->frozen);
        g_free(counting->arrived);
        g_free(counting->recalled);
        g_free(counting);
    }
}

/* Returns whether the latest solution called for more constraints. */
static bool recall_history(Counting *counting)
{
    const struct census *frozen = &counting->frozen;
    Linear *linear = frozen->linear;
    for (int i = 0; i < frozen->scenario->pool_count && !linear_is_full(linear); i++) {
        struct recalled *recalled = &counting->recalled[i];
        if (!recalled->first_overflow && linear_value(linear, frozen->pools[i].overflowed) > 0) {
            recalled->first_overflow = true;
            history_first_overflow(frozen, i);
            return true;
        }
        if (counting->minds_order && !recalled->first_growth &&
            linear_value(linear, threads_above_core(frozen, i)) > 0) {
            recalled->first_growth = true;
            history_first_growth(frozen, i);
            return true;
        }
        if (counting->minds_order && !recalled->last_start && pool_keeps_order(frozen, i) &&
            linear_value(linear, frozen->pools[i].queued) > 0) {
            recalled->last_start = true;
            history_last_start(frozen, i);
            return true;
        }
    }
    return false;
}

/* Prefers a solution that needs no overflow of which the history is still missing. */
static enum answer solve(Counting *counting, int64_t requests, int64_t until,
                         const struct budget *budget)
{
    const struct census *frozen = &counting->frozen;
    struct ceiling ceilings[] = {{counting->total, requests}, {NULL, 0}};
    for (int i = 0; i < frozen->scenario->pool_count; i++) {
        linear_add(frozen->linear, &ceilings[1].sum, !counting->recalled[i].first_overflow,
                   frozen->pools[i].overflowed);
    }
    if (ceilings[1].sum != NULL &&
        linear_solve(frozen->linear, ceilings, 2, until, budget) == ANSWER_POSSIBLE) {
        return ANSWER_POSSIBLE;
    }
    return linear_solve(frozen->linear, ceilings, 1, until, budget);
}

void counting_mind_order(Counting *counting)
{
    if (!counting->minds_order) {
        counting->minds_order = true;
        counting->fewest = CHECK_NEVER;
    }
}

static enum answer ask(Counting *counting, int64_t requests, int64_t until,
                       const struct budget *budget)
{
    enum answer answer = solve(counting, requests, until, budget);
    while (answer == ANSWER_POSSIBLE && recall_history(counting)) {
        answer = solve(counting, requests, until, budget);
    }
    return answer;
}

enum answer counting_ask(Counting *counting, int64_t requests, int64_t effort,
                         const struct budget *budget)
{
    return ask(counting, requests, linear_work(counting->frozen.linear) + effort, budget);
}

/* Over all the replicas. */
static struct planned_step read_step(const Counting *counting, int stage, int step)
{
    const struct census *frozen = &counting->frozen;
    const struct lineage *lineage = &frozen->scenario->stages[stage].lineage;
    struct step_totals sum = {0};
    for (int replica = 1; replica <= (lineage->replica > 0 ? frozen->scenario->replicas : 1);
         replica++) {
        const struct step_totals *totals = &frozen->steps[lineage_index(lineage, replica)][step];
        linear_add(frozen->linear, &sum.passed, counting->replicas, totals->passed);
        linear_add(frozen->linear, &sum.taken, counting->replicas, totals->taken);
    }
    return (struct planned_step){linear_value(frozen->linear, sum.passed),
                                 linear_value(frozen->linear, sum.taken)};
}

static Plan *read_plan(const Counting *counting)
{
    const Scenario *scenario = counting->frozen.scenario;
    Plan *plan = g_new(Plan, 1);
    plan->arrivals = g_new(int64_t, (size_t)scenario->load_count * counting->replicas);
    plan->steps = g_array_new(FALSE, FALSE, sizeof(struct planned_step));
    for (int i = 0; i < scenario->load_count; i++) {
        plan->arrivals[i] = linear_value(counting->frozen.linear, counting->arrived[i]);
        for (int replica = 2; replica <= counting->replicas; replica++) {
            plan->arrivals[lineage_index(&scenario->loads[i].lineage, replica)] = plan->arrivals[i];
        }
    }
    for (int s = 0; s < scenario->stage_count && scenario->stages[s].lineage.original == s; s++) {
        for (int i = 0; i < scenario->stages[s].step_count; i++) {
            const struct planned_step step = read_step(counting, s, i);
            g_array_append_val(plan->steps, step);
        }
    }
    return plan;
}

/* Bisects, but every other question asks whether the best solution so far is already the least,
 * since it often is. */
static int64_t next_question(int64_t at_least, int64_t fewest, int asked)
{
    if (fewest == CHECK_NEVER) {
        return at_least > 1 && asked == 0 ? at_least : CHECK_NEVER;
    }
    return asked % 2 == 1 ? fewest - 1 : at_least + (fewest - 1 - at_least) / 2;
}

bool counting_minimise(Counting *counting, int64_t *at_least, Plan **plan, int64_t effort,
                       const struct budget *budget)
{
    int64_t until = linear_work(counting->frozen.linear) + effort;
    for (int asked = 0; *at_least < counting->fewest; asked++) {
        int64_t requests = next_question(*at_least, counting->fewest, asked);
        enum answer answer = ask(counting, requests, until, budget);
        if (answer == ANSWER_OPEN) {
            return false;
        }
        if (answer == ANSWER_IMPOSSIBLE) {
            *at_least = requests == CHECK_NEVER ? CHECK_NEVER : requests + 1;
            continue;
        }
        counting->fewest = linear_value(counting->frozen.linear, counting->total);
        plan_destroy(*plan);
        *plan = read_plan(counting);
    }
    return true;
}

void plan_destroy(Plan *plan)
{
    if (plan != NULL) {
        g_free(plan->arrivals);
        g_array_unref(plan->steps);
        g_free(plan);
    }
}
