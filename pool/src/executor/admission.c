/* Letting a task in now. */
#include "admission.h"

#include "cancel.h"
#include "dispatch.h"
#include "future.h"
#include "run.h"
#include "waiting/hazards.h"
#include "waiting/wait.h"

/* With both pool locks. Blocked submitters keep their turn. */
static lg_status offer_in_turn_locked(lg_pool *pool, struct work *work)
{
    if (!pool_accepts_locked(pool, actor_current())) {
        return LG_SHUT_DOWN;
    }
    if (work->job != NULL) {
        pool_pass_on_overtime_locked(pool, future_of(work->job));
    } else if (pool->state != POOL_RUNNING && actor_is_in_overtime(actor_current())) {
        return LG_REJECTED; /* a slot cannot carry the mark, so it comes back as a future */
    }
    return pool->blocked > 0 ? LG_REJECTED : pool_offer_locked(pool, work);
}

static void unlock_and_rouse(lg_pool *pool, lg_status status)
{
    atomic_uint *word = status == LG_OK ? pool_rouse_locked(pool) : NULL;
    pool_unlock_both(pool);
    wake_if_any(word);
}

lg_status admission_offer_at_once(lg_pool *pool, struct work *work)
{
    pool_lock_both(pool);
    lg_status status = offer_in_turn_locked(pool, work);
    unlock_and_rouse(pool, status);
    return status;
}

static bool always_blocks(const lg_pool *pool)
{
    return pool->options.when_full == LG_WHEN_FULL_BLOCK && pool->options.on_full == NULL;
}

static NOT_INLINED lg_status offer_slowly(lg_pool *pool, struct work *work)
{
    lg_status status = admission_offer_at_once(pool, work);
    struct actor *actor = actor_current();
    if (status != LG_REJECTED || !always_blocks(pool) || actor_would_suspend(actor)) {
        return status;
    }
    /* Parking would cost a wake for every task that ends. A short wait lets a batch end. */
    bool spins = spin_begin(&actor->spinner);
    while (spins && status == LG_REJECTED) {
        spins = spin_again(&actor->spinner);
        status = admission_offer_at_once(pool, work);
    }
    return status;
}

lg_status admission_offer(lg_pool *pool, struct work *work)
{
    if (always_blocks(pool) && pool->options.block_timeout_ns <= 0) {
        const lg_site *site = work->job == NULL ? work->slot.site : future_of(work->job)->site;
        hazards_note_blocking_submit(actor_current(), pool, site);
    }
    lock_acquire(&pool->lock);
    if (pool->room <= 0 || !pool_push_locked(pool, work)) {
        lock_release(&pool->lock);
        return offer_slowly(pool, work);
    }
    atomic_uint *word = pool_rouse_locked(pool);
    lock_release(&pool->lock);
    wake_if_any(word);
    return LG_OK;
}

static lg_status block_for_room(lg_pool *pool, lg_future *future)
{
    struct actor *actor = actor_current();
    int64_t timeout_ns = pool->options.block_timeout_ns;
    int64_t deadline_ns = wait_deadline(actor, timeout_ns > 0 ? timeout_ns : LG_FOREVER);
    lg_status status =
        wait_begin(actor, WAIT_ROOM, deadline_ns, future->site, pool->options.on_deadlock);
    if (status != LG_OK) {
        return status;
    }
    pool_lock_both(pool);
    status = offer_in_turn_locked(pool, &(struct work){.job = &future->job});
    if (status == LG_REJECTED) {
        pool->blocked++;
        pool_update_locked(pool);
    }
    unlock_and_rouse(pool, status);
    if (status != LG_REJECTED) {
        graph_unlock();
        return status;
    }
    future->job.runner = actor;
    job_set_phase(&future->job, PHASE_BLOCKED);
    actor->wait.task = future;
    actor->wait.pool = pool;
    list_append(&pool->blocked_line, &actor->wait.line);
    status = wait_park_locked(actor);
    if (status != LG_OK) {
        /* The phase changes only now. While the submitter was parked, the detector needed it to see
         * that a permit handed to the task depended on the submitter. */
        graph_lock();
        job_set_phase(&future->job, PHASE_NOWHERE);
        graph_unlock();
    }
    return status;
}

/* With both pool locks, when the pool is full. Returns the task to drop, claimed, or NULL for none.
 */
static lg_future *replace_oldest_locked(lg_pool *pool, lg_future *future)
{
    struct job *head = pool_first_waiting_locked(pool);
    if (head == NULL) {
        return future;
    }
    lg_future *oldest = future_of(head);
    pool_take_out_locked(pool, oldest);
    pool_push_locked(pool, &(struct work){.job = &future->job});
    if (atomic_exchange(&pool->was_frozen, false)) {
        atomic_fetch_add(&the_graph()->episode, 1);
    }
    /* If another thread is already cancelling it, that frees its room in the queue too. */
    return future_claim(oldest) ? oldest : NULL;
}

static lg_status discard_oldest(lg_pool *pool, lg_future *future)
{
    lg_future *dropped = NULL;
    pool_lock_both(pool);
    lg_status status = offer_in_turn_locked(pool, &(struct work){.job = &future->job});
    if (status == LG_REJECTED) {
        dropped = replace_oldest_locked(pool, future);
        pool->totals.rejected += dropped != NULL ? 1 : 0;
        status = LG_OK;
    }
    unlock_and_rouse(pool, status);
    if (dropped != NULL) {
        drop_claimed(dropped);
    }
    return status;
}

static lg_status handle_full(lg_pool *pool, lg_future *future)
{
    lg_when_full policy = pool->options.when_full;
    if (pool->options.on_full != NULL) {
        lg_task task = future_task(future);
        policy = pool->options.on_full(&task, pool->options.on_full_context);
    }
    /* An event handler may submit but must not wait. It cannot know that the pool is full, so that
     * is a rejection and not a misuse. */
    if (actor_current()->in_callback &&
        (policy == LG_WHEN_FULL_BLOCK || policy == LG_WHEN_FULL_CALLER_RUNS)) {
        policy = LG_WHEN_FULL_ABORT;
    }
    if (policy == LG_WHEN_FULL_BLOCK) {
        return block_for_room(pool, future);
    }
    if (policy == LG_WHEN_FULL_DISCARD_OLDEST) {
        return discard_oldest(pool, future);
    }
    lock_acquire(&pool->lock);
    pool->totals.rejected++;
    lock_release(&pool->lock);
    if (policy == LG_WHEN_FULL_CALLER_RUNS) {
        run_nested(actor_current(), future, false);
    } else if (policy == LG_WHEN_FULL_DISCARD) {
        drop_claimed(future);
    } else {
        return LG_REJECTED;
    }
    return LG_OK;
}

lg_status admission_enter(lg_future *future)
{
    lg_pool *pool = future->pool;
    lg_status status = admission_offer(pool, &(struct work){.job = &future->job});
    return status == LG_REJECTED ? handle_full(pool, future) : status;
}
