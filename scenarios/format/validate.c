/* The checks that need the whole scenario. Each refuses what is almost surely a slip. */
#include "reader.h"

/* The value of `key` in a step, to point at. */
static const YamlNode *step_value(const struct reader *reader, int stage, int step, const char *key)
{
    return yaml_get(yaml_item(yaml_get(yaml_item(reader->stages, stage), "steps"), step), key);
}

static bool submits_before(const struct stage *stage, int end, int child)
{
    for (int i = 0; i < end; i++) {
        if (step_submits(&stage->steps[i]) && stage->steps[i].stage == child) {
            return true;
        }
    }
    return false;
}

typedef bool PermitSet[SCENARIO_MAX_PERMITS];

/* For each stage, the permits that it acquires or is handed. */
static PermitSet *find_holders(const Scenario *scenario)
{
    PermitSet *may_hold = g_new0(PermitSet, scenario->stage_count);
    for (int s = 0; s < scenario->stage_count; s++) {
        for (int i = 0; i < scenario->stages[s].step_count; i++) {
            const struct step *step = &scenario->stages[s].steps[i];
            if (step_acquires(step)) {
                may_hold[s][step->permit] = true;
            } else if (step_submits(step) && step->permit != SCENARIO_NONE) {
                may_hold[step->stage][step->permit] = true;
            }
        }
    }
    return may_hold;
}

static bool check_step(const struct reader *reader, int s, int i, const PermitSet may_hold)
{
    const Scenario *scenario = reader->scenario;
    const struct stage *stage = &scenario->stages[s];
    const struct step *step = &stage->steps[i];
    const YamlNode *object = step_value(reader, s, i, verb_name(step->verb));
    bool to_once = step->stage != SCENARIO_NONE && scenario->stages[step->stage].once;
    if (step_awaits_children(step) && !to_once && !submits_before(stage, i, step->stage)) {
        return yaml_fail(object, reader->error,
                         "'%s' waits for '%s' with no earlier submit of it; add 'submit: %s' first",
                         stage->name, object->text, object->text);
    }
    if (step_calls(step) && to_once) {
        return yaml_fail(object, reader->error,
                         "cannot call '%s', which is a 'once' stage; submit it and wait",
                         object->text);
    }
    if (step->permit == SCENARIO_NONE) {
        return true;
    }
    const YamlNode *permit = step_submits(step) ? step_value(reader, s, i, "hand_over") : object;
    if (to_once) {
        return yaml_fail(permit, reader->error,
                         "cannot 'hand_over' a permit to '%s', which is a 'once' stage",
                         object->text);
    }
    return may_hold[step->permit] ||
           yaml_fail(permit, reader->error,
                     "'%s' cannot %s '%s', which it neither acquires nor is handed", stage->name,
                     permit->key->text, permit->text);
}

struct ring_search {
    int path[SCENARIO_MAX_STAGES];
    int length;
    bool on_path[SCENARIO_MAX_STAGES];
    bool cleared[SCENARIO_MAX_STAGES];
};

static bool report_ring(const struct reader *reader, const struct ring_search *search, int index)
{
    const struct stage *stages = reader->scenario->stages;
    int last = search->path[search->length - 1];
    const struct step *step = &stages[last].steps[index];
    g_autoptr(GString) ring = g_string_new(NULL);
    for (int i = 0; i < search->length; i++) {
        if (ring->len > 0 || search->path[i] == step->stage) {
            g_string_append_printf(ring, "%s -> ", stages[search->path[i]].name);
        }
    }
    return yaml_fail(step_value(reader, last, index, verb_name(step->verb)), reader->error,
                     "these stages start each other in a ring that never ends: %s%s; "
                     "make one of them 'once: true', or write each level as a stage",
                     ring->str, stages[step->stage].name);
}

static bool check_rings_from(const struct reader *reader, struct ring_search *search, int s)
{
    const struct stage *stage = &reader->scenario->stages[s];
    if (stage->once || search->cleared[s]) {
        return true;
    }
    search->path[search->length++] = s;
    search->on_path[s] = true;
    for (int i = 0; i < stage->step_count; i++) {
        const struct step *step = &stage->steps[i];
        if (!step_starts_task(step)) {
            continue;
        }
        if (search->on_path[step->stage]) {
            return report_ring(reader, search, i);
        }
        if (!check_rings_from(reader, search, step->stage)) {
            return false;
        }
    }
    search->length--;
    search->on_path[s] = false;
    search->cleared[s] = true;
    return true;
}

/* A misspelt name in --set would otherwise add a pool or permit and change nothing. */
static bool check_additions(const struct reader *reader, const YamlNode *section, const bool *used)
{
    for (size_t i = 0; section != NULL && i < section->items->len; i++) {
        const YamlNode *node = yaml_item(section, i);
        if (node->key->line == 0 && !used[i]) {
            g_autofree char *hint = section_hint(section, node->key->text, node);
            return yaml_fail(node->key, reader->error, "no stage uses '%s'; %s", node->key->text,
                             hint);
        }
    }
    return true;
}

bool validate(const struct reader *reader)
{
    const Scenario *scenario = reader->scenario;
    g_autofree PermitSet *may_hold = find_holders(scenario);
    struct ring_search search = {0};
    bool pool_used[SCENARIO_MAX_POOLS] = {0};
    PermitSet permit_used = {0};
    for (int s = 0; s < scenario->stage_count; s++) {
        const struct stage *stage = &scenario->stages[s];
        for (int i = 0; i < stage->step_count; i++) {
            if (!check_step(reader, s, i, may_hold[s])) {
                return false;
            }
            if (stage->steps[i].permit != SCENARIO_NONE) {
                permit_used[stage->steps[i].permit] = true;
            }
        }
        if (stage->pool != SCENARIO_NONE) {
            pool_used[stage->pool] = true;
        }
        if (!check_rings_from(reader, &search, s)) {
            return false;
        }
    }
    return check_additions(reader, reader->pools, pool_used) &&
           check_additions(reader, reader->permits, permit_used);
}
