/* Writes replicas out as plain pools, permits, stages and loads.
 *
 * A request is given a replica when it arrives, and that is the only choice: all its tasks stay in
 * the replica, or go to pools that every replica shares. Work that came back from a shared pool
 * could in truth land on any replica, which no copy can express, so it is refused. */
#include "reader.h"

#include <string.h>

/* The key of something that each replica has and that the step uses, or NULL. */
static const char *replicated_object(const Scenario *scenario, const struct step *step)
{
    if (step->permit != SCENARIO_NONE && scenario->permits[step->permit].lineage.replica > 0) {
        return scenario->permits[step->permit].name;
    }
    int pool = step->stage != SCENARIO_NONE ? scenario->stages[step->stage].pool : SCENARIO_NONE;
    return pool != SCENARIO_NONE && scenario->pools[pool].lineage.replica > 0
               ? scenario->pools[pool].name
               : NULL;
}

/* Leaves one copy of a stage that `pool`, a shared one, leads to, and of all that it starts or
 * waits for. */
static bool share_stage(const struct reader *reader, int index, const char *pool)
{
    const Scenario *scenario = reader->scenario;
    struct stage *stage = &scenario->stages[index];
    if (stage->lineage.replica == 0) {
        return true;
    }
    stage->lineage.replica = 0;
    for (int i = 0; i < stage->step_count; i++) {
        const struct step *step = &stage->steps[i];
        const char *object = replicated_object(scenario, step);
        if (object != NULL) {
            return yaml_fail(yaml_item(yaml_get(yaml_item(reader->stages, index), "steps"), i),
                             reader->error,
                             "each replica has its own '%s', and work on the shared pool '%s' "
                             "belongs to no replica; give '%s' 'replicas: %d' too",
                             object, pool, pool, scenario->replicas);
        }
        if (step->stage != SCENARIO_NONE && !share_stage(reader, step->stage, pool)) {
            return false;
        }
    }
    return true;
}

static bool mark_stages(const struct reader *reader)
{
    const Scenario *scenario = reader->scenario;
    for (int i = 0; i < scenario->stage_count; i++) {
        scenario->stages[i].lineage.replica = 1;
    }
    for (int i = 0; i < scenario->stage_count; i++) {
        int pool = scenario->stages[i].pool;
        if (pool != SCENARIO_NONE && scenario->pools[pool].lineage.replica == 0 &&
            !share_stage(reader, i, scenario->pools[pool].name)) {
            return false;
        }
    }
    return true;
}

static bool mark_loads(const struct reader *reader, const YamlNode *loads)
{
    const Scenario *scenario = reader->scenario;
    for (int i = 0; i < scenario->load_count; i++) {
        const struct stage *stage = &scenario->stages[scenario->loads[i].stage];
        const YamlNode *spread = yaml_get(yaml_item(loads, i), "spread");
        if (spread != NULL && stage->lineage.replica == 0) {
            return yaml_fail(spread->key, reader->error,
                             "all replicas share '%s', so its load has no 'spread'", stage->name);
        }
        scenario->loads[i].lineage.replica = stage->lineage.replica;
    }
    return true;
}

/* Appends the copies to an array of `*count` items that each have a lineage at `offset`. */
static void *add_copies(void *array, int *count, size_t size, size_t offset, int replicas)
{
    int written = *count;
    char *items = g_realloc_n(array, (size_t)written * replicas, size);
    for (int i = 0; i < written; i++) {
        struct lineage *lineage = (void *)(items + i * size + offset);
        lineage->copies = *count;
        for (int replica = 2; replica <= replicas && lineage->replica > 0; replica++) {
            char *copy = memcpy(items + (*count)++ * size, items + i * size, size);
            ((struct lineage *)(void *)(copy + offset))->replica = replica;
        }
    }
    return items;
}

#define ADD_COPIES(scenario, array, count, type)                                                   \
    ((scenario)->array = add_copies((scenario)->array, &(scenario)->count, sizeof(type),           \
                                    offsetof(type, lineage), (scenario)->replicas))

/* Gives a stage steps of its own, which name what its replica has. */
static void rewire_stage(const Scenario *scenario, struct stage *stage)
{
    int replica = stage->lineage.replica;
    if (replica < 2) {
        return;
    }
    if (stage->pool != SCENARIO_NONE) {
        stage->pool = lineage_index(&scenario->pools[stage->pool].lineage, replica);
    }
    stage->steps = g_memdup2(stage->steps, stage->step_count * sizeof *stage->steps);
    for (int i = 0; i < stage->step_count; i++) {
        struct step *step = &stage->steps[i];
        if (step->stage != SCENARIO_NONE) {
            step->stage = lineage_index(&scenario->stages[step->stage].lineage, replica);
        }
        if (step->permit != SCENARIO_NONE) {
            step->permit = lineage_index(&scenario->permits[step->permit].lineage, replica);
        }
    }
}

static void copy_all(Scenario *scenario)
{
    ADD_COPIES(scenario, pools, pool_count, struct scenario_pool);
    ADD_COPIES(scenario, permits, permit_count, struct scenario_permit);
    ADD_COPIES(scenario, stages, stage_count, struct stage);
    ADD_COPIES(scenario, loads, load_count, struct load);
    for (int i = 0; i < scenario->stage_count; i++) {
        rewire_stage(scenario, &scenario->stages[i]);
    }
    for (int i = scenario->written_loads; i < scenario->load_count; i++) {
        struct load *load = &scenario->loads[i];
        load->stage = lineage_index(&scenario->stages[load->stage].lineage, load->lineage.replica);
    }
}

static bool name_copy(const struct reader *reader, const YamlNode *section,
                      const struct lineage *lineage, const char **name)
{
    if (lineage->replica == 0) {
        return true;
    }
    g_autofree char *text = g_strdup_printf("%s[%d]", lineage->key, lineage->replica);
    const YamlNode *key = yaml_item(section, lineage->original)->key;
    if (strlen(text) >= LG_NAME_BYTES) {
        return yaml_fail(
            key, reader->error,
            "with its replica's number, this name takes more than %d bytes; shorten it",
            LG_NAME_BYTES - 1);
    }
    if (yaml_get(section, text) != NULL) {
        return yaml_fail(key, reader->error,
                         "a replica's copy of this is named '%s', which is taken; rename one",
                         text);
    }
    *name = g_string_chunk_insert(reader->scenario->strings, text);
    return true;
}

static bool name_copies(const struct reader *reader)
{
    const Scenario *scenario = reader->scenario;
    bool named = true;
    for (int i = 0; named && i < scenario->pool_count; i++) {
        struct scenario_pool *pool = &scenario->pools[i];
        named = name_copy(reader, reader->pools, &pool->lineage, &pool->name);
    }
    for (int i = 0; named && i < scenario->permit_count; i++) {
        struct scenario_permit *permit = &scenario->permits[i];
        named = name_copy(reader, reader->permits, &permit->lineage, &permit->name);
    }
    for (int i = 0; named && i < scenario->stage_count; i++) {
        struct stage *stage = &scenario->stages[i];
        named = name_copy(reader, reader->stages, &stage->lineage, &stage->name);
    }
    return named;
}

bool replicate(const struct reader *reader, const YamlNode *loads)
{
    Scenario *scenario = reader->scenario;
    if (scenario->replicas == 0) {
        return true;
    }
    int parts = scenario->pool_count + scenario->permit_count + scenario->stage_count +
                scenario->load_count;
    if (parts * scenario->replicas > SCENARIO_MAX_COPIES) {
        return yaml_fail(reader->pools->key, reader->error,
                         "%d replicas of %d pools, permits, stages and loads are more than the "
                         "limit of %d in all; use fewer replicas",
                         scenario->replicas, parts, SCENARIO_MAX_COPIES);
    }
    if (!mark_stages(reader) || !mark_loads(reader, loads)) {
        return false;
    }
    copy_all(scenario);
    return name_copies(reader);
}
