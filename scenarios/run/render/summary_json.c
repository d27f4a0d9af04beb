/* A run's result as JSON. */
#include "run/summary.h"

#include "base/deadlock_json.h"
#include "base/duration.h"
#include "base/json_text.h"
#include "monitor/json.h"

static json_t *counts_json(const struct task_counts *counts)
{
    json_t *object = json_object();
    json_set_count(object, "sent", counts->sent);
    json_set_count(object, "completed", counts->completed);
    json_set_count(object, "failed", counts->failed);
    json_set_count(object, "rejected", counts->rejected);
    json_set_count(object, "dropped", counts->dropped);
    json_set_count(object, "unfinished", task_counts_unfinished(counts));
    return object;
}

static json_t *requests_json(const RunResult *result)
{
    json_t *requests = counts_json(&result->totals.requests);
    json_set_count(requests, "unsent", result->unsent);
    json_object_set_new(requests, "slowest_ms",
                        json_real((double)result->totals.slowest_request_ns / NS_PER_MS));
    return requests;
}

static json_t *pools_json(const RunResult *result)
{
    json_t *pools = json_object();
    for (int i = 0; i < result->scenario->pool_count; i++) {
        json_object_set_new(pools, result->scenario->pools[i].name,
                            pool_stats_json(&result->pools[i]));
    }
    return pools;
}

static json_t *permits_json(const RunResult *result)
{
    json_t *permits = json_object();
    for (int i = 0; i < result->scenario->permit_count; i++) {
        json_object_set_new(permits, result->scenario->permits[i].name,
                            permits_stats_json(&result->permits[i]));
    }
    return permits;
}

static json_t *stages_json(const RunResult *result)
{
    json_t *stages = json_object();
    for (int i = 0; i < result->scenario->stage_count; i++) {
        json_t *stage = counts_json(&result->stages[i].tasks);
        json_set_count(stage, "peak_concurrency", result->stages[i].peak_active);
        json_object_set_new(stages, result->scenario->stages[i].name, stage);
    }
    return stages;
}

static json_t *probes_json(const RunResult *result)
{
    json_t *probes = json_object();
    for (enum probe_outcome outcome = PROBE_OK; outcome <= PROBE_FAILED; outcome++) {
        json_set_count(probes, probe_outcome_name(outcome), result->totals.probes[outcome]);
    }
    return probes;
}

json_t *run_summary_json(const RunResult *result)
{
    json_t *summary = json_object();
    json_object_set_new(summary, "scenario", json_text(result->scenario->name));
    json_object_set_new(summary, "verdict", json_text(run_verdict_name(result->verdict)));
    json_object_set_new(summary, "expect", json_text(verdict_name(result->scenario->expect)));
    json_set_flag(summary, "frozen", result->frozen);
    json_set_flag(summary, "interrupted", result->interrupted);
    json_set_count(summary, "seed", result->seed);
    json_object_set_new(summary, "elapsed_ms", json_real((double)result->elapsed_ns / NS_PER_MS));
    json_object_set_new(summary, "requests", requests_json(result));
    json_object_set_new(summary, "pools", pools_json(result));
    json_object_set_new(summary, "permits", permits_json(result));
    json_object_set_new(summary, "stages", stages_json(result));
    json_object_set_new(summary, "probes", probes_json(result));
    json_set_count(summary, "stalls", result->totals.stalls);
    json_set_count(summary, "deadlocks_broken", result->totals.deadlocks);
    json_object_set_new(summary, "report", deadlock_json(result->report));
    return summary;
}
