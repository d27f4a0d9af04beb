/* Findings as JSON. */
#include "diagnose/render.h"

#include "base/deadlock_json.h"
#include "base/json_text.h"
#include "explain.h"

static json_t *sites_json(const GArray *sites)
{
    json_t *list = json_array();
    for (unsigned i = 0; i < sites->len; i++) {
        const struct jvm_site *site = &g_array_index(sites, struct jvm_site, i);
        json_array_append_new(
            list, json_pack("{s:s, s:I, s:o}", "activity", explain_activity_key(site->activity),
                            "workers", (json_int_t)site->workers, "frame", json_text(site->frame)));
    }
    return list;
}

static json_t *figure_json(const struct jvm_pool *pool, int64_t figure)
{
    return pool->has_sizes && figure != JVM_NOT_KEPT ? json_integer(figure) : json_null();
}

static void add_sizes(json_t *object, const struct jvm_pool *pool)
{
    json_object_set_new(object, "core_threads", figure_json(pool, pool->sizes.core_threads));
    json_object_set_new(object, "max_threads", figure_json(pool, pool->sizes.max_threads));
    json_object_set_new(object, "queued", figure_json(pool, pool->sizes.queued));
    json_object_set_new(object, "queue_bound", figure_json(pool, pool->sizes.queue));
    json_object_set_new(object, "when_full", json_text(pool->sizes.when_full));
}

static json_t *pool_json(const struct jvm_diagnosis *diagnosis, const struct jvm_pool *pool)
{
    g_auto(Explanation) explanation = explain_pool(diagnosis, pool);
    json_t *object = json_object();
    json_object_set_new(object, "name", json_text(pool->name));
    json_object_set_new(object, "kind", json_text(explain_kind(pool->kind)));
    json_object_set_new(object, "workers", json_integer(pool->workers));
    if (diagnosis->is_live) {
        add_sizes(object, pool);
    }
    json_object_set_new(object, "state", json_text(explain_state(pool->state)));
    json_object_set_new(object, "sites", sites_json(pool->sites));
    json_object_set_new(object, "summary", json_text(explanation.summary));
    json_object_set_new(object, "evidence", json_text(explanation.evidence));
    json_object_set_new(object, "cause", json_text(explanation.cause));
    json_object_set_new(object, "alternative", json_text(explanation.alternative));
    json_object_set_new(object, "next_step", json_text(explanation.next_step));
    json_object_set_new(object, "scenario", json_text(explanation.scenario));
    json_object_set_new(object, "model", json_text(explanation.model));
    return object;
}

static json_t *pools_json(const struct jvm_diagnosis *diagnosis)
{
    json_t *list = json_array();
    for (unsigned i = 0; i < diagnosis->pools->len; i++) {
        const struct jvm_pool *pool = &g_array_index(diagnosis->pools, struct jvm_pool, i);
        json_array_append_new(list, pool_json(diagnosis, pool));
    }
    return list;
}

static json_t *cycles_json(const GPtrArray *cycles)
{
    json_t *list = json_array();
    for (unsigned i = 0; i < cycles->len; i++) {
        const GArray *cycle = cycles->pdata[i];
        json_t *steps = json_array();
        for (unsigned j = 0; j < cycle->len; j++) {
            const struct jvm_cycle_step *step = &g_array_index(cycle, struct jvm_cycle_step, j);
            json_array_append_new(
                steps, json_pack("{s:o, s:o, s:o}", "thread", json_text(step->thread), "waits_for",
                                 json_text(step->lock), "frame", json_text(step->frame)));
        }
        json_array_append_new(list, steps);
    }
    return list;
}

static json_t *notes_json(const struct jvm_diagnosis *diagnosis)
{
    g_autoptr(GPtrArray) limits = explain_limits(diagnosis);
    json_t *list = json_array();
    for (unsigned i = 0; i < limits->len; i++) {
        json_array_append_new(list, json_text(limits->pdata[i]));
    }
    return list;
}

static json_t *jvm_json(const struct jvm_diagnosis *diagnosis)
{
    json_t *object = json_object();
    json_object_set_new(object, "verdict", json_text(explain_verdict(diagnosis->verdict)));
    json_object_set_new(object, "source", json_text(diagnosis->source));
    json_object_set_new(object, "pools", pools_json(diagnosis));
    json_object_set_new(object, "cycles", cycles_json(diagnosis->cycles));
    json_object_set_new(object, "notes", notes_json(diagnosis));
    if (diagnosis->is_live) {
        json_object_set_new(object, "deadlock", deadlock_json(diagnosis->report));
        json_object_set_new(object, "scenario", json_text(diagnosis->scenario));
    }
    return object;
}

json_t *dump_findings_json(const DumpFindings *findings)
{
    json_t *others = json_array();
    for (unsigned i = 1; i < findings->jvms->len; i++) {
        json_array_append_new(others, jvm_json(findings->jvms->pdata[i]));
    }
    json_t *object = jvm_json(dump_findings_worst(findings));
    json_object_set_new(object, "threads", json_integer(findings->last_threads));
    json_object_set_new(object, "dumps", json_integer((json_int_t)findings->dumps));
    json_object_set_new(object, "other_jvms", others);
    return object;
}
