/* A waiting thread that runs the tasks it waits for. */
#include "waiting/executor_hooks.h"

#include "dispatch.h"
#include "run.h"
#include "stash.h"
#include "waiting/graph.h"

/* An array is nearly always in the queue's order, so a wide one is searched only this far to each
 * side of the first task that can be taken. */
#define MOST_COMPARED 32

struct candidates {
    lg_future *const *futures;
    size_t count;
    bool any_is_queued; /* out */
    size_t first;       /* out: the first that could be taken */
};

static bool is_past_helping(const lg_future *future, const lg_pool *pool)
{
    enum phase phase = job_phase(&future->job);
    if (future_has(future, FUTURE_ENDED | FUTURE_IS_PERIODIC | FUTURE_IS_PROMISE)) {
        return true;
    }
    return phase == PHASE_RUNNING || (phase == PHASE_QUEUED && future->pool != pool);
}

/* Whether a free thread is on its way to fetch the job. */
static bool is_spoken_for_locked(const lg_pool *pool, const struct job *job,
                                 const struct job *first_waiting)
{
    list_for_each (at, &pool->queue.front.jobs) {
        if (job_of(at) == first_waiting || job_of(at) == job) {
            return job_of(at) != first_waiting;
        }
    }
    return false;
}

static lg_future *pick_oldest_locked(lg_pool *pool, struct candidates *candidates)
{
    const struct job *first_waiting = pool_first_waiting_locked(pool);
    lg_future *oldest = NULL;
    for (size_t i = 0; i < candidates->count; i++) {
        if (oldest != NULL && i == candidates->first + MOST_COMPARED) {
            break;
        }
        lg_future *future = candidates->futures[i];
        if (job_phase(&future->job) != PHASE_QUEUED || is_past_helping(future, pool) ||
            future_has(future, FUTURE_CLAIMED)) {
            continue;
        }
        candidates->any_is_queued = true;
        if (stash_share_future_locked(pool, future)) {
            first_waiting = pool_first_waiting_locked(pool);
        }
        /* Its own thread may have taken it back just before the stash was shared. */
        if (link_is_listed(&future->job.link) &&
            !is_spoken_for_locked(pool, &future->job, first_waiting)) {
            candidates->first = oldest == NULL ? i : candidates->first;
            oldest = oldest == NULL || future->job.time_ns < oldest->job.time_ns ? future : oldest;
        }
    }
    return oldest;
}

static NOT_INLINED lg_future *take_oldest(lg_pool *pool, struct candidates *candidates)
{
    pool_lock_both(pool);
    lg_future *future = pool->is_handing_back ? NULL : pick_oldest_locked(pool, candidates);
    future = future != NULL && future_claim(future) ? future : NULL;
    if (future != NULL) {
        queue_remove_job(&pool->queue, &future->job);
    }
    bool has_made_room = future != NULL && pool->blocked > 0;
    pool_unlock_both(pool);
    if (has_made_room) {
        graph_lock();
        pool_admit_blocked_locked(pool);
        graph_unlock();
    }
    return future;
}

size_t executor_help_with_stashed(struct actor *actor, lg_future *const *futures, size_t count)
{
    size_t done = 0;
    while (done < count && !actor_is_cancelled(actor) &&
           stash_pop_future(actor->worker, futures + done, count - done)) {
        run_nested(actor, futures[done++], true);
    }
    return done;
}

void executor_help(struct actor *actor, lg_future *const *futures, size_t count, size_t *from)
{
    unsigned attempt = 0;
    size_t start = 0; /* `from` stops at a task that is not yet due, and this goes on past it */
    for (;;) {
        while (*from < count && is_past_helping(futures[*from], actor->pool)) {
            ++*from;
        }
        if (*from >= count || actor_is_cancelled(actor)) {
            return;
        }
        start = start > *from ? start : *from;
        struct candidates candidates = {futures + start, count - start, false, 0};
        bool was_stashed = stash_pop_future(actor->worker, futures + *from, count - *from);
        lg_future *future = was_stashed ? futures[*from] : take_oldest(actor->pool, &candidates);
        if (future != NULL) {
            run_nested(actor, future, true);
            attempt = 0;
            start += candidates.first > MOST_COMPARED ? candidates.first - MOST_COMPARED : 0;
        } else if (start > *from) {
            start = *from;
        } else if (candidates.any_is_queued) {
            /* The free thread may yet take something else, and leave this one to us. */
            back_off(attempt++);
        } else {
            return;
        }
    }
}
