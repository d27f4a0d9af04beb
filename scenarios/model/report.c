/* A frozen state of the model, as the report that the pool's detector would give. */
#include "model/report.h"

#include <string.h>

/* What the state does not keep for each task. */
struct task_links {
    TaskId awaited; /* a child that it waits for, queued if any is */
    uint32_t thread;
};

static void copy_name(char *field, const char *name)
{
    g_strlcpy(field, name, LG_NAME_BYTES);
    const char *end = NULL;
    g_utf8_validate(field, -1, &end);
    field[end - field] = '\0';
}

static lg_task_info site_info(const Model *model, int stage, int line, uint32_t number)
{
    lg_task_info info = {.line = line, .number = number};
    copy_name(info.label, model->scenario->stages[stage].name);
    if (line > 0) {
        g_autofree char *file = g_path_get_basename(model->scenario->file);
        copy_name(info.file, file);
    }
    return info;
}

static lg_task_info step_info(const Model *model, const struct task *task, const struct step *step)
{
    lg_task_info info = site_info(model, task->stage, step->line, task->number);
    if (step->at != NULL) {
        copy_name(info.file, step->at);
        info.line = step->at_line;
    }
    return info;
}

static lg_task_info task_info(const Model *model, TaskId id)
{
    const struct task *task = &model->tasks[id];
    return task->origin != NULL ? step_info(model, task, task->origin)
                                : site_info(model, task->stage,
                                            model->scenario->loads[task->load].line, task->number);
}

static void name_pool(const Model *model, char *field, int pool)
{
    copy_name(field, pool != SCENARIO_NONE ? model->scenario->pools[pool].name : "");
}

static void describe_target(const Model *model, TaskId target, lg_wait_info *wait)
{
    const struct task *task = &model->tasks[target];
    wait->target = task_info(model, target);
    wait->need = LG_NEED_STARTED_TASK;
    if (task->status == TASK_DROPPED || (task->status == TASK_QUEUED && !task->suspended)) {
        wait->need = task->status == TASK_DROPPED ? LG_NEED_DROPPED_TASK : LG_NEED_QUEUED_TASK;
        name_pool(model, wait->resource, task->pool);
    }
}

static void describe_wait(const Model *model, TaskId id, TaskId child, lg_wait_info *wait)
{
    const struct step *step = model_step(model, id);
    const struct family *family = model_family(model, id, model->tasks[id].step);
    if (family == NULL) {
        describe_target(model, model->stages[step->stage].once, wait);
    } else if (family->dropped == 0) {
        describe_target(model, child, wait);
    } else {
        wait->need = LG_NEED_DROPPED_TASK;
        wait->target = site_info(model, step->stage, 0, family->dropped);
        name_pool(model, wait->resource, model->scenario->stages[step->stage].pool);
    }
}

static void describe_need(const Model *model, TaskId id, TaskId child, lg_wait_info *wait)
{
    const struct task *task = &model->tasks[id];
    if (task->status == TASK_QUEUED || task->status == TASK_OFFERED) {
        wait->need = LG_NEED_THREAD;
        name_pool(model, wait->resource, task->pool);
        return;
    }
    const struct step *step = model_step(model, id);
    wait->place = step_info(model, task, step);
    wait->timed = step->timeout.given;
    if (task->status == TASK_WAITING) {
        describe_wait(model, id, child, wait);
    } else if (task->status == TASK_ACQUIRING) {
        wait->need = LG_NEED_PERMIT;
        copy_name(wait->resource, model->scenario->permits[step->permit].name);
    } else if (task->status == TASK_SUBMITTING) {
        wait->need = LG_NEED_ROOM;
        wait->target = task_info(model, task->guest);
        name_pool(model, wait->resource, model->tasks[task->guest].pool);
    } else {
        describe_target(model, task->guest, wait);
    }
}

static void add_task(const Model *model, TaskId id, const struct task_links *links,
                     lg_deadlock *report)
{
    const struct task *task = &model->tasks[id];
    lg_wait_info wait = {.task = task_info(model, id), .thread = links->thread, .count = 1};
    name_pool(model, wait.pool, task->pool);
    wait.pinned = links->thread > 0 && task->status != TASK_HOSTING &&
                  pool_has_carriers(model->scenario, task->pool);
    describe_need(model, id, links->awaited, &wait);
    if (task->holding >= 0) {
        int permit = model->holdings[task->holding].permit;
        copy_name(wait.holds, model->scenario->permits[permit].name);
        wait.holds_count = (uint32_t)model_held(model, id, permit);
    }
    lg_deadlock_add(report, &wait);
}

static bool is_blocked(const struct task *task)
{
    return task->status == TASK_WAITING || task->status == TASK_ACQUIRING ||
           task->status == TASK_SUBMITTING;
}

static struct task_links *find_links(const Model *model)
{
    struct task_links *links = g_new0(struct task_links, model->task_slots);
    g_autofree uint32_t *threads = g_new0(uint32_t, model->scenario->pool_count + 1);
    for (TaskId id = 0; id < model->task_slots; id++) {
        links[id].awaited = NO_TASK;
    }
    for (TaskId id = 0; id < model->task_slots; id++) {
        const struct task *task = &model->tasks[id];
        TaskId parent = task->status != TASK_UNUSED ? model_parent(model, id) : NO_TASK;
        if (parent != NO_TASK && model_waits_for(model, parent, id) &&
            (links[parent].awaited == NO_TASK ||
             (task->status == TASK_QUEUED &&
              model->tasks[links[parent].awaited].status != TASK_QUEUED))) {
            links[parent].awaited = id;
        }
        if (is_blocked(task) && !task->suspended && task->pool != SCENARIO_NONE) {
            threads[task->pool]++;
            for (TaskId on = id; on != NO_TASK; on = model->tasks[on].host) {
                links[on].thread = threads[task->pool];
            }
        }
    }
    return links;
}

static void add_resource(lg_deadlock *report, const char *name, lg_resource_info resource)
{
    if (report->resource_count < LG_DEADLOCK_RESOURCES) {
        copy_name(resource.name, name);
        report->resources[report->resource_count++] = resource;
    }
}

static void add_pools(const Model *model, const bool *is_needed, lg_deadlock *report)
{
    for (int i = 0; i < model->scenario->pool_count; i++) {
        const struct pool_state *pool = &model->pools[i];
        const struct pool_spec *spec = &model->scenario->pools[i].spec;
        bool can_change =
            pool->threads < spec->max_threads || spec->when_full == LG_WHEN_FULL_DISCARD_OLDEST;
        const lg_resource_info info = {
            .size = (size_t)pool->threads,
            .queued = (size_t)pool->queue.length,
            .more_work_could_free = spec->queue != LG_UNLIMITED && can_change,
        };
        if (is_needed[i]) {
            add_resource(report, model->scenario->pools[i].name, info);
        }
    }
}

static void add_permits(const Model *model, const bool *is_needed, lg_deadlock *report)
{
    for (int i = 0; i < model->scenario->permit_count; i++) {
        const struct permit_state *permit = &model->permits[i];
        const lg_resource_info info = {
            .is_permits = true,
            .size = (size_t)(model->scenario->permits[i].size - permit->lost),
            .queued = (size_t)permit->waiters.length,
            .lost = (size_t)permit->lost,
        };
        if (is_needed[i]) {
            add_resource(report, model->scenario->permits[i].name, info);
        }
    }
}

void model_report_part(const Model *model, const bool *is_stuck, lg_deadlock *report)
{
    memset(report, 0, sizeof *report);
    g_autofree struct task_links *links = find_links(model);
    g_autofree bool *pools = g_new0(bool, model->scenario->pool_count + 1);
    g_autofree bool *permits = g_new0(bool, model->scenario->permit_count + 1);
    for (TaskId id = 0; id < model->task_slots; id++) {
        const struct task *task = &model->tasks[id];
        if (is_stuck != NULL && !is_stuck[id]) {
            continue;
        }
        bool needs_thread = task->status == TASK_QUEUED || task->status == TASK_OFFERED;
        if (needs_thread) {
            pools[task->pool] = true;
        } else if (task->status == TASK_ACQUIRING) {
            permits[model_step(model, id)->permit] = true;
        }
        /* A task that has not started and holds nothing is only ever the target of a wait. */
        bool holds_up_others = needs_thread && (task->suspended || task->holding >= 0);
        if (is_blocked(task) || task->status == TASK_HOSTING || holds_up_others) {
            add_task(model, id, &links[id], report);
        }
        if (report->remedy == LG_REMEDY_NONE &&
            model_allows(model, (struct move){MOVE_TIMEOUT, .subject = id})) {
            report->remedy = LG_REMEDY_TIMEOUT;
            report->remedied = task_info(model, id);
        }
    }
    add_pools(model, pools, report);
    add_permits(model, permits, report);
}

void model_report(const Model *model, lg_deadlock *report)
{
    model_report_part(model, NULL, report);
}
