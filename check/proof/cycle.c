/* The cycle test.
 *
 * An edge from A to B reads "A can be stuck because B is". A pool is stuck when none of its threads
 * comes free, a permit when none comes back, and a role or a stage when one of its tasks never
 * ends. In a frozen state each stuck thing has such a reason, so following reasons must come round
 * to a cycle. A loss, by leak or drop, needs no reason, and so is a cycle of its own.
 *
 * A child or a guest starts later than the task that waits for it, so a chain of those alone has an
 * end. A cycle therefore counts only if it passes through something that tasks share: a pool, a
 * permit, a `once` stage or a loss. That is why plain fork and join is safe even with stealing. */
#include "cycle.h"

#include <string.h>

struct edge {
    int from;
    int to;
};

struct graph {
    const Roles *roles;
    const Scenario *scenario;
    enum verdict goal;
    Freedoms freedoms;
    GArray *edges;
    /* Nodes: the roles, and then from these on. */
    int stages;
    int stolen; /* for each pool: some task that one of its threads stole */
    int pools;
    int unseen; /* for each pool: some thread that is blocked and seems busy to it */
    int permits;
    int loss;
};

static void add_edge(struct graph *graph, int from, int to)
{
    const struct edge edge = {from, to};
    g_array_append_val(graph->edges, edge);
}

/* A task at one of its steps. */
struct position {
    int role;
    int pool;
    const struct held *held;
    const struct step *step; /* NULL as it ends */
};

/* The task can stay at this position because of `reason`, and with it all that it holds. */
static void add_stop(struct graph *graph, const struct position *position, bool holds_thread,
                     int reason)
{
    add_edge(graph, position->role, reason);
    if (holds_thread && position->pool != SCENARIO_NONE) {
        add_edge(graph, graph->pools + position->pool, reason);
        if (step_blocks_unseen(graph->scenario, position->pool, position->step)) {
            add_edge(graph, graph->unseen + position->pool, reason);
        }
    }
    for (int k = 0; k < graph->scenario->permit_count; k++) {
        if (position->held[k].most > 0) {
            add_edge(graph, graph->permits + k, reason);
        }
    }
}

/* A stage is stuck if one of its tasks has started and is stuck, or was dropped. A task that is
 * stuck in a queue is an edge from its waiter instead, because a waiter that helps would run it. */
static void add_births(struct graph *graph, const struct births *births, bool delayed)
{
    for (int i = 0; i < births->count; i++) {
        const struct role *child = role_at(graph->roles, births->of[i].role);
        add_edge(graph, graph->stages + child->stage, births->of[i].role);
        if (births->of[i].on_caller || child->pool == SCENARIO_NONE) {
            continue;
        }
        add_edge(graph, graph->stolen + child->pool, births->of[i].role);
        bool droppable = submit_can_be_dropped(graph->scenario, child->pool, delayed);
        if (droppable) {
            add_edge(graph, graph->stages + child->stage, graph->loss);
        }
        if (graph->scenario->stages[child->stage].once &&
            submit_can_meet(graph->scenario, child->pool, delayed, LG_WHEN_FULL_BLOCK)) {
            add_edge(graph, graph->stages + child->stage, graph->pools + child->pool);
        }
        if (child->handed != SCENARIO_NONE) {
            add_edge(graph, graph->permits + child->handed,
                     droppable ? graph->loss : graph->pools + child->pool);
        }
    }
}

/* Returns whether the step can wait at all. */
static bool add_waits(struct graph *graph, const struct position *position, const struct step *step)
{
    const Scenario *scenario = graph->scenario;
    bool holds_thread = !step_suspends(scenario, position->pool, step);
    bool can_last = !step->timeout.given || graph->goal == VERDICT_STALL;
    int target = step->stage != SCENARIO_NONE ? scenario->stages[step->stage].pool : SCENARIO_NONE;
    switch (step_traits(step)->waits_for) {
    case WAITS_FOR_PERMIT:
        if (can_last) {
            add_stop(graph, position, holds_thread, graph->permits + step->permit);
        }
        return true;
    case WAITS_FOR_CHILDREN:
        if (step_overlooks(scenario, graph->freedoms, position->pool,
                           &scenario->stages[role_at(graph->roles, position->role)->stage], step)) {
            add_stop(graph, position, true, graph->unseen + position->pool);
        }
        if (pool_steals(scenario, graph->freedoms, position->pool)) {
            add_stop(graph, position, false, graph->stolen + position->pool);
        }
        if (can_last) {
            add_stop(graph, position, holds_thread, graph->stages + step->stage);
        }
        if (can_last && target != SCENARIO_NONE && !step_helps(scenario, position->pool, step)) {
            add_stop(graph, position, holds_thread, graph->pools + target);
        }
        return true;
    case WAITS_FOR_ROOM:
        if (!submit_can_meet(scenario, target, step->after.given, LG_WHEN_FULL_BLOCK)) {
            return false;
        }
        add_stop(graph, position, holds_thread, graph->pools + target);
        return true;
    case WAITS_FOR_IO:
        return true;
    case WAITS_FOR_GUEST: /* its edge comes with the guest's birth */
    case WAITS_FOR_PROCESSOR:
    case WAITS_FOR_NOTHING:
        return false;
    case WAITS_NOT_STATED:
        break;
    }
    add_stop(graph, position, true, graph->loss);
    return true;
}

static void add_step(struct graph *graph, int index, int i, struct held *held)
{
    const struct role *role = role_at(graph->roles, index);
    const struct step *step = &graph->scenario->stages[role->stage].steps[i];
    const struct position position = {index, role->pool, held, step};
    struct held before = step->permit != SCENARIO_NONE ? held[step->permit] : (struct held){0, 0};
    if (step_acquires(step)) {
        held[step->permit].most += step->count - 1;
    }
    bool waits = add_waits(graph, &position, step);
    add_births(graph, &role->births[i], step->after.given);
    for (int b = 0; b < role->births[i].count; b++) {
        if (role->births[i].of[b].on_caller) {
            add_stop(graph, &position, false, role->births[i].of[b].role);
        }
    }
    if (step_acquires(step)) {
        held[step->permit].most++; /* a suspended task owns the permit before it has a carrier */
    }
    if ((waits && step_suspends(graph->scenario, role->pool, step)) ||
        role_yields_at(graph->scenario, graph->freedoms, role, i)) {
        add_stop(graph, &position, false, graph->pools + role->pool);
    }
    if (step_leaks(step) && step->chance > 0 && before.most > 0) {
        add_edge(graph, graph->permits + step->permit, graph->loss);
    }
    if (step->permit != SCENARIO_NONE) {
        held[step->permit] = held_after(before, step);
    }
}

static void add_role(struct graph *graph, int index)
{
    const struct role *role = role_at(graph->roles, index);
    g_autofree struct held *held = held_at_start(graph->scenario, role);
    for (int i = 0; i < graph->scenario->stages[role->stage].step_count; i++) {
        add_step(graph, index, i, held);
    }
    /* It may also yield just before it ends, which matters if it has no steps. */
    if (role_yields_at(graph->scenario, graph->freedoms, role,
                       graph->scenario->stages[role->stage].step_count)) {
        add_stop(graph, &(struct position){index, role->pool, held, NULL}, false,
                 graph->pools + role->pool);
    }
}

static bool is_shared(const struct graph *graph, int node)
{
    bool is_stage = node >= graph->stages && node < graph->stolen;
    return is_stage ? graph->scenario->stages[node - graph->stages].once : node >= graph->pools;
}

/* The edges that lead into each node, as lists that count from 1. */
struct reversed {
    const struct edge *edges;
    guint *last_into;
    guint *earlier_into;
};

/* Marks each node from which a path of one edge or more leads to one of the `count` nodes at the
 * start of `queue`. The queue has room for every node twice. */
static void mark_leading_to(const struct reversed *reversed, int *queue, int count, bool *leads)
{
    for (int i = 0; i < count; i++) {
        for (guint e = reversed->last_into[queue[i]]; e > 0; e = reversed->earlier_into[e - 1]) {
            int from = reversed->edges[e - 1].from;
            if (!leads[from]) {
                leads[from] = true;
                queue[count++] = from;
            }
        }
    }
}

/* Starts by suspecting every node. Each round keeps only those that lead to a shared node that is
 * still suspected. What is left when that changes nothing leads to a cycle through shared nodes. */
static bool any_role_can_stick(const struct graph *graph)
{
    int nodes = graph->loss + 1;
    g_autofree guint *last_into = g_new0(guint, nodes);
    g_autofree guint *earlier_into = g_new(guint, graph->edges->len);
    const struct reversed reversed = {(void *)graph->edges->data, last_into, earlier_into};
    for (guint e = 0; e < graph->edges->len; e++) {
        earlier_into[e] = last_into[reversed.edges[e].to];
        last_into[reversed.edges[e].to] = e + 1;
    }
    g_autofree int *queue = g_new(int, 2 * (size_t)nodes);
    g_autofree bool *is_suspect = memset(g_new(bool, nodes), true, nodes);
    for (int before = nodes + 1, count = nodes; count < before;) {
        before = count;
        count = 0;
        for (int node = 0; node < nodes; node++) {
            if (is_suspect[node] && is_shared(graph, node)) {
                queue[count++] = node;
            }
            is_suspect[node] = false;
        }
        mark_leading_to(&reversed, queue, count, is_suspect);
    }
    return memchr(is_suspect, true, graph->stages) != NULL;
}

bool cycle_test_passes(const Roles *roles, enum verdict goal, Freedoms freedoms)
{
    const Scenario *scenario = roles->scenario;
    g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof(struct edge));
    struct graph graph = {roles, scenario, goal, freedoms, edges, .stages = (int)roles->all->len};
    graph.stolen = graph.stages + scenario->stage_count;
    graph.pools = graph.stolen + scenario->pool_count;
    graph.unseen = graph.pools + scenario->pool_count;
    graph.permits = graph.unseen + scenario->pool_count;
    graph.loss = graph.permits + scenario->permit_count;
    add_edge(&graph, graph.loss, graph.loss);
    for (int i = 0; i < scenario->load_count; i++) {
        add_births(&graph, &roles->loads[i], scenario->loads[i].after.given);
    }
    for (int r = 0; r < graph.stages; r++) {
        add_role(&graph, r);
    }
    return !any_role_can_stick(&graph);
}
