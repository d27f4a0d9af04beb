/* Lending a frozen pool one more thread.
 *
 * The thread takes the very task that is waited for, ahead of the queue, and then one thread
 * retires. Taking the head instead would only let one more request in to freeze. */
#include "waiting/executor_hooks.h"

#include "dispatch.h"
#include "model/permits.h"
#include "model/sources.h"
#include "reports/describe.h"
#include "waiting/detector.h"
#include "waiting/wait.h"
#include "worker.h"

static bool may_lend_locked(const lg_pool *pool)
{
    return pool->options.on_deadlock == LG_ON_DEADLOCK_RESCUE &&
           pool->lent < pool->options.rescue_threads;
}

static bool lend_locked(lg_pool *pool, struct job *job)
{
    if (worker_start_locked(pool, &(struct work){.job = job}) != LG_OK) {
        return false;
    }
    pool->lent++;
    pool->surplus++;
    pool_update_locked(pool);
    return true;
}

/* `future` is the job's, or NULL for a virtual thread's resumption. */
static bool lend_for_queued(lg_pool *pool, struct job *job, lg_future *future)
{
    pool_lock_both(pool);
    /* New work can have grown the pool, or dropped the job, since the search. */
    bool is_lent = may_lend_locked(pool) && link_is_listed(&job->link) &&
                   job_phase(job) == PHASE_QUEUED && (future == NULL || future_claim(future));
    if (is_lent && lend_locked(pool, job)) {
        queue_remove_job(&pool->queue, job);
    } else if (is_lent) {
        is_lent = false;
        if (future != NULL) {
            future_unclaim(future);
        }
    }
    pool_unlock_both(pool);
    if (is_lent) {
        pool_admit_blocked_locked(pool);
    }
    return is_lent;
}

static bool rescue_task(lg_future *future, lg_task_info *rescued)
{
    while (detector_phase_locked(future) == PHASE_AFTER && future_extra(future)->before != NULL) {
        future = future_extra(future)->before;
    }
    describe_site(future->site, future->number, rescued);
    return detector_phase_locked(future) == PHASE_QUEUED &&
           lend_for_queued(future->pool, &future->job, future);
}

static bool rescue_blocked_submit(struct actor *actor, lg_task_info *rescued)
{
    lg_pool *pool = actor->wait.pool;
    lg_future *task = actor->wait.task;
    describe_site(task->site, task->number, rescued);
    pool_lock_both(pool);
    bool is_lent = may_lend_locked(pool) && lend_locked(pool, &task->job);
    pool_unlock_both(pool);
    if (is_lent) {
        wait_end_locked(actor, LG_OK);
    }
    return is_lent;
}

static bool rescue_actor(struct actor *actor, lg_task_info *rescued)
{
    const struct wait *wait = &actor->wait;
    if (atomic_load(&actor->state) != ACTOR_PARKED) {
        describe_frame(actor->frame, rescued);
        return lend_for_queued(actor->pool, &actor->job, NULL);
    }
    switch (wait->kind) {
    case WAIT_ALL:
    case WAIT_ANY:
        return rescue_task(wait->futures[wait->count - 1], rescued);
    case WAIT_ROOM:
        return rescue_blocked_submit(actor, rescued);
    case WAIT_PERMIT: /* its holders are in the set too, and get their turn */
    case WAIT_SLEEP:
    case WAIT_DESCRIPTOR:
        break;
    }
    return false;
}

static bool rescue_holder(lg_permits *permits, lg_task_info *rescued)
{
    list_for_each (at, &permits->holders) {
        struct hold *hold = CONTAINER(at, struct hold, link);
        if (hold->actor == NULL && rescue_task(hold->task, rescued)) {
            return true;
        }
    }
    return false;
}

static bool allows_rescue(const struct node *stuck)
{
    for (const struct node *node = stuck; node != NULL; node = node->next_visited) {
        if (node->kind == NODE_POOL &&
            CONTAINER(node, lg_pool, node)->options.on_deadlock == LG_ON_DEADLOCK_RESCUE) {
            return true;
        }
    }
    return false;
}

bool executor_rescue_locked(struct node *stuck, lg_task_info *rescued)
{
    for (struct node *node = allows_rescue(stuck) ? stuck : NULL; node != NULL;
         node = node->next_visited) {
        if ((node->kind == NODE_ACTOR && rescue_actor(actor_of_node(node), rescued)) ||
            (node->kind == NODE_SOURCES &&
             rescue_task(sources_last(CONTAINER(node, struct sources, node)), rescued)) ||
            (node->kind == NODE_PERMITS &&
             rescue_holder(CONTAINER(node, lg_permits, node), rescued))) {
            return true;
        }
    }
    *rescued = (lg_task_info){0};
    return false;
}
