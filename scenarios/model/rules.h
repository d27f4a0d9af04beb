/* What the files of the model share. Comments cite the numbered rules of docs/scenarios.md. */
#pragma once

#include "model/model.h"

#define EMPTY_LIST ((struct task_list){NO_TASK, NO_TASK, 0})

/* Which of a task's families a step concerns. Each task has room for `width` of them. */
struct layout {
    int32_t width;
    int32_t *first_step; /* for each stage, where its steps start in `steps` */
    struct step_layout {
        int32_t slot;      /* or -1 where the task will not wait for these children */
        int32_t last_wait; /* the last step that does */
    } * steps;
};

static inline const struct step_layout *layout_of(const Model *model, int stage, ptrdiff_t step)
{
    return &model->layout->steps[model->layout->first_step[stage] + step];
}

static inline struct load_state *load_totals(const Model *model, int load)
{
    return &model->loads[model->scenario->loads[load].lineage.original];
}

static inline void notify(const Model *model, enum event_kind kind, TaskId id, int resource)
{
    if (model->observer != NULL) {
        const struct event event = {kind, id, model->tasks[id].status, resource};
        model->observer(model->observer_context, model, &event);
    }
}

/* state.c */
TaskId task_allocate(Model *model);
int32_t holding_allocate(Model *model);

/* tasks.c */
void list_append(Model *model, struct task_list *list, TaskId id);
void list_remove(Model *model, struct task_list *list, TaskId id);
TaskId task_create(Model *model, int stage, const struct step *origin);
void task_set_status(Model *model, TaskId id, enum task_status status);
void task_leave(Model *model, TaskId id, enum task_status status);
void task_advance(Model *model, TaskId id);
void task_end_step(Model *model, TaskId id);
void task_fail(Model *model, TaskId id);
void task_host(Model *model, TaskId host, TaskId guest);
/* Where the task's parent counts it, or NULL if the parent has left or never waits for it. */
struct family *task_family(const Model *model, TaskId id);

/* pools.c */
/* Stops the task in its step. It keeps its thread unless the step suspends. */
void pool_park(Model *model, TaskId id, enum task_status status);
void pool_resume(Model *model, TaskId id);
/* An idle thread or else the tail of the queue, whatever the bound. */
void pool_accept(Model *model, TaskId id);
bool pool_rejects(const Model *model, int pool);
/* For a task that is not rejected. `submitter` is NO_TASK for a request. Returns whether the
 * submit is over. */
bool pool_submit(Model *model, TaskId id, TaskId submitter);
void pool_help(Model *model, TaskId waiter, TaskId id);
void pool_free_thread(Model *model, int pool);
/* Whether a submit now would go straight to an idle thread of a pool with `queue: 0`. */
bool pool_hands_off(const Model *model, int pool);
/* The oldest task that an idle thread could take as a move, or NO_TASK. */
TaskId pool_next_to_take(const Model *model, int pool);
void pool_take(Model *model, TaskId id);
void pool_yield(Model *model, TaskId id);

/* permits.c */
void permit_acquire(Model *model, TaskId id, int permit);
void permit_release(Model *model, TaskId id, int permit);
void permit_leak(Model *model, TaskId id, int permit);
void permit_hand_over(Model *model, TaskId from, TaskId to, int permit);

/* steps.c */
void request_arrive(Model *model, int load);
void step_take(Model *model, TaskId id);
/* For a timeout or an early failure. */
void step_give_up(Model *model, TaskId id);
/* Whether the task is at a wait step that cannot end well yet. */
bool step_is_unfinished_wait(const Model *model, TaskId id);

/* Whether it is, and the task has no child to run meanwhile. */
bool step_would_park(const Model *model, TaskId id);
/* For a task in its wait step: whether some task that it waits for is queued, and it queued none of
 * those itself. */
bool step_awaits_only_strangers(const Model *model, TaskId id);
void step_park(Model *model, TaskId id);
void step_steal(Model *model, TaskId id, TaskId stolen);
