/* Task groups. A join waits only for children that are running, so it never needs a free thread. */
#include "group.h"

#include "admission.h"
#include "dispatch.h"
#include "future.h"
#include "lifeguard/group.h"
#include "model/group.h"
#include "reports/trace.h"
#include "run.h"
#include "stash.h"
#include "waiting/future_wait.h"
#include "waiting/graph.h"
#include "waiting/hazards.h"
#include "waiting/wait.h"

#include <errno.h>

static struct group *group_of(lg_group *group)
{
    return (struct group *)(void *)group;
}

static void make_empty(struct group *group)
{
    atomic_store_explicit(&group->status, LG_OK, memory_order_relaxed);
    atomic_store_explicit(&group->has_futures, false, memory_order_relaxed);
    group->failure = (lg_result){0};
    group->stashed = 0;
}

FLATTENED void lg_group_begin_at(lg_group *handle, lg_pool *pool, const lg_site *site)
{
    struct group *group = group_of(handle);
    struct actor *actor = actor_current();
    group->pool = pool;
    group->site = site_or_default(site);
    group->maker = actor->pool == pool ? actor : NULL;
    group->parent = actor->frame->group;
    group->lock = (struct lock){0};
    make_empty(group);
}

/* Moves the newest child of one list to another, and returns it with a reference, or NULL. */
static lg_future *move_newest_locked(struct list *from, struct list *to)
{
    struct link *link = list_last(from);
    if (link == NULL) {
        return NULL;
    }
    link_remove(link);
    list_append(to, link);
    return lg_future_retain(CONTAINER(link, struct future_extra, sibling)->future);
}

/* Children with no future may be running on the maker's stack. */
static void interrupt_maker(struct actor *maker)
{
    graph_lock();
    atomic_store(&maker->has_cancelled_frame, true);
    if (atomic_load(&maker->state) == ACTOR_PARKED && actor_is_cancelled(maker)) {
        wait_cancel_locked(maker);
    }
    graph_unlock();
}

/* Cancels the children, unless something has gone wrong before. */
static NOT_INLINED void fail_group(struct group *group, lg_status status, lg_result failure)
{
    lock_acquire(&group->lock);
    bool is_first = !group_is_cancelled(group);
    if (is_first) {
        group->status = status;
        group->failure = failure;
        group_expect_futures_locked(group);
        lg_future *child = NULL;
        while ((child = move_newest_locked(&group->fresh, &group->cancelled)) != NULL ||
               (child = move_newest_locked(&group->taken, &group->cancelled)) != NULL) {
            lock_release(&group->lock);
            lg_future_cancel(child);
            lg_future_release(child);
            lock_acquire(&group->lock);
        }
    }
    lock_release(&group->lock);
    if (is_first && group->maker != NULL) {
        interrupt_maker(group->maker);
    }
}

void lg_group_cancel(lg_group *group)
{
    fail_group(group_of(group), LG_CANCELLED, (lg_result){0});
}

NOT_INLINED void group_leave(lg_future *child, lg_status status, lg_result result)
{
    struct future_extra *extra = future_extra(child);
    struct group *group = extra->group;
    if (status != LG_OK) {
        fail_group(group, status, result);
    } else if (group->pool->state == POOL_STOPPING) {
        fail_group(group, LG_CANCELLED, (lg_result){0}); /* it may have returned early */
    }
    lock_acquire(&group->lock);
    extra->has_left_group = true;
    if (link_is_listed(&extra->sibling)) {
        link_remove(&extra->sibling);
    }
    lock_release(&group->lock);
}

/* A child that ran on this stack may have seen the actor's cancel, and returned early. */
static void take_in_result(const struct actor *actor, struct group *group, lg_result result)
{
    if (actor_is_cancelled(actor)) {
        fail_group(group, LG_CANCELLED, (lg_result){0});
    } else if (result.error != 0) {
        fail_group(group, LG_FAILED, result);
    }
}

static NOT_INLINED void count_cancelled(lg_pool *pool)
{
    lock_acquire(&pool->lock);
    pool->totals.cancelled++;
    lock_release(&pool->lock);
}

/* Runs or drops one child from the actor's own stash. Returns false if none is there. */
static bool end_one_stashed(struct actor *actor, struct group *group)
{
    struct stashed child;
    bool is_found = stash_pop_child(actor->worker, group, &child);
    if (actor == group->maker) {
        group->stashed = is_found ? group->stashed - 1 : 0;
    }
    if (is_found && group_is_cancelled(group)) {
        count_cancelled(group->pool);
    } else if (is_found) {
        take_in_result(actor, group, run_stashed(actor, &child));
    }
    return is_found;
}

NOT_INLINED FLATTENED void group_finish_child(struct actor *actor, struct group *group,
                                              lg_result result)
{
    take_in_result(actor, group, result);
    while (actor->pool == group->pool && end_one_stashed(actor, group)) {
    }
}

static void enlist(struct group *group, lg_future *child, struct list *list)
{
    lock_acquire(&group->lock);
    group_expect_futures_locked(group);
    if (!future_extra(child)->has_left_group) {
        list_append(list, &future_extra(child)->sibling);
    }
    bool is_too_late = group->status != LG_OK;
    lock_release(&group->lock);
    if (is_too_late) {
        lg_future_cancel(child);
    }
}

/* It is listed only once the pool has it, so that the join never waits for one that is yet to be
 * queued. */
static void start_child(struct group *group, lg_future *child)
{
    lg_pool *pool = group->pool;
    future_extra(child)->group = group;
    future_set_pool(child, pool);
    trace_task(LG_TRACE_SUBMIT, child, LG_OK);
    lg_status status = admission_offer_at_once(pool, &(struct work){.job = &child->job});
    if (status == LG_OK) {
        enlist(group, child, &group->fresh);
    } else if (status == LG_SHUT_DOWN) {
        trace_task(LG_TRACE_END, child, status);
        future_end(child, status, (lg_result){0});
    } else {
        enlist(group, child, &group->taken);
        run_nested(actor_current(), child, false);
    }
    lg_future_release(child);
}

static NOT_INLINED void spawn_with_future(struct group *group, lg_task_fn run, void *arg,
                                          const lg_site *site)
{
    lg_task task = {.run = run, .arg = arg, .site = site};
    lg_future *child =
        future_create(&task, FUTURE_IN_GROUP | FUTURE_CLAIMED | 2 * FUTURE_REFERENCE);
    lg_result result = {0};
    if (child != NULL) {
        start_child(group, child);
    } else if (lg_task_call(&task, &result) != LG_OK) {
        fail_group(group, LG_FAILED, result);
    }
}

FLATTENED void lg_group_spawn_at(lg_group *handle, lg_task_fn run, void *arg, const lg_site *site)
{
    struct group *group = group_of(handle);
    if (group_is_cancelled(group)) {
        return;
    }
    struct actor *actor = actor_current();
    site = site_or_default(site);
    hazards_note_spawn(actor, group->pool, group->site, site);
    /* Only these two look in their stash for the group's children before they leave it. */
    bool is_maker = actor == group->maker;
    bool is_child = actor->frame->group == group && actor->pool == group->pool;
    if (!(is_maker || is_child) || !stash_push(actor, &(struct stashed){group, run, arg, site})) {
        spawn_with_future(group, run, arg, site);
        return;
    }
    if (is_maker) {
        group->stashed++;
    }
    if (atomic_load(&actor->has_idle_joiner)) {
        joiners_wake(actor);
    }
}

static void run_if_queued(struct actor *actor, lg_pool *pool, lg_future *child)
{
    pool_lock_both(pool);
    bool is_taken =
        !pool->is_handing_back && job_phase(&child->job) == PHASE_QUEUED && future_claim(child);
    if (is_taken) {
        queue_remove_job(&pool->queue, &child->job);
    }
    bool has_made_room = is_taken && pool->blocked > 0;
    pool_unlock_both(pool);
    if (has_made_room) {
        graph_lock();
        pool_admit_blocked_locked(pool);
        graph_unlock();
    }
    if (is_taken) {
        run_nested(actor, child, actor->pool == pool);
    }
}

/* While a child runs elsewhere, its joiner may run what that child must itself join. Returns once
 * it has run one such task, or the child has ended, or there may be more. */
static void help_or_await(struct actor *actor, struct group *group, lg_future *child)
{
    lg_future *descendant = stash_take_descendant(group->pool, group);
    bool spins = descendant == NULL && spin_begin(&actor->spinner);
    while (spins && descendant == NULL && !future_has(child, FUTURE_ENDED)) {
        spins = spin_again(&actor->spinner);
        descendant = stash_take_descendant(group->pool, group);
    }
    bool parks = descendant == NULL && !future_has(child, FUTURE_ENDED);
    if (parks) {
        future_park_in_join(child, group->site);
    }
    spin_end(&actor->spinner, parks);
    if (descendant != NULL) {
        run_nested(actor, descendant, true);
    }
}

/* Runs or waits for one child that has a future. Returns false if none is left. */
static NOT_INLINED bool join_one(struct actor *actor, struct group *group)
{
    lock_acquire(&group->lock);
    lg_future *child = move_newest_locked(&group->fresh, &group->taken);
    bool is_fresh = child != NULL;
    child = child != NULL ? child : move_newest_locked(&group->taken, &group->taken);
    child = child != NULL ? child : move_newest_locked(&group->cancelled, &group->cancelled);
    enum resolve resolve = group->status == LG_OK ? RESOLVE_UNFAILING : RESOLVE_FIRM;
    lock_release(&group->lock);
    if (child == NULL) {
        return false;
    }
    if (resolve != RESOLVE_FIRM && actor_is_cancelled(actor)) {
        fail_group(group, LG_CANCELLED, (lg_result){0});
    } else if (is_fresh && actor->pool != NULL) {
        run_if_queued(actor, group->pool, child);
    } else if (resolve != RESOLVE_FIRM && actor->pool == group->pool &&
               atomic_load(&group->pool->may_stash) && !actor_would_suspend(actor)) {
        help_or_await(actor, group, child);
    } else if (future_outlast(child, resolve, group->site) == LG_SHUT_DOWN) {
        platform_abort("a group was joined in a child of fork");
    }
    lg_future_release(child);
    return true;
}

FLATTENED lg_status lg_group_join(lg_group *handle, lg_result *failure)
{
    struct group *group = group_of(handle);
    struct actor *actor = actor_current();
    hazards_note_join(actor, group->pool, group->site);
    if (group->stashed > 0 && group->pool->is_inherited) {
        platform_abort("a group was joined in a child of fork");
    }
    if (actor_is_cancelled(actor)) {
        fail_group(group, LG_CANCELLED, (lg_result){0});
    }
    bool has_stash = actor->pool != NULL && actor == group->maker;
    while ((has_stash && group->stashed > 0 && end_one_stashed(actor, group)) ||
           (atomic_load(&group->has_futures) && join_one(actor, group))) {
    }
    /* A descendant that ran on this stack may have seen the caller's cancel, and returned early. */
    lg_status status = group->status;
    if (status == LG_OK && atomic_load(&group->has_futures) && actor_is_cancelled(actor)) {
        status = LG_CANCELLED;
    }
    if (failure != NULL) {
        /* A task that returns it must not seem to have done the children's work. */
        *failure = status == LG_OK || status == LG_FAILED ? group->failure : lg_error(ECANCELED);
    }
    make_empty(group);
    return status;
}
