/* The main loop: go to the next instant at which something happens, and let all of it happen. */
#include "engine.h"

#include "base/error.h"

/* 95 years, which leaves room to add any one draw. */
#define LATEST_NS (3 * DRAW_LONGEST_NS)

static void stop_load_if_due(struct engine *engine)
{
    int32_t most_tasks = SIMULATE_MAX_TASKS;
    bool has_frozen = engine->result->verdict == VERDICT_DEADLOCK;
    if (has_frozen) {
        most_tasks = engine->options->stops_at_freeze ? 0 : SIMULATE_FROZEN_TASKS;
    }
    if (engine->model->unfinished >= most_tasks && sources_stop(engine)) {
        engine->result->ending = has_frozen ? ENDING_FROZEN : ENDING_OVERLOADED;
    }
}

/* A simulation lasts as long as it was asked to, even if its last task ends earlier. */
static int64_t least_end_ns(const struct engine *engine)
{
    bool is_complete = engine->result->ending == ENDING_COMPLETE;
    return MAX(engine->now_ns, is_complete ? engine->options->duration_ns : 0);
}

/* Returns false at the end, which does not wait for idle threads to retire. */
static bool play_instant(struct engine *engine)
{
    const Model *model = engine->model;
    int64_t arrival_ns = sources_next_ns(engine);
    int64_t timer_ns = timers_next_ns(&engine->timers);
    if (arrival_ns == INT64_MAX && model->movable + model->timed == 0 &&
        timer_ns > least_end_ns(engine)) {
        return false;
    }
    engine->now_ns = MIN(arrival_ns, timer_ns);
    if (engine->now_ns > LATEST_NS) {
        return error_set(&engine->error, "%s: this would take more than 95 years; use --for",
                         engine->scenario->file);
    }
    timeline_reach(&engine->result->timeline, engine->now_ns, model->unfinished);
    /* Work that ends now makes room before a request that arrives now looks for it. */
    if (timer_ns <= arrival_ns) {
        clock_fire(engine);
    } else {
        sources_send_due(engine);
    }
    clock_settle(engine);
    if (engine->error != NULL) {
        return false;
    }
    freeze_watch(engine);
    stop_load_if_due(engine);
    return true;
}

/* The hot loop, with all that it calls inlined. */
__attribute__((flatten)) static void play(struct engine *engine)
{
    while (play_instant(engine)) {
    }
}

Simulation *simulate(const Scenario *scenario, const struct simulate_options *options,
                     GError **error)
{
    g_autoptr(Scenario) timed = probes_timed(scenario, error);
    if (timed == NULL || !sources_check(scenario, options, error)) {
        return NULL;
    }
    g_autoptr(Model) model = model_create(timed);
    g_autoptr(Simulation) result = g_new(Simulation, 1);
    *result = (Simulation){.scenario = scenario, .seed = options->seed, .trouble_ns = -1};
    struct engine engine = {
        .scenario = timed, .options = options, .result = result, .model = model};
    freeze_start(&engine);
    clock_start(&engine);
    sources_start(&engine);
    figures_start(&engine);

    play(&engine);
    engine.now_ns = least_end_ns(&engine);
    figures_finish(&engine);

    clock_clear(&engine);
    waits_destroy(engine.waits);
    g_free(engine.sources);
    g_free(engine.pools);
    g_free(engine.permits);
    if (engine.error != NULL) {
        g_propagate_error(error, engine.error);
        return NULL;
    }
    return g_steal_pointer(&result);
}

void simulation_destroy(Simulation *simulation)
{
    if (simulation != NULL) {
        latencies_destroy(simulation->latencies);
        g_free(simulation->report);
        g_free(simulation->pools);
        g_free(simulation->permits);
        g_free(simulation);
    }
}
