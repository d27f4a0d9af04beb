/* Waiting for futures: for one, for all, or for the first. */
#include "future_wait.h"

#include "detector.h"
#include "executor_hooks.h"
#include "hazards.h"
#include "lifeguard/future.h"
#include "wait.h"

#include <stdlib.h>

#define WATCHERS_ON_STACK 8

/* The arguments of a wait. */
struct awaited {
    struct actor *actor;
    lg_future *const *futures;
    size_t count;
    int64_t deadline_ns;
    const lg_site *site;
    bool helps;
    size_t help_from;
    enum resolve resolve;
    bool joins;
};

/* Leaves out the futures at the end that have ended. Tasks tend to end in order, so watching the
 * last pending one takes a single wake for them all. */
static size_t count_to_last_pending(lg_future *const *futures, size_t count)
{
    while (count > 0 && future_has(futures[count - 1], FUTURE_ENDED)) {
        count--;
    }
    return count;
}

static size_t first_ended(lg_future *const *futures, size_t count)
{
    size_t index = 0;
    while (index < count && !future_has(futures[index], FUTURE_ENDED)) {
        index++;
    }
    return index;
}

/* Returns false if all have ended. */
static bool watch_last_pending_locked(struct wait *wait)
{
    while (wait->count > 0 && !future_watch_locked(wait->futures[wait->count - 1])) {
        wait->count = count_to_last_pending(wait->futures, wait->count);
    }
    if (wait->count > 0) {
        list_append(&wait->futures[wait->count - 1]->watchers, &wait->watchers->link);
    }
    return wait->count > 0;
}

/* For a wait whose watched future has just ended. */
static bool goes_on_waiting_locked(struct wait *wait)
{
    switch (wait->kind) {
    case WAIT_ALL:
        return watch_last_pending_locked(wait);
    case WAIT_ANY:
        return false;
    case WAIT_PERMIT:
    case WAIT_ROOM:
    case WAIT_SLEEP:
    case WAIT_DESCRIPTOR:
        break;
    }
    platform_abort("only a wait for futures watches one");
}

void future_tell_waiter_locked(struct actor *actor)
{
    if (goes_on_waiting_locked(&actor->wait)) {
        wait_thaw_locked(&actor->wait);
        wait_suspect_locked(actor);
    } else {
        wait_end_locked(actor, LG_OK);
    }
}

void helpers_review_locked(lg_pool *pool)
{
    struct link *next = pool->options.on_wait == LG_ON_WAIT_HELP ? list_first(&pool->parked) : NULL;
    while (next != NULL) {
        struct actor *actor = CONTAINER(next, struct actor, holding_thread);
        next = list_next(&pool->parked, next);
        if (actor->wait.helps && detector_awaits_own_locked(actor, PHASE_QUEUED)) {
            wait_end_locked(actor, LG_PENDING);
        } else if (actor->wait.helps) {
            wait_suspect_locked(actor);
        }
    }
}

static lg_status begin(const struct awaited *awaited, enum wait_kind kind, struct watcher *watchers)
{
    const lg_future *last = awaited->futures[awaited->count - 1];
    if (graph_has_left_behind(last)) {
        return LG_SHUT_DOWN;
    }
    /* An outside thread follows the policy of the pool that it waits on. */
    bool has_pool = job_phase(&last->job) != PHASE_NOWHERE;
    lg_on_deadlock policy = has_pool ? (lg_on_deadlock)last->job.policy : LG_ON_DEADLOCK_FAIL;

    lg_status status =
        awaited->resolve == RESOLVE_YIELDING
            ? wait_begin(awaited->actor, kind, awaited->deadline_ns, awaited->site, policy)
            : wait_begin_resolved(awaited->actor, awaited->resolve, awaited->site, policy);
    if (status == LG_OK) {
        struct wait *wait = &awaited->actor->wait;
        wait->futures = awaited->futures;
        wait->count = awaited->count;
        wait->helps = awaited->helps;
        wait->joins = awaited->joins;
        wait->help_from = awaited->help_from;
        wait->watchers = watchers;
        if (awaited->actor->pool == NULL && future_has(last, FUTURE_IS_PROMISE)) {
            wait->policy = (lg_on_deadlock)last->job.policy;
        }
    }
    return status;
}

/* Returns LG_PENDING if there is a task to help with instead. */
static lg_status park_for_all(const struct awaited *awaited)
{
    struct actor *actor = awaited->actor;
    struct watcher watcher = {.actor = actor};
    lg_status status = begin(awaited, WAIT_ALL, &watcher);
    if (status != LG_OK) {
        return status;
    }
    if (awaited->helps && detector_awaits_own_locked(actor, PHASE_QUEUED)) {
        status = LG_PENDING;
    } else if (watch_last_pending_locked(&actor->wait)) {
        const struct job *job = &awaited->futures[0]->job;
        if (awaited->joins && job_phase(job) == PHASE_RUNNING) {
            atomic_store(&job->runner->has_idle_joiner, true);
        }
        return wait_park_locked(actor);
    }
    graph_unlock();
    return status;
}

static NOT_INLINED lg_status spin_or_park_for_all(struct awaited *awaited)
{
    struct actor *actor = awaited->actor;
    if (actor_would_suspend(actor)) {
        return park_for_all(awaited);
    }
    bool spins = spin_begin(&actor->spinner);
    while (spins && awaited->count > 0) {
        spins = spin_again(&actor->spinner);
        awaited->count = count_to_last_pending(awaited->futures, awaited->count);
    }
    lg_status status = awaited->count == 0 ? LG_OK : park_for_all(awaited);
    spin_end(&actor->spinner, awaited->count > 0);
    return status;
}

static NOT_INLINED FLATTENED lg_status help_or_wait_for_all(struct awaited *awaited)
{
    lg_status status = LG_PENDING;
    while (status == LG_PENDING) {
        if (awaited->helps) {
            executor_help(awaited->actor, awaited->futures, awaited->count, &awaited->help_from);
            awaited->count = count_to_last_pending(awaited->futures, awaited->count);
        }
        status = awaited->count == 0 ? LG_OK : spin_or_park_for_all(awaited);
    }
    return status;
}

lg_status future_outlast(lg_future *future, enum resolve resolve, const lg_site *site)
{
    struct awaited awaited = {actor_current(), &future, 1, LG_FOREVER, site, .resolve = resolve};
    return future_has(future, FUTURE_ENDED) ? LG_OK : spin_or_park_for_all(&awaited);
}

lg_status future_park_in_join(lg_future *child, const lg_site *site)
{
    return park_for_all(&(struct awaited){actor_current(), &child, 1, LG_FOREVER, site,
                                          .resolve = RESOLVE_UNFAILING, .joins = true});
}

NOT_INLINED void joiners_wake(struct actor *actor)
{
    graph_lock();
    atomic_store(&actor->has_idle_joiner, false);
    for (const struct frame *frame = actor->frame; frame != NULL; frame = frame->caller) {
        /* Nothing but its group's join can watch a child. */
        bool is_child = frame->future != NULL && frame->group != NULL;
        struct link *link = is_child ? list_first(&frame->future->watchers) : NULL;
        struct actor *joiner = link != NULL ? CONTAINER(link, struct watcher, link)->actor : NULL;
        if (joiner != NULL && joiner->wait.joins) {
            wait_end_locked(joiner, LG_PENDING);
        }
    }
    graph_unlock();
}

/* Helped tasks nest on this frame, so what is rare and needs much stack is NOT_INLINED. */
FLATTENED lg_status lg_future_wait_all_at(lg_future *const *futures, size_t count,
                                          int64_t timeout_ns, const lg_site *site)
{
    struct actor *actor = actor_current();
    bool is_endless = timeout_ns == LG_FOREVER;
    bool helps =
        is_endless && actor->pool != NULL && actor->pool->options.on_wait == LG_ON_WAIT_HELP;
    if (is_endless) {
        hazards_note_futures(actor, futures, count, site);
    }

    size_t helped = helps ? executor_help_with_stashed(actor, futures, count) : 0;
    size_t pending = helped == count ? 0 : count_to_last_pending(futures, count);
    lg_status status = pending == 0 ? LG_OK : LG_TIMED_OUT;
    if (pending > 0 && timeout_ns > 0) {
        int64_t deadline_ns = wait_deadline(actor, timeout_ns);
        status = help_or_wait_for_all(
            &(struct awaited){actor, futures, pending, deadline_ns, site, .helps = helps});
    }
    if (is_endless) {
        hazards_note_origins(actor, futures, count, site);
    }
    for (size_t i = 0; i < count && status == LG_OK; i++) {
        status = lg_future_status(futures[i]);
    }
    return status;
}

lg_status lg_future_wait_at(lg_future *future, int64_t timeout_ns, const lg_site *site)
{
    return lg_future_wait_all_at(&future, 1, timeout_ns, site);
}

static lg_status park_for_any(const struct awaited *awaited, struct watcher *watchers)
{
    lg_status status = begin(awaited, WAIT_ANY, watchers);
    if (status != LG_OK) {
        return status;
    }
    for (size_t i = 0; i < awaited->count; i++) {
        if (!future_watch_locked(awaited->futures[i])) {
            graph_unlock();
            return LG_OK;
        }
    }
    for (size_t i = 0; i < awaited->count; i++) {
        watchers[i] = (struct watcher){.actor = awaited->actor};
        list_append(&awaited->futures[i]->watchers, &watchers[i].link);
    }
    return wait_park_locked(awaited->actor);
}

static lg_status wait_for_any(const struct awaited *awaited)
{
    struct watcher few[WATCHERS_ON_STACK];
    if (awaited->count <= WATCHERS_ON_STACK) {
        return park_for_any(awaited, few);
    }
    struct watcher *many = platform_allocate(awaited->count * sizeof *many);
    lg_status status = many == NULL ? LG_NO_MEMORY : park_for_any(awaited, many);
    free(many);
    return status;
}

lg_status lg_future_wait_any_at(lg_future *const *futures, size_t count, int64_t timeout_ns,
                                size_t *index, const lg_site *site)
{
    *index = first_ended(futures, count);
    if (count == 0) {
        return LG_INVALID;
    }
    struct actor *actor = actor_current();
    if (timeout_ns == LG_FOREVER) {
        hazards_note_any_future(actor, futures, count, site);
    }
    if (*index == count) {
        struct awaited awaited = {actor, futures, count, wait_deadline(actor, timeout_ns),
                                  .site = site};
        lg_status status = timeout_ns > 0 ? wait_for_any(&awaited) : LG_TIMED_OUT;
        if (status != LG_OK) {
            return status;
        }
        *index = first_ended(futures, count);
    }
    return lg_future_status(futures[*index]);
}
