/* Fair semaphores with owners: rule 8. */
#include "rules.h"

static void hold(Model *model, TaskId id, int permit)
{
    int32_t latest = model->tasks[id].holding;
    if (latest >= 0 && model->holdings[latest].permit == permit) {
        model->holdings[latest].count++;
        return;
    }
    int32_t entry = holding_allocate(model);
    model->holdings[entry] = (struct holding){permit, 1, latest};
    model->tasks[id].holding = entry;
}

/* Takes the latest of these permits from the task. Returns false if it holds none. */
static bool let_go(Model *model, TaskId id, int permit)
{
    int32_t *link = &model->tasks[id].holding;
    while (*link >= 0 && model->holdings[*link].permit != permit) {
        link = &model->holdings[*link].earlier;
    }
    int32_t entry = *link;
    if (entry >= 0 && --model->holdings[entry].count == 0) {
        *link = model->holdings[entry].earlier;
        model->holdings[entry].earlier = model->unused_holding;
        model->unused_holding = entry;
    }
    return entry >= 0;
}

int32_t model_held(const Model *model, TaskId id, int permit)
{
    int32_t count = 0;
    for (int32_t at = model->tasks[id].holding; at >= 0; at = model->holdings[at].earlier) {
        count += model->holdings[at].permit == permit ? model->holdings[at].count : 0;
    }
    return count;
}

static void grant(Model *model, TaskId id, int permit)
{
    model->permits[permit].free--;
    hold(model, id, permit);
    notify(model, EVENT_TOOK_PERMIT, id, permit);
    task_advance(model, id);
}

void permit_acquire(Model *model, TaskId id, int permit)
{
    struct permit_state *state = &model->permits[permit];
    if (state->free > 0) {
        grant(model, id, permit);
        return;
    }
    list_append(model, &state->waiters, id);
    model->timed += model_step(model, id)->timeout.given;
    pool_park(model, id, TASK_ACQUIRING);
}

void permit_release(Model *model, TaskId id, int permit)
{
    struct permit_state *state = &model->permits[permit];
    if (!let_go(model, id, permit)) {
        return;
    }
    state->free++;
    notify(model, EVENT_GAVE_PERMIT, id, permit);
    TaskId waiter = state->waiters.first;
    if (waiter != NO_TASK) {
        list_remove(model, &state->waiters, waiter);
        model->timed -= model_step(model, waiter)->timeout.given;
        grant(model, waiter, permit);
        pool_resume(model, waiter);
    }
}

void permit_leak(Model *model, TaskId id, int permit)
{
    if (let_go(model, id, permit)) {
        model->permits[permit].lost++;
        notify(model, EVENT_LOST_PERMIT, id, permit);
    }
}

void permit_hand_over(Model *model, TaskId from, TaskId to, int permit)
{
    if (let_go(model, from, permit)) {
        hold(model, to, permit);
    }
}
