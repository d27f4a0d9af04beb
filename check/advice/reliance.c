/* Finds what a `safe` leans on, by checking the design without it. */
#include "reliance.h"

#include "proof/roles.h"

#define EVERY_POOL SCENARIO_NONE
#define MAX_POOLS_TRIED_ALONE 4

static bool turns_tasks_away(const Scenario *scenario, int pool)
{
    return submit_can_meet(scenario, pool, false, LG_WHEN_FULL_ABORT) ||
           submit_can_be_dropped(scenario, pool, false);
}

static bool stays_at_core(const Scenario *scenario, int pool)
{
    const struct pool_spec *spec = &scenario->pools[pool].spec;
    return spec->queue == LG_UNLIMITED && spec->max_threads > spec->threads;
}

void accept_every_task(Scenario *scenario)
{
    for (int i = 0; i < scenario->pool_count; i++) {
        if (turns_tasks_away(scenario, i)) {
            scenario->pools[i].spec.queue = LG_UNLIMITED;
        }
    }
}

struct experiment {
    Checker *checker;
    const Scenario *scenario;
    const CheckResult *result;
    struct efforts efforts;
    bool (*applies)(const Scenario *scenario, int pool);
};

/* Checks the design with an unlimited queue in the pools that the experiment is about, or in the
 * one whose original is `only`. With `at_maximum` they also have all their threads. */
static struct reliance try_without(const struct experiment *experiment, int only, bool at_maximum)
{
    const Scenario *scenario = experiment->scenario;
    g_autoptr(Scenario) changed = scenario_copy(scenario);
    for (int i = 0; i < scenario->pool_count; i++) {
        struct pool_spec *spec = &changed->pools[i].spec;
        if (experiment->applies(scenario, i) &&
            (only == EVERY_POOL || only == scenario->pools[i].lineage.original)) {
            spec->queue = LG_UNLIMITED;
            spec->threads = at_maximum ? MIN(spec->max_threads, POOL_SPEC_MAX_SIZE) : spec->threads;
        }
    }
    const CheckResult *with = experiment->result;
    int64_t proved_below = with->any_load                ? CHECK_NEVER
                           : scenario->written_loads > 1 ? 1
                                                         : with->stall.at_least;
    struct efforts efforts = experiment->efforts;
    efforts.enough = proved_below;
    g_autoptr(CheckResult) without = checker_run(experiment->checker, changed, efforts);
    if (without->schedule != NULL) {
        return (struct reliance){true, true, .requests = without->stall.at_most};
    }
    return (struct reliance){without->worse_at < proved_below, false,
                             .requests = without->worse_at};
}

/* A pool that fills also grows. If either its core or its maximum is safe with every task
 * accepted, then it is not rejections that keep it safe. */
static struct reliance try_pools(const struct experiment *experiment, int only)
{
    struct reliance reliance = try_without(experiment, only, true);
    bool can_grow = false;
    for (int i = 0; i < experiment->scenario->pool_count; i++) {
        const struct pool_spec *spec = &experiment->scenario->pools[i].spec;
        can_grow |= spec->queue != LG_UNLIMITED && spec->max_threads > spec->threads;
    }
    if (reliance.holds && can_grow && experiment->applies == turns_tasks_away) {
        struct reliance at_core = try_without(experiment, only, false);
        reliance.holds = at_core.holds;
        reliance.at_stated_load &= at_core.at_stated_load;
        reliance.requests = MAX(reliance.requests, at_core.requests);
    }
    return reliance.holds ? reliance : (struct reliance){0};
}

static struct reliance find_reliance(const struct experiment *experiment)
{
    const Scenario *scenario = experiment->scenario;
    int pools[SCENARIO_MAX_POOLS];
    int count = 0;
    for (int i = 0; i < scenario->pool_count && scenario->pools[i].lineage.original == i; i++) {
        if (experiment->applies(scenario, i)) {
            pools[count++] = i;
        }
    }
    struct reliance together = count > 0 ? try_pools(experiment, EVERY_POOL) : (struct reliance){0};
    for (int i = 0; together.holds && i < MIN(count, MAX_POOLS_TRIED_ALONE); i++) {
        struct reliance alone = count > 1 ? try_pools(experiment, pools[i]) : together;
        if (alone.holds && alone.at_stated_load == together.at_stated_load) {
            g_strlcpy(alone.pool, scenario->pools[pools[i]].lineage.key, sizeof alone.pool);
            return alone;
        }
    }
    return together;
}

void reliances_find(Checker *checker, const Scenario *scenario, const CheckResult *result,
                    struct efforts efforts, struct reliance reliances[RELIANCE_KINDS])
{
    struct experiment experiment = {checker, scenario, result, efforts, turns_tasks_away};
    reliances[RELIES_ON_TURNING_AWAY] = find_reliance(&experiment);
    experiment.applies = stays_at_core;
    reliances[RELIES_ON_CORE_SIZE] = find_reliance(&experiment);
}
