/* The cycle test.
 *
 * An edge from A to B reads "A can be stuck because B is". A pool is stuck when none of its threads
 * comes free, a permit when none comes back, and a role or a stage when one of its tasks never
 * ends. In a frozen state each stuck thing has such a reason, so following reasons must come round
 * to a cycle. A loss, by leak or drop, needs no reason, and so is a cycle of its own. */
#include "cycle.h"

struct edge {
    int from;
    int to;
};

struct graph {
    const Roles *roles;
    const Scenario *scenario;
    enum verdict goal;
    GArray *edges;
    /* Nodes: the roles, and then from these on. */
    int stages;
    int pools;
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
};

/* The task can stay at this position because of `reason`, and with it all that it holds. */
static void add_stop(struct graph *graph, const struct position *position, bool holds_thread,
                     int reason)
{
    add_edge(graph, position->role, reason);
    if (holds_thread && position->pool != SCENARIO_NONE) {
        add_edge(graph, graph->pools + position->pool, reason);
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
    const struct position position = {index, role->pool, held};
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
    if (waits && step_suspends(graph->scenario, role->pool, step)) {
        add_stop(graph, &position, false, graph->pools + role->pool);
    }
    if (step_leaks(step) && step->chance > 0 && before.most > 0) {
        add_edge(graph, graph->permits + step->permit, graph->loss);
    }
    if (step->permit != SCENARIO_NONE) {
        held[step->permit] = held_after(before, step);
    }
}

/* Repeatedly removes the nodes that have no edge left, since they cannot be stuck. What remains can
 * reach a cycle. */
static bool any_role_can_stick(const struct graph *graph)
{
    int nodes = graph->loss + 1;
    guint count = graph->edges->len;
    const struct edge *edges = (const struct edge *)(void *)graph->edges->data;
    g_autofree int *reasons = g_new0(int, nodes);
    g_autofree guint *last_into = g_new0(guint, nodes); /* lists of edges, counted from 1 */
    g_autofree guint *earlier_into = g_new(guint, count);
    for (guint e = 0; e < count; e++) {
        reasons[edges[e].from]++;
        earlier_into[e] = last_into[edges[e].to];
        last_into[edges[e].to] = e + 1;
    }
    g_autofree int *struck = g_new(int, nodes);
    int struck_count = 0;
    for (int node = 0; node < nodes; node++) {
        if (reasons[node] == 0) {
            struck[struck_count++] = node;
        }
    }
    int roles_left = graph->stages;
    for (int i = 0; i < struck_count; i++) {
        roles_left -= struck[i] < graph->stages;
        for (guint e = last_into[struck[i]]; e > 0; e = earlier_into[e - 1]) {
            if (--reasons[edges[e - 1].from] == 0) {
                struck[struck_count++] = edges[e - 1].from;
            }
        }
    }
    return roles_left > 0;
}

bool cycle_test_passes(const Roles *roles, enum verdict goal)
{
    const Scenario *scenario = roles->scenario;
    g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof(struct edge));
    struct graph graph = {roles, scenario, goal, edges, .stages = (int)roles->all->len};
    graph.pools = graph.stages + scenario->stage_count;
    graph.permits = graph.pools + scenario->pool_count;
    graph.loss = graph.permits + scenario->permit_count;
    add_edge(&graph, graph.loss, graph.loss);
    for (int i = 0; i < scenario->load_count; i++) {
        add_births(&graph, &roles->loads[i], scenario->loads[i].after.given);
    }
    for (int r = 0; r < graph.stages; r++) {
        g_autofree struct held *held = held_at_start(scenario, role_at(roles, r));
        for (int i = 0; i < scenario->stages[role_at(roles, r)->stage].step_count; i++) {
            add_step(&graph, r, i, held);
        }
    }
    return !any_role_can_stick(&graph);
}
