/* Which moves a state allows, and the verdict on a state that allows too few. */
#include "rules.h"

static bool task_allows(const Model *model, TaskId id, enum move_kind kind)
{
    enum task_status status = model->tasks[id].status;
    const struct step *step = model_step(model, id);
    switch (kind) {
    case MOVE_STEP:
        return status == TASK_RUNNING && (step == NULL || step->chance > 0);
    case MOVE_SKIP:
        return status == TASK_RUNNING && step != NULL && step->chance < 1;
    case MOVE_FINISH:
        return status == TASK_WORKING;
    case MOVE_DUE:
        return status == TASK_DELAYED;
    case MOVE_TIMEOUT:
        return (status == TASK_WAITING || status == TASK_ACQUIRING) && step != NULL &&
               step->timeout.given;
    case MOVE_ARRIVE:
    case MOVE_RETIRE:
        break;
    }
    return false;
}

bool model_allows(const Model *model, struct move move)
{
    const Scenario *scenario = model->scenario;
    int32_t i = move.subject;
    if (i < 0) {
        return false;
    }
    if (move.kind == MOVE_ARRIVE) {
        return i < scenario->load_count &&
               load_totals(model, i)->sent < load_totals(model, i)->limit &&
               load_totals(model, i)->active < scenario->loads[i].at_once;
    }
    if (move.kind == MOVE_RETIRE) {
        return i < scenario->pool_count &&
               model->pools[i].threads > MAX(model->pools[i].busy, scenario->pools[i].spec.threads);
    }
    return i < model->task_slots && task_allows(model, i, move.kind);
}

static void offer(const Model *model, GArray *moves, enum move_kind kind, int32_t subject)
{
    const struct move move = {kind, subject};
    if (model_allows(model, move)) {
        g_array_append_val(moves, move);
    }
}

void model_list_moves(const Model *model, GArray *moves)
{
    g_array_set_size(moves, 0);
    for (int i = 0; i < model->scenario->load_count; i++) {
        offer(model, moves, MOVE_ARRIVE, i);
    }
    for (TaskId id = 0; id < model->task_slots; id++) {
        for (enum move_kind kind = MOVE_STEP; kind <= MOVE_TIMEOUT; kind++) {
            offer(model, moves, kind, id);
        }
    }
    for (int i = 0; i < model->scenario->pool_count; i++) {
        offer(model, moves, MOVE_RETIRE, i);
    }
}

void model_apply(Model *model, struct move move)
{
    switch (move.kind) {
    case MOVE_ARRIVE:
        request_arrive(model, move.subject);
        break;
    case MOVE_STEP:
        step_take(model, move.subject);
        break;
    case MOVE_SKIP:
        task_advance(model, move.subject);
        break;
    case MOVE_FINISH:
        task_advance(model, move.subject);
        pool_resume(model, move.subject);
        break;
    case MOVE_DUE:
        pool_accept(model, move.subject);
        break;
    case MOVE_TIMEOUT:
        step_time_out(model, move.subject);
        break;
    case MOVE_RETIRE:
        model->pools[move.subject].threads--;
        break;
    }
}

/* Neither an arrival nor a retirement counts as a way out. */
enum verdict model_verdict(const Model *model)
{
    if (model->unfinished == 0 || model->movable > 0) {
        return VERDICT_SAFE;
    }
    return model->timed > 0 ? VERDICT_STALL : VERDICT_DEADLOCK;
}
