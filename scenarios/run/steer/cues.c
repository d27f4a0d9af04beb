/* A schedule of the model, turned into what real threads need to be told. */
#include "cues.h"

#include "model/model.h"

/* What a task did last. */
struct latest {
    guint cue;      /* that made it or gave it its latest step */
    bool is_parked; /* that step was a wait that could not end at once */
    int32_t step;
    int32_t repetition;
};

struct translation {
    Model *model;
    GArray *cues;
    GArray *latest; /* by each task's number */
};

static struct latest *latest_of(const struct translation *translation, const struct task *task)
{
    return &g_array_index(translation->latest, struct latest, task->serial);
}

static struct cue end_timer(struct translation *translation, struct move move)
{
    guint start = latest_of(translation, &translation->model->tasks[move.subject])->cue;
    g_array_index(translation->cues, struct cue, start).lasts = translation->cues->len - start;
    model_apply(translation->model, move);
    return (struct cue){.kind = CUE_TICK};
}

static struct cue take_step(struct translation *translation, struct move move)
{
    Model *model = translation->model;
    const struct task before = model->tasks[move.subject];
    const struct step *step = model_step(model, move.subject);
    struct latest *latest = latest_of(translation, &before);
    if (latest->is_parked && latest->step == before.step &&
        latest->repetition == before.repetition) {
        /* It was woken to help. A real waiter would do that at once, and not when the schedule
         * says, so it stays at its gate until now. It holds its thread either way. */
        g_array_index(translation->cues, struct cue, latest->cue).kind = CUE_TICK;
    }

    model_apply(model, move);
    const struct task *after = &model->tasks[move.subject];
    *latest = (struct latest){translation->cues->len, after->status == TASK_WAITING, before.step,
                              before.repetition};
    struct cue cue = {move.kind == MOVE_SKIP ? CUE_SKIP : CUE_STEP, before.serial, 0, 0};
    if (step != NULL && step_awaits_children(step) && after->status == TASK_HOSTING) {
        cue.kind = CUE_HELP;
        cue.helped = model->tasks[after->guest].serial;
    }
    return cue;
}

static struct cue translate(struct translation *translation, struct move move)
{
    switch (move.kind) {
    case MOVE_STEP:
    case MOVE_SKIP:
        return take_step(translation, move);
    case MOVE_ARRIVE:
    case MOVE_RETIRE:
        model_apply(translation->model, move);
        return (struct cue){move.kind == MOVE_ARRIVE ? CUE_ARRIVE : CUE_RETIRE, move.subject, 0, 0};
    case MOVE_FINISH:
    case MOVE_DUE:
    case MOVE_TIMEOUT:
        return end_timer(translation, move);
    case MOVE_LAG:
    case MOVE_TAKE:
    case MOVE_STEAL:
    case MOVE_YIELD:
    case MOVE_FAIL_EARLY:
    case MOVE_STOP_SHORT:
    case MOVE_OVERLOOK:
    case MOVE_DRAW_SPARE:
        break;
    }
    g_error("a schedule for our own pool has a move that only other runtimes make");
}

GArray *cues_from_schedule(const Scenario *scenario, const GArray *schedule, uint64_t *task_count)
{
    g_autoptr(Model) model = model_create(scenario);
    g_autoptr(GArray) latest = g_array_new(FALSE, FALSE, sizeof(struct latest));
    struct translation translation = {model, g_array_new(FALSE, FALSE, sizeof(struct cue)), latest};
    for (guint i = 0; i < schedule->len; i++) {
        struct cue cue = translate(&translation, g_array_index(schedule, struct move, i));
        g_array_append_val(translation.cues, cue);
        while (latest->len <= model->made) {
            struct latest birth = {.cue = i};
            g_array_append_val(latest, birth);
        }
    }
    *task_count = model->made;
    return translation.cues;
}
