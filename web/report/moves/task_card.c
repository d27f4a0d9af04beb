/* A task of the model, as a card. */
#include "task_card.h"

static void describe_activity(const Model *model, TaskId id, struct card *card)
{
    const Scenario *scenario = model->scenario;
    const struct task *task = &model->tasks[id];
    const struct step *step = model_step(model, id);
    switch (task->status) {
    case TASK_RUNNING:
        card_act(card, ACTIVITY_RUNNING, task->failed ? "has failed" : "runs");
        break;
    case TASK_WORKING:
        card_act(card, step_computes(step) ? ACTIVITY_RUNNING : ACTIVITY_IO,
                 step_computes(step) ? "computes" : "does I/O");
        break;
    case TASK_HOSTING:
        card_act(card, ACTIVITY_HOSTING, "is inside");
        card->doing.object = scenario->stages[model->tasks[task->guest].stage].name;
        break;
    case TASK_WAITING:
        card_await(card, scenario, ACTIVITY_AWAITS_TASK, step->stage);
        break;
    case TASK_ACQUIRING:
        card_await(card, scenario, ACTIVITY_AWAITS_PERMIT, step->permit);
        break;
    case TASK_SUBMITTING:
        card_await(card, scenario, ACTIVITY_AWAITS_ROOM, step->stage);
        break;
    case TASK_DELAYED:
        card_act(card, ACTIVITY_PENDING, "not yet due");
        break;
    case TASK_OFFERED:
        card_act(card, ACTIVITY_PENDING, "needs room");
        break;
    case TASK_QUEUED:
        card_act(card, ACTIVITY_PENDING, "needs a thread");
        break;
    case TASK_UNUSED: /* none of these has a card */
    case TASK_ENDED:
    case TASK_DROPPED:
    case TASK_REJECTED:
        break;
    }
}

struct card task_card(const Model *model, TaskId id)
{
    const struct task *task = &model->tasks[id];
    const struct step *step = model_step(model, id);
    bool is_offered = task->status == TASK_OFFERED && task->host != NO_TASK;
    struct card card = {
        .id = task->serial,
        .parent = is_offered ? model->tasks[task->host].serial : task->parent_serial,
        .stage = task->stage,
        .number = task->number,
        .line = step != NULL && (task->status > TASK_QUEUED || task->suspended) ? step->line : 0,
    };
    describe_activity(model, id, &card);
    if (step != NULL && (card.activity == ACTIVITY_IO || card.activity >= ACTIVITY_AWAITS_TASK)) {
        card.timed = step->timeout.given;
        card.pinned = step->pinned && pool_has_carriers(model->scenario, task->pool);
    }
    for (int32_t at = task->holding; at >= 0; at = model->holdings[at].earlier) {
        card_hold(&card, model->holdings[at].permit, model->holdings[at].count);
    }
    return card;
}
