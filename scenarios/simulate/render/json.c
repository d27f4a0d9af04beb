/* Simulations as JSON. */
#include "simulate/render.h"

#include "base/deadlock_json.h"
#include "base/duration.h"
#include "base/json_text.h"
#include "simulate/words.h"

json_t *ms_json(double duration_ns)
{
    return json_number_or_null(duration_ns / NS_PER_MS);
}

json_t *request_counts_json(const struct request_counts *counts)
{
    json_t *requests = json_object();
    json_set_count(requests, "sent", counts->sent);
    json_set_count(requests, "completed", counts->completed);
    json_set_count(requests, "failed", counts->failed);
    json_set_count(requests, "rejected", counts->rejected);
    json_set_count(requests, "dropped", counts->dropped);
    json_set_count(requests, "unfinished", counts->unfinished);
    json_set_count(requests, "held_back", counts->held_back);
    return requests;
}

json_t *latencies_json(const Latencies *latencies)
{
    static const struct {
        const char *key;
        double percent;
    } points[] = {{"p50", 50}, {"p90", 90}, {"p99", 99}, {"p999", 99.9}, {"max", 100}};
    json_t *object = json_pack("{so}", "mean", ms_json(latencies_mean_ns(latencies)));
    for (size_t i = 0; i < G_N_ELEMENTS(points); i++) {
        json_object_set_new(object, points[i].key,
                            ms_json(latencies_percentile_ns(latencies, points[i].percent)));
    }
    return object;
}

static json_t *resource_json(const struct resource_figures *figures)
{
    return json_pack("{sf si sf so}", "utilisation", figures->utilisation, "peak_queue",
                     figures->line.peak, "mean_queue", figures->line.mean, "mean_wait_ms",
                     ms_json(figures->mean_wait_ns));
}

static json_t *pools_json(const Simulation *simulation)
{
    json_t *pools = json_object();
    for (int i = 0; i < simulation->scenario->pool_count; i++) {
        const struct resource_figures *figures = &simulation->pools[i];
        json_t *pool = resource_json(figures);
        json_set_count(pool, "peak_threads", figures->size.peak);
        json_object_set_new(pool, "mean_threads", json_real(figures->size.mean));
        json_set_count(pool, "peak_busy", figures->used.peak);
        json_object_set_new(pools, simulation->scenario->pools[i].name, pool);
    }
    return pools;
}

static json_t *permits_json(const Simulation *simulation)
{
    json_t *permits = json_object();
    for (int i = 0; i < simulation->scenario->permit_count; i++) {
        const struct resource_figures *figures = &simulation->permits[i];
        json_t *permit = resource_json(figures);
        json_set_count(permit, "size", figures->size.peak);
        json_set_count(permit, "peak_held", figures->used.peak);
        json_set_count(permit, "lost", figures->lost);
        json_object_set_new(permits, simulation->scenario->permits[i].name, permit);
    }
    return permits;
}

static json_t *timeline_json(const struct timeline *timeline)
{
    json_t *slices = json_array();
    for (int i = 0; i < timeline->count; i++) {
        const struct slice *slice = &timeline->slices[i];
        json_t *object = json_pack("{so}", "start_ms", ms_json(i * timeline->slice_ns));
        json_set_count(object, "sent", slice->sent);
        json_set_count(object, "completed", slice->completed);
        json_set_count(object, "failed", slice->failed);
        json_set_count(object, "refused", slice->refused);
        json_object_set_new(object, "mean_latency_ms", ms_json(slice_mean_latency_ns(slice)));
        json_set_count(object, "peak_backlog", slice->backlog);
        json_array_append_new(slices, object);
    }
    return slices;
}

json_t *trouble_json(const Simulation *simulation, enum verdict verdict)
{
    return simulation->verdict == verdict ? ms_json((double)simulation->trouble_ns) : json_null();
}

json_t *simulation_json(const Simulation *simulation)
{
    static const char *const stops[] = {
        [ENDING_COMPLETE] = NULL, [ENDING_FROZEN] = "frozen", [ENDING_OVERLOADED] = "overloaded"};
    json_t *object = json_pack(
        "{ss ss ss sI so so so ss?}", "scenario", simulation->scenario->name, "verdict",
        outcome_name(simulation->verdict), "expect", verdict_name(simulation->scenario->expect),
        "seed", (json_int_t)simulation->seed, "elapsed_ms", ms_json((double)simulation->elapsed_ns),
        "froze_at_ms", trouble_json(simulation, VERDICT_DEADLOCK), "stalled_at_ms",
        trouble_json(simulation, VERDICT_STALL), "stopped_early", stops[simulation->ending]);
    json_object_set_new(object, "requests", request_counts_json(&simulation->requests));
    json_set_count(object, "lost_tasks", simulation->lost_tasks);
    json_object_set_new(object, "latency_ms", latencies_json(simulation->latencies));
    json_object_set_new(object, "pools", pools_json(simulation));
    json_object_set_new(object, "permits", permits_json(simulation));
    json_object_set_new(object, "cpu_utilisation",
                        json_number_or_null(simulation->cpu_utilisation));
    json_object_set_new(object, "backlog",
                        json_pack("{sI sI}", "tasks", (json_int_t)simulation->backlog, "bytes",
                                  simulation->backlog * (json_int_t)simulation->task_bytes));
    json_object_set_new(object, "last_arrival",
                        json_pack("{so sI}", "at_ms", ms_json((double)simulation->last_arrival_ns),
                                  "backlog", (json_int_t)simulation->last_arrival_backlog));
    json_object_set_new(object, "report", deadlock_json(simulation->report));
    json_object_set_new(object, "timeline", timeline_json(&simulation->timeline));
    return object;
}

static json_t *estimate_json(const struct estimate *estimate, double unit)
{
    return json_pack("{so so so}", "value", json_number_or_null(estimate->value / unit), "low",
                     json_number_or_null(estimate->low / unit), "high",
                     json_number_or_null(estimate->high / unit));
}

json_t *runs_json(const Runs *runs)
{
    const struct run_outcome *earliest = runs->earliest;
    return json_pack(
        "{ss ss sI si si si si so so so so}", "scenario", runs->scenario->name, "verdict",
        outcome_name(runs->worst), "seed", (json_int_t)runs->outcomes[0].seed, "runs", runs->count,
        "frozen", runs->frozen, "stalled", runs->stalled, "overloaded", runs->overloaded,
        "freeze_chance", estimate_json(&runs->chance, 1), "median_freeze_ms",
        estimate_json(&runs->median_ns, NS_PER_MS), "mean_freeze_ms",
        estimate_json(&runs->mean_ns, NS_PER_MS), "earliest",
        earliest != NULL ? json_pack("{sI so}", "seed", (json_int_t)earliest->seed, "froze_at_ms",
                                     ms_json((double)earliest->lasted_ns))
                         : json_null());
}
