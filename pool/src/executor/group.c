/* Task groups. A join waits only for children that are running, so it never needs a free thread. */
#include "group.h"

#include "admission.h"
#include "dispatch.h"
#include "future.h"
#include "lifeguard/group.h"
#include "reports/trace.h"
#include "run.h"
#include "waiting/future_wait.h"
#include "waiting/graph.h"
#include "waiting/hazards.h"

/* A child is in one of the lists from the end of its spawn until it is about to end. Whoever spawns
 * is the maker or a running child, and the join outlasts those. */
struct __attribute__((may_alias)) group {
    lg_pool *pool;       /* fixed */
    const lg_site *site; /* fixed */
    struct lock lock;
    lg_status status;      /* lock: if not LG_OK, it is cancelled */
    lg_result failure;     /* lock */
    struct list fresh;     /* lock: children that may still be queued */
    struct list taken;     /* lock: those that the join has found started, or has run */
    struct list cancelled; /* lock */
};
_Static_assert(sizeof(struct group) <= sizeof(lg_group), "a group must fit its public struct");

static struct group *group_of(lg_group *group)
{
    return (struct group *)(void *)group;
}

void lg_group_begin_at(lg_group *handle, lg_pool *pool, const lg_site *site)
{
    struct group *group = group_of(handle);
    *group = (struct group){.pool = pool, .site = site_or_default(site)};
    list_init(&group->fresh);
    list_init(&group->taken);
    list_init(&group->cancelled);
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

/* Cancels the children, unless something has gone wrong before. */
static void fail_group(struct group *group, lg_status status, lg_result failure)
{
    lock_acquire(&group->lock);
    if (group->status == LG_OK) {
        group->status = status;
        group->failure = failure;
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
}

void lg_group_cancel(lg_group *group)
{
    fail_group(group_of(group), LG_CANCELLED, (lg_result){0});
}

void group_leave(lg_future *child, lg_status status, lg_result result)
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

static bool is_cancelled(struct group *group)
{
    lock_acquire(&group->lock);
    bool has_gone_wrong = group->status != LG_OK;
    lock_release(&group->lock);
    return has_gone_wrong;
}

static void enlist(struct group *group, lg_future *child, struct list *list)
{
    lock_acquire(&group->lock);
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
    child->pool = pool;
    child->pool_id = pool->id;
    child->job.policy = (uint8_t)pool->options.on_deadlock;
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

void lg_group_spawn_at(lg_group *handle, lg_task_fn run, void *arg, const lg_site *site)
{
    struct group *group = group_of(handle);
    if (is_cancelled(group)) {
        return;
    }
    lg_task task = {.run = run, .arg = arg, .site = site_or_default(site)};
    hazards_note_spawn(group->pool, group->site, task.site);
    lg_future *child =
        future_create(&task, FUTURE_IN_GROUP | FUTURE_CLAIMED | 2 * FUTURE_REFERENCE);
    lg_result result = {0};
    if (child != NULL) {
        start_child(group, child);
    } else if (lg_task_call(&task, &result) != LG_OK) {
        fail_group(group, LG_FAILED, result);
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

/* Runs or waits for one child. Returns false if none is left. */
static bool join_one(struct actor *actor, struct group *group)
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
    } else if (future_outlast(child, resolve, group->site) == LG_SHUT_DOWN) {
        platform_abort("a group was joined in a child of fork");
    }
    lg_future_release(child);
    return true;
}

lg_status lg_group_join(lg_group *handle, lg_result *failure)
{
    struct group *group = group_of(handle);
    struct actor *actor = actor_current();
    hazards_note_join(actor, group->pool, group->site);
    while (join_one(actor, group)) {
    }
    /* A child that ran on this stack may have seen the caller's cancel, and returned early. */
    lg_status status =
        group->status == LG_OK && actor_is_cancelled(actor) ? LG_CANCELLED : group->status;
    if (failure != NULL) {
        *failure = group->failure;
    }
    lg_group_begin_at(handle, group->pool, group->site);
    return status;
}
