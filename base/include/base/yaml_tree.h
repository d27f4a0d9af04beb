/* A YAML document as a tree of bounded size, whose nodes know where they were written. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define YAML_MAX_BYTES 1048576
#define YAML_MAX_DEPTH 32
#define YAML_MAX_NODES 200000 /* with aliases expanded */

enum yaml_kind {
    YAML_TEXT,
    YAML_LIST,
    YAML_MAPPING,
};

typedef struct yaml_node YamlNode;
struct yaml_node {
    enum yaml_kind kind;
    char *text;       /* TEXT: UTF-8, and empty where the value is left out */
    GPtrArray *items; /* the nodes of a LIST or the values of a MAPPING, in order */
    YamlNode *key;    /* for a value in a mapping; no two in one mapping have the same text */
    char *file;       /* a GRefString */
    int line;         /* from 1, or 0 for a node that yaml_set made */
    int column;
};

/* Reads one document, with aliases and `<<` merges expanded. `file` names it in errors. */
YamlNode *yaml_parse(const char *text, size_t length, const char *file, GError **error);

/* Lets keywords be typed in any case, by putting the keys under a mapping in lower case. Names keep
 * theirs: those are the keys of the root's `sections`, a list that ends with NULL. */
bool yaml_lower_keywords(YamlNode *root, const char *const *sections, GError **error);

/* The bytes of a file, or of standard input for "-". Refuses more than YAML_MAX_BYTES. */
GString *yaml_read_file(const char *path, GError **error);

/* Applies "a.b.0.c=VALUE", where VALUE is YAML, making the mappings that the path lacks. With
 * nothing after the "=", it removes the value. */
bool yaml_set(YamlNode *root, const char *setting, GError **error);

void yaml_node_destroy(YamlNode *node);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(YamlNode, yaml_node_destroy)

static inline YamlNode *yaml_item(const YamlNode *node, size_t index)
{
    return node->items->pdata[index];
}

/* The value of `key` in a mapping, or NULL. */
YamlNode *yaml_get(const YamlNode *mapping, const char *key);

/* Sets *error to "file:line:column: " and the message, and returns false. */
bool yaml_fail(const YamlNode *node, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Each call below fails with a message that has the node's place and key. Lists of words end with
 * NULL. The readers of values leave the result alone if `node` is NULL, so that it can hold the
 * default, and take words in either case. */

bool yaml_expect(const YamlNode *node, enum yaml_kind kind, GError **error);

/* That the node is a mapping with no key outside `known`. */
bool yaml_expect_keys(const YamlNode *node, const char *const *known, GError **error);

/* The value of a key that must be there, or NULL. */
YamlNode *yaml_require(const YamlNode *mapping, const char *key, GError **error);

bool yaml_read_number(const YamlNode *node, int32_t min, int32_t max, int32_t *number,
                      GError **error);
bool yaml_read_flag(const YamlNode *node, bool *flag, GError **error);
bool yaml_read_choice(const YamlNode *node, const char *const *choices, int *index, GError **error);
bool yaml_read_duration(const YamlNode *node, int64_t *duration_ns, GError **error);
