/* A scenario's lifetime, and the words for its enums. */
#include "reader.h"

const char *const expected_verdict_names[] = {"safe", "stall", "deadlock", NULL};

const char *step_object(const Scenario *scenario, const struct step *step)
{
    switch (step_traits(step)->operand) {
    case OPERAND_STAGE:
        return scenario->stages[step->stage].name;
    case OPERAND_PERMIT:
        return scenario->permits[step->permit].name;
    case OPERAND_NOT_STATED:
    case OPERAND_DURATION:
    case OPERAND_URL:
    case OPERAND_FAILURE:
        break;
    }
    return NULL;
}

bool scenario_is_described(const Scenario *scenario)
{
    for (int s = 0; s < scenario->stage_count; s++) {
        for (int i = 0; i < scenario->stages[s].step_count; i++) {
            if (!verb_is_described(scenario->stages[s].steps[i].verb)) {
                return false;
            }
        }
    }
    return true;
}

const char *verdict_name(enum verdict verdict)
{
    return verdict == VERDICT_UNKNOWN ? "unknown" : expected_verdict_names[verdict];
}

static void adopt(Scenario *scenario, const char **text)
{
    if (*text != NULL) {
        *text = g_string_chunk_insert(scenario->strings, *text);
    }
}

#define COPY_ARRAY(array, count) g_memdup2(array, sizeof *(array) * (size_t)(count))

Scenario *scenario_copy(const Scenario *scenario)
{
    Scenario *copy = COPY_ARRAY(scenario, 1);
    copy->strings = g_string_chunk_new(1024);
    copy->document = g_bytes_ref(scenario->document);
    copy->settings = g_strdupv(scenario->settings);
    copy->pools = COPY_ARRAY(scenario->pools, scenario->pool_count);
    copy->permits = COPY_ARRAY(scenario->permits, scenario->permit_count);
    copy->stages = COPY_ARRAY(scenario->stages, scenario->stage_count);
    copy->loads = COPY_ARRAY(scenario->loads, scenario->load_count);
    adopt(copy, &copy->name);
    adopt(copy, &copy->file);
    adopt(copy, &copy->about);
    adopt(copy, &copy->source);
    for (int i = 0; i < copy->pool_count; i++) {
        adopt(copy, &copy->pools[i].name);
        adopt(copy, &copy->pools[i].lineage.key);
    }
    for (int i = 0; i < copy->permit_count; i++) {
        adopt(copy, &copy->permits[i].name);
        adopt(copy, &copy->permits[i].lineage.key);
    }
    for (int i = 0; i < copy->stage_count; i++) {
        struct stage *stage = &copy->stages[i];
        adopt(copy, &stage->name);
        adopt(copy, &stage->lineage.key);
        stage->steps = COPY_ARRAY(stage->steps, stage->step_count);
        for (int j = 0; j < stage->step_count; j++) {
            adopt(copy, &stage->steps[j].text);
        }
    }
    return copy;
}

void scenario_destroy(Scenario *scenario)
{
    if (scenario == NULL) {
        return;
    }
    for (int i = 0; i < scenario->stage_count; i++) {
        g_free(scenario->stages[i].steps);
    }
    g_free(scenario->stages);
    g_free(scenario->pools);
    g_free(scenario->permits);
    g_free(scenario->loads);
    g_bytes_unref(scenario->document);
    g_strfreev(scenario->settings);
    g_string_chunk_free(scenario->strings);
    g_free(scenario);
}
