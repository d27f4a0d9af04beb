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
    suspects->has_pin |= step != NULL && step->pinned;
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
    return suspects;
}
