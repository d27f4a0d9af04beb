/* What each verb does, and how a task ends: rules 6, 7, 9, 10 and 12. */
#include "rules.h"

static bool is_made_once(const Model *model, int stage)
{
    return model->stages[stage].once != NO_TASK;
}

/* Returns false if a full pool aborts the submit, which leaves no task. */
static bool admit(Model *model, TaskId id, bool delayed)
{
    const struct task *task = &model->tasks[id];
    if (!delayed && pool_rejects(model, task->pool)) {
        model->pools[task->pool].none_ready = false;
        task_leave(model, id, TASK_REJECTED);
        return false;
    }
    if (model->scenario->stages[task->stage].once) {
        model->stages[task->stage].once = id;
    }
    return true;
}

/* Returns whether the submit is over. */
static bool dispatch(Model *model, TaskId id, TaskId submitter, bool delayed)
{
    if (delayed) {
        task_set_status(model, id, TASK_DELAYED);
        return true;
    }
    return pool_submit(model, id, submitter);
}

void request_arrive(Model *model, int index)
{
    const struct load *load = &model->scenario->loads[index];
    model->loads[index].arrived++;
    load_totals(model, index)->sent++;
    if (is_made_once(model, load->stage)) {
        return;
    }
    TaskId id = task_create(model, load->stage, NULL);
    model->tasks[id].load = index;
    load_totals(model, index)->active++;
    if (admit(model, id, load->after.given)) {
        dispatch(model, id, NO_TASK, load->after.given);
    }
}

static void adopt(Model *model, TaskId id, TaskId child)
{
    const struct task *task = &model->tasks[id];
    int32_t slot = layout_of(model, task->stage, task->step)->slot;
    if (slot >= 0) {
        int32_t family = id * model->layout->width + slot;
        model->families[family].unfinished++;
        model->tasks[child].family = family;
        model->tasks[child].parent_serial = task->serial;
    }
}

static void submit(Model *model, TaskId id, const struct step *step)
{
    if (is_made_once(model, step->stage)) {
        task_advance(model, id);
        return;
    }
    TaskId child = task_create(model, step->stage, step);
    if (!admit(model, child, step->after.given)) {
        task_fail(model, id);
        return;
    }
    adopt(model, id, child);
    model->stages[step->stage].maker = step->after.given ? 0 : model->tasks[id].serial;
    if (step->permit != SCENARIO_NONE) {
        permit_hand_over(model, id, child, step->permit);
    }
    if (dispatch(model, child, id, step->after.given)) {
        task_advance(model, id);
    }
}

static void pass_or_fail(Model *model, TaskId id, bool failed)
{
    if (failed) {
        task_fail(model, id);
    } else {
        task_advance(model, id);
    }
}

/* A `once` task stands as a family of one for everybody who waits for it. */
static struct family awaited_family(const Model *model, TaskId id, const struct step *step)
{
    const struct family *children = model_family(model, id, model->tasks[id].step);
    if (children != NULL) {
        return *children;
    }
    TaskId once = model->stages[step->stage].once;
    if (once == NO_TASK) {
        return (struct family){.first_queued = NO_TASK};
    }
    const struct task *task = &model->tasks[once];
    return (struct family){
        .unfinished = task->status != TASK_ENDED,
        .failed = task->failed,
        .first_queued = task->status == TASK_QUEUED ? once : NO_TASK,
    };
}

bool step_awaits_only_strangers(const Model *model, TaskId id)
{
    const struct step *step = model_step(model, id);
    TaskId queued = awaited_family(model, id, step).first_queued;
    if (is_made_once(model, step->stage)) {
        return queued != NO_TASK && model->stages[step->stage].maker != model->tasks[id].serial;
    }
    for (TaskId at = queued; at != NO_TASK; at = model->tasks[at].next_sibling) {
        if (!model->tasks[at].origin->after.given) {
            return false;
        }
    }
    return queued != NO_TASK;
}

void step_park(Model *model, TaskId id)
{
    const struct step *step = model_step(model, id);
    if (is_made_once(model, step->stage)) {
        list_append(model, &model->stages[step->stage].waiters, id);
    }
    model->timed += step->timeout.given;
    pool_park(model, id, TASK_WAITING);
}

static void wait_for_stage(Model *model, TaskId id, const struct step *step)
{
    struct family family = awaited_family(model, id, step);
    if (family.unfinished == 0) {
        pass_or_fail(model, id, family.failed);
        return;
    }
    if (family.first_queued != NO_TASK &&
        step_helps(model->scenario, model->tasks[id].pool, step)) {
        pool_help(model, id, family.first_queued);
        return;
    }
    step_park(model, id);
}

/* Takes a parked task off the list that it waits in. */
static void unlist(Model *model, TaskId id)
{
    const struct step *step = model_step(model, id);
    if (step_acquires(step)) {
        list_remove(model, &model->permits[step->permit].waiters, id);
    } else if (is_made_once(model, step->stage)) {
        list_remove(model, &model->stages[step->stage].waiters, id);
    }
    model->timed -= step->timeout.given;
}

static void end_wait(Model *model, TaskId id, bool failed)
{
    unlist(model, id);
    pass_or_fail(model, id, failed);
    pool_resume(model, id);
}

void step_give_up(Model *model, TaskId id)
{
    if (model->tasks[id].status == TASK_RUNNING) {
        task_fail(model, id);
    } else {
        end_wait(model, id, true);
    }
}

bool step_is_unfinished_wait(const Model *model, TaskId id)
{
    enum task_status status = model->tasks[id].status;
    const struct step *step = model_step(model, id);
    return (status == TASK_WAITING || status == TASK_RUNNING) && step != NULL &&
           step_awaits_children(step) && awaited_family(model, id, step).unfinished > 0;
}

bool step_would_park(const Model *model, TaskId id)
{
    const struct step *step = model_step(model, id);
    return step_is_unfinished_wait(model, id) && step->chance > 0 &&
           (awaited_family(model, id, step).first_queued == NO_TASK ||
            !step_helps(model->scenario, model->tasks[id].pool, step));
}

void step_steal(Model *model, TaskId id, TaskId stolen)
{
    if (model->tasks[id].status == TASK_WAITING) {
        unlist(model, id);
    }
    pool_help(model, id, stolen);
}

static void wake_waiters(Model *model, TaskId id)
{
    const struct task *task = &model->tasks[id];
    const struct task_list *waiters = &model->stages[task->stage].waiters;
    while (waiters->length > 0) {
        end_wait(model, waiters->first, task->failed);
    }
    struct family *family = task_family(model, id);
    if (family == NULL) {
        return;
    }
    family->failed |= task->failed;
    TaskId parent = task->family / model->layout->width;
    if (--family->unfinished == 0 && model->tasks[parent].status == TASK_WAITING &&
        model_step(model, parent)->stage == task->stage) {
        end_wait(model, parent, family->failed);
    }
}

/* Only a call passes failure straight on. A helper takes its wait step again. */
static void return_to_host(Model *model, TaskId host, bool failed)
{
    const struct step *step = model_step(model, host);
    model->tasks[host].guest = NO_TASK;
    if (!step_awaits_children(step)) {
        pass_or_fail(model, host, failed && step_calls(step));
    }
    task_set_status(model, host, TASK_RUNNING);
}

/* Rule 7. */
static void end_task(Model *model, TaskId id)
{
    const struct task *task = &model->tasks[id];
    if (task->holding >= 0) {
        permit_release(model, id, model->holdings[task->holding].permit);
        return;
    }
    TaskId host = task->host;
    bool frees_thread = host == NO_TASK && task->pool != SCENARIO_NONE;
    wake_waiters(model, id);
    if (frees_thread) {
        notify(model, EVENT_LEFT_THREAD, id, task->pool);
    }
    task_leave(model, id, TASK_ENDED);
    if (frees_thread) {
        pool_free_thread(model, task->pool);
    } else if (host != NO_TASK) {
        return_to_host(model, host, task->failed);
    }
}

void step_take(Model *model, TaskId id)
{
    const struct step *step = model_step(model, id);
    if (step == NULL) {
        end_task(model, id);
        return;
    }
    switch (step->verb) {
    case VERB_SLEEP:
    case VERB_COMPUTE:
    case VERB_PROBE:
        pool_park(model, id, TASK_WORKING);
        break;
    case VERB_SUBMIT:
        submit(model, id, step);
        break;
    case VERB_WAIT:
        wait_for_stage(model, id, step);
        break;
    case VERB_CALL:
        task_host(model, id, task_create(model, step->stage, step));
        break;
    case VERB_ACQUIRE:
        permit_acquire(model, id, step->permit);
        break;
    case VERB_RELEASE:
        permit_release(model, id, step->permit);
        task_advance(model, id);
        break;
    case VERB_LEAK:
        permit_leak(model, id, step->permit);
        task_advance(model, id);
        break;
    case VERB_FAIL:
        task_fail(model, id);
        break;
    }
}
