/* Makes the changes of --set in a scenario's own text. */
#include "rewrite.h"

#include "base/pool_spec.h"
#include "base/yaml_tree.h"

#include <jansson.h>
#include <string.h>

#define WIDEST_FLOW 72
#define INDENT 2

struct rewriter {
    GStrv lines; /* of the old text */
    GString *out;
};

static bool is_same(const YamlNode *a, const YamlNode *b)
{
    bool same = a->kind == b->kind && a->items->len == b->items->len &&
                (a->kind != YAML_TEXT || strcmp(a->text, b->text) == 0) &&
                (a->key == NULL || strcmp(a->key->text, b->key->text) == 0);
    for (guint i = 0; same && i < a->items->len; i++) {
        same = is_same(yaml_item(a, i), yaml_item(b, i));
    }
    return same;
}

static void append_text(GString *out, const char *text)
{
    if (text[0] == '\0' || g_regex_match_simple("^[\\w/][\\w./%-]*\\z", text, 0, 0)) {
        g_string_append(out, text);
        return;
    }
    json_auto_t *string = json_string(text);
    char *quoted = json_dumps(string, JSON_ENCODE_ANY);
    g_string_append(out, quoted);
    free(quoted);
}

static void append_flow(GString *out, const YamlNode *node)
{
    if (node->kind == YAML_TEXT) {
        append_text(out, node->text);
        return;
    }
    g_string_append_c(out, node->kind == YAML_LIST ? '[' : '{');
    for (guint i = 0; i < node->items->len; i++) {
        const YamlNode *item = yaml_item(node, i);
        g_string_append(out, i > 0 ? ", " : "");
        if (item->key != NULL) {
            append_text(out, item->key->text);
            g_string_append(out, ": ");
        }
        append_flow(out, item);
    }
    g_string_append_c(out, node->kind == YAML_LIST ? ']' : '}');
}

/* Writes a list's item or a mapping's member, on one line if it fits. */
static void append_entry(GString *out, const YamlNode *entry, int indent)
{
    g_autoptr(GString) flow = g_string_new(NULL);
    append_flow(flow, entry);
    g_string_append_printf(out, "%*s", indent, "");
    if (entry->key == NULL) {
        g_string_append_printf(out, "- %s\n", flow->str);
        return;
    }
    append_text(out, entry->key->text);
    if (entry->items->len == 0 || (indent > 0 && indent + flow->len <= WIDEST_FLOW)) {
        g_string_append_printf(out, ": %s\n", flow->str);
        return;
    }
    g_string_append(out, ":\n");
    for (guint i = 0; i < entry->items->len; i++) {
        append_entry(out, yaml_item(entry, i), indent + INDENT);
    }
}

/* From 0. It is -1 for an entry that a setting made. */
static int first_line(const YamlNode *entry)
{
    return (entry->key != NULL ? entry->key : entry)->line - 1;
}

/* Whether each entry of the node starts a line of its own, within these lines. */
static bool is_block(const struct rewriter *rewriter, const YamlNode *node, int start, int end)
{
    for (guint i = 0; i < node->items->len; i++) {
        int line = first_line(yaml_item(node, i));
        if (line < start || line >= end) {
            return false;
        }
        const char *text = rewriter->lines[line] + strspn(rewriter->lines[line], " ");
        if ((text[0] == '-') != (node->kind == YAML_LIST)) {
            return false;
        }
        start = line + 1;
    }
    return node->items->len > 0;
}

static void copy_lines(struct rewriter *rewriter, int start, int end, bool only_comments)
{
    for (int i = start; i < end; i++) {
        char first = rewriter->lines[i][strspn(rewriter->lines[i], " \r")];
        if (!only_comments || first == '#' || first == '\0') {
            g_string_append_printf(rewriter->out, "%s\n", rewriter->lines[i]);
        }
    }
}

static bool has_entry_at(const YamlNode *node, int line)
{
    for (guint i = 0; i < node->items->len; i++) {
        if (first_line(yaml_item(node, i)) == line) {
            return true;
        }
    }
    return false;
}

/* Writes the entries of `now` in place of those of the block `was`, which ends before `end`. */
static void splice(struct rewriter *rewriter, const YamlNode *was, const YamlNode *now, int end)
{
    int indent = (int)strspn(rewriter->lines[first_line(yaml_item(was, 0))], " ");
    guint next = 0;
    for (guint i = 0; i < was->items->len; i++) {
        const YamlNode *old = yaml_item(was, i);
        int start = first_line(old);
        int stop = i + 1 < was->items->len ? first_line(yaml_item(was, i + 1)) : end;
        if (!has_entry_at(now, start)) {
            copy_lines(rewriter, start, stop, true);
            continue;
        }
        while (next + 1 < now->items->len && first_line(yaml_item(now, next)) != start) {
            append_entry(rewriter->out, yaml_item(now, next++), indent);
        }
        const YamlNode *entry = yaml_item(now, next++);
        if (is_same(old, entry)) {
            copy_lines(rewriter, start, stop, false);
        } else if (old->kind == entry->kind && entry->items->len > 0 &&
                   is_block(rewriter, old, start + 1, stop)) {
            copy_lines(rewriter, start, first_line(yaml_item(old, 0)), false);
            splice(rewriter, old, entry, stop);
        } else {
            append_entry(rewriter->out, entry, indent);
            copy_lines(rewriter, start, stop, true);
        }
    }
    while (next < now->items->len) {
        append_entry(rewriter->out, yaml_item(now, next++), indent);
    }
}

static YamlNode *read_tree(const char *text)
{
    g_autoptr(YamlNode) root = yaml_parse(text, strlen(text), "design", NULL);
    bool is_read = root != NULL && root->kind == YAML_MAPPING &&
                   yaml_lower_keywords(root, named_sections, NULL);
    return is_read ? g_steal_pointer(&root) : NULL;
}

/* The result counts only if it reads back as the tree that it should be. */
static char *rewrite_in_place(const char *text, const YamlNode *now)
{
    g_autoptr(YamlNode) was = read_tree(text);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autoptr(GString) out = g_string_new(NULL);
    struct rewriter rewriter = {lines, out};
    int end = (int)g_strv_length(lines) - g_str_has_suffix(text, "\n");
    if (!is_block(&rewriter, was, 0, end)) {
        return NULL;
    }
    copy_lines(&rewriter, 0, first_line(yaml_item(was, 0)), false);
    splice(&rewriter, was, now, end);
    g_autoptr(YamlNode) again = read_tree(out->str);
    return again != NULL && is_same(again, now) ? g_strdup(out->str) : NULL;
}

char *rewrite_scenario(const char *text, const char *const *settings)
{
    g_autoptr(YamlNode) now = read_tree(text);
    if (now == NULL) {
        return NULL;
    }
    g_ptr_array_remove(now->items, yaml_get(now, "expect"));
    for (; *settings != NULL; settings++) {
        if (!yaml_set(now, *settings, NULL)) {
            return NULL;
        }
    }
    char *spliced = rewrite_in_place(text, now);
    if (spliced != NULL) {
        return spliced;
    }
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < now->items->len; i++) {
        append_entry(out, yaml_item(now, i), 0);
    }
    return g_string_free(out, FALSE);
}
