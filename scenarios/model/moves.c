/* Which moves a state allows, and the verdict on a state that allows too few. */
#include "rules.h"

#include <string.h>

Freedoms move_freedom(struct move move)
{
    static const Freedoms allowed_by[] = {
        [MOVE_STEAL] = FREEDOM_STEALING,           [MOVE_YIELD] = FREEDOM_YIELDING,
        [MOVE_FAIL_EARLY] = FREEDOM_EARLY_FAILURE, [MOVE_STOP_SHORT] = FREEDOM_FEWER,
        [MOVE_OVERLOOK] = FREEDOM_OVERLOOKING,     [MOVE_DRAW_SPARE] = FREEDOM_SPARE_THREAD};
    return move.kind < G_N_ELEMENTS(allowed_by) ? allowed_by[move.kind] : FREEDOMS_NONE;
}

static bool is_task(const Model *model, TaskId id)
{
    return id >= 0 && id < model->task_slots;
}

static bool allows_take(const Model *model, TaskId id)
{
    const struct task *task = &model->tasks[id];
    if (task->status != TASK_QUEUED && task->status != TASK_OFFERED) {
        return false;
    }
    TaskId next = pool_next_to_take(model, task->pool);
    return next == id || (next != NO_TASK && task->status == TASK_QUEUED &&
                          model->pools[task->pool].has_no_order);
}

/* In a queue with no order, even a helper that does not steal may pick among its own children.
 * So may one that has overlooked them. */
static bool allows_steal(const Model *model, TaskId id, TaskId stolen)
{
    int pool = model->tasks[id].pool;
    if (!is_task(model, stolen) || model->tasks[stolen].status != TASK_QUEUED ||
        model->tasks[stolen].pool != pool || !step_is_unfinished_wait(model, id)) {
        return false;
    }
    return pool_steals(model->scenario, model->freedoms, pool) ||
           ((model->pools[pool].has_no_order || model->tasks[id].status == TASK_WAITING) &&
            model_waits_for(model, id, stolen) &&
            step_helps(model->scenario, pool, model_step(model, id)));
}

/* A yield changes nothing until another task needs the carrier, so it is put off until then. */
static bool allows_yield(const Model *model, TaskId id)
{
    if (model->tasks[id].status != TASK_RUNNING ||
        !(model_yields_anywhere(model, id) || model_yields_in_submit(model, id))) {
        return false;
    }
    const struct pool_state *pool = &model->pools[model->tasks[id].pool];
    return (pool->busy == pool->threads && pool->queue.length > 0) ||
           model->freedoms == FREEDOMS_WITH_NO_SHORT_CUT;
}

static bool allows_early_failure(const Model *model, TaskId id)
{
    if (!step_is_unfinished_wait(model, id) ||
        !step_fails_early(model->freedoms, model_step(model, id))) {
        return false;
    }
    const struct family *family = model_family(model, id, model->tasks[id].step);
    return family != NULL && family->failed;
}

static bool is_overlooking(const Model *model, TaskId id)
{
    const struct task *task = &model->tasks[id];
    return task->current != NULL &&
           step_overlooks(model->scenario, model->freedoms, task->pool,
                          &model->scenario->stages[task->stage], task->current) &&
           step_awaits_only_strangers(model, id);
}

static bool allows_spare(const Model *model, TaskId id)
{
    const Scenario *scenario = model->scenario;
    int pool = model->tasks[id].pool;
    if ((model->freedoms & FREEDOM_SPARE_THREAD) == 0 || model->tasks[id].status != TASK_RUNNING ||
        !pool_is_fork_join(scenario, pool) ||
        model->pools[pool].busy < model->pools[pool].threads ||
        !(step_would_park(model, id) || is_overlooking(model, id))) {
        return false;
    }
    int32_t waiting = 0;
    bool draws = false;
    for (TaskId other = 0; other < model->task_slots; other++) {
        const struct task *task = &model->tasks[other];
        if (other == id || (task->status == TASK_WAITING && task->pool == pool)) {
            waiting++;
            draws |= step_draws_spare(scenario, model->freedoms, pool,
                                      &scenario->stages[task->stage], task->current);
        }
    }
    return draws && waiting == model->pools[pool].threads;
}

static bool task_allows(const Model *model, struct move move)
{
    TaskId id = move.subject;
    enum task_status status = model->tasks[id].status;
    const struct step *step = model_step(model, id);
    switch (move.kind) {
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
    case MOVE_TAKE:
        return allows_take(model, id);
    case MOVE_STEAL:
        return allows_steal(model, id, move.stolen);
    case MOVE_YIELD:
        return allows_yield(model, id);
    case MOVE_FAIL_EARLY:
        return allows_early_failure(model, id);
    case MOVE_OVERLOOK:
        return status == TASK_RUNNING && is_overlooking(model, id);
    case MOVE_DRAW_SPARE:
        return allows_spare(model, id);
    case MOVE_STOP_SHORT:
        return status == TASK_RUNNING && step != NULL && model->tasks[id].repetition > 0 &&
               step_stops_short(model->freedoms, step);
    case MOVE_ARRIVE:
    case MOVE_RETIRE:
    case MOVE_LAG:
        break;
    }
    return false;
}

bool model_allows(const Model *model, struct move move)
{
    const Scenario *scenario = model->scenario;
    int32_t i = move.subject;
    if (move_is_of_task(move)) {
        return is_task(model, i) && task_allows(model, move);
    }
    if (move.kind == MOVE_ARRIVE) {
        return i >= 0 && i < scenario->load_count &&
               load_totals(model, i)->sent < load_totals(model, i)->limit &&
               load_totals(model, i)->active < scenario->loads[i].at_once;
    }
    if (i < 0 || i >= scenario->pool_count) {
        return false;
    }
    const struct pool_state *pool = &model->pools[i];
    return move.kind == MOVE_LAG ? pool_hands_off(model, i)
                                 : pool->threads > MAX(pool->busy, scenario->pools[i].spec.threads);
}

static void offer(const Model *model, GArray *moves, struct move move)
{
    if (model_allows(model, move)) {
        g_array_append_val(moves, move);
    }
}

static void offer_free_moves(const Model *model, GArray *moves, TaskId id)
{
    offer(model, moves, (struct move){MOVE_TAKE, .subject = id});
    offer(model, moves, (struct move){MOVE_YIELD, .subject = id});
    offer(model, moves, (struct move){MOVE_FAIL_EARLY, .subject = id});
    offer(model, moves, (struct move){MOVE_STOP_SHORT, .subject = id});
    offer(model, moves, (struct move){MOVE_OVERLOOK, .subject = id});
    offer(model, moves, (struct move){MOVE_DRAW_SPARE, .subject = id});
    int pool = model->tasks[id].pool;
    if (pool == SCENARIO_NONE || model->scenario->pools[pool].spec.on_wait != LG_ON_WAIT_HELP ||
        !step_is_unfinished_wait(model, id)) {
        return;
    }
    for (TaskId at = model->pools[pool].queue.first; at != NO_TASK; at = model->tasks[at].next) {
        offer(model, moves, (struct move){MOVE_STEAL, id, at});
    }
}

void model_list_moves(const Model *model, GArray *moves)
{
    g_array_set_size(moves, 0);
    for (int i = 0; i < model->scenario->load_count; i++) {
        offer(model, moves, (struct move){MOVE_ARRIVE, .subject = i});
    }
    for (TaskId id = 0; id < model->task_slots; id++) {
        for (enum move_kind kind = MOVE_STEP; kind <= MOVE_TIMEOUT; kind++) {
            offer(model, moves, (struct move){kind, .subject = id});
        }
        if (model->freedoms != FREEDOMS_NONE) {
            offer_free_moves(model, moves, id);
        }
    }
    for (int i = 0; i < model->scenario->pool_count; i++) {
        offer(model, moves, (struct move){MOVE_RETIRE, .subject = i});
        offer(model, moves, (struct move){MOVE_LAG, .subject = i});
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
    case MOVE_FAIL_EARLY:
        step_give_up(model, move.subject);
        break;
    case MOVE_RETIRE:
        model->pools[move.subject].threads--;
        break;
    case MOVE_LAG:
        model->pools[move.subject].none_ready = true;
        break;
    case MOVE_TAKE:
        pool_take(model, move.subject);
        break;
    case MOVE_STEAL:
        step_steal(model, move.subject, move.stolen);
        break;
    case MOVE_YIELD:
        pool_yield(model, move.subject);
        break;
    case MOVE_OVERLOOK:
        step_park(model, move.subject);
        break;
    case MOVE_DRAW_SPARE:
        step_park(model, move.subject);
        model->pools[model->tasks[move.subject].pool].threads++;
        break;
    case MOVE_STOP_SHORT:
        task_end_step(model, move.subject);
        break;
    }
}

static bool any_task_can_be_taken(const Model *model)
{
    for (int i = 0; model->freedoms != FREEDOMS_NONE && i < model->scenario->pool_count; i++) {
        if (pool_next_to_take(model, i) != NO_TASK) {
            return true;
        }
    }
    return false;
}

/* A pool whose threads all sleep in waits for its own tasks knows it, and gets them run. */
static bool any_overlooked_task_will_run(const Model *model)
{
    if ((model->freedoms & FREEDOM_OVERLOOKING) == 0) {
        return false;
    }
    enum {
        OVERLOOKS = 1,
        SEEMS_BUSY = 2
    };
    g_autofree uint8_t *pools = g_new0(uint8_t, model->scenario->pool_count + 1);
    for (TaskId id = 0; id < model->task_slots; id++) {
        const struct task *task = &model->tasks[id];
        if (task->pool != SCENARIO_NONE && task->status >= TASK_WAITING &&
            task->status <= TASK_SUBMITTING) {
            pools[task->pool] |= step_blocks_unseen(model->scenario, task->pool, task->current)
                                     ? SEEMS_BUSY
                                 : is_overlooking(model, id) ? OVERLOOKS
                                                             : 0;
        }
    }
    return memchr(pools, OVERLOOKS, model->scenario->pool_count) != NULL;
}

/* An arrival, a retirement, a steal, a spare thread and an early failure may never happen, so none
 * of them counts as a way out. */
enum verdict model_verdict(const Model *model)
{
    if (model->unfinished == 0 || model->movable > 0 || any_task_can_be_taken(model) ||
        any_overlooked_task_will_run(model)) {
        return VERDICT_SAFE;
    }
    return model->timed > 0 ? VERDICT_STALL : VERDICT_DEADLOCK;
}
