/* A task's life: its making, its status, its position in a list and its links to other tasks. */
#include "rules.h"

void list_append(Model *model, struct task_list *list, TaskId id)
{
    model->tasks[id].previous = list->last;
    model->tasks[id].next = NO_TASK;
    *(list->last != NO_TASK ? &model->tasks[list->last].next : &list->first) = id;
    list->last = id;
    list->length++;
}

void list_remove(Model *model, struct task_list *list, TaskId id)
{
    const struct task *task = &model->tasks[id];
    *(task->previous != NO_TASK ? &model->tasks[task->previous].next : &list->first) = task->next;
    *(task->next != NO_TASK ? &model->tasks[task->next].previous : &list->last) = task->previous;
    list->length--;
}

static const struct step *step_at(const Model *model, int stage_index, int step)
{
    const struct stage *stage = &model->scenario->stages[stage_index];
    return step < stage->step_count ? &stage->steps[step] : NULL;
}

TaskId task_create(Model *model, int stage, const struct step *origin)
{
    TaskId id = task_allocate(model);
    model->tasks[id] = (struct task){
        .stage = stage,
        .pool = model->scenario->stages[stage].pool,
        .load = SCENARIO_NONE,
        .number = ++model->stages[stage].made,
        .serial = ++model->made,
        .origin = origin,
        .current = step_at(model, stage, 0),
        .host = NO_TASK,
        .guest = NO_TASK,
        .holding = -1,
        .family = -1,
    };
    int32_t width = model->layout->width;
    for (int32_t slot = 0; slot < width; slot++) {
        model->families[id * width + slot] = (struct family){.first_queued = NO_TASK};
    }
    model->unfinished++;
    return id;
}

void task_set_status(Model *model, TaskId id, enum task_status status)
{
    struct task *task = &model->tasks[id];
    const struct event event = {EVENT_STATUS, id, task->status, SCENARIO_NONE};
    model->movable += status_is_movable(status) - status_is_movable(task->status);
    task->status = status;
    if (model->observer != NULL) {
        model->observer(model->observer_context, model, &event);
    }
}

void task_leave(Model *model, TaskId id, enum task_status status)
{
    struct task *task = &model->tasks[id];
    model->unfinished--;
    if (task->load != SCENARIO_NONE) {
        load_totals(model, task->load)->active--;
    }
    task_set_status(model, id, status);
    task->host = NO_TASK;
    if (model->stages[task->stage].once != id) {
        task->status = TASK_UNUSED;
        task->serial = 0;
        task->next = model->unused_task;
        model->unused_task = id;
    }
}

void task_end_step(Model *model, TaskId id)
{
    struct task *task = &model->tasks[id];
    task->current = step_at(model, task->stage, ++task->step);
    task->repetition = 0;
}

void task_advance(Model *model, TaskId id)
{
    if (++model->tasks[id].repetition == model_step(model, id)->count) {
        task_end_step(model, id);
    }
}

/* Rule 6. */
void task_fail(Model *model, TaskId id)
{
    struct task *task = &model->tasks[id];
    task->failed = true;
    task->step = model->scenario->stages[task->stage].step_count;
    task->current = NULL;
    task->repetition = 0;
}

void task_host(Model *model, TaskId host, TaskId guest)
{
    model->tasks[host].guest = guest;
    model->tasks[guest].host = host;
    model->tasks[guest].pool = model->tasks[host].pool;
    task_set_status(model, host, TASK_HOSTING);
    task_set_status(model, guest, TASK_RUNNING);
}

struct family *task_family(const Model *model, TaskId id)
{
    const struct task *task = &model->tasks[id];
    if (task->family < 0 ||
        model->tasks[task->family / model->layout->width].serial != task->parent_serial) {
        return NULL;
    }
    return &model->families[task->family];
}

TaskId model_parent(const Model *model, TaskId id)
{
    if (task_family(model, id) == NULL) {
        return NO_TASK;
    }
    const struct task *task = &model->tasks[id];
    TaskId parent = task->family / model->layout->width;
    int stage = model->tasks[parent].stage;
    ptrdiff_t submit = task->origin - model->scenario->stages[stage].steps;
    return model->tasks[parent].step <= layout_of(model, stage, submit)->last_wait ? parent
                                                                                   : NO_TASK;
}

const struct family *model_family(const Model *model, TaskId id, int step)
{
    int32_t slot = layout_of(model, model->tasks[id].stage, step)->slot;
    return slot >= 0 ? &model->families[id * model->layout->width + slot] : NULL;
}

bool model_waits_for(const Model *model, TaskId waiter, TaskId id)
{
    const struct step *step = model_step(model, waiter);
    return step != NULL && step_awaits_children(step) && step->stage == model->tasks[id].stage &&
           (model->stages[step->stage].once == id || model_parent(model, id) == waiter);
}

bool model_yields_anywhere(const Model *model, TaskId id)
{
    int pool = model->tasks[id].pool;
    for (; id != NO_TASK; id = model->tasks[id].host) {
        if (!stage_yields(model->scenario, model->freedoms, pool, model->tasks[id].stage)) {
            return false;
        }
    }
    return true;
}

bool model_yields_in_submit(const Model *model, TaskId id)
{
    const struct stage *stages = model->scenario->stages;
    const struct task *task = &model->tasks[id];
    if (!stage_yields_in_submit(model->scenario, model->freedoms, task->pool, &stages[task->stage],
                                task->step) ||
        (task->repetition > 0 && !step_submits(task->current)) || task->failed) {
        return false;
    }
    for (TaskId host = task->host; host != NO_TASK; host = model->tasks[host].host) {
        if (stage_is_in_monitor(&stages[model->tasks[host].stage], model->tasks[host].step)) {
            return false;
        }
    }
    return true;
}
