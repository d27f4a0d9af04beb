/* One step: its verb, and the modifiers that the verb allows. */
#include "reader.h"

#include "base/terminal.h"

#include <string.h>

static bool expect_step_keys(const YamlNode *node, GError **error)
{
    const char *known[2 * VERB_TABLE_SIZE] = {NULL};
    size_t count = 0;
    for (enum verb verb = 0; verb_name(verb) != NULL; verb++) {
        known[count++] = verb_name(verb);
    }
    for (size_t i = 0; modifier_names[i] != NULL; i++) {
        known[count++] = modifier_names[i];
    }
    known[count] = "at";
    return yaml_expect_keys(node, known, error);
}

/* Returns the verb's value, or NULL. */
static const YamlNode *find_verb(const YamlNode *node, enum verb *verb, GError **error)
{
    const YamlNode *found = NULL;
    for (size_t i = 0; i < node->items->len; i++) {
        const YamlNode *value = yaml_item(node, i);
        for (enum verb v = 0; verb_name(v) != NULL; v++) {
            if (strcmp(value->key->text, verb_name(v)) != 0) {
                continue;
            }
            if (found != NULL) {
                yaml_fail(value->key, error,
                          "this step has two verbs, '%s' and '%s'; make each a step of its own",
                          found->key->text, value->key->text);
                return NULL;
            }
            found = value;
            *verb = v;
        }
    }
    if (found == NULL) {
        g_autoptr(GString) verbs = g_string_new(verb_name(0));
        for (enum verb v = 1; verb_name(v) != NULL; v++) {
            g_string_append_printf(verbs, ", %s", verb_name(v));
        }
        yaml_fail(node, error, "this step has no verb; start it with one of %s", verbs->str);
    }
    return found;
}

static bool check_modifiers(const YamlNode *node, enum verb verb, GError **error)
{
    for (size_t i = 0; modifier_names[i] != NULL; i++) {
        const YamlNode *value = yaml_get(node, modifier_names[i]);
        if (value != NULL && !g_strv_contains(verb_table[verb].modifiers, modifier_names[i])) {
            g_autofree char *allowed = g_strjoinv(", ", (char **)verb_table[verb].modifiers);
            return yaml_fail(value->key, error, "'%s' does not apply to '%s', which takes %s",
                             modifier_names[i], verb_name(verb), allowed);
        }
    }
    return true;
}

static bool read_operand(const struct reader *reader, const YamlNode *value, struct step *step)
{
    switch (step_traits(step)->operand) {
    case OPERAND_DURATION:
        return read_span(reader, value, &step->duration);
    case OPERAND_URL:
    case OPERAND_FAILURE:
        return read_text(reader, value, &step->text);
    case OPERAND_STAGE:
        return read_reference(reader, value, reader->stages, "stage", &step->stage);
    case OPERAND_PERMIT:
        return read_reference(reader, value, reader->permits, "permit", &step->permit);
    case OPERAND_NOT_STATED:
        break;
    }
    g_error("the table of verbs gives '%s' no operand", verb_name(step->verb));
}

static bool read_source_line(const struct reader *reader, const YamlNode *node, struct step *step)
{
    if (node == NULL) {
        return true;
    }
    const char *text = NULL;
    if (!read_text(reader, node, &text)) {
        return false;
    }
    const char *colon = strrchr(text, ':');
    guint64 line = 0;
    if (colon == NULL || colon == text ||
        !g_ascii_string_to_unsigned(colon + 1, 10, 1, INT32_MAX, &line, NULL)) {
        return yaml_fail(node, reader->error, "'at' takes a file and a line, as in Orders.java:24");
    }
    g_autofree char *file = g_strndup(text, (gsize)(colon - text));
    g_autofree char *printable = terminal_line(file);
    step->at = g_intern_string(printable);
    step->at_line = (int)line;
    return true;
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
           read_operand(reader, object, step) &&
           yaml_read_number(yaml_get(node, "count"), 1, SCENARIO_MAX_COUNT, &step->count, error) &&
           read_source_line(reader, yaml_get(node, "at"), step) &&
           read_chance(reader, yaml_get(node, "chance"), &step->chance) &&
           yaml_read_flag(yaml_get(node, "pinned"), &step->pinned, error) &&
           yaml_read_flag(yaml_get(node, "all"), &step->all, error) &&
           read_span(reader, yaml_get(node, "takes"), &step->duration) &&
           read_span(reader, yaml_get(node, "after"), &step->after) &&
           read_span(reader, yaml_get(node, "timeout"), &step->timeout) &&
           read_reference(reader, yaml_get(node, "hand_over"), reader->permits, "permit",
                          &step->permit);
}
