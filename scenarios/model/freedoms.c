/* Where each freedom applies. */
#include "model/freedoms.h"

bool pool_wakes_late(const Scenario *scenario, Freedoms freedoms, int pool)
{
    if ((freedoms & FREEDOM_LATE_WAKE) == 0 || pool == SCENARIO_NONE ||
        scenario->pools[pool].instant_wake) {
        return false;
    }
    /* In a plain pool whose queue cannot fill, a task that lingers in the queue is no different
     * from one that is slow to take its first step. */
    const struct pool_spec *spec = &scenario->pools[pool].spec;
    return spec->queue != LG_UNLIMITED || spec->on_wait != LG_ON_WAIT_BLOCK ||
           freedoms == FREEDOMS_WITH_NO_SHORT_CUT;
}

bool pool_has_no_order(const Scenario *scenario, Freedoms freedoms, int pool)
{
    return (freedoms & FREEDOM_ANY_ORDER) != 0 && pool != SCENARIO_NONE &&
           scenario->pools[pool].spec.on_wait != LG_ON_WAIT_BLOCK;
}

bool pool_takes_by_move(const Scenario *scenario, Freedoms freedoms, int pool)
{
    return pool_wakes_late(scenario, freedoms, pool) || pool_has_no_order(scenario, freedoms, pool);
}

bool pool_steals(const Scenario *scenario, Freedoms freedoms, int pool)
{
    return (freedoms & FREEDOM_STEALING) != 0 && pool_is_fork_join(scenario, pool);
}

static bool has_pinned_step(const struct stage *stage)
{
    for (int i = 0; i < stage->step_count; i++) {
        if (stage->steps[i].pinned) {
            return true;
        }
    }
    return false;
}

bool stage_yields(const Scenario *scenario, Freedoms freedoms, int pool, int stage)
{
    return (freedoms & FREEDOM_YIELDING) != 0 && pool_has_carriers(scenario, pool) &&
           !has_pinned_step(&scenario->stages[stage]);
}

bool stage_is_in_monitor(const struct stage *stage, int index)
{
    for (int i = 0; i < index; i++) {
        if (stage->steps[i].pinned && step_acquires(&stage->steps[i])) {
            return true;
        }
    }
    return false;
}

static bool takes_locks_unpinned(const Scenario *scenario, const struct stage *stage, int index)
{
    if (index < 0 || index >= stage->step_count) {
        return false;
    }
    const struct step *step = &stage->steps[index];
    int target = step_submits(step) ? scenario->stages[step->stage].pool : SCENARIO_NONE;
    return target != SCENARIO_NONE && scenario->pools[target].spec.on_wait == LG_ON_WAIT_BLOCK &&
           step->chance > 0 && !step->pinned && !stage_is_in_monitor(stage, index);
}

bool stage_yields_in_submit(const Scenario *scenario, Freedoms freedoms, int pool,
                            const struct stage *stage, int index)
{
    return (freedoms & FREEDOM_YIELDING) != 0 && pool_has_carriers(scenario, pool) &&
           (takes_locks_unpinned(scenario, stage, index) ||
            takes_locks_unpinned(scenario, stage, index - 1));
}

bool step_fails_early(Freedoms freedoms, const struct step *step)
{
    return (freedoms & FREEDOM_EARLY_FAILURE) != 0 && step_awaits_children(step) && !step->all;
}

/* A step with a chance can already leave out any repetition. */
bool step_stops_short(Freedoms freedoms, const struct step *step)
{
    return (freedoms & FREEDOM_FEWER) != 0 && step_submits(step) && step->count > 1 &&
           step->permit == SCENARIO_NONE && step->chance == 1;
}

/* Whether some thread other than the waiter's may be the one that queues an awaited task. */
static bool comes_from_elsewhere(const Scenario *scenario, const struct stage *stage,
                                 const struct step *wait)
{
    bool is_delayed = false;
    for (const struct step *before = stage->steps; before < wait; before++) {
        is_delayed |= before->stage == wait->stage && before->after.given;
    }
    return is_delayed || scenario->stages[wait->stage].once;
}

bool step_overlooks(const Scenario *scenario, Freedoms freedoms, int pool,
                    const struct stage *stage, const struct step *step)
{
    return (freedoms & FREEDOM_OVERLOOKING) != 0 && pool_is_fork_join(scenario, pool) &&
           !step->timeout.given && !step_blocks_unseen(scenario, pool, step) &&
           comes_from_elsewhere(scenario, stage, step);
}

bool step_draws_spare(const Scenario *scenario, Freedoms freedoms, int pool,
                      const struct stage *stage, const struct step *step)
{
    /* Only ForkJoinPool does this, and its queue has no bound. */
    return (freedoms & FREEDOM_SPARE_THREAD) != 0 && pool_is_fork_join(scenario, pool) &&
           scenario->pools[pool].spec.queue == LG_UNLIMITED && step_awaits_children(step) &&
           (step_blocks_unseen(scenario, pool, step) ||
            comes_from_elsewhere(scenario, stage, step));
}

bool step_blocks_unseen(const Scenario *scenario, int pool, const struct step *step)
{
    return !step_awaits_children(step) || scenario->stages[step->stage].pool != pool;
}

/* Whether a task can have more than one child that the wait at `index` is for. */
static bool awaits_several(const struct stage *stage, int index)
{
    int64_t children = 0;
    for (int i = 0; i < index; i++) {
        const struct step *step = &stage->steps[i];
        children +=
            step_submits(step) && step->stage == stage->steps[index].stage ? step->count : 0;
    }
    return children > 1;
}

/* Whether the step can fail its task, other than by passing on another task's failure. */
static bool can_start_failure(const Scenario *scenario, const struct step *step)
{
    int pool = step_submits(step) ? scenario->stages[step->stage].pool : SCENARIO_NONE;
    return step_fails(step) || step->timeout.given ||
           (pool != SCENARIO_NONE && scenario->pools[pool].spec.queue != LG_UNLIMITED);
}

static bool draws_spare_in_some_pool(const Scenario *scenario, const struct stage *stage,
                                     const struct step *step)
{
    for (int pool = 0; pool < scenario->pool_count; pool++) {
        if (step_draws_spare(scenario, FREEDOMS_ALL, pool, stage, step)) {
            return true;
        }
    }
    return false;
}

Freedoms scenario_freedoms(const Scenario *scenario)
{
    Freedoms freedoms = FREEDOMS_NONE;
    for (int i = 0; i < scenario->pool_count; i++) {
        freedoms |= pool_wakes_late(scenario, FREEDOMS_ALL, i) ? FREEDOM_LATE_WAKE : 0;
        freedoms |= pool_has_no_order(scenario, FREEDOMS_ALL, i) ? FREEDOM_ANY_ORDER : 0;
        freedoms |= pool_is_fork_join(scenario, i) ? FREEDOM_STEALING : 0;
        freedoms |= pool_has_carriers(scenario, i) ? FREEDOM_YIELDING : 0;
    }
    bool can_fail = false;
    for (int s = 0; s < scenario->stage_count; s++) {
        const struct stage *stage = &scenario->stages[s];
        for (int i = 0; i < stage->step_count; i++) {
            const struct step *step = &stage->steps[i];
            bool can_leave_some = step_fails_early(FREEDOMS_ALL, step) && awaits_several(stage, i);
            freedoms |= can_leave_some ? FREEDOM_EARLY_FAILURE : 0;
            freedoms |= step_stops_short(FREEDOMS_ALL, step) ? FREEDOM_FEWER : 0;
            int target =
                step_awaits_children(step) ? scenario->stages[step->stage].pool : SCENARIO_NONE;
            freedoms |= step_overlooks(scenario, FREEDOMS_ALL, target, stage, step)
                            ? FREEDOM_OVERLOOKING
                            : 0;
            freedoms |= draws_spare_in_some_pool(scenario, stage, step) ? FREEDOM_SPARE_THREAD : 0;
            can_fail |= can_start_failure(scenario, step);
        }
    }
    return can_fail ? freedoms : freedoms & ~(Freedoms)FREEDOM_EARLY_FAILURE;
}
