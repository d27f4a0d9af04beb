/* One plain schedule that puts a design under pressure. */
#include "report/burst.h"

static void note_loss(void *context, const Model *model, const struct event *event)
{
    Burst *burst = context;
    const struct task *task = &model->tasks[event->task];
    bool is_lost = task->failed || task->status == TASK_DROPPED || task->status == TASK_REJECTED;
    if (is_lost && burst->lost_stage == SCENARIO_NONE) {
        burst->lost_stage = task->stage;
    }
}

static bool try_move(Burst *burst, Model *model, enum move_kind kind, int32_t subject)
{
    const struct move move = {kind, .subject = subject};
    if (!model_allows(model, move)) {
        return false;
    }
    if (burst->schedule->len == BURST_MAX_MOVES) {
        burst->is_cut_short = true;
        return false;
    }
    g_array_append_val(burst->schedule, move);
    model_apply(model, move);
    return true;
}

static bool send_requests(Burst *burst, Model *model)
{
    bool moved = false;
    for (int i = 0; i < model->scenario->load_count; i++) {
        moved |= try_move(burst, model, MOVE_ARRIVE, i);
    }
    return moved;
}

static bool take_turns(Burst *burst, Model *model)
{
    bool moved = false;
    for (TaskId id = 0; id < model->task_slots; id++) {
        const struct step *step =
            model->tasks[id].status == TASK_RUNNING ? model_step(model, id) : NULL;
        enum move_kind kind = step != NULL && step->chance < 0.5 ? MOVE_SKIP : MOVE_STEP;
        moved |= try_move(burst, model, kind, id) || try_move(burst, model, MOVE_DUE, id);
    }
    return moved;
}

static bool finish_work(Burst *burst, Model *model)
{
    bool moved = false;
    for (TaskId id = 0; id < model->task_slots; id++) {
        moved |= try_move(burst, model, MOVE_FINISH, id);
    }
    return moved;
}

Burst *burst_play(const Scenario *scenario)
{
    Burst *burst = g_new(Burst, 1);
    *burst = (Burst){g_array_new(FALSE, FALSE, sizeof(struct move)), .lost_stage = SCENARIO_NONE};
    g_autoptr(Model) model = model_create(scenario);
    model->observer = note_loss;
    model->observer_context = burst;
    for (int i = 0; i < scenario->load_count; i++) {
        model->loads[i].limit = MIN(model->loads[i].limit, BURST_MAX_REQUESTS);
    }
    while (send_requests(burst, model) || take_turns(burst, model) || finish_work(burst, model)) {
    }
    return burst;
}

void burst_destroy(Burst *burst)
{
    g_array_unref(burst->schedule);
    g_free(burst);
}
