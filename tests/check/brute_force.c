/* Tries every move in every state. Two states are the same only if their slots are, so no two
 * tasks are ever taken for each other. */
#include "brute_force.h"

static void put(GString *key, int32_t number)
{
    g_string_append_c(key, (char)('1' + number));
}

static void put_list(GString *key, const Model *model, const struct task_list *list)
{
    put(key, list->length);
    for (TaskId id = list->first; id != NO_TASK; id = model->tasks[id].next) {
        put(key, id);
    }
}

static void put_task(GString *key, const Model *model, TaskId id)
{
    const struct task *task = &model->tasks[id];
    const int32_t fields[] = {id,         (int32_t)task->status,  task->stage,
                              task->step, task->repetition,       task->pool,
                              task->load, task->failed,           task->suspended,
                              task->host, model_parent(model, id)};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        put(key, fields[i]);
    }
    for (int32_t at = task->holding; at >= 0; at = model->holdings[at].earlier) {
        put(key, model->holdings[at].permit);
        put(key, model->holdings[at].count);
    }
    put(key, -1);
    if ((model->freedoms & FREEDOM_OVERLOOKING) != 0) {
        put(key, task->status == TASK_QUEUED && task->origin != NULL && task->origin->after.given);
        for (int s = 0; s < model->scenario->stage_count; s++) {
            put(key, model->scenario->stages[s].once && model->stages[s].maker == task->serial);
        }
    }
    for (int i = 0; i < model->scenario->stages[task->stage].step_count; i++) {
        const struct family *family = model_family(model, id, i);
        put(key, family != NULL ? 2 * family->unfinished + family->failed : -1);
    }
}

static char *key_of(const Model *model)
{
    const Scenario *scenario = model->scenario;
    GString *key = g_string_new(NULL);
    for (int i = 0; i < scenario->pool_count; i++) {
        put(key, model->pools[i].threads);
        put(key, model->pools[i].none_ready);
        put_list(key, model, &model->pools[i].queue);
        put_list(key, model, &model->pools[i].offered);
    }
    for (int i = 0; i < scenario->permit_count; i++) {
        put(key, model->permits[i].free);
        put_list(key, model, &model->permits[i].waiters);
    }
    for (int i = 0; i < scenario->stage_count; i++) {
        put_list(key, model, &model->stages[i].waiters);
    }
    for (int i = 0; i < scenario->load_count; i++) {
        put(key, (int32_t)model->loads[i].arrived);
    }
    for (TaskId id = 0; id < model->task_slots; id++) {
        if (model->tasks[id].status != TASK_UNUSED) {
            put_task(key, model, id);
        }
    }
    return g_string_free(key, FALSE);
}

struct visit {
    GHashTable *seen;
    guint max_states;
    struct fewest fewest;
};

static void visit_from(struct visit *visit, const Model *model, int64_t requests)
{
    if (g_hash_table_size(visit->seen) > visit->max_states ||
        !g_hash_table_add(visit->seen, key_of(model))) {
        return;
    }
    if (model_verdict(model) >= VERDICT_STALL) {
        visit->fewest.stall = MIN(visit->fewest.stall, requests);
    }
    if (model_verdict(model) == VERDICT_DEADLOCK) {
        visit->fewest.deadlock = MIN(visit->fewest.deadlock, requests);
    }
    g_autoptr(GArray) moves = g_array_new(FALSE, FALSE, sizeof(struct move));
    g_autoptr(Model) next = model_create_with(model->scenario, model->freedoms);
    model_list_moves(model, moves);
    for (guint i = 0; i < moves->len; i++) {
        struct move move = g_array_index(moves, struct move, i);
        model_assign(next, model);
        model_apply(next, move);
        visit_from(visit, next, requests + (move.kind == MOVE_ARRIVE));
    }
}

bool brute_force(const Scenario *scenario, Freedoms freedoms, guint max_states,
                 struct fewest *fewest)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(Model) start = model_create_with(scenario, freedoms);
    struct visit visit = {seen, max_states, {CHECK_NEVER, CHECK_NEVER}};
    visit_from(&visit, start, 0);
    *fewest = visit.fewest;
    return g_hash_table_size(seen) <= max_states;
}
