/* The wait graph backwards. Like the search, it keeps its state in the nodes. */
#include "dependents.h"

#include "model/permits.h"

struct walk {
    uint64_t mark;
    uint64_t forbidden; /* the mark of the search that asks */
    size_t room;
    struct node *pending; /* a stack, through `parent` */
};

/* Whether others can depend on the actor through the wait itself. */
static bool wait_can_be_awaited(const struct wait *wait)
{
    switch (wait->kind) {
    case WAIT_ALL:
    case WAIT_ANY:
    case WAIT_PERMIT:
    case WAIT_SLEEP:
    case WAIT_DESCRIPTOR:
        return false;
    case WAIT_ROOM: /* they may wait for the task that it is submitting */
        break;
    }
    return true;
}

static bool holds_what_others_await(const struct actor *actor)
{
    bool fills_pool =
        actor->pool != NULL && !actor->wait.suspends && pool_is_all_parked(actor->pool);
    bool delays_end = actor->pool != NULL && !list_is_empty(&actor->pool->ended->watchers);
    if (fills_pool || delays_end || wait_can_be_awaited(&actor->wait)) {
        return true;
    }
    for (const struct frame *frame = actor->frame; frame != NULL; frame = frame->caller) {
        if (frame->forfeits != NULL) {
            return true;
        }
        for (const struct hold *hold = frame->holds; hold != NULL; hold = hold->next) {
            if (hold->permits->waiting > 0) {
                return true;
            }
        }
    }
    return false;
}

static bool push_watchers(struct walk *walk, const lg_future *future)
{
    list_for_each (at, &future->watchers) {
        struct actor *waiter = CONTAINER(at, struct watcher, link)->actor;
        if (waiter == NULL || walk->room == 0 || waiter->node.visit == walk->forbidden) {
            return false;
        }
        walk->room--;
        if (waiter->node.visit != walk->mark) {
            waiter->node.visit = walk->mark;
            waiter->node.parent = walk->pending;
            walk->pending = &waiter->node;
        }
    }
    return true;
}

static bool push_dependents(struct walk *walk, const struct actor *actor)
{
    for (const struct frame *frame = actor->frame; frame != NULL; frame = frame->caller) {
        if (frame->future != NULL && !push_watchers(walk, frame->future)) {
            return false;
        }
    }
    return !holds_what_others_await(actor);
}

bool dependents_are_apart_locked(struct actor *actor, size_t most, uint64_t visit)
{
    struct walk walk = {.mark = ++the_graph()->visit, .forbidden = visit, .room = most};
    while (push_dependents(&walk, actor)) {
        if (walk.pending == NULL) {
            return true;
        }
        actor = CONTAINER(walk.pending, struct actor, node);
        walk.pending = walk.pending->parent;
    }
    return false;
}
