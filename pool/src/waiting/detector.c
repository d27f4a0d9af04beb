/* A depth-first search of the wait graph that stops at the first thing that can move.
 *
 * Every edge means "any one of these is enough", so a node is stuck exactly when nothing that can
 * move is reachable from it. Futures are not nodes: each stands for its runner or its pool. */
#include "detector.h"

#include "dependents.h"
#include "model/permits.h"

/* Past this many nodes, it is worth asking who depends on the new waiter. */
#define LONG_SEARCH 32

/* What an edge leads to when it reaches something that can move. NULL is a dead end. */
static struct node movement;

enum place detector_place_locked(const lg_future *future)
{
    enum place place = job_place(&future->job);
    uint64_t flags = atomic_load(&future->state);
    if ((flags & FUTURE_ENDED) != 0) {
        return PLACE_LEAVING;
    }
    /* Only outside code ends a schedule, so its future is like a promise. */
    if ((flags & (FUTURE_IS_PERIODIC | FUTURE_IS_PROMISE)) != 0) {
        return PLACE_NOWHERE;
    }
    bool has_runner = place == PLACE_RUNNING || place == PLACE_BLOCKED;
    return has_runner || (flags & FUTURE_CLAIMED) == 0 ? place : PLACE_LEAVING;
}

static struct node *follow_future(const lg_future *future)
{
    enum place place = detector_place_locked(future);
    while (place == PLACE_AFTER && future_extra(future)->before != NULL) {
        future = future_extra(future)->before;
        place = detector_place_locked(future);
    }
    switch (place) {
    case PLACE_RUNNING:
    case PLACE_BLOCKED:
        return &future->job.runner->node;
    case PLACE_DELAYED:
        /* A lent thread is of no use before the task is due, and the pool is examined then. */
        return future->pool->options.on_deadlock == LG_ON_DEADLOCK_RESCUE ? &movement
                                                                          : &future->pool->node;
    case PLACE_QUEUED:
        return &future->pool->node;
    case PLACE_LOST:
        return NULL;
    default:
        return &movement;
    }
}

bool detector_awaits_own_locked(const struct actor *helper, enum place place)
{
    const struct wait *wait = &helper->wait;
    for (size_t i = wait->help_from; i < wait->count; i++) {
        const lg_future *future = wait->futures[i];
        if (detector_place_locked(future) == place && future->pool == helper->pool) {
            return true;
        }
    }
    return false;
}

static bool actor_can_move(const struct search *search, const struct actor *actor)
{
    enum actor_state state = atomic_load(&actor->state);
    if (state != ACTOR_PARKED) {
        return state == ACTOR_ACTIVE;
    }
    const struct wait *wait = &actor->wait;
    if (wait->kind == WAIT_SLEEP ||
        (wait->deadline_ns != LG_FOREVER && !search->ignores_timeouts)) {
        return true;
    }
    return wait->helps && (detector_awaits_own_locked(actor, PLACE_DELAYED) ||
                           detector_awaits_own_locked(actor, PLACE_QUEUED));
}

static bool pool_can_move(const lg_pool *pool)
{
    if (!pool_is_all_parked(pool) || pool->state == POOL_STOPPING) {
        return true;
    }
    /* A thread has just retired, and is on its way to start another for a blocked submit. */
    return pool->blocked > 0 && pool->threads < pool->options.sizes.max_threads;
}

/* Whether the node can move by itself. If not, this readies its edges. */
static bool enter(const struct search *search, struct node *node)
{
    switch (node->kind) {
    case NODE_ACTOR:
        node->edge.index = 0;
        return actor_can_move(search, actor_of_node(node));
    case NODE_POOL: {
        lg_pool *pool = CONTAINER(node, lg_pool, node);
        node->edge.link = &pool->parked.head;
        return pool_can_move(pool);
    }
    case NODE_PERMITS: {
        lg_permits *permits = CONTAINER(node, lg_permits, node);
        node->edge.link = &permits->holders.head;
        return permits->waiting == 0;
    }
    }
    return true;
}

static bool next_actor_edge(struct actor *actor, struct node **target)
{
    const struct wait *wait = &actor->wait;
    size_t index = actor->node.edge.index++;
    /* A carrier may take a READY actor at any moment, but then its pool is seen to move. */
    bool is_parked = atomic_load(&actor->state) == ACTOR_PARKED;
    if (index >= (is_parked && wait->kind == WAIT_ANY ? wait->count : 1)) {
        return false;
    }
    if (!is_parked) {
        *target = &actor->pool->node;
    } else if (wait->kind == WAIT_PERMIT) {
        *target = &wait->hold->permits->node;
    } else if (wait->kind == WAIT_ROOM) {
        *target = &wait->pool->node;
    } else {
        *target = follow_future(wait->futures[wait->kind == WAIT_ANY ? index : wait->count - 1]);
    }
    return true;
}

/* A pool's parked actors, or the holders of permits. */
static struct list *edges_of(struct node *node)
{
    return node->kind == NODE_POOL ? &CONTAINER(node, lg_pool, node)->parked
                                   : &CONTAINER(node, lg_permits, node)->holders;
}

/* Follows the node's next edge, or returns false if it has no more. */
static bool next_edge(struct node *node, struct node **target)
{
    if (node->kind == NODE_ACTOR) {
        return next_actor_edge(actor_of_node(node), target);
    }
    struct link *link = list_next(edges_of(node), node->edge.link);
    if (link == NULL) {
        return false;
    }
    node->edge.link = link;
    if (node->kind == NODE_POOL) {
        *target = &CONTAINER(link, struct actor, holding_thread)->node;
    } else {
        struct hold *hold = CONTAINER(link, struct hold, link);
        *target = hold->actor != NULL ? &hold->actor->node : follow_future(hold->task);
    }
    return true;
}

/* While nothing is frozen, all that a new waiter reaches could move before it parked, and still can
 * unless it depends on the waiter. Asking each time the search has doubled makes it cost the
 * smaller of the two sides, so a long chain of waits is not quadratic, however it forms. */
static bool is_spared_the_search(const struct search *search, struct node *start, size_t entered)
{
    struct actor *actor = actor_of_node(start);
    bool has_doubled = entered >= LONG_SEARCH && (entered & (entered - 1)) == 0;
    return has_doubled && actor != NULL && !search->ignores_timeouts && search->known_stuck == 0 &&
           (the_graph()->frozen == 0 || search->stops_at_frozen) &&
           dependents_are_apart_locked(actor, entered, start->visit);
}

/* Whoever was a way out is likely to be the next time too, or else the one after it. Starting there
 * spares each search those before it, which are stuck but for the way out. */
static enum finding remember_way_out(struct node *at)
{
    for (; at != NULL; at = at->parent) {
        if (at->kind != NODE_ACTOR) {
            list_turn_to(edges_of(at), at->edge.link);
        }
    }
    return FOUND_MOVEMENT;
}

static bool is_frozen(struct node *node)
{
    const struct actor *actor = actor_of_node(node);
    return actor != NULL && actor->wait.episode == atomic_load(&the_graph()->episode);
}

enum finding detector_search_locked(struct search *search, struct node *start)
{
    uint64_t visit = ++the_graph()->visit;
    struct node **visited_end = &search->visited;
    struct node *at = NULL;
    struct node *target = start;
    size_t entered = 0;
    do {
        bool is_new = target != NULL && target->visit != visit &&
                      (search->known_stuck == 0 || target->visit != search->known_stuck);
        if (target == &movement || (is_new && enter(search, target))) {
            return remember_way_out(at);
        }
        if (is_new) {
            if (search->stops_at_frozen && is_frozen(target)) {
                return FOUND_FROZEN;
            }
            target->visit = visit;
            target->parent = at;
            *visited_end = target;
            visited_end = &target->next_visited;
            at = target;
            if (is_spared_the_search(search, start, ++entered)) {
                return FOUND_MOVEMENT;
            }
        }
        while (at != NULL && !next_edge(at, &target)) {
            at = at->parent;
        }
    } while (at != NULL);
    *visited_end = NULL;
    return FOUND_STUCK;
}
