/* What a frozen state implies about earlier moments of its run. */
#include "history.h"

static const struct cohort *cohort_at(const struct census *census, guint index)
{
    return &g_array_index(census->cohorts, struct cohort, index);
}

/* A task that had ended by the earlier moment has also ended in the frozen state. */
static void link_to_frozen(const struct census *earlier, const struct census *frozen)
{
    Linear *linear = frozen->linear;
    for (guint i = 0; i < frozen->cohorts->len; i++) {
        const struct outcomes *then = &cohort_at(earlier, i)->outcomes;
        const struct outcomes *now = &cohort_at(frozen, i)->outcomes;
        linear_at_most(linear, then->done, now->done);
        linear_at_most(linear, then->failed, now->failed);
    }
}

static struct census earlier_moment(const struct census *frozen, int filling)
{
    return (struct census){
        .linear = frozen->linear,
        .roles = frozen->roles,
        .scenario = frozen->scenario,
        .freedoms = frozen->freedoms,
        .moment = VERDICT_SAFE,
        .filling = filling,
        .arrived = frozen->arrived,
        .has_peers = frozen->has_peers,
    };
}

/* If `evidence` is above zero, the run passed through the earlier moment. */
static void require_moment(struct census *earlier, const struct census *frozen, Sum evidence)
{
    linear_assume(frozen->linear, linear_positive(frozen->linear, evidence));
    if (census_take(earlier)) {
        link_to_frozen(earlier, frozen);
    }
    linear_assume(frozen->linear, NULL);
    census_clear(earlier);
}

void history_first_overflow(const struct census *frozen, int pool)
{
    struct census earlier = earlier_moment(frozen, pool);
    require_moment(&earlier, frozen, frozen->pools[pool].overflowed);
}

Sum threads_above_core(const struct census *frozen, int pool)
{
    int64_t core = frozen->scenario->pools[pool].spec.threads;
    return linear_plus(frozen->linear, frozen->pools[pool].busy,
                       linear_constant(frozen->linear, -core));
}

void history_first_growth(const struct census *frozen, int pool)
{
    struct census earlier = earlier_moment(frozen, pool);
    earlier.is_at_core = true;
    require_moment(&earlier, frozen, threads_above_core(frozen, pool));
}

bool pool_keeps_order(const struct census *frozen, int pool)
{
    const struct pool_spec *spec = &frozen->scenario->pools[pool].spec;
    if (pool_has_no_order(frozen->scenario, frozen->freedoms, pool)) {
        return false;
    }
    /* A new thread takes the new task, not the head of the queue. */
    bool is_bounded = spec->queue != LG_UNLIMITED;
    return spec->on_wait != LG_ON_WAIT_HELP &&
           !(is_bounded &&
             (spec->max_threads > spec->threads || spec->when_full == LG_WHEN_FULL_DISCARD_OLDEST));
}

static Sum started(Linear *linear, const struct outcomes *outcomes)
{
    return linear_plus(linear, outcomes->stopped,
                       linear_plus(linear, outcomes->done, outcomes->failed));
}

static void link_starts(const struct census *earlier, const struct census *frozen, int pool)
{
    Linear *linear = frozen->linear;
    for (guint i = 0; i < frozen->cohorts->len; i++) {
        const struct outcomes *then = &cohort_at(earlier, i)->outcomes;
        const struct outcomes *now = &cohort_at(frozen, i)->outcomes;
        linear_at_most(linear, outcomes_made(linear, then), outcomes_made(linear, now));
        if (cohort_at(frozen, i)->pool == pool) {
            linear_equal(linear, linear_plus(linear, started(linear, then), then->queued),
                         started(linear, now));
        }
    }
}

void history_last_start(const struct census *frozen, int pool)
{
    struct census earlier = earlier_moment(frozen, SCENARIO_NONE);
    linear_assume(frozen->linear, linear_positive(frozen->linear, frozen->pools[pool].queued));
    if (census_take(&earlier)) {
        link_to_frozen(&earlier, frozen);
        link_starts(&earlier, frozen, pool);
    }
    linear_assume(frozen->linear, NULL);
    census_clear(&earlier);
}
