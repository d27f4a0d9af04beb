/* The calling thread's actor, and what a task can ask about itself. */
#include "actor.h"

#include "group.h"
#include "pool.h"

static _Thread_local struct actor *current_actor;
static _Thread_local struct actor outside_actor;

void actor_init(struct actor *actor, lg_pool *pool)
{
    *actor = (struct actor){.frame = &actor->root, .pool = pool, .node.kind = NODE_ACTOR};
}

static COLD struct actor *begin_outside_actor(void)
{
    actor_init(&outside_actor, NULL);
    current_actor = &outside_actor;
    return current_actor;
}

/* Neither is inlined: a caller could keep the variable's address across a change of carrier. */
NOT_INLINED struct actor *actor_current(void)
{
    return current_actor != NULL ? current_actor : begin_outside_actor();
}

NOT_INLINED void actor_set_current(struct actor *actor)
{
    current_actor = actor;
}

uint64_t actor_run_id(struct actor *actor)
{
    static _Atomic uint64_t last_run_id;
    if (actor->run_id == 0 && actor->pool != NULL) {
        actor->run_id = atomic_fetch_add(&last_run_id, 1) + 1;
    }
    return actor->run_id;
}

bool actor_is_cancelled(const struct actor *actor)
{
    if (actor->pool != NULL && atomic_load(&actor->pool->state) == POOL_STOPPING) {
        return true;
    }
    /* A call has no future, and is cancelled with the task that made it. So is a group's child with
     * the task that runs it. */
    for (const struct frame *frame = actor->frame; frame != NULL; frame = frame->caller) {
        const lg_future *future = frame->future;
        if ((future != NULL && future_has(future, FUTURE_CANCEL_ASKED)) ||
            (frame->group != NULL && group_is_cancelled(frame->group))) {
            return true;
        }
        if (frame->group != NULL ? !actor->has_cancelled_frame : future != NULL) {
            break;
        }
    }
    return false;
}

bool actor_is_in_overtime(const struct actor *actor)
{
    const struct frame *frame = actor->frame;
    while (frame->caller != NULL && !frame->is_awaited) {
        frame = frame->caller;
    }
    return frame->future != NULL && future_has(frame->future, FUTURE_IS_OVERTIME);
}

bool lg_task_is_cancelled(void)
{
    return actor_is_cancelled(actor_current());
}

uint32_t lg_thread_number(lg_pool **pool)
{
    const struct actor *actor = actor_current();
    if (pool != NULL) {
        *pool = actor->pool;
    }
    return actor->pool == NULL ? 0 : actor->worker->number;
}

void lg_thread_pin(void)
{
    actor_current()->pins++;
}

void lg_thread_unpin(void)
{
    struct actor *actor = actor_current();
    if (actor->pins == 0) {
        platform_abort("lg_thread_unpin was called without lg_thread_pin");
    }
    actor->pins--;
}
