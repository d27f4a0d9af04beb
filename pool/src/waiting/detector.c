/* A depth-first search of the wait graph that stops at the first thing that can move.
 *
 * Every edge means "any one of these is enough", so a node is stuck exactly when nothing that can
 * move is reachable from it. Futures are not nodes: each stands for its runner, its pool or its
 * sources. */
#include "detector.h"

#include "dependents.h"
#include "model/permits.h"
#include "model/sources.h"

/* Past this many nodes, it is worth asking who depends on the new waiter. */
#define LONG_SEARCH 32

/* What an edge leads to when it reaches something that can move. NULL is a dead end. */
static struct node movement;

enum phase detector_phase_locked(const lg_future *future)
{
    enum phase phase = job_phase(&future->job);
    uint64_t flags = atomic_load(&future->state);
    if ((flags & FUTURE_ENDED) != 0) {
        return PHASE_LEAVING;
    }
    /* Only outside code ends a schedule, so its future is like a promise. */
    if ((flags & (FUTURE_IS_PERIODIC | FUTURE_IS_PROMISE)) != 0 || graph_has_left_behind(future)) {
        return PHASE_NOWHERE;
    }
    bool has_runner = phase == PHASE_RUNNING || phase == PHASE_BLOCKED;
    return has_runner || (flags & FUTURE_CLAIMED) == 0 ? phase : PHASE_LEAVING;
}

/* No thread is added for a task before it is due, and the pool is examined then. */
static bool may_add_thread_when_due(const lg_pool *pool)
{
    return pool->options.on_deadlock == LG_ON_DEADLOCK_RESCUE ||
           (pool_grows_for_timers(pool) && pool->threads < pool->options.sizes.max_threads);
}

static struct node *follow_promise(const lg_future *future)
{
    struct sources *sources = future_sources_locked(future);
    return sources != NULL ? &sources->node : &movement;
}

static struct node *follow_future(const lg_future *future)
{
    enum phase phase = detector_phase_locked(future);
    while (phase == PHASE_AFTER && future_extra(future)->before != NULL) {
        future = future_extra(future)->before;
        phase = detector_phase_locked(future);
    }
    switch (phase) {
    case PHASE_RUNNING:
    case PHASE_BLOCKED:
        return &future->job.runner->node;
    case PHASE_DELAYED:
        return may_add_thread_when_due(future->pool) ? &movement : &future->pool->node;
    case PHASE_QUEUED:
        return &future->pool->node;
    case PHASE_LOST:
        return NULL;
    case PHASE_NOWHERE:
        return follow_promise(future);
    case PHASE_AFTER:
    case PHASE_LEAVING:
        break;
    }
    return &movement;
}

bool detector_awaits_own_locked(const struct actor *helper, enum phase phase)
{
    const struct wait *wait = &helper->wait;
    for (size_t i = wait->help_from; i < wait->count; i++) {
        const lg_future *future = wait->futures[i];
        if (detector_phase_locked(future) == phase && future->pool == helper->pool) {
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
    if (wait_is_for_time(wait) || (wait->deadline_ns != LG_FOREVER && !search->ignores_timeouts)) {
        return true;
    }
    return wait->helps && (detector_awaits_own_locked(actor, PHASE_DELAYED) ||
                           detector_awaits_own_locked(actor, PHASE_QUEUED));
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
    case NODE_SOURCES:
        node->edge.index = 0;
        return false;
    }
    return true;
}

/* A pool ends only once all its tasks have, so it needs each of them. As for a wait for all, one is
 * looked at for now: the task that has waited longest, or else the oldest continuation. */
static struct node *follow_end(lg_pool *pool)
{
    struct link *oldest = list_first(&pool->waits);
    if (oldest != NULL) {
        return &CONTAINER(oldest, struct actor, wait.in_pool)->node;
    }
    lock_acquire(&pool->lock);
    struct job *job = job_of(list_first(&pool->following));
    struct node *target = job != NULL ? follow_future(future_of(job)) : &movement;
    lock_release(&pool->lock);
    return target;
}

static struct node *follow_awaited(const lg_future *future)
{
    return future_has(future, FUTURE_IS_POOL_END) ? follow_end(future->pool)
                                                  : follow_future(future);
}

static bool is_plainly_moving(const lg_future *future)
{
    enum phase phase = detector_phase_locked(future);
    if (phase == PHASE_RUNNING) {
        return atomic_load(&future->job.runner->state) == ACTOR_ACTIVE;
    }
    return phase == PHASE_QUEUED && !pool_is_all_parked(future->pool);
}

bool detector_sees_movement_ahead_locked(const struct wait *wait)
{
    switch (wait->kind) {
    case WAIT_ALL:
    case WAIT_ANY:
        return is_plainly_moving(wait->futures[wait->count - 1]);
    case WAIT_PERMIT:
    case WAIT_ROOM:
    case WAIT_SLEEP:
    case WAIT_DESCRIPTOR:
        break;
    }
    return false;
}

/* Sets *target to what a parked actor needs, or returns false if it has no edge with this index. */
static bool follow_wait(const struct wait *wait, size_t index, struct node **target)
{
    switch (wait->kind) {
    case WAIT_ANY:
        *target = index < wait->count ? follow_future(wait->futures[index]) : NULL;
        return index < wait->count;
    case WAIT_ALL:
        *target = index == 0 ? follow_awaited(wait->futures[wait->count - 1]) : NULL;
        return index == 0;
    case WAIT_PERMIT:
        *target = &wait->hold->permits->node;
        return index == 0;
    case WAIT_ROOM:
        *target = &wait->pool->node;
        return index == 0;
    case WAIT_SLEEP:
    case WAIT_DESCRIPTOR:
        break;
    }
    *target = &movement;
    return true;
}

static bool next_actor_edge(struct actor *actor, struct node **target)
{
    size_t index = actor->node.edge.index++;
    if (atomic_load(&actor->state) == ACTOR_PARKED) {
        return follow_wait(&actor->wait, index, target);
    }
    /* It needs a carrier. One may take it at any moment, but then its pool is seen to move. */
    *target = &actor->pool->node;
    return index == 0;
}

/* Like a wait for all, a promise for all needs only the last that is pending, for now. */
static bool next_source_edge(struct sources *sources, struct node **target)
{
    size_t index = sources->node.edge.index++;
    if (index == (sources->rule == SOURCES_ANY ? sources->count : 1)) {
        return false;
    }
    *target = follow_future(sources->items[sources->count - 1 - index].future);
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
    if (node->kind == NODE_SOURCES) {
        return next_source_edge(CONTAINER(node, struct sources, node), target);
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
    return has_doubled && !search->names_mover && actor != NULL && !search->ignores_timeouts &&
           search->known_stuck == 0 && (the_graph()->frozen == 0 || search->stops_at_frozen) &&
           dependents_are_apart_locked(actor, entered, start->visit);
}

/* Start the next search of each pool and permit set on this path at the thread that could move this
 * time. It usually still can, and the ones before it are known to be waiting. */
static enum finding remember_way_out(struct node *at)
{
    for (; at != NULL; at = at->parent) {
        if (at->kind == NODE_POOL || at->kind == NODE_PERMITS) {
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
        /* A dead end, or a node that has been seen before, has nothing more to tell. */
        bool is_new = target != NULL && target->visit != visit &&
                      (search->known_stuck == 0 || target->visit != search->known_stuck);
        if (target == &movement || (is_new && enter(search, target))) {
            /* It can move, so it may free everything on the path that led here. */
            search->mover = target == &movement ? NULL : target;
            return remember_way_out(at);
        }
        if (is_new) {
            if (search->stops_at_frozen && is_frozen(target)) {
                /* An earlier report already covers what lies beyond. */
                return FOUND_FROZEN;
            }
            /* It cannot move by itself. Add it to the set, and look at what it needs. */
            target->visit = visit;
            target->parent = at;
            *visited_end = target;
            visited_end = &target->next_visited;
            at = target;
            if (is_spared_the_search(search, start, ++entered)) {
                return FOUND_MOVEMENT;
            }
        }
        /* Follow the next edge, going back toward the start from each node that has none left. */
        while (at != NULL && !next_edge(at, &target)) {
            at = at->parent;
        }
    } while (at != NULL);
    /* Back at the start with every edge followed, and nothing could move. */
    *visited_end = NULL;
    return FOUND_STUCK;
}
