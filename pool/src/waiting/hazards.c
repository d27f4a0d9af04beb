/* Turns each wait into edges of the order graph, and reports the first that closes a cycle. */
#include "hazards.h"

#include "graph.h"
#include "model/group.h"
#include "order.h"
#include "reports/describe.h"
#include "reports/events.h"
#include "reports/text.h"

/* How many of one task's permits are looked at, latest first. Edges from its earlier permits to
 * these were noted when it took them. */
#define MOST_HOLDS_NOTED 16

enum way_in {
    WAY_SUBMIT,
    WAY_DELAY,
    WAY_CONTINUATION,
};

/* A wait, as far as a warning must describe it. */
struct noted {
    struct actor *actor;
    const lg_site *place;
    lg_need need;
    const lg_site *target; /* the task that it waits for or submits */
    uint32_t pool_id;      /* that task's pool */
    lg_permits *permits;   /* or the permits that it waits for */
    enum way_in way_in;
};

static enum way_in way_in_of(const lg_future *future)
{
    if (future_has(future, FUTURE_WAS_DELAYED)) {
        return WAY_DELAY;
    }
    return future_has(future, FUTURE_IS_CONTINUATION) ? WAY_CONTINUATION : WAY_SUBMIT;
}

static void note_target(struct noted *noted, const lg_future *future)
{
    noted->target = future->site;
    noted->pool_id = future->pool_id;
    noted->way_in = way_in_of(future);
}

/* How many held threads keep the task waiting, or LG_UNLIMITED if no number does. */
static int32_t threads_to_starve(const struct noted *noted, const lg_pool *pool)
{
    const lg_pool_options *options = &pool->options;
    const lg_pool_sizes *sizes = &options->sizes;
    if ((noted->way_in == WAY_DELAY && !pool_grows_for_timers(pool)) ||
        (sizes->queue != LG_HAND_OFF && noted->need != LG_NEED_ROOM)) {
        return sizes->threads;
    }
    /* A pool that hands off and never blocks starts a submitted task at once, or refuses it. */
    bool may_block = options->when_full == LG_WHEN_FULL_BLOCK || options->on_full != NULL;
    return may_block || noted->way_in != WAY_SUBMIT ? sizes->max_threads : LG_UNLIMITED;
}

static void describe_hazard_locked(const struct noted *noted, const struct order *order,
                                   const lg_pool *pool, struct hazard *hazard)
{
    *hazard = (struct hazard){.need = noted->need};
    describe_frame(noted->actor->frame, &hazard->task);
    describe_site(noted->place, 0, &hazard->place);
    describe_site(noted->target, 0, &hazard->target);
    if (noted->permits != NULL) {
        name_copy(hazard->resource, noted->permits->name);
    } else if (pool != NULL) {
        name_copy(hazard->resource, pool->name);
    }

    bool is_loop = order->held.id == order->needed.id && order->held.site == NULL &&
                   order->needed.site == NULL;
    if (is_loop && noted->permits != NULL) {
        lg_permits_stats stats;
        lg_permits_get_stats(noted->permits, &stats);
        hazard->at_once = stats.size;
    } else if (is_loop && pool != NULL) {
        hazard->at_once = (size_t)threads_to_starve(noted, pool);
    }
}

static COLD void add_edge(const struct noted *noted, const struct order *order)
{
    struct hazard hazard;
    graph_lock();
    lg_pool *pool = graph_find_pool_locked(noted->pool_id);
    bool is_on_pool = noted->pool_id != 0 && order->needed.id == noted->pool_id;
    /* The future may be all that is left of its pool. */
    bool is_moot = is_on_pool && (pool == NULL || (order->needed.site == NULL &&
                                                   threads_to_starve(noted, pool) == LG_UNLIMITED));
    if (is_moot) {
        order_dismiss(order);
    }
    lg_pool *counted = noted->actor->pool != NULL ? noted->actor->pool : pool;
    enum closure closure =
        is_moot ? CLOSES_NOTHING : order_add_locked(order, counted != NULL ? counted->id : 0);
    if (closure != CLOSES_NOTHING && counted != NULL) {
        counted->hazards++;
    }
    if (closure == CLOSES_FIRST) {
        describe_hazard_locked(noted, order, pool, &hazard);
    }
    graph_unlock();
    if (closure == CLOSES_FIRST) {
        events_report_hazard(&hazard);
    }
}

static void note_edge(const struct noted *noted, struct vertex held, struct vertex needed)
{
    struct order order = {held, needed, noted->place, noted->way_in};
    if (!order_is_known(&order)) {
        add_edge(noted, &order);
    }
}

/* Everything that the actor keeps while it waits depends on `needed`. */
static void note_need(const struct noted *noted, struct vertex needed, bool keeps_thread)
{
    const struct actor *actor = noted->actor;
    if (actor->pool != NULL && keeps_thread) {
        note_edge(noted, (struct vertex){actor->pool->id, NULL}, needed);
    }
    for (const struct frame *frame = actor->frame; frame != NULL; frame = frame->caller) {
        const struct hold *hold = frame->holds;
        for (int i = 0; i < MOST_HOLDS_NOTED && hold != NULL; i++, hold = hold->next) {
            note_edge(noted, (struct vertex){hold->permits->id, NULL}, needed);
        }
        /* Only a task with a future or a group can be waited for. */
        if (frame->future != NULL || frame->group != NULL) {
            uint32_t pool_id =
                frame->future != NULL ? frame->future->pool_id : frame->group->pool->id;
            note_edge(noted, (struct vertex){pool_id, frame->site}, needed);
        }
        /* The frames outside it already have their edges to this task. */
        if (frame->is_awaited) {
            break;
        }
    }
}

static void note_wait(const struct noted *noted, struct vertex needed)
{
    bool suspends = actor_would_suspend(noted->actor);
    note_need(noted, needed, !suspends);
    if (suspends) {
        note_need(noted, (struct vertex){noted->actor->pool->id, NULL}, false);
    }
}

static bool is_watched(const struct actor *actor)
{
    if (actor->pool != NULL) {
        return !actor->pool->options.ignore_hazards && !actor->in_callback;
    }
    return actor->frame != &actor->root || actor->root.holds != NULL;
}

/* A future for all or any is in no pool, and its vertex has the id 0. */
static bool has_vertex(const lg_future *future)
{
    return job_phase(&future->job) != PHASE_NOWHERE || future_has(future, FUTURE_IS_COMBINED);
}

void hazards_note_follower(uint32_t pool_id, const lg_site *site, const lg_future *before)
{
    if (!has_vertex(before)) {
        return;
    }
    struct noted noted = {.actor = actor_current(), .place = site, .need = LG_NEED_QUEUED_TASK};
    note_target(&noted, before);
    struct vertex follower = {pool_id, site};
    if (noted.pool_id != 0) {
        note_edge(&noted, follower, (struct vertex){noted.pool_id, NULL});
    }
    note_edge(&noted, follower, (struct vertex){noted.pool_id, noted.target});
}

static bool is_own(const struct actor *actor, const lg_pool *pool)
{
    return actor->pool != NULL && actor->pool->id == pool->id;
}

/* Whether this wait for something in the actor's own pool gives only the edges that its last gave.
 */
static bool repeats_last_wait(struct actor *actor, const lg_site *place, const lg_site *target)
{
    const struct frame *frame = actor->frame;
    struct last_noted *last = &actor->last_noted;
    bool suspends = actor_would_suspend(actor);
    if ((!frame->is_awaited && frame->caller != NULL) || frame->holds != NULL) {
        return false;
    }
    const lg_site *waiter = frame->future != NULL || frame->group != NULL ? frame->site : NULL;
    if (last->waiter == waiter && last->place == place && last->target == target &&
        last->suspends == suspends) {
        return true;
    }
    *last = (struct last_noted){last->group, last->child, waiter, place, target, suspends};
    return false;
}

static NOT_INLINED void note_future(struct actor *actor, const lg_future *future,
                                    const lg_site *site, bool helps)
{
    struct noted noted = {.actor = actor, .place = site, .need = LG_NEED_QUEUED_TASK};
    note_target(&noted, future);
    if (noted.pool_id != 0 && !helps) {
        note_wait(&noted, (struct vertex){noted.pool_id, NULL});
    }
    note_wait(&noted, (struct vertex){noted.pool_id, noted.target});
}

void hazards_note_futures(struct actor *actor, lg_future *const *futures, size_t count,
                          const lg_site *site)
{
    if (!is_watched(actor)) {
        return;
    }
    const lg_pool *own = actor->pool;
    const lg_future *last = NULL;
    for (size_t i = 0; i < count; i++) {
        const lg_future *future = futures[i];
        if (!has_vertex(future) ||
            (last != NULL && future->site == last->site && future->pool_id == last->pool_id)) {
            continue;
        }
        last = future;
        bool is_in_own = own != NULL && own->id == future->pool_id;
        /* A join is remembered with its place as its target, and gives other edges. */
        bool is_plain = is_in_own && way_in_of(future) == WAY_SUBMIT && site != future->site;
        if (!is_plain || !repeats_last_wait(actor, site, future->site)) {
            note_future(actor, future, site, is_in_own && own->options.on_wait == LG_ON_WAIT_HELP);
        }
    }
}

static NOT_INLINED void note_origin(struct actor *actor, struct origin origin, const lg_site *site)
{
    struct noted noted = {actor,          site, LG_NEED_QUEUED_TASK, origin.site,
                          origin.pool_id, NULL, WAY_SUBMIT};
    if (!origin.was_running) {
        note_wait(&noted, (struct vertex){origin.pool_id, NULL});
    }
    note_wait(&noted, (struct vertex){origin.pool_id, origin.site});
}

void hazards_note_origins(struct actor *actor, lg_future *const *futures, size_t count,
                          const lg_site *site)
{
    for (size_t i = 0; i < count && is_watched(actor); i++) {
        struct origin origin =
            future_has(futures[i], FUTURE_ENDED) ? future_origin(futures[i]) : (struct origin){0};
        if (origin.pool_id == 0 || origin.run == actor->run_id) {
            continue;
        }
        note_origin(actor, origin, site);
    }
}

/* Any one future ends the wait, so it depends on a pool only if they are all in that pool. */
void hazards_note_any_future(struct actor *actor, lg_future *const *futures, size_t count,
                             const lg_site *site)
{
    if (!is_watched(actor)) {
        return;
    }
    if (job_phase(&futures[0]->job) == PHASE_NOWHERE) {
        return;
    }
    struct noted noted = {.actor = actor, .place = site, .need = LG_NEED_QUEUED_TASK};
    note_target(&noted, futures[0]);
    bool share_a_site = true;
    for (size_t i = 1; i < count; i++) {
        if (job_phase(&futures[i]->job) == PHASE_NOWHERE || futures[i]->pool_id != noted.pool_id) {
            return;
        }
        share_a_site = share_a_site && futures[i]->site == noted.target;
        noted.way_in = way_in_of(futures[i]) == noted.way_in ? noted.way_in : WAY_SUBMIT;
    }
    note_wait(&noted, (struct vertex){noted.pool_id, NULL});
    if (share_a_site) {
        note_wait(&noted, (struct vertex){noted.pool_id, noted.target});
    }
}

void hazards_note_acquire(struct actor *actor, lg_permits *permits, const lg_site *site)
{
    if (!is_watched(actor)) {
        return;
    }
    struct noted noted = {
        .actor = actor, .place = site, .need = LG_NEED_PERMIT, .permits = permits};
    struct vertex wanted = {permits->id, NULL};
    note_wait(&noted, wanted);
    /* A suspended task is granted its permit before it has a carrier again. */
    if (actor_would_suspend(actor)) {
        note_edge(&noted, wanted, (struct vertex){actor->pool->id, NULL});
    }
}

NOT_INLINED void hazards_note_blocking_submit(struct actor *actor, const lg_pool *pool,
                                              const lg_site *task)
{
    if (is_watched(actor)) {
        struct noted noted = {actor, task, LG_NEED_ROOM, task, pool->id, NULL, WAY_SUBMIT};
        note_wait(&noted, (struct vertex){pool->id, NULL});
    }
}

void hazards_note_hand_over(struct actor *actor, const lg_future *future)
{
    if (is_watched(actor)) {
        struct noted noted = {.actor = actor, .place = future->site, .need = LG_NEED_THREAD};
        note_target(&noted, future);
        struct vertex handed = {future_extra(future)->hand_over->id, NULL};
        note_edge(&noted, handed, (struct vertex){future->pool_id, NULL});
        note_edge(&noted, handed, (struct vertex){future->pool_id, future->site});
    }
}

static NOT_INLINED void note_spawn(struct actor *actor, const lg_pool *pool, const lg_site *group,
                                   const lg_site *child)
{
    struct noted noted = {actor, child, LG_NEED_QUEUED_TASK, child, pool->id, NULL, WAY_SUBMIT};
    note_edge(&noted, (struct vertex){pool->id, group}, (struct vertex){pool->id, child});
}

void hazards_note_spawn(struct actor *actor, const lg_pool *pool, const lg_site *group,
                        const lg_site *child)
{
    struct last_noted *last = &actor->last_noted;
    if (!is_own(actor, pool)) {
        note_spawn(actor, pool, group, child);
    } else if (last->group != group || last->child != child) {
        last->group = group;
        last->child = child;
        note_spawn(actor, pool, group, child);
    }
}

/* A pool's task runs the children itself if need be, so only an outside thread needs the pool. */
static NOT_INLINED void note_join(struct actor *actor, const lg_pool *pool, const lg_site *group)
{
    struct noted noted = {actor, group, LG_NEED_QUEUED_TASK, group, pool->id, NULL, WAY_SUBMIT};
    if (actor->pool == NULL) {
        note_wait(&noted, (struct vertex){pool->id, NULL});
    }
    note_wait(&noted, (struct vertex){pool->id, group});
}

void hazards_note_join(struct actor *actor, const lg_pool *pool, const lg_site *group)
{
    if (is_watched(actor) && !(is_own(actor, pool) && repeats_last_wait(actor, group, group))) {
        note_join(actor, pool, group);
    }
}
