/* Keeping nested tasks on the thread that started them, and sharing them when that matters.
 *
 * Sharing a task moves it to the pool's queue, as an ordinary future. Three rules let the rest of
 * the library ignore stashes:
 *
 * - A thread shares its whole stash before it parks, suspends or ends its outermost task. So a
 *   stashed task always lies with a thread that can move, as the detector assumes of a queued one.
 * - Whoever must see a task in the queue shares it first: a cancel, a helper, a snapshot, a stop.
 * - No task stays stashed while a worker sleeps and none searches. A searcher sets `wants_work` and
 *   then looks in each stash, under its lock. A push reads the flag under that lock, so either the
 *   searcher sees the task or the pusher sees the flag. Whoever clears the flag is a searcher or
 *   rouses one, and a searcher gathers again before it sleeps or leaves others asleep. */
#include "stash.h"

#include "dispatch.h"
#include "future.h"
#include "model/group.h"
#include "reports/trace.h"
#include "waiting/executor_hooks.h"

#include <stdlib.h>

/* How far up its ancestors a child is searched for a joiner's group. */
#define MOST_ANCESTORS 1024

static uint32_t index_of(const atomic_uint *end)
{
    return atomic_load_explicit(end, memory_order_relaxed);
}

static struct stashed *entry_at(const struct stash *stash, uint32_t index)
{
    return &stash->entries[index % STASH_ENTRIES];
}

static lg_future *take_spare_locked(struct stash *stash)
{
    lg_future *spare = stash->spares;
    stash->spares = spare->arg;
    stash->spare_count--;
    return spare;
}

void stash_destroy(struct stash *stash)
{
    while (stash->spares != NULL) {
        free(take_spare_locked(stash));
    }
    free(stash->entries);
}

/* Returns NULL if the group is cancelled, so that the child is never to start. */
static lg_future *queue_child_locked(lg_pool *pool, struct stash *stash,
                                     const struct stashed *entry)
{
    struct group *group = entry->group;
    lg_future *child = NULL;
    lock_acquire(&group->lock);
    if (group_is_cancelled(group)) {
        pool->totals.cancelled++;
    } else {
        child = take_spare_locked(stash);
        lg_task task = {.run = entry->run, .arg = entry->arg, .site = entry->site};
        future_init(child, &task, FUTURE_IN_GROUP | FUTURE_REFERENCE);
        future_set_pool(child, pool);
        future_extra(child)->group = group;
        child->job.time_ns = pool_stamp_locked(pool);
        pool_enqueue_locked(pool, &child->job);
        group_expect_futures_locked(group);
        list_append(&group->fresh, &future_extra(child)->sibling);
    }
    lock_release(&group->lock);
    return child;
}

static void drop_oldest_locked(struct stash *stash)
{
    atomic_store_explicit(&stash->oldest, index_of(&stash->oldest) + 1, memory_order_release);
}

/* With both pool locks and the stash's. Returns the future that it queued, if any. */
static lg_future *share_oldest_locked(lg_pool *pool, struct stash *stash)
{
    const struct stashed *entry = entry_at(stash, index_of(&stash->oldest));
    lg_future *future = entry->arg;
    if (entry->group != NULL) {
        future = queue_child_locked(pool, stash, entry);
    } else {
        pool_enqueue_locked(pool, &future->job);
    }
    drop_oldest_locked(stash);
    return future;
}

/* With both pool locks. Returns how many it queued. */
static uint32_t share_locked(lg_pool *pool, struct stash *stash, uint32_t most)
{
    uint32_t shared = 0;
    lock_acquire(&stash->lock);
    while (shared < most && stash_count(stash) > 0) {
        shared += share_oldest_locked(pool, stash) != NULL ? 1 : 0;
    }
    lock_release(&stash->lock);
    return shared;
}

static struct stash *stash_of(struct link *worker)
{
    return &CONTAINER(worker, struct worker, link)->stash;
}

/* It needs no rouse: if a worker sleeps beside these tasks, one is searching or about to be. */
static void share_all_locked(lg_pool *pool)
{
    list_for_each (at, &pool->workers) {
        share_locked(pool, stash_of(at), STASH_ENTRIES);
    }
}

void executor_share_stashes_locked(lg_pool *pool)
{
    if (atomic_load(&pool->may_stash)) {
        share_all_locked(pool);
    }
}

bool stash_share_future_locked(lg_pool *pool, const lg_future *future)
{
    bool is_stashed = !link_is_listed(&future->job.link);
    if (is_stashed) {
        share_all_locked(pool);
    }
    return is_stashed;
}

/* A stashed task starts no thread, takes no room and is seen by no observer. A manual clock is for
 * tests, which want one order. */
void stash_update_locked(lg_pool *pool)
{
    const lg_pool_options *options = &pool->options;
    bool may_stash = pool->state != POOL_STOPPING && pool->threads >= options->sizes.threads &&
                     options->sizes.queue == LG_UNLIMITED && pool->blocked == 0 &&
                     options->clock == NULL && !pool_is_observed(pool);
    if (may_stash != atomic_load(&pool->may_stash)) {
        atomic_store(&pool->may_stash, may_stash);
        share_all_locked(pool);
    }
}

bool stash_gather_locked(lg_pool *pool)
{
    if (atomic_load(&pool->wants_work)) {
        return false;
    }
    atomic_store(&pool->wants_work, true);
    list_for_each (at, &pool->workers) {
        if (share_locked(pool, stash_of(at), 1) > 0) {
            atomic_store(&pool->wants_work, false);
            return true;
        }
    }
    return false;
}

static NOT_INLINED void share_and_rouse(struct worker *worker, uint32_t most)
{
    lg_pool *pool = worker->pool;
    pool_lock_both(pool);
    share_locked(pool, &worker->stash, most);
    atomic_store(&pool->wants_work, false);
    atomic_uint *word = pool_rouse_locked(pool);
    pool_unlock_both(pool);
    wake_if_any(word);
}

void stash_share_own(struct worker *worker)
{
    if (stash_count(&worker->stash) > 0) {
        share_and_rouse(worker, STASH_ENTRIES);
    }
}

void executor_share_stash(struct actor *actor)
{
    if (actor->pool != NULL) {
        stash_share_own(actor->worker);
    }
}

static bool has_room_locked(const struct stash *stash, const struct stashed *entry)
{
    uint32_t count = stash_count(stash);
    return stash->entries != NULL && count < STASH_ENTRIES &&
           (entry->group == NULL || count < stash->spare_count);
}

/* With the stash's lock, which it releases meanwhile. Returns false if memory is short. */
static NOT_INLINED bool make_room_locked(struct worker *worker)
{
    struct stash *stash = &worker->stash;
    bool is_full = stash_count(stash) == STASH_ENTRIES;
    bool is_new = stash->entries == NULL;
    lock_release(&stash->lock);
    void *memory = NULL;
    if (is_full) {
        share_and_rouse(worker, STASH_ENTRIES / 4);
    } else {
        memory = platform_allocate(is_new ? STASH_ENTRIES * sizeof(struct stashed)
                                          : FUTURE_WITH_EXTRA_BYTES);
    }
    lock_acquire(&stash->lock);
    if (is_new) {
        stash->entries = memory;
    } else if (memory != NULL) {
        lg_future *spare = memory;
        spare->arg = stash->spares;
        stash->spares = spare;
        stash->spare_count++;
    }
    return is_full || memory != NULL;
}

bool stash_push(struct actor *actor, const struct stashed *entry)
{
    lg_pool *pool = actor->pool;
    /* A handler's actor may be parked, and only the queue passes on overtime. */
    if (actor->in_callback || actor->has_overtime_frame || !atomic_load(&pool->may_stash)) {
        return false;
    }
    struct stash *stash = &actor->worker->stash;
    lock_acquire(&stash->lock);
    bool is_pushed = true;
    while (is_pushed && !has_room_locked(stash, entry)) {
        is_pushed = make_room_locked(actor->worker);
    }
    is_pushed = is_pushed && atomic_load(&pool->may_stash);
    if (is_pushed) {
        uint32_t newest = index_of(&stash->newest);
        *entry_at(stash, newest) = *entry;
        atomic_store_explicit(&stash->newest, newest + 1, memory_order_relaxed);
    }
    bool is_wanted = is_pushed && atomic_load(&pool->wants_work);
    lock_release(&stash->lock);
    if (is_wanted) {
        share_and_rouse(actor->worker, 1);
    }
    return is_pushed;
}

static void remove_locked(struct stash *stash, uint32_t index)
{
    uint32_t last = index_of(&stash->newest) - 1;
    for (; index != last; index++) {
        *entry_at(stash, index) = *entry_at(stash, index + 1);
    }
    atomic_store_explicit(&stash->newest, last, memory_order_relaxed);
}

bool stash_pop_child(struct worker *worker, const struct group *group, struct stashed *child)
{
    struct stash *stash = &worker->stash;
    bool is_found = false;
    lock_acquire(&stash->lock);
    uint32_t index = index_of(&stash->newest);
    while (!is_found && index != index_of(&stash->oldest)) {
        is_found = entry_at(stash, --index)->group == group;
    }
    if (is_found) {
        *child = *entry_at(stash, index);
        remove_locked(stash, index);
    }
    lock_release(&stash->lock);
    return is_found;
}

static bool holds_at_locked(const struct stash *stash, uint32_t index, lg_future *const *futures,
                            size_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        const struct stashed *entry = entry_at(stash, index + i);
        if (entry->group != NULL || entry->arg != futures[i]) {
            return false;
        }
    }
    return true;
}

bool stash_pop_future(struct worker *worker, lg_future *const *futures, size_t count)
{
    struct stash *stash = &worker->stash;
    if (stash_count(stash) < count) {
        return false;
    }
    bool is_found = false;
    lock_acquire(&stash->lock);
    uint32_t index = index_of(&stash->newest) - (uint32_t)count + 1;
    for (uint32_t left = stash_count(stash); !is_found && left >= count; left--) {
        is_found = holds_at_locked(stash, --index, futures, count);
    }
    /* A canceller that has claimed it will look for it in the queue. */
    bool is_taken = is_found && future_claim(futures[0]);
    if (is_taken) {
        remove_locked(stash, index);
    }
    lock_release(&stash->lock);
    return is_taken;
}

/* A group outlives those that its children begin, so a stashed child's ancestors are all alive. */
static bool descends_from(const struct group *group, const struct group *ancestor)
{
    for (int i = 0; i < MOST_ANCESTORS && group != NULL && group != ancestor; i++) {
        group = group->parent;
    }
    return group == ancestor;
}

static lg_future *share_descendant_locked(lg_pool *pool, struct stash *stash,
                                          const struct group *group)
{
    lock_acquire(&stash->lock);
    bool has_one = stash_count(stash) > 0 &&
                   descends_from(entry_at(stash, index_of(&stash->oldest))->group, group);
    lg_future *child = has_one ? share_oldest_locked(pool, stash) : NULL;
    lock_release(&stash->lock);
    return child;
}

lg_future *stash_take_descendant(lg_pool *pool, const struct group *group)
{
    lg_future *child = NULL;
    pool_lock_both(pool);
    list_for_each (at, &pool->workers) {
        if (child == NULL && stash_count(stash_of(at)) > 0) {
            child = share_descendant_locked(pool, stash_of(at), group);
        }
    }
    child = child != NULL && future_claim(child) ? child : NULL;
    if (child != NULL) {
        queue_remove_job(&pool->queue, &child->job);
    }
    pool_unlock_both(pool);
    return child;
}
