/* Parking and waking. */
#include "wait.h"

#include "detector.h"
#include "executor_hooks.h"
#include "followers.h"
#include "model/permits.h"
#include "reports/describe.h"
#include "reports/trace.h"

int64_t wait_deadline(const struct actor *actor, int64_t timeout_ns)
{
    if (timeout_ns == LG_FOREVER) {
        return LG_FOREVER;
    }
    return time_after(actor->pool == NULL ? platform_now_ns() : pool_now_ns(actor->pool),
                      timeout_ns);
}

/* The kernel can time a wait only on a real thread and in real time. */
static bool needs_pool_timer(const struct actor *actor, int64_t deadline_ns)
{
    return deadline_ns != LG_FOREVER && actor->pool != NULL &&
           (actor_would_suspend(actor) || actor->pool->options.clock != NULL);
}

static void refuse_in_callback(const struct actor *actor)
{
    if (actor->in_callback) {
        platform_abort("an event handler or observer must not wait");
    }
}

static lg_status lock_unless_cancelled(struct actor *actor, const struct wait *wait)
{
    executor_share_stash(actor);
    graph_lock();
    if (wait->resolve != RESOLVE_FIRM && actor_is_cancelled(actor)) {
        graph_unlock();
        return LG_CANCELLED;
    }
    actor->wait = *wait;
    if (actor->pool != NULL) {
        actor->wait.policy = actor->pool->options.on_deadlock;
    }
    return LG_OK;
}

lg_status wait_begin(struct actor *actor, enum wait_kind kind, int64_t deadline_ns,
                     const lg_site *site, lg_on_deadlock outside_policy)
{
    refuse_in_callback(actor);
    lg_status status = executor_prepare_wait(actor, needs_pool_timer(actor, deadline_ns));
    const struct wait wait = {
        .kind = kind,
        .policy = outside_policy,
        .suspends = actor_would_suspend(actor),
        .site = site,
        .deadline_ns = deadline_ns,
    };
    return status == LG_OK ? lock_unless_cancelled(actor, &wait) : status;
}

lg_status wait_begin_resolved(struct actor *actor, enum resolve resolve, const lg_site *site,
                              lg_on_deadlock outside_policy)
{
    refuse_in_callback(actor);
    const struct wait wait = {
        .kind = WAIT_ALL,
        .resolve = resolve,
        .policy = outside_policy,
        .suspends = actor_would_suspend(actor) && executor_prepare_wait(actor, false) == LG_OK,
        .site = site,
        .deadline_ns = LG_FOREVER,
    };
    return lock_unless_cancelled(actor, &wait);
}

void wait_suspect_locked(struct actor *actor)
{
    if (actor->wait.deadline_ns == LG_FOREVER && actor->wait.policy != LG_ON_DEADLOCK_IGNORE) {
        graph_suspect_locked(&actor->node);
    }
}

void wait_suspect_end_locked(lg_pool *pool)
{
    if (pool->state != POOL_RUNNING) {
        followers_suspect_locked(pool->ended);
    }
}

void wait_expire_locked(struct actor *actor)
{
    actor->wait.has_expired = true;
    graph_suspect_locked(&actor->node);
}

static void start_timer_locked(struct actor *actor)
{
    lg_pool *pool = actor->pool;
    actor->job.kind = JOB_TIMEOUT;
    actor->job.time_ns = actor->wait.deadline_ns;
    if (actor->job.time_ns <= pool_now_ns(pool)) {
        wait_expire_locked(actor);
        return;
    }
    executor_time_wait_locked(actor);
}

static void park_in_pool_locked(struct actor *actor)
{
    lg_pool *pool = actor->pool;
    list_append(&pool->waits, &actor->wait.in_pool);
    if (actor->wait.suspends) {
        lock_acquire(&pool->lock);
        pool->suspended++;
        counter_raise(&actor->worker->counters.progress, -PROGRESS_BUSY);
        lock_release(&pool->lock);
    } else {
        list_append(&pool->parked, &actor->holding_thread);
        pool->parked_count++;
        actor->worker->parked = actor;
        actor->wait.since_ns = pool_now_ns(pool);
    }
    if (needs_pool_timer(actor, actor->wait.deadline_ns)) {
        start_timer_locked(actor);
    }
}

static COLD void unlock_and_trace(struct actor *actor)
{
    lg_wait_info info;
    describe_wait_locked(actor, &info);
    graph_unlock();
    trace_wait(actor, &info);
}

static void block_thread(struct actor *actor, int64_t deadline_ns)
{
    if (platform_await(&actor->woken, deadline_ns)) {
        return;
    }
    graph_lock();
    if (atomic_load(&actor->state) == ACTOR_PARKED) {
        wait_expire_locked(actor);
    }
    graph_unlock();
    platform_await(&actor->woken, LG_FOREVER);
}

lg_status wait_park_locked(struct actor *actor)
{
    struct wait *wait = &actor->wait;
    atomic_store(&actor->woken, 0);
    atomic_store(&actor->state, ACTOR_PARKED);
    list_append(&the_graph()->waits, &wait->parked);
    if (wait->deadline_ns == LG_FOREVER && wait->resolve == RESOLVE_YIELDING &&
        (wait->policy == LG_ON_DEADLOCK_FAIL || wait->policy == LG_ON_DEADLOCK_RESCUE)) {
        list_append(&the_graph()->failable, &wait->failable);
    }
    if (actor->pool != NULL) {
        park_in_pool_locked(actor);
    }
    if (!detector_sees_movement_ahead_locked(wait)) {
        wait_suspect_locked(actor);
    }

    bool is_traced = actor->pool != NULL && pool_is_observed(actor->pool);
    if (is_traced) {
        unlock_and_trace(actor);
    } else {
        graph_unlock();
    }
    if (wait->suspends) {
        executor_suspend(actor);
    } else {
        bool pool_times_it = needs_pool_timer(actor, wait->deadline_ns);
        block_thread(actor, pool_times_it ? LG_FOREVER : wait->deadline_ns);
    }
    if (is_traced) {
        trace_resume(actor, wait->status);
    }
    return wait->status;
}

static void stop_watching_locked(struct wait *wait, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (link_is_listed(&wait->watchers[i].link)) {
            link_remove(&wait->watchers[i].link);
        }
    }
}

static void leave_line_locked(struct wait *wait)
{
    switch (wait->kind) {
    case WAIT_ALL:
        stop_watching_locked(wait, 1);
        break;
    case WAIT_ANY:
        stop_watching_locked(wait, wait->count);
        break;
    case WAIT_PERMIT:
        link_remove(&wait->line);
        lock_acquire(&wait->hold->permits->lock);
        wait->hold->permits->waiting--;
        lock_release(&wait->hold->permits->lock);
        break;
    case WAIT_ROOM:
        link_remove(&wait->line);
        executor_unblock_submit_locked(wait->pool);
        break;
    case WAIT_DESCRIPTOR:
        link_remove(&wait->line);
        break;
    case WAIT_SLEEP:
        break;
    }
}

static void unblock_thread_locked(struct actor *actor)
{
    lg_pool *pool = actor->pool;
    if (pool != NULL) {
        link_remove(&actor->holding_thread);
        pool->parked_count--;
        actor->worker->parked = NULL;
    }
    if (pool != NULL && pool->options.clock != NULL) {
        lock_acquire(&pool->lock);
        actor_stop_timer_locked(actor);
        lock_release(&pool->lock);
    }
    atomic_store(&actor->state, ACTOR_ACTIVE);
    atomic_store(&actor->woken, 1); /* the actor may be gone after this */
    graph_wake_later_locked(&actor->woken);
}

void wait_thaw_locked(struct wait *wait)
{
    if (wait->episode != 0) {
        wait->episode = 0;
        the_graph()->frozen--;
        atomic_fetch_add(&the_graph()->episode, 1);
    }
}

/* A wait for the pool's end now depends on this one. If it was reported, it must thaw anyway. */
static bool next_oldest_plainly_moves_locked(const lg_pool *pool)
{
    struct link *oldest = list_first(&pool->waits);
    return pool->state != POOL_RUNNING && oldest != NULL && the_graph()->frozen == 0 &&
           detector_sees_movement_ahead_locked(CONTAINER(oldest, struct wait, in_pool));
}

void wait_end_locked(struct actor *actor, lg_status status)
{
    struct wait *wait = &actor->wait;
    leave_line_locked(wait);
    link_remove(&wait->parked);
    if (link_is_listed(&wait->failable)) {
        link_remove(&wait->failable);
    }
    if (actor->pool != NULL) {
        bool was_oldest = list_first(&actor->pool->waits) == &wait->in_pool;
        link_remove(&wait->in_pool);
        if (was_oldest && !next_oldest_plainly_moves_locked(actor->pool)) {
            wait_suspect_end_locked(actor->pool);
        }
    }
    graph_clear_suspect_locked(&actor->node);
    wait_thaw_locked(wait);
    wait->status = status;
    if (wait->suspends) {
        atomic_store(&actor->state, ACTOR_READY);
        executor_resume_locked(actor);
    } else {
        unblock_thread_locked(actor);
    }
}

void waits_forget_locked(void)
{
    struct graph *graph = the_graph();
    for (struct link *link = list_pop(&graph->waits); link != NULL;
         link = list_pop(&graph->waits)) {
        struct actor *actor = CONTAINER(link, struct actor, wait.parked);
        leave_line_locked(&actor->wait);
        if (actor->pool != NULL && !actor->wait.suspends) {
            actor->worker->parked = NULL;
        }
    }
    while (list_pop(&graph->suspects) != NULL) {
    }
    list_init(&graph->failable);
    graph->frozen = 0;
    graph->reporting = 0;
}

void wait_cancel_locked(struct actor *actor)
{
    if (actor->wait.resolve != RESOLVE_FIRM) {
        wait_end_locked(actor, LG_CANCELLED);
    }
}

lg_status lg_sleep(int64_t duration_ns)
{
    struct actor *actor = actor_current();
    int64_t deadline_ns = wait_deadline(actor, duration_ns);
    lg_status status = wait_begin(actor, WAIT_SLEEP, deadline_ns, NULL, LG_ON_DEADLOCK_IGNORE);
    if (status == LG_OK) {
        status = wait_park_locked(actor);
    }
    return status == LG_TIMED_OUT ? LG_OK : status;
}
