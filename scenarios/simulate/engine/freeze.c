/* Notices a freeze, and works out when it formed.
 *
 * Only the model gives a verdict, and only once nothing at all can move. Under a steady load one
 * replica can freeze long before that, so a search for stuck tasks says when to stop the load. */
#include "engine.h"

#include "model/report.h"

#define FIRST_SCAN 256

static bool holds_thread(const struct task *task)
{
    return task->pool != SCENARIO_NONE && !task->suspended && task->status >= TASK_RUNNING &&
           task->status < TASK_ENDED;
}

/* What may yet move, come free or come back. It errs toward hope. */
struct hopes {
    bool *tasks;
    bool *pools;
    bool *permits;
};

/* A child gives hope to its waiting parent in spread_hope, so only a `once` task counts here. */
static bool wait_has_hope(const Model *model, const struct hopes *hopes, const struct task *task)
{
    const struct step *step = &model->scenario->stages[task->stage].steps[task->step];
    if (step->timeout.given) {
        return true;
    }
    if (step->verb == VERB_ACQUIRE) {
        return hopes->permits[step->permit];
    }
    TaskId once = model->stages[step->stage].once;
    return once != NO_TASK && hopes->tasks[once];
}

static bool has_hope(const Model *model, const struct hopes *hopes, TaskId id)
{
    const struct task *task = &model->tasks[id];
    switch (task->status) {
    case TASK_QUEUED:
    case TASK_OFFERED:
        return hopes->pools[task->pool];
    case TASK_ACQUIRING:
    case TASK_WAITING:
        return wait_has_hope(model, hopes, task);
    case TASK_SUBMITTING:
    case TASK_HOSTING:
        return hopes->tasks[task->guest];
    default:
        return task->status == TASK_DELAYED || task->status == TASK_WORKING;
    }
}

static void spread_hope(const Model *model, struct hopes *hopes, TaskId id)
{
    const struct task *task = &model->tasks[id];
    hopes->tasks[id] = true;
    if (holds_thread(task)) {
        hopes->pools[task->pool] = true;
    }
    for (int32_t at = task->holding; at >= 0; at = model->holdings[at].earlier) {
        hopes->permits[model->holdings[at].permit] = true;
    }
    TaskId parent = model_parent(model, id);
    if (parent != NO_TASK && !hopes->tasks[parent] && model->tasks[parent].status == TASK_WAITING &&
        model_waits_for(model, parent, id)) {
        spread_hope(model, hopes, parent);
    }
}

static bool has_stuck_task(const Model *model)
{
    const Scenario *scenario = model->scenario;
    g_autofree bool *tasks = g_new0(bool, model->task_slots);
    g_autofree bool *pools = g_new0(bool, scenario->pool_count);
    g_autofree bool *permits = g_new0(bool, scenario->permit_count);
    struct hopes hopes = {tasks, pools, permits};
    for (int i = 0; i < scenario->pool_count; i++) {
        const struct pool_spec *spec = &scenario->pools[i].spec;
        pools[i] = spec->queue != LG_UNLIMITED && model->pools[i].threads < spec->max_threads;
    }
    int32_t hopeful = 0;
    for (int32_t before = -1; hopeful > before;) {
        before = hopeful;
        hopeful = 0;
        for (TaskId id = 0; id < model->task_slots; id++) {
            if (!tasks[id] && has_hope(model, &hopes, id)) {
                spread_hope(model, &hopes, id);
            }
            hopeful += tasks[id];
        }
    }
    return hopeful < model->unfinished;
}

/* When a wait for a dropped task became hopeless, or one for a `once` task, which is what a ring of
 * waits needs. INT64_MAX for any other task. */
static int64_t hopeless_since_ns(const struct engine *engine, TaskId id)
{
    const Model *model = engine->model;
    if (model->tasks[id].status != TASK_WAITING) {
        return INT64_MAX;
    }
    const struct family *family = model_family(model, id, model->tasks[id].step);
    if (family != NULL) {
        return family->dropped > 0 ? engine->notes[id].since_ns : INT64_MAX;
    }
    TaskId once = model->stages[model_step(model, id)->stage].once;
    return MAX(engine->notes[id].since_ns, engine->notes[once].since_ns);
}

/* In a deadlock: the earliest time at which something that is waited for was out of reach for good.
 * For a pool or permit, that is when the last of its holders stopped. */
static int64_t formed_ns(const struct engine *engine)
{
    const Model *model = engine->model;
    const Scenario *scenario = engine->scenario;
    g_autofree int64_t *pools = g_new0(int64_t, scenario->pool_count);
    g_autofree int64_t *permits = g_new0(int64_t, scenario->permit_count);
    int64_t earliest_ns = engine->now_ns;
    for (TaskId id = 0; id < model->task_slots; id++) {
        const struct task *task = &model->tasks[id];
        int64_t since_ns = engine->notes[id].since_ns;
        if (holds_thread(task)) {
            pools[task->pool] = MAX(pools[task->pool], since_ns);
        }
        for (int32_t at = task->holding; at >= 0; at = model->holdings[at].earlier) {
            int permit = model->holdings[at].permit;
            permits[permit] = MAX(permits[permit], since_ns);
        }
        earliest_ns = MIN(earliest_ns, hopeless_since_ns(engine, id));
    }
    for (int i = 0; i < scenario->pool_count; i++) {
        if (model->pools[i].queue.length + model->pools[i].offered.length > 0) {
            earliest_ns = MIN(earliest_ns, pools[i]);
        }
    }
    for (int i = 0; i < scenario->permit_count; i++) {
        if (model->permits[i].waiters.length > 0) {
            earliest_ns = MIN(earliest_ns, MAX(permits[i], engine->permits[i].used.changed_ns));
        }
    }
    return earliest_ns;
}

void freeze_watch(struct engine *engine)
{
    const Model *model = engine->model;
    Simulation *result = engine->result;
    enum verdict verdict = model_verdict(model);
    if (verdict > result->verdict) {
        result->verdict = verdict;
        engine->has_frozen |= verdict == VERDICT_DEADLOCK;
        result->trouble_ns = verdict == VERDICT_DEADLOCK ? formed_ns(engine) : engine->now_ns;
        g_free(result->report);
        result->report = g_new0(lg_deadlock, 1);
        model_report(model, result->report);
    }
    /* Looking each time the backlog doubles costs a constant for each task. */
    int32_t blocked = model->unfinished - model->movable;
    if (blocked >= MAX(FIRST_SCAN, engine->next_scan) && !engine->has_frozen) {
        engine->next_scan = 2 * blocked;
        engine->has_frozen = has_stuck_task(model);
    }
}
