/* What a frozen state suggests changing. */
#include "suspects.h"

static void shut_out(struct suspects *suspects, const Scenario *scenario, int index)
{
    const struct stage *stage = &scenario->stages[index];
    suspects->is_shut_out[stage->lineage.original] = true;
    if (stage->pool != SCENARIO_NONE) {
        suspects->is_short_pool[scenario->pools[stage->pool].lineage.original] = true;
    }
}

static void examine_task(struct suspects *suspects, const Model *frozen, TaskId id)
{
    const Scenario *scenario = frozen->scenario;
    const struct task *task = &frozen->tasks[id];
    const struct step *step = model_step(frozen, id);
    if (task->status == TASK_QUEUED || task->status == TASK_OFFERED ||
        task->status == TASK_DROPPED) {
        shut_out(suspects, scenario, task->stage);
        return;
    }
    if (task->status == TASK_WAITING) {
        const struct family *family = model_family(frozen, id, task->step);
        suspects->is_awaited[scenario->stages[step->stage].lineage.original] = true;
        if (family != NULL && family->dropped > 0) {
            shut_out(suspects, scenario, step->stage);
        }
    } else if (task->status == TASK_HOSTING && step_submits(step)) {
        shut_out(suspects, scenario, step->stage);
    }
    /* A thief would not have stolen had it called its children instead of waiting for them. */
    if (task->status == TASK_HOSTING && step_awaits_children(step) &&
        !model_waits_for(frozen, id, task->guest)) {
        suspects->is_awaited[scenario->stages[step->stage].lineage.original] = true;
        shut_out(suspects, scenario, step->stage);
    }
    suspects->has_pin |= step != NULL && step->pinned;
}

static void add_held_wait(struct suspects *suspects, struct held_wait wait)
{
    for (int i = 0; i < suspects->held_wait_count; i++) {
        const struct held_wait *known = &suspects->held_waits[i];
        if (known->stage == wait.stage && known->step == wait.step &&
            known->permit == wait.permit) {
            return;
        }
    }
    if (suspects->held_wait_count < MAX_HELD_WAITS) {
        suspects->held_waits[suspects->held_wait_count++] = wait;
    }
}

/* The step in which the task waits, or SCENARIO_NONE. A virtual thread that needs a carrier gave
 * up its last one in the step before. */
static int waiting_step(const Model *frozen, TaskId id)
{
    const struct task *task = &frozen->tasks[id];
    if (task->status == TASK_QUEUED && task->suspended && task->step > 0 && !task->failed) {
        const struct step *before = &frozen->scenario->stages[task->stage].steps[task->step - 1];
        return step_does_io(before) || step_awaits_children(before) ? task->step - 1
                                                                    : SCENARIO_NONE;
    }
    return task->status >= TASK_WAITING && task->status <= TASK_HOSTING ? task->step
                                                                        : SCENARIO_NONE;
}

/* Call it once the pools and permits that are short are known. */
static void examine_holdings(struct suspects *suspects, const Model *frozen, TaskId id)
{
    const Scenario *scenario = frozen->scenario;
    const struct task *task = &frozen->tasks[id];
    int stage = scenario->stages[task->stage].lineage.original;
    int index = waiting_step(frozen, id);
    if (index == SCENARIO_NONE) {
        return;
    }
    const struct step *step = &scenario->stages[task->stage].steps[index];
    suspects->holds_threads[stage] |=
        task->pool != SCENARIO_NONE && !task->suspended && step->stage != SCENARIO_NONE &&
        task->host == NO_TASK &&
        suspects->is_short_pool[scenario->pools[task->pool].lineage.original];
    for (int32_t at = task->holding; at >= 0; at = frozen->holdings[at].earlier) {
        int permit = frozen->holdings[at].permit;
        int original = scenario->permits[permit].lineage.original;
        if (permit == step->permit) {
            suspects->is_gathered[original] |= task->status == TASK_ACQUIRING;
        } else if (suspects->is_short_permit[original]) {
            add_held_wait(suspects, (struct held_wait){stage, index, original,
                                                       model_held(frozen, id, permit)});
        }
    }
}

struct suspects suspects_find(const Model *frozen)
{
    const Scenario *scenario = frozen->scenario;
    struct suspects suspects = {0};
    for (TaskId id = 0; id < frozen->task_slots; id++) {
        if (frozen->tasks[id].status != TASK_UNUSED) {
            examine_task(&suspects, frozen, id);
        }
    }
    for (int i = 0; i < scenario->pool_count; i++) {
        suspects.is_short_pool[scenario->pools[i].lineage.original] |=
            frozen->pools[i].queue.length > 0;
    }
    for (int i = 0; i < scenario->permit_count; i++) {
        suspects.is_short_permit[scenario->permits[i].lineage.original] |=
            frozen->permits[i].waiters.length > 0;
        suspects.has_leak |= frozen->permits[i].lost > 0;
    }
    for (TaskId id = 0; id < frozen->task_slots; id++) {
        examine_holdings(&suspects, frozen, id);
    }
    return suspects;
}
