/* Turns a YAML tree into a scenario, section by section. */
#include "reader.h"

#include "format/library.h"

#include <string.h>

static bool check_name(const YamlNode *key, GError **error)
{
    if (key->text[0] == '\0' || strlen(key->text) >= LG_NAME_BYTES) {
        return yaml_fail(key, error, "a name must take from 1 to %d bytes", LG_NAME_BYTES - 1);
    }
    for (const char *at = key->text; *at != '\0'; at = g_utf8_next_char(at)) {
        if (g_unichar_iscntrl(g_utf8_get_char(at))) {
            return yaml_fail(key, error, "a name cannot hold a control character");
        }
    }
    return true;
}

/* For a key that may be left empty as well as left out. */
static const YamlNode *find_filled(const YamlNode *root, const char *key)
{
    const YamlNode *node = yaml_get(root, key);
    return node != NULL && (node->kind != YAML_TEXT || node->text[0] != '\0') ? node : NULL;
}

/* A mapping of names. One that is left out or left empty gives NULL. */
static bool find_section(const struct reader *reader, const YamlNode *root, const char *key,
                         guint limit, const YamlNode **section)
{
    const YamlNode *node = find_filled(root, key);
    if (node == NULL) {
        return true;
    }
    if (!yaml_expect(node, YAML_MAPPING, reader->error) || !check_length(reader, node, limit)) {
        return false;
    }
    for (size_t i = 0; i < node->items->len; i++) {
        if (!check_name(yaml_item(node, i)->key, reader->error)) {
            return false;
        }
    }
    *section = node;
    return true;
}

static int length_of(const YamlNode *node)
{
    return node != NULL ? (int)node->items->len : 0;
}

static const char *name_of(const struct reader *reader, const YamlNode *value)
{
    return g_string_chunk_insert(reader->scenario->strings, value->key->text);
}

static bool read_replicas(const struct reader *reader, const YamlNode *node, struct lineage *pool)
{
    Scenario *scenario = reader->scenario;
    int32_t replicas = 0;
    if (node == NULL ||
        !yaml_read_number(node, 1, SCENARIO_MAX_REPLICAS, &replicas, reader->error)) {
        return node == NULL;
    }
    if (scenario->replicas != 0 && scenario->replicas != replicas) {
        return yaml_fail(node, reader->error,
                         "'%s' has %d replicas and an earlier pool has %d; a replica has one of "
                         "each such pool, so give them the same number",
                         pool->key, replicas, scenario->replicas);
    }
    scenario->replicas = replicas;
    pool->replica = 1;
    return true;
}

static bool read_pools(const struct reader *reader)
{
    static const char *const other_keys[] = {"instant_wake", "replicas", NULL};
    Scenario *scenario = reader->scenario;
    scenario->pool_count = length_of(reader->pools);
    scenario->pools = g_new0(struct scenario_pool, scenario->pool_count);
    for (int i = 0; i < scenario->pool_count; i++) {
        const YamlNode *node = yaml_item(reader->pools, i);
        struct scenario_pool *pool = &scenario->pools[i];
        *pool = (struct scenario_pool){.name = name_of(reader, node), .line = node->key->line};
        pool->lineage = (struct lineage){.key = pool->name, .original = i};
        if (!pool_spec_read(node, other_keys, &pool->spec, reader->error) ||
            !yaml_read_flag(yaml_get(node, "instant_wake"), &pool->instant_wake, reader->error) ||
            !read_replicas(reader, yaml_get(node, "replicas"), &pool->lineage)) {
            return false;
        }
    }
    return true;
}

/* A size, which all replicas share, or {per_replica: SIZE}. A size is a number or `lock`. */
static bool read_permit(const struct reader *reader, const YamlNode *node,
                        struct scenario_permit *permit)
{
    if (node->kind == YAML_MAPPING) {
        if (!yaml_expect_keys(node, (const char *[]){"per_replica", NULL}, reader->error) ||
            (node = yaml_require(node, "per_replica", reader->error)) == NULL ||
            !check_has_replicas(reader, node)) {
            return false;
        }
        permit->lineage.replica = 1;
    }
    if (node->kind != YAML_TEXT || !g_ascii_isalpha(node->text[0])) {
        return yaml_read_number(node, 1, POOL_SPEC_MAX_SIZE, &permit->size, reader->error);
    }
    permit->size = 1;
    permit->is_lock = true;
    return g_ascii_strcasecmp(node->text, "lock") == 0 ||
           yaml_fail(node, reader->error, "'%s' must be a whole number or 'lock', not '%s'",
                     node->key->text, node->text);
}

static bool read_permits(const struct reader *reader)
{
    Scenario *scenario = reader->scenario;
    scenario->permit_count = length_of(reader->permits);
    scenario->permits = g_new0(struct scenario_permit, scenario->permit_count);
    for (int i = 0; i < scenario->permit_count; i++) {
        const YamlNode *node = yaml_item(reader->permits, i);
        struct scenario_permit *permit = &scenario->permits[i];
        *permit = (struct scenario_permit){.name = name_of(reader, node), .line = node->key->line};
        permit->lineage = (struct lineage){.key = permit->name, .original = i};
        if (!read_permit(reader, node, permit)) {
            return false;
        }
    }
    return true;
}

static bool read_stage(const struct reader *reader, const YamlNode *node, struct stage *stage)
{
    static const char *const keys[] = {"pool", "once", "steps", NULL};
    GError **error = reader->error;
    *stage = (struct stage){
        .name = name_of(reader, node), .pool = SCENARIO_NONE, .line = node->key->line};
    if (!yaml_expect_keys(node, keys, error) ||
        !read_reference(reader, yaml_get(node, "pool"), reader->pools, "pool", &stage->pool) ||
        !yaml_read_flag(yaml_get(node, "once"), &stage->once, error)) {
        return false;
    }
    const YamlNode *steps = yaml_require(node, "steps", error);
    if (steps == NULL || !yaml_expect(steps, YAML_LIST, error) ||
        !check_length(reader, steps, SCENARIO_MAX_STEPS)) {
        return false;
    }
    stage->step_count = length_of(steps);
    stage->steps = g_new0(struct step, stage->step_count);
    for (int i = 0; i < stage->step_count; i++) {
        if (!read_step(reader, yaml_item(steps, i), &stage->steps[i])) {
            return false;
        }
    }
    return true;
}

static bool read_stages(const struct reader *reader)
{
    Scenario *scenario = reader->scenario;
    scenario->stage_count = length_of(reader->stages);
    scenario->stages = g_new0(struct stage, scenario->stage_count);
    for (int i = 0; i < scenario->stage_count; i++) {
        if (!read_stage(reader, yaml_item(reader->stages, i), &scenario->stages[i])) {
            return false;
        }
        scenario->stages[i].lineage =
            (struct lineage){.key = scenario->stages[i].name, .original = i};
    }
    return true;
}

static bool read_loads(const struct reader *reader, const YamlNode *list)
{
    if (list == NULL || !yaml_expect(list, YAML_LIST, reader->error) ||
        !check_length(reader, list, SCENARIO_MAX_LOADS)) {
        return false;
    }
    Scenario *scenario = reader->scenario;
    scenario->load_count = scenario->written_loads = length_of(list);
    scenario->loads = g_new0(struct load, scenario->load_count);
    for (int i = 0; i < scenario->load_count; i++) {
        if (!read_load(reader, yaml_item(list, i), &scenario->loads[i])) {
            return false;
        }
        scenario->loads[i].lineage.original = i;
    }
    return scenario->load_count > 0 ||
           yaml_fail(list, reader->error, "'load' is empty; add {stage: NAME, requests: N}");
}

static bool read_scenario(struct reader *reader, const YamlNode *root)
{
    static const char *const keys[] = {"about", "source",    "pools",  "permits", "stages",
                                       "load",  "cpu_quota", "expect", "$schema", NULL};
    Scenario *scenario = reader->scenario;
    GError **error = reader->error;
    int expect = VERDICT_SAFE;
    bool read = yaml_expect_keys(root, keys, error) && yaml_require(root, "stages", error) &&
                read_text(reader, find_filled(root, "about"), &scenario->about) &&
                read_text(reader, find_filled(root, "source"), &scenario->source) &&
                find_section(reader, root, "pools", SCENARIO_MAX_POOLS, &reader->pools) &&
                find_section(reader, root, "permits", SCENARIO_MAX_PERMITS, &reader->permits) &&
                find_section(reader, root, "stages", SCENARIO_MAX_STAGES, &reader->stages) &&
                read_cores(reader, yaml_get(root, "cpu_quota"), &scenario->cpu_quota) &&
                read_pools(reader) && read_permits(reader) && read_stages(reader) &&
                read_loads(reader, yaml_require(root, "load", error)) &&
                yaml_read_choice(yaml_get(root, "expect"), expected_verdict_names, &expect, error);
    scenario->expect = (enum verdict)expect;
    return read && validate(reader) && replicate(reader, yaml_get(root, "load"));
}

static void name_after_file(Scenario *scenario, const char *file)
{
    g_autofree char *valid = g_utf8_make_valid(file, -1);
    g_autofree char *name = g_path_get_basename(valid);
    char *dot = strrchr(name, '.');
    if (dot != NULL && dot != name) {
        *dot = '\0';
    }
    scenario->file = g_string_chunk_insert(scenario->strings, valid);
    scenario->name = g_string_chunk_insert(scenario->strings, name);
}

Scenario *scenario_parse(const char *text, size_t length, const char *file,
                         const char *const *settings, GError **error)
{
    g_autoptr(YamlNode) root = yaml_parse(text, length, file, error);
    if (root == NULL || !yaml_lower_keywords(root, named_sections, error)) {
        return NULL;
    }
    for (size_t i = 0; settings != NULL && settings[i] != NULL; i++) {
        if (!yaml_set(root, settings[i], error)) {
            return NULL;
        }
    }
    g_autoptr(Scenario) scenario = g_new0(Scenario, 1);
    scenario->strings = g_string_chunk_new(1024);
    scenario->document = g_bytes_new(text, length);
    scenario->settings = settings != NULL ? g_strdupv((char **)settings) : g_new0(char *, 1);
    name_after_file(scenario, file);
    struct reader reader = {.scenario = scenario, .error = error};
    return read_scenario(&reader, root) ? g_steal_pointer(&scenario) : NULL;
}

Scenario *scenario_with(const Scenario *scenario, const char *const *settings, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)scenario->settings);
    g_strv_builder_addv(builder, (const char **)settings);
    g_auto(GStrv) all = g_strv_builder_end(builder);
    size_t length = 0;
    const char *text = g_bytes_get_data(scenario->document, &length);
    return scenario_parse(text, length, scenario->file, (const char *const *)all, error);
}

Scenario *scenario_load(const char *argument, const char *const *settings, GError **error)
{
    bool is_stdin = strcmp(argument, "-") == 0;
    bool is_file =
        g_file_test(argument, G_FILE_TEST_EXISTS) && !g_file_test(argument, G_FILE_TEST_IS_DIR);
    if (is_stdin || is_file || strpbrk(argument, "/.") != NULL) {
        g_autoptr(GString) bytes = yaml_read_file(argument, error);
        return bytes != NULL ? scenario_parse(bytes->str, bytes->len, is_stdin ? "stdin" : argument,
                                              settings, error)
                             : NULL;
    }
    if (library_text(argument, error) == NULL) {
        g_prefix_error(error, "there is no such file, and ");
        return NULL;
    }
    return library_load(argument, settings, error);
}
