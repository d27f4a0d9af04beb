/* The part of a census that concerns loads, pools, permits and `once` stages. */
#include "census.h"

static void add_outcomes(Linear *linear, struct outcomes *total, const struct outcomes *part)
{
    linear_add(linear, &total->done, 1, part->done);
    linear_add(linear, &total->failed, 1, part->failed);
    linear_add(linear, &total->stopped, 1, part->stopped);
    linear_add(linear, &total->queued, 1, part->queued);
    linear_add(linear, &total->offered, 1, part->offered);
    linear_add(linear, &total->delayed, 1, part->delayed);
    linear_add(linear, &total->dropped, 1, part->dropped);
}

static Sum outcomes_unstarted(Linear *linear, const struct outcomes *outcomes)
{
    return linear_plus(linear, linear_plus(linear, outcomes->queued, outcomes->offered),
                       linear_plus(linear, outcomes->delayed, outcomes->dropped));
}

Sum outcomes_unfinished(Linear *linear, const struct outcomes *outcomes)
{
    return linear_plus(linear, outcomes->stopped, outcomes_unstarted(linear, outcomes));
}

Sum outcomes_made(Linear *linear, const struct outcomes *outcomes)
{
    return linear_plus(linear, linear_plus(linear, outcomes->done, outcomes->failed),
                       outcomes_unfinished(linear, outcomes));
}

static Sum count_if(const struct census *census, bool possible)
{
    return possible ? linear_count(census->linear) : NULL;
}

static void pass_through_pool(struct census *census, int pool, bool delayed,
                              struct outcomes *outcomes)
{
    const Scenario *scenario = census->scenario;
    const struct pool_spec *spec = &scenario->pools[pool].spec;
    struct pool_totals *totals = &census->pools[pool];
    Linear *linear = census->linear;
    outcomes->queued = count_if(census, delayed || spec->queue > 0 || pool == census->filling);
    outcomes->offered =
        count_if(census, submit_can_meet(scenario, pool, delayed, LG_WHEN_FULL_BLOCK));
    outcomes->dropped = count_if(census, submit_can_be_dropped(scenario, pool, delayed));
    linear_add(linear, &totals->queued, 1, outcomes->queued);
    linear_add(linear, &totals->offered, 1, outcomes->offered);
    linear_add(linear, &totals->overflowed, 1, outcomes->dropped);
    if (delayed) {
        /* Dropping a delayed task from an overfull queue lets a new task take its place. */
        linear_add(linear, &totals->over_bound, 1,
                   linear_plus(linear, outcomes->queued, outcomes->dropped));
    } else {
        linear_add(linear, &totals->submitted, 1, outcomes_made(linear, outcomes));
    }
}

struct outcomes census_birth(struct census *census, struct birth birth, bool delayed,
                             struct outcomes *total)
{
    Linear *linear = census->linear;
    const struct role *role = role_at(census->roles, birth.role);
    struct outcomes outcomes = {
        .done = linear_count(linear),
        .failed = linear_count(linear),
        .stopped = linear_count(linear),
        .delayed = count_if(census, delayed && census->moment == VERDICT_SAFE),
    };
    if (!birth.on_caller && role->pool != SCENARIO_NONE) {
        pass_through_pool(census, role->pool, delayed, &outcomes);
    }
    if (role->handed != SCENARIO_NONE) {
        linear_add(linear, &census->permits[role->handed].least, 1,
                   outcomes_unstarted(linear, &outcomes));
        linear_add(linear, &census->permits[role->handed].most, 1,
                   outcomes_unstarted(linear, &outcomes));
    }
    if (census->scenario->stages[role->stage].once) {
        add_outcomes(linear, &census->onces[role->stage].task, &outcomes);
    }
    add_outcomes(linear, &census->born[birth.role], &outcomes);
    add_outcomes(linear, total, &outcomes);
    const struct cohort cohort = {birth.on_caller ? SCENARIO_NONE : role->pool, outcomes};
    g_array_append_val(census->cohorts, cohort);
    return outcomes;
}

/* A request that is rejected, or that finds its `once` task made, leaves no trace. Returns those
 * that count toward `at_once`. */
static Sum count_requests(struct census *census, int index)
{
    Linear *linear = census->linear;
    const struct load *load = &census->scenario->loads[index];
    const struct births *births = &census->roles->loads[index];
    struct outcomes requests = {0};
    for (int i = 0; i < births->count; i++) {
        struct outcomes outcomes =
            census_birth(census, births->of[i], load->after.given, &requests);
        if (births->of[i].on_caller) {
            int pool = census->scenario->stages[load->stage].pool;
            linear_add(linear, &census->pools[pool].overflowed, 1,
                       outcomes_made(linear, &outcomes));
        }
    }
    linear_at_most(linear, outcomes_made(linear, &requests), census->arrived[index]);
    requests.dropped = NULL;
    return outcomes_unfinished(linear, &requests);
}

static void count_load(struct census *census, const struct load *load)
{
    Linear *linear = census->linear;
    Sum active = NULL;
    for (int replica = 1; replica <= load_copies(census->scenario, load); replica++) {
        linear_add(linear, &active, 1,
                   count_requests(census, lineage_index(&load->lineage, replica)));
    }
    if (load->at_once != LG_UNLIMITED) {
        linear_at_most(linear, active, linear_constant(linear, load->at_once));
    }
}

static void constrain_pool(struct census *census, int pool)
{
    Linear *linear = census->linear;
    const struct pool_spec *spec = &census->scenario->pools[pool].spec;
    const struct pool_totals *totals = &census->pools[pool];
    bool bounded = spec->queue != LG_UNLIMITED;
    Sum bound = linear_constant(linear, spec->queue);
    bool can_have_grown = bounded && !(pool == census->filling && census->is_at_core);
    Sum most_threads = linear_constant(linear, can_have_grown ? spec->max_threads : spec->threads);
    /* A census of any moment does not tell the suspended from the running. */
    bool is_exact = census->moment != VERDICT_SAFE || spec->on_wait != LG_ON_WAIT_SUSPEND;
    if (is_exact && !totals->adds_spares &&
        (!can_have_grown || spec->max_threads != LG_UNLIMITED)) {
        linear_at_most(linear, totals->busy, most_threads);
    }
    linear_if_any(linear, totals->thieves, linear_constant(linear, 1), totals->busy);
    linear_if_any(linear, totals->overlooking, linear_constant(linear, 1), totals->unseen);
    /* A pool that wakes late can be full while its threads are idle. */
    bool wakes_late = pool_wakes_late(census->scenario, census->freedoms, pool);
    if (pool == census->filling) {
        linear_at_most(linear, totals->overflowed, NULL);
        linear_at_most(linear, wakes_late ? NULL : most_threads, totals->busy);
        linear_at_most(linear, linear_constant(linear, spec->queue + INT64_C(1)), totals->queued);
        linear_at_most(linear, linear_constant(linear, 1), totals->submitted);
        /* Each thread above core was started for a task of its own, which is not in the queue. */
        int64_t grown = can_have_grown ? spec->max_threads - spec->threads : 0;
        linear_at_most(linear, linear_plus(linear, totals->queued, linear_constant(linear, grown)),
                       linear_plus(linear, totals->submitted, totals->over_bound));
        return;
    }
    if (bounded) {
        linear_at_most(linear, totals->queued, linear_plus(linear, bound, totals->over_bound));
        linear_if_any(linear, totals->offered, bound, totals->queued);
    }
    /* Where taking a task is a move, only a frozen state is sure to have no such move left. Idle
     * threads above core may have retired in place of making it. */
    bool takes_by_move = pool_takes_by_move(census->scenario, census->freedoms, pool);
    if (!takes_by_move || census->moment != VERDICT_SAFE) {
        Sum core = linear_constant(linear, spec->threads);
        linear_if_any(linear, totals->queued, core, totals->busy);
        linear_if_any(linear, totals->offered, takes_by_move ? core : most_threads, totals->busy);
    }
}

static void constrain_permit(struct census *census, int permit)
{
    const struct permit_totals *totals = &census->permits[permit];
    Sum size = linear_constant(census->linear, census->scenario->permits[permit].size);
    linear_at_most(census->linear, totals->least, size);
    if (!census->has_peers || census->scenario->permits[permit].lineage.replica > 0) {
        linear_if_any(census->linear, totals->waiters, size, totals->most);
    }
}

static void constrain_once(struct census *census, const struct once_totals *once)
{
    Linear *linear = census->linear;
    Sum one = linear_constant(linear, 1);
    struct outcomes out_of_reach = once->task;
    out_of_reach.queued = NULL;
    linear_at_most(linear, outcomes_made(linear, &once->task), one);
    linear_if_any(linear, once->waiters.all, one, outcomes_unfinished(linear, &once->task));
    linear_if_any(linear, once->waiters.helping, one, outcomes_unfinished(linear, &out_of_reach));
    linear_at_most(linear, once->waiters.hosting, once->task.stopped);
    linear_if_any(linear, once->waiters.failed, one, once->task.failed);
    linear_if_any(linear, once->passed, one, once->task.done);
}

static void allocate_totals(struct census *census)
{
    const Scenario *scenario = census->scenario;
    census->cohorts = g_array_new(FALSE, FALSE, sizeof(struct cohort));
    census->born = g_new0(struct outcomes, census->roles->all->len);
    census->pools = g_new0(struct pool_totals, scenario->pool_count + 1);
    census->permits = g_new0(struct permit_totals, scenario->permit_count + 1);
    census->onces = g_new0(struct once_totals, scenario->stage_count);
    census->steps = g_new(struct step_totals *, scenario->stage_count);
    for (int s = 0; s < scenario->stage_count; s++) {
        census->steps[s] = g_new0(struct step_totals, scenario->stages[s].step_count + 1);
    }
}

void census_clear(struct census *census)
{
    for (int s = 0; s < census->scenario->stage_count; s++) {
        g_free(census->steps[s]);
    }
    g_free(census->steps);
    g_free(census->onces);
    g_free(census->permits);
    g_free(census->pools);
    g_free(census->born);
    g_array_unref(census->cohorts);
}

bool census_take(struct census *census)
{
    const Scenario *scenario = census->scenario;
    allocate_totals(census);
    for (int i = 0; i < scenario->written_loads; i++) {
        count_load(census, &scenario->loads[i]);
    }
    for (guint r = 0; r < census->roles->all->len; r++) {
        if (linear_is_full(census->linear)) {
            return false;
        }
        census_role(census, (int)r);
    }
    /* Births added to these totals and each role's walk subtracted from them, so they must balance.
     */
    for (guint r = 0; r < census->roles->all->len; r++) {
        linear_equal(census->linear, census->born[r].done, NULL);
        linear_equal(census->linear, census->born[r].failed, NULL);
        linear_equal(census->linear, census->born[r].stopped, NULL);
    }
    for (int i = 0; i < scenario->pool_count; i++) {
        constrain_pool(census, i);
    }
    for (int i = 0; i < scenario->permit_count; i++) {
        constrain_permit(census, i);
    }
    for (int s = 0; s < scenario->stage_count; s++) {
        if (scenario->stages[s].once) {
            constrain_once(census, &census->onces[s]);
        }
    }
    return true;
}
