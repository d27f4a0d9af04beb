/* Finds where a schedule takes the freedoms that it relies on. */
#include "freedom_uses.h"

/* How clearly the next move shows a freedom at work. */
enum evidence {
    EVIDENCE_NONE,
    EVIDENCE_WEAK, /* the freedom applies there */
    EVIDENCE_STRONG,
};

struct sighting {
    enum evidence evidence;
    struct freedom_use use;
};

static struct sighting sight_late_wake(const Model *model)
{
    struct sighting best = {EVIDENCE_NONE, {FREEDOM_LATE_WAKE, .pool = SCENARIO_NONE}};
    for (int i = 0; i < model->scenario->pool_count; i++) {
        const struct pool_state *pool = &model->pools[i];
        int32_t bound = model->scenario->pools[i].spec.queue;
        bool is_full = pool->none_ready || (bound > 0 && pool->queue.length >= bound);
        bool lingers = pool->wakes_late && pool->busy < pool->threads &&
                       (is_full || pool->queue.length + pool->offered.length > 0);
        enum evidence evidence = !lingers  ? EVIDENCE_NONE
                                 : is_full ? EVIDENCE_STRONG
                                           : EVIDENCE_WEAK;
        if (evidence > best.evidence) {
            best.evidence = evidence;
            best.use.pool = i;
        }
    }
    return best;
}

static struct sighting sight(const Model *model, struct move move, enum freedom freedom)
{
    if (freedom == FREEDOM_LATE_WAKE) {
        return sight_late_wake(model);
    }
    struct sighting sighting = {EVIDENCE_NONE, {freedom, .pool = SCENARIO_NONE}};
    if (!move_is_of_task(move)) {
        return sighting;
    }
    const struct task *task = &model->tasks[move.subject];
    sighting.use = (struct freedom_use){freedom, task->pool, &model->scenario->stages[task->stage],
                                        model_step(model, move.subject)};
    if (freedom != FREEDOM_ANY_ORDER) {
        sighting.evidence = move_freedom(move) == freedom ? EVIDENCE_STRONG : EVIDENCE_NONE;
    } else if (task->pool != SCENARIO_NONE && model->pools[task->pool].has_no_order) {
        bool overtakes =
            move.kind == MOVE_TAKE && model->pools[task->pool].queue.first != move.subject;
        sighting.evidence = overtakes ? EVIDENCE_STRONG : EVIDENCE_WEAK;
    }
    return sighting;
}

static struct sighting find_use(const Scenario *scenario, const CheckResult *result,
                                enum freedom freedom)
{
    g_autoptr(Model) model = model_create_with(scenario, result->freedoms);
    struct sighting best = {.evidence = EVIDENCE_NONE};
    for (guint i = 0; i < result->schedule->len && best.evidence < EVIDENCE_STRONG; i++) {
        struct move move = g_array_index(result->schedule, struct move, i);
        struct sighting sighting = sight(model, move, freedom);
        best = sighting.evidence > best.evidence ? sighting : best;
        model_apply(model, move);
    }
    return best;
}

GArray *freedom_uses_find(const Scenario *scenario, const CheckResult *result)
{
    GArray *uses = g_array_new(FALSE, FALSE, sizeof(struct freedom_use));
    /* Late wake comes last, since it often only lets fewer requests do what another freedom does.
     */
    for (Freedoms one = FREEDOM_LAST; one > 0; one /= 2) {
        struct sighting found = {.evidence = EVIDENCE_NONE};
        if ((result->freedoms & one) != 0) {
            found = find_use(scenario, result, (enum freedom)one);
        }
        if (found.evidence != EVIDENCE_NONE) {
            g_array_append_val(uses, found.use);
        }
    }
    return uses;
}
