/* Threads and queues: rules 2 to 5, 10 and 11. */
#include "rules.h"

/* The simulator inlines all of a move into its loop. Dozens of copies of these would only make
 * that slow to compile. */
#define RARELY_NEEDED __attribute__((noinline))

bool step_suspends(const Scenario *scenario, int pool, const struct step *step)
{
    return pool_has_carriers(scenario, pool) && !step->pinned && !step_computes(step);
}

bool step_helps(const Scenario *scenario, int pool, const struct step *step)
{
    return pool != SCENARIO_NONE && scenario->pools[pool].spec.on_wait == LG_ON_WAIT_HELP &&
           step_awaits_children(step) && !step->timeout.given &&
           scenario->stages[step->stage].pool == pool;
}

static const struct pool_spec *spec_of(const Model *model, int pool)
{
    return &model->scenario->pools[pool].spec;
}

static void seat(Model *model, TaskId id)
{
    struct task *task = &model->tasks[id];
    task->suspended = false;
    if (task->pool != SCENARIO_NONE) {
        model->pools[task->pool].busy++;
        notify(model, EVENT_TOOK_THREAD, id, task->pool);
    }
    task_set_status(model, id, TASK_RUNNING);
}

static bool would_help(const Model *model, TaskId waiter, TaskId id)
{
    return model->tasks[waiter].status == TASK_WAITING && model_waits_for(model, waiter, id) &&
           step_helps(model->scenario, model->tasks[waiter].pool, model_step(model, waiter));
}

/* Rule 10. A waiter that could run the task takes its wait step again, so another thread may still
 * get there first, as in a real pool. */
RARELY_NEEDED static void call_helpers(Model *model, TaskId id)
{
    struct family *family = task_family(model, id);
    if (family != NULL) {
        model->tasks[id].previous_sibling =
            family->first_queued != NO_TASK ? family->last_queued : NO_TASK;
        model->tasks[id].next_sibling = NO_TASK;
        *(family->first_queued != NO_TASK ? &model->tasks[family->last_queued].next_sibling
                                          : &family->first_queued) = id;
        family->last_queued = id;
    }
    TaskId parent = model_parent(model, id);
    if (parent != NO_TASK && would_help(model, parent, id)) {
        task_set_status(model, parent, TASK_RUNNING);
    }
    struct task_list *waiters = &model->stages[model->tasks[id].stage].waiters;
    for (TaskId waiter = waiters->first; waiter != NO_TASK; waiter = model->tasks[waiter].next) {
        if (would_help(model, waiter, id)) {
            list_remove(model, waiters, waiter);
            task_set_status(model, waiter, TASK_RUNNING);
        }
    }
}

static void enqueue(Model *model, TaskId id)
{
    int pool = model->tasks[id].pool;
    list_append(model, &model->pools[pool].queue, id);
    task_set_status(model, id, TASK_QUEUED);
    if (spec_of(model, pool)->on_wait == LG_ON_WAIT_HELP) {
        call_helpers(model, id);
    }
}

static void dequeue(Model *model, TaskId id)
{
    const struct task *task = &model->tasks[id];
    list_remove(model, &model->pools[task->pool].queue, id);
    struct family *family =
        spec_of(model, task->pool)->on_wait == LG_ON_WAIT_HELP ? task_family(model, id) : NULL;
    if (family != NULL) {
        TaskId previous = task->previous_sibling;
        TaskId next = task->next_sibling;
        *(previous != NO_TASK ? &model->tasks[previous].next_sibling : &family->first_queued) =
            next;
        *(next != NO_TASK ? &model->tasks[next].previous_sibling : &family->last_queued) = previous;
    }
}

static bool has_idle_thread(const struct pool_state *state)
{
    return state->busy < state->threads;
}

/* Whether a task that comes now skips the queue. */
static bool wakes_at_once(const struct pool_state *state)
{
    return has_idle_thread(state) && !state->wakes_late;
}

/* Rule 4. */
void pool_accept(Model *model, TaskId id)
{
    int pool = model->tasks[id].pool;
    if (pool == SCENARIO_NONE || wakes_at_once(&model->pools[pool])) {
        seat(model, id);
    } else {
        enqueue(model, id);
    }
}

bool pool_hands_off(const Model *model, int pool)
{
    const struct pool_state *state = &model->pools[pool];
    return state->wakes_late && spec_of(model, pool)->queue == 0 && !state->none_ready &&
           has_idle_thread(state) && state->queue.length == 0 && state->offered.length == 0;
}

static bool queue_has_room(const Model *model, int pool)
{
    return model->pools[pool].queue.length < spec_of(model, pool)->queue;
}

static bool has_room(const Model *model, int pool)
{
    return wakes_at_once(&model->pools[pool]) || queue_has_room(model, pool) ||
           pool_hands_off(model, pool);
}

/* Ends the blocked submit of `id`. `enter` puts the task into its pool. */
RARELY_NEEDED static void end_offer(Model *model, TaskId id, void (*enter)(Model *model, TaskId id))
{
    TaskId submitter = model->tasks[id].host;
    list_remove(model, &model->pools[model->tasks[id].pool].offered, id);
    model->tasks[id].host = NO_TASK;
    enter(model, id);
    if (submitter != NO_TASK) {
        model->tasks[submitter].guest = NO_TASK;
        task_advance(model, submitter);
        pool_resume(model, submitter);
    }
}

/* Rule 5: blocked submits go on in order, as room appears. A thread that is about to take from the
 * queue is no room. */
static void admit_offered(Model *model, int pool)
{
    const struct pool_state *state = &model->pools[pool];
    while (state->offered.length > 0 &&
           (queue_has_room(model, pool) || (wakes_at_once(state) && state->queue.length == 0))) {
        end_offer(model, state->offered.first, pool_accept);
    }
}

TaskId pool_next_to_take(const Model *model, int pool)
{
    const struct pool_state *state = &model->pools[pool];
    if (!state->takes_by_move || !has_idle_thread(state)) {
        return NO_TASK;
    }
    return state->queue.length > 0 ? state->queue.first : state->offered.first;
}

void pool_take(Model *model, TaskId id)
{
    if (model->tasks[id].status == TASK_OFFERED) {
        end_offer(model, id, seat);
        return;
    }
    dequeue(model, id);
    seat(model, id);
    admit_offered(model, model->tasks[id].pool);
}

/* Rule 3. */
void pool_free_thread(Model *model, int pool)
{
    struct pool_state *state = &model->pools[pool];
    state->busy--;
    TaskId head = state->queue.first;
    if (head != NO_TASK && !state->takes_by_move) {
        dequeue(model, head);
        seat(model, head);
    }
    admit_offered(model, pool);
}

void pool_help(Model *model, TaskId waiter, TaskId id)
{
    dequeue(model, id);
    task_host(model, waiter, id);
    admit_offered(model, model->tasks[id].pool);
}

/* Rule 11. */
void pool_park(Model *model, TaskId id, enum task_status status)
{
    struct task *task = &model->tasks[id];
    task->suspended = step_suspends(model->scenario, task->pool, model_step(model, id));
    task_set_status(model, id, status);
    if (task->suspended) {
        notify(model, EVENT_LEFT_THREAD, id, task->pool);
        pool_free_thread(model, task->pool);
    }
}

void pool_yield(Model *model, TaskId id)
{
    int pool = model->tasks[id].pool;
    model->tasks[id].suspended = true;
    enqueue(model, id);
    notify(model, EVENT_LEFT_THREAD, id, pool);
    pool_free_thread(model, pool);
}

void pool_resume(Model *model, TaskId id)
{
    if (model->tasks[id].suspended) {
        pool_accept(model, id);
    } else {
        task_set_status(model, id, TASK_RUNNING);
    }
}

static bool is_full(const Model *model, int pool)
{
    return pool != SCENARIO_NONE && !has_room(model, pool) &&
           model->pools[pool].threads == spec_of(model, pool)->max_threads;
}

bool pool_rejects(const Model *model, int pool)
{
    return is_full(model, pool) && spec_of(model, pool)->when_full == LG_WHEN_FULL_ABORT;
}

/* The task never ends, so its parent goes on counting it. */
static void drop(Model *model, TaskId id)
{
    const struct task *task = &model->tasks[id];
    if (task->holding >= 0) {
        permit_leak(model, id, model->holdings[task->holding].permit);
    }
    if (task_family(model, id) != NULL) {
        task_family(model, id)->dropped = task->number;
    }
    task_leave(model, id, TASK_DROPPED);
}

static bool run_on_caller(Model *model, TaskId id, TaskId submitter)
{
    if (submitter == NO_TASK) {
        model->tasks[id].pool = SCENARIO_NONE;
        seat(model, id);
    } else {
        task_host(model, submitter, id);
    }
    return false;
}

static bool block_submitter(Model *model, TaskId id, TaskId submitter)
{
    model->tasks[id].host = submitter;
    list_append(model, &model->pools[model->tasks[id].pool].offered, id);
    task_set_status(model, id, TASK_OFFERED);
    if (submitter != NO_TASK) {
        model->tasks[submitter].guest = id;
        pool_park(model, submitter, TASK_SUBMITTING);
    }
    return false;
}

/* Rule 2, for a pool that is not full. */
static void enter_pool(Model *model, TaskId id)
{
    int pool = model->tasks[id].pool;
    if (pool == SCENARIO_NONE || pool_hands_off(model, pool)) {
        seat(model, id);
    } else if (has_room(model, pool)) {
        pool_accept(model, id);
    } else {
        model->pools[pool].threads++;
        model->pools[pool].none_ready = false;
        seat(model, id);
    }
}

/* Rules 2 and 5. A pool with blocked submits is always full, so none is overtaken. */
bool pool_submit(Model *model, TaskId id, TaskId submitter)
{
    int pool = model->tasks[id].pool;
    if (!is_full(model, pool)) {
        enter_pool(model, id);
        return true;
    }
    model->pools[pool].none_ready = false;
    TaskId oldest = model->pools[pool].queue.first;
    switch (spec_of(model, pool)->when_full) {
    case LG_WHEN_FULL_CALLER_RUNS:
        return run_on_caller(model, id, submitter);
    case LG_WHEN_FULL_BLOCK:
        return block_submitter(model, id, submitter);
    case LG_WHEN_FULL_DISCARD_OLDEST:
        dequeue(model, oldest);
        drop(model, oldest);
        enqueue(model, id);
        return true;
    case LG_WHEN_FULL_DISCARD:
    case LG_WHEN_FULL_ABORT:
        break;
    }
    drop(model, id);
    return true;
}
