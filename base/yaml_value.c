/* Reads typed values from a tree's nodes, and says what is wrong with them. */
#include "base/duration.h"
#include "base/nearest.h"
#include "base/yaml_tree.h"

#include <string.h>

static char *subject(const YamlNode *node)
{
    return node->key != NULL ? g_strdup_printf("'%s'", node->key->text) : g_strdup("this");
}

bool yaml_expect(const YamlNode *node, enum yaml_kind kind, GError **error)
{
    static const char *const kinds[] = {
        [YAML_TEXT] = "a single value",
        [YAML_LIST] = "a list",
        [YAML_MAPPING] = "a mapping of 'key: value' pairs",
    };
    bool is_empty = node->kind == YAML_TEXT && node->text[0] == '\0';
    if (node->kind == kind && !is_empty) {
        return true;
    }
    g_autofree char *what = subject(node);
    if (is_empty) {
        return yaml_fail(node, error, "%s is empty; it must be %s", what, kinds[kind]);
    }
    if (node->kind == YAML_TEXT) {
        g_autofree char *start =
            g_utf8_substring(node->text, 0, MIN(g_utf8_strlen(node->text, -1), 40));
        return yaml_fail(node, error, "%s must be %s, not '%s'", what, kinds[kind], start);
    }
    return yaml_fail(node, error, "%s must be %s, not %s", what, kinds[kind], kinds[node->kind]);
}

static bool unknown_key(const YamlNode *key, const char *const *known, GError **error)
{
    g_autofree char *hint = NULL;
    if (strchr(key->text, ':') != NULL) {
        hint = g_strdup("put a space after the colon");
    } else if (g_ascii_isdigit(key->text[0])) {
        hint = g_strdup("write numbers without commas");
    } else {
        hint = nearest_hint(key->text, known);
    }
    return yaml_fail(key, error, "unknown key '%s'; %s", key->text, hint);
}

bool yaml_expect_keys(const YamlNode *node, const char *const *known, GError **error)
{
    if (!yaml_expect(node, YAML_MAPPING, error)) {
        return false;
    }
    for (size_t i = 0; i < node->items->len; i++) {
        if (!g_strv_contains(known, yaml_item(node, i)->key->text)) {
            return unknown_key(yaml_item(node, i)->key, known, error);
        }
    }
    return true;
}

YamlNode *yaml_require(const YamlNode *mapping, const char *key, GError **error)
{
    YamlNode *value = yaml_get(mapping, key);
    if (value == NULL && mapping->key != NULL) {
        yaml_fail(mapping->key, error, "'%s' needs the key '%s'", mapping->key->text, key);
    } else if (value == NULL) {
        yaml_fail(mapping, error, "the key '%s' is missing", key);
    }
    return value;
}

bool yaml_read_number(const YamlNode *node, int32_t min, int32_t max, int32_t *number,
                      GError **error)
{
    if (node == NULL || !yaml_expect(node, YAML_TEXT, error)) {
        return node == NULL;
    }
    g_autofree char *what = subject(node);
    /* "1.000" is one to some people and a thousand to others, so only ".0" may follow. */
    if (!g_regex_match_simple("^\\s*[-+]?[0-9][0-9_]*(\\.0|[eE]\\+?[0-9]+)?\\s*$", node->text, 0,
                              0)) {
        return yaml_fail(node, error, "%s must be a whole number in plain digits, not '%s'", what,
                         node->text);
    }
    g_autoptr(GString) digits = g_string_new(node->text);
    g_string_replace(digits, "_", "", 0);
    double value = g_ascii_strtod(digits->str, NULL);
    if (value < min || value > max) {
        return yaml_fail(node, error, "%s must be at %s %d, not %s", what,
                         value < min ? "least" : "most", value < min ? min : max, node->text);
    }
    *number = (int32_t)value;
    return true;
}

bool yaml_read_choice(const YamlNode *node, const char *const *choices, int *index, GError **error)
{
    if (node == NULL || !yaml_expect(node, YAML_TEXT, error)) {
        return node == NULL;
    }
    g_autofree char *word = g_strdelimit(g_strstrip(g_strdup(node->text)), "_ ", '-');
    for (int i = 0; choices[i] != NULL; i++) {
        if (g_ascii_strcasecmp(word, choices[i]) == 0) {
            *index = i;
            return true;
        }
    }
    g_autofree char *what = subject(node);
    g_autofree char *hint = nearest_hint(word, choices);
    return yaml_fail(node, error, "%s cannot be '%s'; %s", what, node->text, hint);
}

bool yaml_read_flag(const YamlNode *node, bool *flag, GError **error)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", NULL};
    int index = *flag;
    bool read = yaml_read_choice(node, words, &index, error);
    *flag = index % 2 == 1;
    return read;
}

bool yaml_read_duration(const YamlNode *node, int64_t *duration_ns, GError **error)
{
    if (node == NULL || !yaml_expect(node, YAML_TEXT, error)) {
        return node == NULL;
    }
    g_autoptr(GError) cause = NULL;
    return duration_parse(node->text, duration_ns, &cause) ||
           yaml_fail(node, error, "%s", cause->message);
}
