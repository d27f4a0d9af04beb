/* The load: when each request arrives, and at which replica. */
#include "engine.h"

#include "base/duration.h"
#include "base/error.h"

#define NS_PER_HOUR (3600 * NS_PER_S)
/* About an hour of work. More is almost surely a slip in a unit. */
#define MAX_EXPECTED_REQUESTS 2e10

static bool is_endless(const struct load *load, const struct simulate_options *options)
{
    return options->duration_ns > 0 && load_is_paced(load);
}

Scenario *scenario_as_simulated(const Scenario *scenario, const struct simulate_options *options)
{
    Scenario *copy = scenario_copy(scenario);
    for (int i = 0; i < copy->load_count; i++) {
        if (is_endless(&copy->loads[i], options)) {
            copy->loads[i].requests = SCENARIO_MAX_REQUESTS;
        }
    }
    return copy;
}

/* Roughly, and leaving out peaks. */
static double expected_requests(const struct load *load, int64_t duration_ns)
{
    const struct span *every = &load->every;
    int64_t typical_ns = every->scale_ns + (every->min_ns + every->max_ns) / 2;
    return (double)duration_ns *
           (every->given ? 1.0 / (double)MAX(typical_ns, 1) : load->rate_per_s / NS_PER_S);
}

bool sources_check(const Scenario *scenario, const struct simulate_options *options, GError **error)
{
    if (!check_bursts_fit(scenario, SIMULATE_MAX_TASKS, "simulation", error)) {
        return false;
    }
    double expected = 0;
    for (int i = 0; i < scenario->written_loads; i++) {
        expected += expected_requests(&scenario->loads[i], options->duration_ns);
    }
    if (options->duration_ns > 0 && expected == 0) {
        return error_set(error,
                         "%s: --for needs a load with a 'rate' or an 'every'; add one, or try "
                         "--rate 100000/d",
                         scenario->file);
    }
    return expected <= MAX_EXPECTED_REQUESTS ||
           error_set(error, "%s: that is about %.0f requests, and the limit is %.0f; shorten --for",
                     scenario->file, expected, MAX_EXPECTED_REQUESTS);
}

void sources_start(struct engine *engine)
{
    const Scenario *scenario = engine->scenario;
    engine->closing_ns =
        engine->options->duration_ns > 0 ? engine->options->duration_ns : INT64_MAX;
    engine->sources = sources_create(scenario, (struct draws){engine->options->seed, 1});
    for (int i = 0; i < scenario->written_loads; i++) {
        if (is_endless(&scenario->loads[i], engine->options)) {
            engine->model->loads[i].limit = INT64_MAX;
        }
    }
}

static bool may_arrive(const struct engine *engine, int index)
{
    return engine->now_ns < engine->closing_ns &&
           model_allows(engine->model, (struct move){MOVE_ARRIVE, .subject = index});
}

int64_t sources_next_ns(const struct engine *engine)
{
    int64_t next_ns = INT64_MAX;
    for (int i = 0; i < engine->scenario->written_loads; i++) {
        const struct source *source = &engine->sources[i];
        /* Only a request that is overdue can be one that `at_once` holds back. */
        if (source->due_ns > engine->now_ns) {
            next_ns = MIN(next_ns, source->due_ns);
        } else if (may_arrive(engine, i)) {
            return engine->now_ns;
        }
    }
    return next_ns < engine->closing_ns ? next_ns : INT64_MAX;
}

static void send_request(struct engine *engine, int index)
{
    struct source *source = &engine->sources[index];
    Model *model = engine->model;
    uint64_t made = model->made;
    clock_send(engine, source_draw_copy(source, engine->scenario), &source->draws);
    /* A request for a `once` stage that already has its task is no request at all. */
    if (model->made > made) {
        engine->result->last_arrival_ns = engine->now_ns;
        engine->result->last_arrival_backlog = model->unfinished;
        engine->result->requests.sent++;
        engine->result->requests.held_back +=
            source->due_ns < engine->now_ns && load_is_paced(source->load);
        timeline_last(&engine->result->timeline)->sent++;
    }
    source_advance(source);
    if (source->sent == model->loads[index].limit) {
        source->due_ns = INT64_MAX;
    }
}

void sources_send_due(struct engine *engine)
{
    for (int i = 0; i < engine->scenario->written_loads; i++) {
        while (engine->sources[i].due_ns <= engine->now_ns && may_arrive(engine, i) &&
               engine->error == NULL) {
            send_request(engine, i);
        }
    }
}

bool sources_stop(struct engine *engine)
{
    bool has_more = sources_next_ns(engine) != INT64_MAX;
    if (has_more) {
        engine->closing_ns = engine->now_ns;
    }
    return has_more;
}

struct headway sources_headway(const struct engine *engine)
{
    int64_t duration_ns = engine->options->duration_ns;
    if (duration_ns > 0) {
        bool is_long = duration_ns >= 24 * NS_PER_HOUR;
        int64_t unit_ns = is_long ? NS_PER_HOUR : NS_PER_S;
        return (struct headway){MIN(engine->now_ns, duration_ns) / unit_ns, duration_ns / unit_ns,
                                is_long ? "hours" : "seconds", engine->result};
    }
    struct headway headway = {.unit = "requests", .so_far = engine->result};
    for (int i = 0; i < engine->scenario->written_loads; i++) {
        headway.done += engine->model->loads[i].sent;
        headway.total += engine->scenario->loads[i].requests;
    }
    return headway;
}
