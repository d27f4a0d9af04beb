/* A model's memory. */
#include "rules.h"

#include <string.h>

static int32_t lay_out_stage(const Scenario *scenario, const struct stage *stage,
                             struct step_layout *steps)
{
    for (int i = 0; i < stage->step_count; i++) {
        steps[i] = (struct step_layout){-1, -1};
    }
    int32_t slots = 0;
    for (int last = stage->step_count - 1; last >= 0; last--) {
        const struct step *wait = &stage->steps[last];
        if (!step_awaits_children(wait) || steps[last].slot >= 0 ||
            scenario->stages[wait->stage].once) {
            continue;
        }
        for (int i = 0; i <= last; i++) {
            if (stage->steps[i].stage == wait->stage && !step_calls(&stage->steps[i])) {
                steps[i] = (struct step_layout){slots, last};
            }
        }
        slots++;
    }
    return slots;
}

static struct layout *layout_create(const Scenario *scenario)
{
    struct layout *layout = g_new0(struct layout, 1);
    layout->width = 1;
    layout->first_step = g_new(int32_t, scenario->stage_count);
    int32_t total = 0;
    for (int s = 0; s < scenario->stage_count; s++) {
        layout->first_step[s] = total;
        total += scenario->stages[s].step_count;
    }
    layout->steps = g_new0(struct step_layout, total + 1);
    for (int s = 0; s < scenario->stage_count; s++) {
        int32_t slots =
            lay_out_stage(scenario, &scenario->stages[s], &layout->steps[layout->first_step[s]]);
        layout->width = MAX(layout->width, slots);
    }
    return layout;
}

static void reserve_tasks(Model *model, int32_t slots)
{
    if (slots > model->task_capacity) {
        model->task_capacity = MAX(slots, 2 * model->task_capacity);
        model->tasks = g_renew(struct task, model->tasks, model->task_capacity);
        model->families = g_renew(struct family, model->families,
                                  (size_t)model->task_capacity * model->layout->width);
    }
}

static void reserve_holdings(Model *model, int32_t slots)
{
    if (slots > model->holding_capacity) {
        model->holding_capacity = MAX(slots, 2 * model->holding_capacity);
        model->holdings = g_renew(struct holding, model->holdings, model->holding_capacity);
    }
}

TaskId task_allocate(Model *model)
{
    TaskId id = model->unused_task;
    if (id != NO_TASK) {
        model->unused_task = model->tasks[id].next;
        return id;
    }
    reserve_tasks(model, model->task_slots + 1);
    return model->task_slots++;
}

int32_t holding_allocate(Model *model)
{
    int32_t entry = model->unused_holding;
    if (entry >= 0) {
        model->unused_holding = model->holdings[entry].earlier;
        return entry;
    }
    reserve_holdings(model, model->holding_slots + 1);
    return model->holding_slots++;
}

Model *model_create(const Scenario *scenario)
{
    return model_create_with(scenario, FREEDOMS_NONE);
}

Model *model_create_with(const Scenario *scenario, Freedoms freedoms)
{
    Model *model = g_new(Model, 1);
    /* One spare entry keeps an empty array from being NULL. */
    *model = (Model){
        .scenario = scenario,
        .freedoms = freedoms,
        .layout = layout_create(scenario),
        .pools = g_new0(struct pool_state, scenario->pool_count + 1),
        .permits = g_new0(struct permit_state, scenario->permit_count + 1),
        .stages = g_new0(struct stage_state, scenario->stage_count),
        .loads = g_new0(struct load_state, scenario->load_count),
        .unused_task = NO_TASK,
        .unused_holding = -1,
    };
    reserve_tasks(model, 16);
    reserve_holdings(model, 16);
    for (int i = 0; i < scenario->pool_count; i++) {
        model->pools[i] = (struct pool_state){
            .threads = scenario->pools[i].spec.threads,
            .queue = EMPTY_LIST,
            .offered = EMPTY_LIST,
            .wakes_late = pool_wakes_late(scenario, freedoms, i),
            .has_no_order = pool_has_no_order(scenario, freedoms, i),
            .takes_by_move = pool_takes_by_move(scenario, freedoms, i),
        };
    }
    for (int i = 0; i < scenario->permit_count; i++) {
        model->permits[i] = (struct permit_state){scenario->permits[i].size, 0, EMPTY_LIST};
    }
    for (int i = 0; i < scenario->stage_count; i++) {
        model->stages[i] = (struct stage_state){0, NO_TASK, 0, EMPTY_LIST};
    }
    for (int i = 0; i < scenario->load_count; i++) {
        model->loads[i].limit = scenario->loads[i].requests;
    }
    return model;
}

void model_destroy(Model *model)
{
    if (model == NULL) {
        return;
    }
    g_free(model->layout->first_step);
    g_free(model->layout->steps);
    g_free(model->layout);
    g_free(model->tasks);
    g_free(model->families);
    g_free(model->holdings);
    g_free(model->pools);
    g_free(model->permits);
    g_free(model->stages);
    g_free(model->loads);
    g_free(model);
}

#define ASSIGN_ARRAY(field, count)                                                                 \
    memcpy(model->field, other->field, sizeof *model->field *(size_t)(count))

void model_assign(Model *model, const Model *other)
{
    const Scenario *scenario = model->scenario;
    reserve_tasks(model, other->task_slots);
    reserve_holdings(model, other->holding_slots);
    ASSIGN_ARRAY(tasks, other->task_slots);
    ASSIGN_ARRAY(families, (size_t)other->task_slots * model->layout->width);
    ASSIGN_ARRAY(holdings, other->holding_slots);
    ASSIGN_ARRAY(pools, scenario->pool_count);
    ASSIGN_ARRAY(permits, scenario->permit_count);
    ASSIGN_ARRAY(stages, scenario->stage_count);
    ASSIGN_ARRAY(loads, scenario->load_count);
    model->task_slots = other->task_slots;
    model->unused_task = other->unused_task;
    model->holding_slots = other->holding_slots;
    model->unused_holding = other->unused_holding;
    model->unfinished = other->unfinished;
    model->movable = other->movable;
    model->timed = other->timed;
    model->made = other->made;
}

size_t model_bytes(const Model *model)
{
    size_t task_bytes = sizeof(struct task) + model->layout->width * sizeof(struct family);
    return model->task_slots * task_bytes + model->holding_slots * sizeof(struct holding);
}
