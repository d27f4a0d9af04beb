/* Comparisons and tunings as JSON. */
#include "studies/render.h"

#include "base/json_text.h"
#include "check/render.h"
#include "simulate/render.h"
#include "simulate/words.h"

static void set_recommendation(json_t *object, const Tuning *tuning)
{
    json_t *pools = json_object();
    json_t *permits = json_object();
    json_t *settings = json_array();
    for (guint i = 0; i < tuning->knobs->len; i++) {
        const struct knob *knob = &g_array_index(tuning->knobs, struct knob, i);
        json_set_count(knob->is_pool ? pools : permits, knob->name, knob->size);
    }
    for (size_t i = 0; tuning->settings[i] != NULL; i++) {
        json_array_append_new(settings, json_string(tuning->settings[i]));
    }
    g_autofree char *margin = margin_text(tuning->checked, tuning->proof);
    json_object_update_new(object, json_pack("{so so so sb ss}", "pools", pools, "permits", permits,
                                             "set", settings, "any_load", tuning->proof->any_load,
                                             "margin", margin));
}

json_t *tuning_json(const Tuning *tuning)
{
    static const char *const outcomes[] = {
        [TUNING_FOUND] = "found", [TUNING_TOO_SLOW] = "too-slow", [TUNING_UNSAFE] = "unsafe"};
    json_t *latencies = json_object();
    for (int i = 0; i < tuning->goal.limit_count; i++) {
        json_object_set_new(latencies, tuning->goal.limits[i].name,
                            ms_json(tuning->attainment.latencies_ns[i]));
    }
    json_t *object =
        json_pack("{ss ss si si so sf}", "scenario", tuning->scenario->name, "outcome",
                  outcomes[tuning->outcome], "runs", tuning->runs, "designs_tried",
                  tuning->designs_tried, "latency_ms", latencies, "lost", tuning->attainment.lost);
    if (tuning->outcome == TUNING_FOUND) {
        set_recommendation(object, tuning);
    }
    return object;
}

json_t *comparison_json(const GPtrArray *contenders)
{
    json_t *designs = json_array();
    for (guint i = 0; i < contenders->len; i++) {
        const Contender *contender = contenders->pdata[i];
        const Simulation *simulation = contender->simulation;
        int64_t margin = contender_margin(contender);
        json_array_append_new(
            designs, json_pack("{ss ss so ss so so so sI}", "scenario", contender->scenario->name,
                               "verdict", verdict_name(contender->check->verdict), "margin",
                               margin != CHECK_NEVER ? json_integer(margin) : json_null(),
                               "outcome", outcome_name(simulation->verdict), "froze_at_ms",
                               trouble_json(simulation, VERDICT_DEADLOCK), "requests",
                               request_counts_json(&simulation->requests), "latency_ms",
                               latencies_json(simulation->latencies), "threads",
                               (json_int_t)contender->threads));
    }
    return json_pack("{so}", "designs", designs);
}
