/* Notices a stall or a deadlock in the instant that it forms, in the whole design or in a part.
 *
 * Either way, the model would stand still in such a state if the load stopped now. So the verdict
 * is never worse than the checker's. */
#include "engine.h"

#include "model/report.h"

/* A look-ahead may take this many moves for each task, and this many more. */
#define LOOK_AHEAD_MOVES_PER_TASK 64
#define LOOK_AHEAD_MOVES 100000
/* After a look-ahead, the simulation makes this many moves for each of the look-ahead's before the
 * next. */
#define LOOK_AHEAD_REST 4

void freeze_start(struct engine *engine)
{
    const struct simulate_options *options = engine->options;
    if (options->cannot_freeze == NULL || !options->cannot_freeze(engine->scenario)) {
        engine->waits = waits_create(engine->model);
    }
}

/* Takes any move of the task's but, unless `times_out`, a timeout. Returns false if it has none. */
static bool move_task(Model *model, TaskId id, bool times_out)
{
    for (enum move_kind kind = MOVE_STEP; kind <= (times_out ? MOVE_TIMEOUT : MOVE_DUE); kind++) {
        if (model_allows(model, (struct move){kind, .subject = id})) {
            model_apply(model, (struct move){kind, .subject = id});
            return true;
        }
    }
    return false;
}

static void note_change(void *changed, const Model *model, const struct event *event)
{
    (void)model;
    g_array_append_val(changed, event->task);
}

/* A task that is under way may yet fill the queue of a stuck pool, and so grow it. This plays all
 * such tasks out on a copy of the model, and says whether `id` is still where it was. */
static bool stays_stuck(struct engine *engine, TaskId id, enum verdict verdict)
{
    const Model *model = engine->model;
    g_autoptr(Model) ahead = model_create(model->scenario);
    g_autoptr(GArray) changed = g_array_new(FALSE, FALSE, sizeof(TaskId));
    model_assign(ahead, model);
    ahead->observer = note_change;
    ahead->observer_context = changed;
    for (TaskId task = 0; task < model->task_slots; task++) {
        g_array_append_val(changed, task);
    }
    int64_t moves = 0;
    int64_t most = LOOK_AHEAD_MOVES + (int64_t)LOOK_AHEAD_MOVES_PER_TASK * model->task_slots;
    for (guint next = 0; next < changed->len && moves < most; moves++) {
        next +=
            !move_task(ahead, g_array_index(changed, TaskId, next), verdict == VERDICT_DEADLOCK);
    }
    engine->next_look_ahead =
        engine->moves + LOOK_AHEAD_REST * (moves + model->scenario->stage_count);
    const struct task *was = &model->tasks[id];
    const struct task *is = &ahead->tasks[id];
    return model_verdict(ahead) >= verdict && is->serial == was->serial &&
           is->status == was->status && is->step == was->step && is->repetition == was->repetition;
}

/* `is_stuck` is as model_report_part takes it. */
__attribute__((noinline)) static void note_freeze(struct engine *engine, enum verdict verdict,
                                                  const bool *is_stuck)
{
    Simulation *result = engine->result;
    result->verdict = verdict;
    result->trouble_ns = engine->now_ns;
    result->report = g_renew(lg_deadlock, result->report, 1);
    model_report_part(engine->model, is_stuck, result->report);
    if (verdict == VERDICT_DEADLOCK) {
        g_clear_pointer(&engine->waits, waits_destroy);
    }
}

__attribute__((noinline)) static void examine(struct engine *engine, TaskId id)
{
    const struct ways_out ways_out = {
        .timeouts = engine->result->verdict == VERDICT_STALL,
        .growth = engine->moves < engine->next_look_ahead,
    };
    struct finding finding = waits_search(engine->waits, id, ways_out);
    if (finding.verdict != VERDICT_SAFE &&
        (!finding.could_grow || stays_stuck(engine, id, finding.verdict))) {
        g_autofree bool *is_stuck = waits_stuck_set(engine->waits);
        note_freeze(engine, finding.verdict, is_stuck);
    }
}

void freeze_watch(struct engine *engine)
{
    enum verdict verdict = model_verdict(engine->model);
    if (verdict > engine->result->verdict) {
        note_freeze(engine, verdict, NULL);
    }
    for (TaskId id; engine->waits != NULL && (id = waits_next_suspect(engine->waits)) != NO_TASK;) {
        examine(engine, id);
    }
}
