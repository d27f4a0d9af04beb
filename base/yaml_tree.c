/* Builds the tree from libyaml's events. libyaml accepts repeated keys and cyclic aliases and has
 * no limits of its own, so those checks are here. */
#include "base/yaml_tree.h"

#include "base/error.h"
#include "yaml_source.h"
#include "yaml_syntax.h"

#include <string.h>
#include <yaml.h>

/* Aliases can repeat a long text many times. */
#define MAX_TEXT_BYTES (16 * (size_t)YAML_MAX_BYTES)

struct builder {
    yaml_parser_t parser;
    const char *source;
    size_t length;
    char *file;
    GHashTable *anchors; /* name -> a copy of the finished node */
    size_t nodes;
    size_t text_bytes;
    GError **error;
};

void yaml_node_destroy(YamlNode *node)
{
    if (node != NULL) {
        yaml_node_destroy(node->key);
        g_ptr_array_unref(node->items);
        g_ref_string_release(node->file);
        g_free(node->text);
        g_free(node);
    }
}

bool yaml_fail(const YamlNode *node, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (node->line == 0) {
        return error_set(error, "%s: %s", node->file, message);
    }
    return error_set(error, "%s:%d:%d: %s", node->file, node->line, node->column, message);
}

YamlNode *yaml_get(const YamlNode *mapping, const char *key)
{
    for (size_t i = 0; mapping->kind == YAML_MAPPING && i < mapping->items->len; i++) {
        if (strcmp(yaml_item(mapping, i)->key->text, key) == 0) {
            return yaml_item(mapping, i);
        }
    }
    return NULL;
}

static YamlNode place_of(const struct builder *builder, yaml_mark_t mark)
{
    return (YamlNode){
        .file = builder->file, .line = (int)mark.line + 1, .column = (int)mark.column + 1};
}

/* A node with the kind, text and place of `like`, and no items. */
static YamlNode *make_node(struct builder *builder, const YamlNode *like, int depth)
{
    builder->text_bytes += like->text != NULL ? strlen(like->text) : 0;
    if (++builder->nodes > YAML_MAX_NODES || builder->text_bytes > MAX_TEXT_BYTES) {
        yaml_fail(like, builder->error,
                  "the file is too big once aliases are expanded; "
                  "the limit is %d values",
                  YAML_MAX_NODES);
        return NULL;
    }
    if (depth > YAML_MAX_DEPTH) {
        yaml_fail(like, builder->error, "nested too deeply; the limit is %d levels",
                  YAML_MAX_DEPTH);
        return NULL;
    }
    YamlNode *node = g_memdup2(like, sizeof *like);
    node->text = g_strdup(like->text != NULL ? like->text : "");
    node->items = g_ptr_array_new_with_free_func((GDestroyNotify)yaml_node_destroy);
    node->key = NULL;
    g_ref_string_acquire(node->file);
    return node;
}

static YamlNode *copy_node(struct builder *builder, const YamlNode *original, int depth)
{
    g_autoptr(YamlNode) copy = make_node(builder, original, depth);
    if (copy == NULL) {
        return NULL;
    }
    if (original->key != NULL && (copy->key = make_node(builder, original->key, depth)) == NULL) {
        return NULL;
    }
    for (size_t i = 0; i < original->items->len; i++) {
        YamlNode *item = copy_node(builder, yaml_item(original, i), depth + 1);
        if (item == NULL) {
            return NULL;
        }
        g_ptr_array_add(copy->items, item);
    }
    return g_steal_pointer(&copy);
}

static bool next_event(struct builder *builder, yaml_event_t *event)
{
    if (yaml_parser_parse(&builder->parser, event)) {
        return true;
    }
    yaml_mark_t mark;
    g_autofree char *message =
        yaml_syntax_explain(&builder->parser, builder->source, builder->length, &mark);
    YamlNode place = place_of(builder, mark);
    return yaml_fail(&place, builder->error, "%s", message);
}

static bool read_node(struct builder *builder, int depth, YamlNode **node);

/* Adds the entries of a mapping, or of each in a list, whose keys are not `seen`. */
static bool merge(struct builder *builder, YamlNode *mapping, GHashTable *seen, YamlNode *from)
{
    if (from->kind == YAML_TEXT) {
        return yaml_fail(from, builder->error, "'<<' merges a mapping, such as *defaults");
    }
    for (size_t i = 0; i < from->items->len; i++) {
        YamlNode *item = yaml_item(from, i);
        if (from->kind == YAML_LIST) {
            if (!merge(builder, mapping, seen, item)) {
                return false;
            }
        } else if (!g_hash_table_contains(seen, item->key->text)) {
            g_hash_table_insert(seen, item->key->text, item->key);
            g_ptr_array_add(mapping->items, g_steal_pointer(&from->items->pdata[i]));
        }
    }
    return true;
}

static bool claim_key(GHashTable *seen, YamlNode *key, GError **error)
{
    const YamlNode *first = g_hash_table_lookup(seen, key->text);
    if (first != NULL) {
        return yaml_fail(key, error, "the key '%s' is repeated; it is first on line %d", key->text,
                         first->line);
    }
    g_hash_table_insert(seen, key->text, key);
    return true;
}

static bool accept_key(struct builder *builder, GHashTable *seen, YamlNode *key)
{
    if (key->kind != YAML_TEXT) {
        return yaml_fail(key, builder->error, "a key must be a word, not a list or a mapping");
    }
    if (g_str_has_prefix(key->text, NO_BREAK_SPACE)) {
        return yaml_fail(key, builder->error, NO_BREAK_ADVICE);
    }
    g_autofree char *written = key->text;
    key->text = g_utf8_normalize(written, -1, G_NORMALIZE_NFC);
    return claim_key(seen, key, builder->error);
}

static bool read_entries(struct builder *builder, YamlNode *mapping, int depth)
{
    g_autoptr(YamlNode) merged = NULL;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (;;) {
        g_autoptr(YamlNode) key = NULL;
        YamlNode *value = NULL;
        if (!read_node(builder, depth + 1, &key)) {
            return false;
        }
        if (key == NULL) {
            return merged == NULL || merge(builder, mapping, seen, merged);
        }
        if (!accept_key(builder, seen, key) || !read_node(builder, depth + 1, &value)) {
            return false;
        }
        g_assert(value != NULL); /* libyaml makes an empty one where it is left out */
        value->key = g_steal_pointer(&key);
        if (strcmp(value->key->text, "<<") == 0) {
            merged = value;
        } else {
            g_ptr_array_add(mapping->items, value);
        }
    }
}

static bool read_items(struct builder *builder, YamlNode *list, int depth)
{
    YamlNode *item = NULL;
    while (read_node(builder, depth + 1, &item)) {
        if (item == NULL) {
            return true;
        }
        g_ptr_array_add(list->items, item);
    }
    return false;
}

static YamlNode *read_alias(struct builder *builder, const yaml_event_t *event, int depth)
{
    const char *name = (const char *)event->data.alias.anchor;
    const YamlNode *original = g_hash_table_lookup(builder->anchors, name);
    if (original == NULL) {
        YamlNode place = place_of(builder, event->start_mark);
        yaml_fail(&place, builder->error, "no anchor &%s ends before this alias", name);
        return NULL;
    }
    return copy_node(builder, original, depth);
}

static YamlNode *read_value(struct builder *builder, const yaml_event_t *event, int depth)
{
    YamlNode like = place_of(builder, event->start_mark);
    const yaml_char_t *anchor = NULL;
    if (event->type == YAML_SCALAR_EVENT) {
        like.text = (char *)event->data.scalar.value;
        anchor = event->data.scalar.anchor;
        if (!g_utf8_validate_len(like.text, event->data.scalar.length, NULL)) {
            yaml_fail(&like, builder->error, "text cannot hold a NUL character");
            return NULL;
        }
    } else if (event->type == YAML_SEQUENCE_START_EVENT) {
        like.kind = YAML_LIST;
        anchor = event->data.sequence_start.anchor;
    } else {
        like.kind = YAML_MAPPING;
        anchor = event->data.mapping_start.anchor;
    }
    g_autoptr(YamlNode) node = make_node(builder, &like, depth);
    if (node == NULL || (like.kind == YAML_LIST && !read_items(builder, node, depth)) ||
        (like.kind == YAML_MAPPING && !read_entries(builder, node, depth))) {
        return NULL;
    }
    if (anchor != NULL) {
        YamlNode *copy = copy_node(builder, node, 0);
        if (copy == NULL) {
            return NULL;
        }
        g_hash_table_insert(builder->anchors, g_strdup((const char *)anchor), copy);
    }
    return g_steal_pointer(&node);
}

/* Leaves *node NULL at the end of a list, a mapping or the stream. */
static bool read_node(struct builder *builder, int depth, YamlNode **node)
{
    *node = NULL;
    yaml_event_t event;
    if (!next_event(builder, &event)) {
        return false;
    }
    bool read = true;
    switch (event.type) {
    case YAML_STREAM_START_EVENT:
    case YAML_DOCUMENT_START_EVENT:
    case YAML_DOCUMENT_END_EVENT:
        read = read_node(builder, depth, node);
        break;
    case YAML_ALIAS_EVENT:
        *node = read_alias(builder, &event, depth);
        read = *node != NULL;
        break;
    case YAML_SCALAR_EVENT:
    case YAML_SEQUENCE_START_EVENT:
    case YAML_MAPPING_START_EVENT:
        *node = read_value(builder, &event, depth);
        read = *node != NULL;
        break;
    case YAML_NO_EVENT:
    case YAML_STREAM_END_EVENT:
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
        break;
    }
    yaml_event_delete(&event);
    return read;
}

static YamlNode *read_document(struct builder *builder)
{
    g_autoptr(YamlNode) root = NULL;
    if (!read_node(builder, 0, &root)) {
        return NULL;
    }
    if (root == NULL) {
        YamlNode start = place_of(builder, (yaml_mark_t){0});
        yaml_fail(&start, builder->error, "the file is empty");
        return NULL;
    }
    for (;;) {
        g_autoptr(YamlNode) more = NULL;
        if (!read_node(builder, 0, &more)) {
            return NULL;
        }
        if (more == NULL) {
            return g_steal_pointer(&root);
        }
        /* A closing "---" starts an empty document. */
        if (more->kind != YAML_TEXT || more->text[0] != '\0') {
            yaml_fail(more, builder->error, "a second document starts here; give it its own file");
            return NULL;
        }
    }
}

YamlNode *yaml_parse(const char *text, size_t length, const char *file, GError **error)
{
    if (!yaml_source_check_size(file, length, error)) {
        return NULL;
    }
    g_autoptr(GString) joined = yaml_source_join_surrogates(text, length);
    text = joined != NULL ? joined->str : text;
    g_autoptr(GRefString) shared_file = g_ref_string_new(file);
    g_autoptr(GHashTable) anchors =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)yaml_node_destroy);
    struct builder builder = {
        .source = text, .length = length, .file = shared_file, .anchors = anchors, .error = error};
    yaml_parser_initialize(&builder.parser);
    yaml_parser_set_input_string(&builder.parser, (const unsigned char *)text, length);
    YamlNode *root = read_document(&builder);
    yaml_parser_delete(&builder.parser);
    return root;
}

static bool lower_key(YamlNode *key, GHashTable *seen, GError **error)
{
    for (char *at = key->text; *at != '\0'; at++) {
        *at = g_ascii_tolower(*at);
    }
    return claim_key(seen, key, error);
}

static bool lower_keys(YamlNode *node, bool keys_are_names, const char *const *sections,
                       GError **error)
{
    g_autoptr(GHashTable) seen = NULL;
    if (node->kind == YAML_MAPPING && !keys_are_names) {
        seen = g_hash_table_new(g_str_hash, g_str_equal);
    }
    for (size_t i = 0; i < node->items->len; i++) {
        YamlNode *item = yaml_item(node, i);
        if (seen != NULL && !lower_key(item->key, seen, error)) {
            return false;
        }
        bool is_section = sections != NULL && g_strv_contains(sections, item->key->text);
        if (!lower_keys(item, is_section, NULL, error)) {
            return false;
        }
    }
    return true;
}

bool yaml_lower_keywords(YamlNode *root, const char *const *sections, GError **error)
{
    return yaml_expect(root, YAML_MAPPING, error) && lower_keys(root, false, sections, error);
}
