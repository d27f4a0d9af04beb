/* Promises, and the futures for all or any of several. */
#include "future.h"
#include "waiting/followers.h"
#include "waiting/graph.h"
#include "waiting/hazards.h"

#include <stdlib.h>

static lg_future *make_promise(const lg_site *site, unsigned flags)
{
    static const lg_site unlabelled = {"a promise", "", 0};
    lg_task task = {.site = site != NULL ? site : &unlabelled};
    return future_create(&task, flags | FUTURE_IS_PROMISE | FUTURE_REFERENCE);
}

lg_status lg_promise_create(const lg_site *site, lg_future **promise)
{
    lg_future *made = make_promise(site, 0);
    if (made == NULL) {
        return LG_NO_MEMORY;
    }
    future_extra(made)->made_in_run = actor_run_id(actor_current());
    *promise = made;
    return LG_OK;
}

static bool is_plain_promise(const lg_future *future)
{
    return future_has(future, FUTURE_IS_PROMISE) && !future_has(future, FUTURE_IS_COMBINED);
}

lg_status lg_promise_complete(lg_future *promise, lg_result result)
{
    if (!is_plain_promise(promise)) {
        return LG_INVALID;
    }
    if (!future_claim(promise)) {
        return LG_TOO_LATE;
    }
    struct actor *actor = actor_current();
    struct future_extra *extra = future_extra(promise);
    if (actor->pool != NULL) {
        uint64_t run = actor_run_id(actor);
        extra->origin =
            (struct origin){actor->pool->id, run == extra->made_in_run, actor->frame->site, run};
    }
    future_end(lg_future_retain(promise), result.error == 0 ? LG_OK : LG_FAILED, result);
    return LG_OK;
}

static lg_status follow(lg_future *promise, enum source_rule rule, lg_future *const *futures,
                        size_t count)
{
    struct sources *sources = platform_allocate(sizeof *sources + count * sizeof(struct source));
    if (sources == NULL) {
        return LG_NO_MEMORY;
    }
    *sources = (struct sources){.node.kind = NODE_SOURCES,
                                .promise = promise,
                                .rule = rule,
                                .decided_by = SIZE_MAX,
                                .count = count};
    for (size_t i = 0; i < count; i++) {
        sources->items[i] = (struct source){.watcher.sources = sources, .future = futures[i]};
    }
    graph_lock();
    bool is_pending = future_watch_locked(promise);
    if (is_pending) {
        followers_add_locked(sources);
    } else {
        free(sources);
    }
    graph_unlock();
    return is_pending ? LG_OK : LG_TOO_LATE;
}

lg_status lg_promise_set_owner(lg_future *promise, lg_future *task)
{
    if (!is_plain_promise(promise) || future_has(task, FUTURE_IS_PROMISE)) {
        return LG_INVALID;
    }
    return follow(promise, SOURCES_OWNER, &task, 1);
}

/* Any one source is enough for a future for any, so it depends on a pool only if all are in it. */
static void note_sources(const lg_future *combined, enum source_rule rule,
                         lg_future *const *futures, size_t count)
{
    for (size_t i = 0; rule == SOURCES_ANY && i < count; i++) {
        if (job_phase(&futures[i]->job) == PHASE_NOWHERE ||
            futures[i]->pool_id != futures[0]->pool_id) {
            return;
        }
    }
    for (size_t i = 0; i < count; i++) {
        hazards_note_follower(0, combined->site, futures[i]);
    }
}

static lg_status combine(enum source_rule rule, lg_future *const *futures, size_t count,
                         lg_future **combined, const lg_site *site)
{
    lg_future *made = make_promise(site, FUTURE_IS_COMBINED);
    lg_status status = made == NULL ? LG_NO_MEMORY : follow(made, rule, futures, count);
    if (status != LG_OK) {
        lg_future_release(made);
        return status;
    }
    note_sources(made, rule, futures, count);
    *combined = made;
    return LG_OK;
}

lg_status lg_future_all_at(lg_future *const *futures, size_t count, lg_future **all,
                           const lg_site *site)
{
    return combine(SOURCES_ALL, futures, count, all, site);
}

lg_status lg_future_any_at(lg_future *const *futures, size_t count, lg_future **any,
                           const lg_site *site)
{
    return count == 0 ? LG_INVALID : combine(SOURCES_ANY, futures, count, any, site);
}
