/* Checks and simulates one design. */
#include "studies/compare.h"

const char *const compare_default_designs[] = {
    "shared-pool",  "bigger-pool",     "timed-wait", "per-stage-pools",
    "inline-fetch", "virtual-threads", NULL,
};

/* Five threads can fetch 3.33 pages a second, so this is 90% of what a sound design can serve. */
const char *const compare_default_settings[] = {"load.0.rate=3/s", "load.0.requests=10000", NULL};

Contender *contender_create(const Scenario *scenario, const struct simulate_options *options,
                            GError **error)
{
    Contender *contender = g_new0(Contender, 1);
    contender->scenario = scenario;
    contender->simulation = simulate(scenario, options, error);
    if (contender->simulation == NULL) {
        contender_destroy(contender);
        return NULL;
    }
    g_autoptr(Scenario) loaded = scenario_as_simulated(scenario, options);
    contender->check = check_scenario(loaded, NULL);
    for (int i = 0; i < scenario->pool_count; i++) {
        contender->threads += contender->simulation->pools[i].size.peak;
    }
    return contender;
}

void contender_destroy(Contender *contender)
{
    check_result_destroy(contender->check);
    simulation_destroy(contender->simulation);
    g_free(contender);
}

int64_t contender_margin(const Contender *contender)
{
    const CheckResult *check = contender->check;
    if (check->stall.at_least != CHECK_NEVER) {
        return check->stall.at_least - 1;
    }
    /* With several loads, the proof may not reach past their stated requests. */
    return check->any_load ? CHECK_NEVER : stated_requests(contender->scenario);
}
