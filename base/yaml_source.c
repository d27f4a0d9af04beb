/* A document's bytes, before libyaml sees them. */
#include "yaml_source.h"

#include "base/error.h"
#include "base/text_decoder.h"
#include "base/yaml_tree.h"

#include <errno.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>

bool yaml_source_check_size(const char *file, size_t length, GError **error)
{
    return length <= YAML_MAX_BYTES ||
           error_set(error, "%s:1:1: the file is too big; the limit is 1 MiB", file);
}

static bool is_json(const char *text, size_t length)
{
    size_t mark = byte_order_mark_length(text, length);
    json_auto_t *value = json_loadb(text + mark, length - mark, 0, NULL);
    return value != NULL;
}

/* A \U escape is two bytes shorter than the pair, so spaces after its string keep what follows in
 * its column. */
static GString *join_surrogates(const char *json, size_t length)
{
    GString *out = g_string_sized_new(length);
    int saved = 0;
    for (const char *at = json; at < json + length; at++) {
        if (at[0] == '\\' && at[1] == 'u' && g_ascii_tolower(at[2]) == 'd' && at[3] >= '8') {
            g_autofree char *pair = g_strdup_printf("\"%.12s\"", at);
            json_auto_t *character = json_loads(pair, JSON_DECODE_ANY, NULL);
            g_string_append_printf(out, "\\U%08X", g_utf8_get_char(json_string_value(character)));
            at += strlen("\\uD83D\\uDE80") - 1;
            saved += 2;
        } else if (at[0] == '\\') {
            g_string_append_len(out, at++, 2);
        } else if (at[0] == '"') {
            g_string_append_printf(out, "\"%*s", saved, "");
            saved = 0;
        } else {
            g_string_append_c(out, *at);
        }
    }
    return out;
}

GString *yaml_source_join_surrogates(const char *text, size_t length)
{
    bool may_have_pairs = memmem(text, length, "\\u", 2) != NULL && is_json(text, length);
    return may_have_pairs ? join_surrogates(text, length) : NULL;
}

GString *yaml_read_file(const char *path, GError **error)
{
    bool is_stdin = strcmp(path, "-") == 0;
    FILE *stream = is_stdin ? stdin : fopen(path, "re");
    if (stream == NULL) {
        error_set(error, "cannot read %s: %s", path, g_strerror(errno));
        return NULL;
    }
    g_autoptr(GString) bytes = g_string_sized_new(YAML_MAX_BYTES + 1);
    g_string_set_size(bytes, fread(bytes->str, 1, YAML_MAX_BYTES + 1, stream));
    bool read = !ferror(stream) || error_set(error, "cannot read %s: %s", path, g_strerror(errno));
    if (!is_stdin) {
        fclose(stream);
    }
    return read && yaml_source_check_size(path, bytes->len, error) ? g_steal_pointer(&bytes) : NULL;
}
