/* Copies live waits into the public structs. */
#include "describe.h"

#include "model/permits.h"
#include "model/sources.h"
#include "text.h"
#include "waiting/detector.h"

void describe_site(const lg_site *site, uint32_t number, lg_task_info *info)
{
    *info = (lg_task_info){.number = number};
    if (site != NULL) {
        name_copy(info->label, site->label);
        path_copy(info->file, site->file);
        info->line = site->line;
    }
}

void describe_frame(const struct frame *frame, lg_task_info *info)
{
    describe_site(frame->site, frame->number, info);
}

static lg_need need_of_phase(enum phase phase)
{
    switch (phase) {
    case PHASE_NOWHERE:
        return LG_NEED_PROMISE;
    case PHASE_QUEUED:
        return LG_NEED_QUEUED_TASK;
    case PHASE_AFTER:
    case PHASE_DELAYED:
        return LG_NEED_DELAYED_TASK;
    case PHASE_LOST:
        return LG_NEED_DROPPED_TASK;
    case PHASE_BLOCKED:
    case PHASE_RUNNING:
    case PHASE_LEAVING:
        break;
    }
    return LG_NEED_STARTED_TASK;
}

/* Sources can form a ring, so they are followed only this far. */
#define MOST_SOURCES_FOLLOWED 8

static void describe_awaited(const lg_future *future, lg_wait_info *info)
{
    for (int i = 0; i < MOST_SOURCES_FOLLOWED; i++) {
        const struct sources *sources = future_sources_locked(future);
        future = sources != NULL ? sources_last(sources) : future;
    }
    describe_site(future->site, future->number, &info->target);
    info->need = need_of_phase(detector_phase_locked(future));
    if (info->need != LG_NEED_PROMISE && info->need != LG_NEED_STARTED_TASK) {
        name_copy(info->resource, future->pool->name);
    }
}

static void describe_need(const struct wait *wait, lg_wait_info *info)
{
    switch (wait->kind) {
    case WAIT_ALL:
    case WAIT_ANY:
        describe_awaited(wait->futures[wait->count - 1], info);
        break;
    case WAIT_PERMIT:
        info->need = LG_NEED_PERMIT;
        name_copy(info->resource, wait->hold->permits->name);
        break;
    case WAIT_ROOM:
        info->need = LG_NEED_ROOM;
        describe_site(wait->task->site, wait->task->number, &info->target);
        name_copy(info->resource, wait->pool->name);
        break;
    case WAIT_DESCRIPTOR:
        info->need = LG_NEED_DESCRIPTOR;
        break;
    case WAIT_SLEEP:
        info->need = LG_NEED_TIME;
        break;
    }
}

static void describe_holds(const struct actor *actor, lg_wait_info *info)
{
    const lg_permits *latest = NULL;
    for (const struct frame *frame = actor->frame; frame != NULL; frame = frame->caller) {
        for (const struct hold *hold = frame->holds; hold != NULL; hold = hold->next) {
            latest = latest == NULL ? hold->permits : latest;
            info->holds_count += hold->permits == latest ? 1 : 0;
        }
    }
    name_copy(info->holds, latest == NULL ? NULL : latest->name);
}

void describe_wait_locked(const struct actor *actor, lg_wait_info *info)
{
    const struct wait *wait = &actor->wait;
    *info = (lg_wait_info){.count = 1};
    describe_frame(actor->frame, &info->task);
    describe_site(wait->site, 0, &info->place);
    describe_holds(actor, info);
    if (actor->pool != NULL) {
        name_copy(info->pool, actor->pool->name);
        info->thread = wait->suspends ? 0 : actor->worker->number;
        info->pinned = actor->is_virtual && !wait->suspends;
    }
    if (atomic_load(&actor->state) == ACTOR_READY) {
        info->need = LG_NEED_THREAD;
        name_copy(info->resource, info->pool);
        return;
    }
    info->timed = wait->deadline_ns != LG_FOREVER && !wait_is_for_time(wait);
    describe_need(wait, info);
}

/* A task that was handed a permit holds it while it waits to start. */
static void add_unstarted_holder(const struct hold *hold, lg_deadlock *report)
{
    const lg_future *task = hold->task;
    if (job_phase(&task->job) == PHASE_BLOCKED) {
        return;
    }
    lg_wait_info info = {.need = LG_NEED_THREAD, .holds_count = 1, .count = 1};
    describe_site(task->site, task->number, &info.task);
    name_copy(info.pool, task->pool->name);
    name_copy(info.resource, task->pool->name);
    name_copy(info.holds, hold->permits->name);
    lg_deadlock_add(report, &info);
}

static void add_resource(const char *name, lg_resource_info *info, lg_deadlock *report)
{
    name_copy(info->name, name);
    if (report->resource_count < LG_DEADLOCK_RESOURCES) {
        report->resources[report->resource_count++] = *info;
    }
}

static void add_permits(const lg_permits *permits, lg_deadlock *report)
{
    lg_resource_info info = {
        .is_permits = true,
        .size = permits->in_use,
        .queued = permits->waiting,
        .lost = permits->lost,
    };
    add_resource(permits->name, &info, report);
    list_for_each (at, &permits->holders) {
        const struct hold *hold = CONTAINER(at, struct hold, link);
        if (hold->actor == NULL) {
            add_unstarted_holder(hold, report);
        }
    }
}

static void add_pool(lg_pool *pool, lg_deadlock *report)
{
    const lg_pool_options *options = &pool->options;
    pool_lock_both(pool);
    bool may_drop = options->when_full == LG_WHEN_FULL_DISCARD_OLDEST || options->on_full != NULL;
    lg_resource_info info = {
        .size = (size_t)pool->threads,
        .queued = queue_length(&pool->queue) + pool->delayed,
        .more_work_could_free = options->sizes.queue != LG_UNLIMITED &&
                                (pool->threads < options->sizes.max_threads || may_drop),
    };
    pool_unlock_both(pool);
    add_resource(pool->name, &info, report);
}

void describe_stuck_locked(struct node *stuck, lg_deadlock *report)
{
    for (struct node *node = stuck; node != NULL; node = node->next_visited) {
        if (node->kind == NODE_ACTOR) {
            lg_wait_info info;
            describe_wait_locked(actor_of_node(node), &info);
            lg_deadlock_add(report, &info);
        } else if (node->kind == NODE_POOL) {
            add_pool(CONTAINER(node, lg_pool, node), report);
        } else if (node->kind == NODE_PERMITS) {
            add_permits(CONTAINER(node, lg_permits, node), report);
        }
    }
}
