/* Changes one value of a tree, as --set asks. */
#include "base/error.h"
#include "base/yaml_tree.h"

#include <string.h>

/* Errors in these nodes then name the setting, not a line. */
static void forget_lines(YamlNode *node)
{
    node->line = 0;
    if (node->key != NULL) {
        node->key->line = 0;
    }
    for (size_t i = 0; i < node->items->len; i++) {
        forget_lines(yaml_item(node, i));
    }
}

static YamlNode *parse_piece(const char *text, const char *origin, GError **error)
{
    YamlNode *node = yaml_parse(text, strlen(text), origin, error);
    if (node != NULL) {
        forget_lines(node);
    }
    return node;
}

/* The length of the path's first part. A key that is already there may hold dots itself. */
static size_t first_part(const YamlNode *parent, const char *path)
{
    size_t length = strcspn(path, ".");
    for (size_t i = 0; parent->kind == YAML_MAPPING && i < parent->items->len; i++) {
        const char *key = yaml_item(parent, i)->key->text;
        size_t end = strlen(key);
        if (end > length && g_str_has_prefix(path, key) && strchr(".", path[end]) != NULL) {
            length = end;
        }
    }
    return length;
}

/* Finds the place of `part` in a list or mapping, and adds an empty mapping if it is new. */
static bool find_slot(YamlNode *parent, const char *part, const char *origin, guint *slot,
                      GError **error)
{
    if (parent->kind == YAML_TEXT && parent->text[0] != '\0') {
        return error_set(error, "%s: '%s' is one value, with no '%s' in it", origin, parent->text,
                         part);
    }
    guint64 index = parent->items->len;
    if (parent->kind != YAML_LIST) {
        parent->kind = YAML_MAPPING;
        if (g_ptr_array_find(parent->items, yaml_get(parent, part), slot)) {
            return true;
        }
    } else if (!g_ascii_string_to_unsigned(part, 10, 0, parent->items->len, &index, NULL)) {
        return error_set(error, "%s: '%s' is not a place in a list of %u; count from 0", origin,
                         part, parent->items->len);
    }
    if (index == parent->items->len) {
        YamlNode *added = parse_piece("{}", origin, NULL);
        if (parent->kind == YAML_MAPPING) {
            added->key = parse_piece("key", origin, NULL);
            g_free(added->key->text);
            added->key->text = g_strdup(part);
        }
        g_ptr_array_add(parent->items, added);
    }
    *slot = (guint)index;
    return true;
}

/* For a last part of the path such as "+2", which puts the value before item 2. Takes *value. */
static bool insert_item(YamlNode *list, const char *part, YamlNode **value, const char *origin,
                        GError **error)
{
    guint64 index = 0;
    if (*value == NULL ||
        !g_ascii_string_to_unsigned(part + 1, 10, 0, list->items->len, &index, NULL)) {
        return error_set(error, "%s: to insert into a list of %u, write from +0=VALUE to +%u=VALUE",
                         origin, list->items->len, list->items->len);
    }
    g_ptr_array_insert(list->items, (int)index, g_steal_pointer(value));
    return true;
}

/* Takes *value. With no value, removes what the path names. */
static bool set_path(YamlNode *parent, const char *path, YamlNode **value, const char *origin,
                     GError **error)
{
    for (int depth = 0; depth < YAML_MAX_DEPTH; depth++) {
        if (parent->kind == YAML_LIST && path[0] == '+') {
            return insert_item(parent, path, value, origin, error);
        }
        g_autofree char *part = g_strndup(path, first_part(parent, path));
        guint before = parent->items->len;
        guint slot = 0;
        if (!find_slot(parent, part, origin, &slot, error)) {
            return false;
        }
        if (*value == NULL && slot == before) {
            return error_set(error, "%s: there is no '%s' to remove", origin, part);
        }
        path += strlen(part);
        if (*path == '\0') {
            g_autoptr(YamlNode) old = g_ptr_array_steal_index(parent->items, slot);
            if (*value != NULL) {
                (*value)->key = g_steal_pointer(&old->key);
                g_ptr_array_insert(parent->items, (int)slot, g_steal_pointer(value));
            }
            return true;
        }
        parent = yaml_item(parent, slot);
        path++;
    }
    return error_set(error, "%s: the path is too long", origin);
}

bool yaml_set(YamlNode *root, const char *setting, GError **error)
{
    g_autofree char *origin = g_strconcat("--set ", setting, NULL);
    if (!g_utf8_validate(setting, -1, NULL)) {
        return error_set(error, "%s: a setting must be UTF-8 text", origin);
    }
    g_autofree char *path = g_utf8_normalize(setting, -1, G_NORMALIZE_NFC);
    char *text = strchr(path, '=');
    if (text == NULL || text == path) {
        return error_set(error, "%s: write PATH=VALUE, such as pools.shared.threads=8", origin);
    }
    *text++ = '\0';
    g_autoptr(YamlNode) value = NULL;
    if (*g_strstrip(text) != '\0' && (value = parse_piece(text, origin, error)) == NULL) {
        return false;
    }
    return set_path(root, g_strstrip(path), &value, origin, error);
}
