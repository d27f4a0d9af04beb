/* Turns the sums kept during a run into a simulation's figures. */
#include "engine.h"

#include <math.h>

void figures_start(struct engine *engine)
{
    const Scenario *scenario = engine->scenario;
    engine->result->latencies = latencies_create();
    timeline_start(&engine->result->timeline, engine->options->duration_ns);
    engine->pools = g_new0(struct meter, scenario->pool_count);
    engine->permits = g_new0(struct meter, scenario->permit_count);
    for (int i = 0; i < scenario->pool_count; i++) {
        gauge_add(&engine->pools[i].size, 0, scenario->pools[i].spec.threads);
    }
    for (int i = 0; i < scenario->permit_count; i++) {
        gauge_add(&engine->permits[i].size, 0, scenario->permits[i].size);
    }
}

static void count_request(struct engine *engine, TaskId id)
{
    const struct task *task = &engine->model->tasks[id];
    struct request_counts *requests = &engine->result->requests;
    struct slice *slice = timeline_last(&engine->result->timeline);
    if (task->status != TASK_ENDED) {
        (*(task->status == TASK_REJECTED ? &requests->rejected : &requests->dropped))++;
        slice->refused++;
        return;
    }
    (*(task->failed ? &requests->failed : &requests->completed))++;
    (*(task->failed ? &slice->failed : &slice->completed))++;
    int64_t latency_ns = engine->now_ns - engine->notes[id].born_ns;
    latencies_add(engine->result->latencies, latency_ns);
    slice->latency_ns += (double)latency_ns;
}

void figures_count_end(struct engine *engine, TaskId id)
{
    const struct task *task = &engine->model->tasks[id];
    if (task->load != SCENARIO_NONE) {
        count_request(engine, id);
    } else if (task->failed || task->status == TASK_DROPPED) {
        engine->result->lost_tasks += step_submits(task->origin) && task->family < 0;
    }
}

static struct level_figures read_gauge(struct gauge *gauge, int64_t end_ns)
{
    gauge_add(gauge, end_ns, 0);
    return (struct level_figures){end_ns > 0 ? gauge->area / (double)end_ns : gauge->level,
                                  gauge->peak};
}

static struct resource_figures *read_meters(struct meter *meters, int count, int64_t end_ns)
{
    struct resource_figures *all = g_new0(struct resource_figures, count);
    for (int i = 0; i < count; i++) {
        struct meter *meter = &meters[i];
        all[i].size = read_gauge(&meter->size, end_ns);
        all[i].used = read_gauge(&meter->used, end_ns);
        all[i].line = read_gauge(&meter->line, end_ns);
        all[i].utilisation = all[i].used.mean / all[i].size.mean;
        /* A queue's length, integrated over time, is the sum of all the waits in it. */
        int64_t asked = meter->served + meter->line.level;
        all[i].mean_wait_ns = asked > 0 ? meter->line.area / (double)asked : 0;
    }
    return all;
}

void figures_finish(struct engine *engine)
{
    const Scenario *scenario = engine->scenario;
    Simulation *result = engine->result;
    struct request_counts *requests = &result->requests;
    requests->unfinished = requests->sent - requests->completed - requests->failed -
                           requests->rejected - requests->dropped;
    result->elapsed_ns = engine->now_ns;
    result->backlog = engine->model->unfinished;
    result->task_bytes = model_bytes(engine->model) / engine->model->task_capacity;
    timeline_reach(&result->timeline, engine->now_ns, result->backlog);
    result->pools = read_meters(engine->pools, scenario->pool_count, engine->now_ns);
    result->permits = read_meters(engine->permits, scenario->permit_count, engine->now_ns);
    for (int i = 0; i < scenario->permit_count; i++) {
        result->permits[i].lost = engine->model->permits[i].lost;
    }
    result->cpu_utilisation = NAN;
    for (int i = 0; i < engine->processor_count; i++) {
        double allowed_ns = scenario->cpu_quota * (double)MAX(engine->now_ns, 1);
        result->cpu_utilisation =
            fmax(result->cpu_utilisation, engine->processors[i].used_ns / allowed_ns);
    }
}
