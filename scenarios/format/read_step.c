/* One step: its verb, and the modifiers that the verb allows. */
#include "reader.h"

#include <string.h>

static const char *const modifier_names[] = {"count",   "chance",    "pinned", "after",
                                             "timeout", "hand_over", "takes",  NULL};

static const char *const allowed_modifiers[][6] = {
    [VERB_SLEEP] = {"count", "pinned", "chance"},
    [VERB_COMPUTE] = {"count", "chance"},
    [VERB_PROBE] = {"count", "pinned", "chance", "takes"},
    [VERB_SUBMIT] = {"count", "after", "hand_over", "pinned", "chance"},
    [VERB_WAIT] = {"count", "timeout", "pinned"},
    [VERB_CALL] = {"count", "chance"},
    [VERB_ACQUIRE] = {"count", "timeout", "pinned"},
    [VERB_RELEASE] = {"count"},
    [VERB_LEAK] = {"count", "chance"},
    [VERB_FAIL] = {"count", "chance"},
};

static bool expect_step_keys(const YamlNode *node, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)verb_names);
    g_strv_builder_addv(builder, (const char **)modifier_names);
    g_auto(GStrv) known = g_strv_builder_end(builder);
    return yaml_expect_keys(node, (const char *const *)known, error);
}

/* Returns the verb's value, or NULL. */
static const YamlNode *find_verb(const YamlNode *node, enum verb *verb, GError **error)
{
    const YamlNode *found = NULL;
    for (size_t i = 0; i < node->items->len; i++) {
        const YamlNode *value = yaml_item(node, i);
        for (int v = 0; verb_names[v] != NULL; v++) {
            if (strcmp(value->key->text, verb_names[v]) != 0) {
                continue;
            }
            if (found != NULL) {
                yaml_fail(value->key, error,
                          "this step has two verbs, '%s' and '%s'; make each a step of its own",
                          found->key->text, value->key->text);
                return NULL;
            }
            found = value;
            *verb = (enum verb)v;
        }
    }
    if (found == NULL) {
        g_autofree char *verbs = g_strjoinv(", ", (char **)verb_names);
        yaml_fail(node, error, "this step has no verb; start it with one of %s", verbs);
    }
    return found;
}

static bool check_modifiers(const YamlNode *node, enum verb verb, GError **error)
{
    for (size_t i = 0; modifier_names[i] != NULL; i++) {
        const YamlNode *value = yaml_get(node, modifier_names[i]);
        if (value != NULL && !g_strv_contains(allowed_modifiers[verb], modifier_names[i])) {
            g_autofree char *allowed = g_strjoinv(", ", (char **)allowed_modifiers[verb]);
            return yaml_fail(value->key, error, "'%s' does not apply to '%s', which takes %s",
                             modifier_names[i], verb_name(verb), allowed);
        }
    }
    return true;
}

static bool read_object(const struct reader *reader, const YamlNode *value, struct step *step)
{
    switch (step->verb) {
    case VERB_SLEEP:
    case VERB_COMPUTE:
        return read_span(reader, value, &step->duration);
    case VERB_PROBE:
    case VERB_FAIL:
        return read_text(reader, value, &step->text);
    case VERB_SUBMIT:
    case VERB_WAIT:
    case VERB_CALL:
        return read_reference(reader, value, reader->stages, "stage", &step->stage);
    default:
        return read_reference(reader, value, reader->permits, "permit", &step->permit);
    }
}

bool read_step(const struct reader *reader, const YamlNode *node, struct step *step)
{
    GError **error = reader->error;
    *step = (struct step){.stage = SCENARIO_NONE,
                          .permit = SCENARIO_NONE,
                          .count = 1,
                          .chance = 1,
                          .line = node->line};
    if (!expect_step_keys(node, error)) {
        return false;
    }
    const YamlNode *object = find_verb(node, &step->verb, error);
    return object != NULL && check_modifiers(node, step->verb, error) &&
           read_object(reader, object, step) &&
           yaml_read_number(yaml_get(node, "count"), 1, SCENARIO_MAX_COUNT, &step->count, error) &&
           read_chance(reader, yaml_get(node, "chance"), &step->chance) &&
           yaml_read_flag(yaml_get(node, "pinned"), &step->pinned, error) &&
           read_span(reader, yaml_get(node, "takes"), &step->duration) &&
           read_span(reader, yaml_get(node, "after"), &step->after) &&
           read_span(reader, yaml_get(node, "timeout"), &step->timeout) &&
           read_reference(reader, yaml_get(node, "hand_over"), reader->permits, "permit",
                          &step->permit);
}
