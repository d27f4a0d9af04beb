/* The headers that a user adds to requests. */
#include "probe/headers.h"

#include "base/error.h"
#include "base/text_decoder.h"

#include <string.h>

struct header {
    ProbeUrl *site;
    bool has_port;
    char *line;
};

struct probe_headers {
    GArray *items;
};

static bool append_variable(GString *value, const char *name, GError **error)
{
    g_autofree char *content = g_strdup(g_getenv(name));
    if (content == NULL || g_strstrip(content)[0] == '\0') {
        return error_set(error, "the variable %s is not set", name);
    }
    g_string_append(value, content);
    return true;
}

char *probe_header_value(const char *text, GError **error)
{
    /* Text and the names of variables, in turn. */
    g_auto(GStrv) parts = g_regex_split_simple("\\$\\{(\\w+)\\}", text, G_REGEX_RAW, 0);
    g_autoptr(GString) value = g_string_new(NULL);
    for (size_t i = 0; parts[i] != NULL; i++) {
        if (i % 2 == 0) {
            g_string_append(value, parts[i]);
        } else if (!append_variable(value, parts[i], error)) {
            return NULL;
        }
    }
    if (!g_regex_match_simple("\\A[^\\x01-\\x1f\\x7f]+\\z", value->str, G_REGEX_RAW, 0)) {
        error_set(error, "the value must be one line of text");
        return NULL;
    }
    return g_strdup(value->str);
}

static bool add_line(ProbeHeaders *headers, const char *line, const ProbeUrl *sole_site,
                     GError **error)
{
    g_autoptr(GRegex) form =
        g_regex_new("\\A\\s*(?:(\\S*[^\\s:])\\s+)?([\\w!#$%&'*+.^`|~-]+):\\s*(.*?)\\s*\\z",
                    G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(form, line, 0, &match)) {
        return error_set(error, "write a header like 'example.org Name: value'");
    }
    g_autofree char *host = g_match_info_fetch(match, 1);
    g_autofree char *name = g_match_info_fetch(match, 2);
    g_autofree char *text = g_match_info_fetch(match, 3);
    if (host[0] == '\0' && sole_site == NULL) {
        return error_set(error, "say which host a header is for, like 'example.org Name: value'");
    }
    g_autofree char *value = probe_header_value(text, error);
    if (value == NULL) {
        return false;
    }
    const struct header header = {
        .site = probe_url_parse(host[0] != '\0' ? host : sole_site->text, error),
        .has_port = g_regex_match_simple(":\\d+/?$", host, G_REGEX_RAW, 0),
        .line = g_strconcat(name, ": ", value, NULL),
    };
    g_array_append_val(headers->items, header);
    return header.site != NULL;
}

static bool add_file(ProbeHeaders *headers, const char *path, const ProbeUrl *sole_site,
                     GError **error)
{
    g_autofree char *bytes = NULL;
    size_t length = 0;
    if (!g_file_get_contents(path, &bytes, &length, error)) {
        return false;
    }
    g_autofree char *text = text_decode(bytes, length);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (size_t i = 0; lines[i] != NULL; i++) {
        const char *line = g_strstrip(lines[i]);
        if (line[0] != '\0' && line[0] != '#' && !add_line(headers, line, sole_site, error)) {
            g_prefix_error(error, "%s:%zu: ", path, i + 1);
            return false;
        }
    }
    return true;
}

ProbeHeaders *probe_headers_create(const char *const *entries, const ProbeUrl *sole_site,
                                   GError **error)
{
    g_autoptr(ProbeHeaders) headers = g_new(ProbeHeaders, 1);
    headers->items = g_array_new(FALSE, FALSE, sizeof(struct header));
    for (; *entries != NULL; entries++) {
        const char *entry = *entries;
        if (!(entry[0] == '@' ? add_file(headers, entry + 1, sole_site, error)
                              : add_line(headers, entry, sole_site, error))) {
            return NULL;
        }
    }
    return g_steal_pointer(&headers);
}

void probe_headers_destroy(ProbeHeaders *headers)
{
    for (guint i = 0; i < headers->items->len; i++) {
        probe_url_release(g_array_index(headers->items, struct header, i).site);
        g_free(g_array_index(headers->items, struct header, i).line);
    }
    g_array_unref(headers->items);
    g_free(headers);
}

/* A redirect cannot take a header to plain HTTP, or to a port that the user never named. */
static bool is_meant_for(const struct header *header, const ProbeUrl *listed, const ProbeUrl *url)
{
    if (strcmp(header->site->host, url->host) != 0 ||
        (header->has_port && header->site->port != url->port)) {
        return false;
    }
    bool is_as_listed = strcmp(listed->host, url->host) == 0 && listed->port == url->port &&
                        listed->is_https == url->is_https;
    return is_as_listed || (url->is_https && (header->has_port || url->port == 443));
}

GPtrArray *probe_headers_for(const ProbeHeaders *headers, const ProbeUrl *listed,
                             const ProbeUrl *url)
{
    GPtrArray *lines = g_ptr_array_new();
    for (guint i = 0; i < headers->items->len; i++) {
        const struct header *header = &g_array_index(headers->items, struct header, i);
        if (is_meant_for(header, listed, url)) {
            g_ptr_array_add(lines, header->line);
        }
    }
    return lines;
}
