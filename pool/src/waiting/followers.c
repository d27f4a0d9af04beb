/* Passing on news of a future. Followers can form long chains, so nothing here recurses. */
#include "followers.h"

#include "executor_hooks.h"
#include "future_wait.h"
#include "lifeguard/future.h"
#include "permits.h"
#include "wait.h"

#include <stdlib.h>

/* Leaves the caller with the reference that they held. */
static void free_sources_locked(struct sources *sources)
{
    for (size_t i = 0; i < sources->count; i++) {
        if (link_is_listed(&sources->items[i].watcher.link)) {
            link_remove(&sources->items[i].watcher.link);
        }
    }
    future_extra(sources->promise)->sources = NULL;
    free(sources);
}

/* The caller holds a reference too, so this one is not the last. */
static void drop_sources_locked(lg_future *promise)
{
    if (future_extra(promise)->sources != NULL) {
        free_sources_locked(future_extra(promise)->sources);
        lg_future_release(promise);
    }
}

/* Takes in the end of one source. */
static void record_locked(struct sources *sources, struct source *source)
{
    const lg_future *ended = source->future;
    size_t index = (size_t)(source - sources->items);
    lg_status status = lg_future_status(ended);
    if (sources->rule == SOURCES_OWNER) {
        sources->status = LG_BROKEN;
    } else if (index < sources->decided_by && (sources->rule == SOURCES_ANY || status != LG_OK)) {
        sources->decided_by = index;
        sources->status = status;
        sources->result = ended->result;
    }
    if (sources->rule == SOURCES_ALL && future_origin(ended).pool_id != 0) {
        sources->origin = future_origin(ended);
    }
    source->future = NULL;
    while (sources->count > 0 && sources_last(sources) == NULL) {
        sources->count--;
    }
}

/* Ends the promise if its sources have decided it, and adds it to `ended` with a reference. If
 * another thread has claimed it, that one is about to end it. */
static bool end_if_decided_locked(struct sources *sources, struct list *ended)
{
    lg_future *promise = sources->promise;
    bool is_decided =
        sources->count == 0 || (sources->rule == SOURCES_ANY && sources->decided_by != SIZE_MAX);
    if (is_decided && future_claim(promise)) {
        promise->result = sources->result;
        future_extra(promise)->origin = sources->origin;
        atomic_fetch_or(&promise->state, future_ending(sources->status));
        free_sources_locked(sources);
        list_append(ended, &promise->job.link);
    }
    return is_decided;
}

static void tell_sources_locked(struct source *source, struct list *ended)
{
    struct sources *sources = source->watcher.sources;
    size_t count_before = sources->count;
    record_locked(sources, source);
    if (!end_if_decided_locked(sources, ended) && sources->count != count_before) {
        followers_suspect_locked(sources->promise);
    }
}

static void tell_watchers_locked(lg_future *future, struct list *ended)
{
    while (!list_is_empty(&future->watchers)) {
        struct watcher *watcher = CONTAINER(list_pop(&future->watchers), struct watcher, link);
        if (watcher->actor != NULL) {
            future_tell_waiter_locked(watcher->actor);
        } else if (watcher->sources != NULL) {
            tell_sources_locked(CONTAINER(watcher, struct source, watcher), ended);
        } else {
            executor_release_continuation_locked(
                CONTAINER(watcher, struct future_extra, watcher)->future);
        }
    }
}

static void tell_of_all_locked(struct list *ended)
{
    for (struct link *link = list_pop(ended); link != NULL; link = list_pop(ended)) {
        lg_future *promise = future_of(job_of(link));
        tell_watchers_locked(promise, ended);
        lg_future_release(promise);
    }
}

void followers_tell_locked(lg_future *future)
{
    if (future_has(future, FUTURE_IS_PROMISE)) {
        drop_sources_locked(future);
    }
    struct list ended;
    list_init(&ended);
    tell_watchers_locked(future, &ended);
    tell_of_all_locked(&ended);
}

void followers_add_locked(struct sources *sources)
{
    lg_future *promise = lg_future_retain(sources->promise);
    drop_sources_locked(promise);
    future_extra(promise)->sources = sources;
    for (size_t i = 0; i < sources->count; i++) {
        lg_future *future = sources->items[i].future;
        if (job_phase(&future->job) != PHASE_NOWHERE || future_has(future, FUTURE_IS_PROMISE)) {
            promise->job.policy = future->job.policy;
        }
        if (future_watch_locked(future)) {
            list_append(&future->watchers, &sources->items[i].watcher.link);
        } else {
            record_locked(sources, &sources->items[i]);
        }
    }
    struct list ended;
    list_init(&ended);
    if (!end_if_decided_locked(sources, &ended)) {
        followers_suspect_locked(promise);
    }
    tell_of_all_locked(&ended);
}

/* Suspects the future's waiters, and returns `pending` with its unseen followers pushed on. */
static lg_future *suspect_watchers_locked(const lg_future *future, uint64_t visit,
                                          lg_future *pending)
{
    list_for_each (at, &future->watchers) {
        struct watcher *watcher = CONTAINER(at, struct watcher, link);
        if (watcher->actor != NULL) {
            wait_thaw_locked(&watcher->actor->wait);
            wait_suspect_locked(watcher->actor);
            continue;
        }
        struct future_extra *follower = watcher->sources != NULL
                                            ? future_extra(watcher->sources->promise)
                                            : CONTAINER(watcher, struct future_extra, watcher);
        if (follower->visit != visit) {
            follower->visit = visit;
            follower->next_to_visit = pending;
            pending = follower->future;
        }
    }
    return pending;
}

void followers_suspect_locked(lg_future *future)
{
    uint64_t visit = ++the_graph()->visit;
    lg_future *pending = suspect_watchers_locked(future, visit, NULL);
    while (pending != NULL) {
        permits_suspect_handed_locked(pending);
        pending = suspect_watchers_locked(pending, visit, future_extra(pending)->next_to_visit);
    }
}
