/* Reads a list of URLs as people save them. */
#include "probe/list.h"

#include "base/error.h"
#include "base/terminal.h"
#include "base/text_decoder.h"

#include <inttypes.h>
#include <string.h>

#define QUOTED_CHARACTERS 60

struct probe_list {
    char *name;
    struct probe_list_handler handler;
    TextDecoder *decoder;
    GString *line; /* cut just past the longest URL */
    uint64_t line_number;
    bool follows_cr;
};

ProbeList *probe_list_create(const char *name, const struct probe_list_handler *handler)
{
    ProbeList *list = g_new(ProbeList, 1);
    *list = (ProbeList){
        .name = g_strdup(name),
        .handler = *handler,
        .decoder = text_decoder_create(),
        .line = g_string_new(NULL),
    };
    return list;
}

void probe_list_destroy(ProbeList *list)
{
    g_string_free(list->line, TRUE);
    text_decoder_destroy(list->decoder);
    g_free(list->name);
    g_free(list);
}

/* Format characters are the invisible ones: a byte order mark, a zero-width space. */
static bool is_blank(const char *at)
{
    gunichar character = g_utf8_get_char(at);
    return g_unichar_isspace(character) || g_unichar_type(character) == G_UNICODE_FORMAT;
}

/* Drops, in place, a comment, the blanks around the URL, and quotes or brackets around it. */
static char *trim(char *start)
{
    while (is_blank(start)) {
        start = g_utf8_next_char(start);
    }
    char *end = strchrnul(start, '#');
    while (*end == '#' && end > start && !is_blank(g_utf8_prev_char(end))) {
        end = strchrnul(end + 1, '#');
    }
    while (end > start && is_blank(g_utf8_prev_char(end))) {
        end = g_utf8_prev_char(end);
    }
    bool is_wrapped = end - start >= 2 && strchr("\"'<", start[0]) != NULL &&
                      end[-1] == (start[0] == '<' ? '>' : start[0]);
    *(end - is_wrapped) = '\0';
    return start + is_wrapped;
}

/* Such a line would pass for one URL with an odd path, and get that path's result. */
static bool has_several_values(const char *text)
{
    if (strchr(text, '\t') != NULL) {
        return true;
    }
    const char *query = strchrnul(text, '?');
    const char *first = strstr(text, "://");
    for (const char *at = first != NULL ? strcasestr(first, "http") : NULL; at != NULL;
         at = strcasestr(at + 1, "http")) {
        bool is_url = g_ascii_strncasecmp(at, "http://", 7) == 0 ||
                      g_ascii_strncasecmp(at, "https://", 8) == 0;
        if (is_url && (at[-1] == ' ' || (at < query && (at[-1] == ',' || at[-1] == ';')))) {
            return true;
        }
    }
    return false;
}

/* Returns NULL with no error for a blank line or a comment. */
static ProbeUrl *parse_line(const char *line, size_t length, GError **error)
{
    if (!g_utf8_validate_len(line, length, NULL)) {
        if (line[strspn(line, " \t")] != '#') {
            error_set(error, "this is not UTF-8 text");
        }
        return NULL;
    }
    g_autofree char *copy = g_strdup(line);
    const char *text = trim(copy);
    if (has_several_values(text)) {
        error_set(error, "this looks like several values; put one URL on each line");
        return NULL;
    }
    return text[0] != '\0' ? probe_url_parse(text, error) : NULL;
}

/* A URL that cannot be read may have a password anywhere before its last @. */
static void report(const struct probe_list_handler *handler, const char *place, const char *fault,
                   const char *text)
{
    const char *at_sign = strrchr(text, '@');
    g_autofree char *valid = g_utf8_make_valid(at_sign != NULL ? at_sign : text, -1);
    bool is_cut = g_utf8_strlen(valid, -1) > QUOTED_CHARACTERS;
    if (is_cut) {
        *g_utf8_offset_to_pointer(valid, QUOTED_CHARACTERS) = '\0';
    }
    g_autofree char *message =
        g_strdup_printf("%s: %s%s%s%s%s", place, fault, text[0] != '\0' ? ": " : "",
                        at_sign != NULL ? "..." : "", g_strstrip(valid), is_cut ? "..." : "");
    g_autofree char *printable = terminal_printable(g_strdelimit(message, "\t\n", ' '));
    handler->bad_line(printable, handler->context);
}

void probe_list_take(const char *text, const char *place, const struct probe_list_handler *handler)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(ProbeUrl) url = parse_line(text, strlen(text), &error);
    if (url != NULL) {
        handler->url(url, handler->context);
    } else {
        report(handler, place, error != NULL ? error->message : "there is no URL", text);
    }
}

static bool end_line(ProbeList *list, GError **error)
{
    GString *line = list->line;
    if (++list->line_number == 1 && memchr(line->str, '\0', line->len) != NULL) {
        return error_set(error, "%s is not UTF-8 text, nor UTF-16 with a byte order mark",
                         list->name);
    }
    g_autoptr(GError) fault = NULL;
    g_autoptr(ProbeUrl) url = NULL;
    if (line->len > PROBE_URL_MAX_BYTES) {
        error_set(&fault, "the line is longer than %d bytes", PROBE_URL_MAX_BYTES);
        g_string_truncate(line, 0);
    } else {
        url = parse_line(line->str, line->len, &fault);
    }
    if (url != NULL) {
        list->handler.url(url, list->handler.context);
    } else if (fault != NULL) {
        g_autofree char *place = g_strdup_printf("%s:%" PRIu64, list->name, list->line_number);
        report(&list->handler, place, fault->message, line->str);
    }
    g_string_truncate(line, 0);
    return true;
}

static bool split_lines(ProbeList *list, const char *bytes, size_t length, GError **error)
{
    for (size_t i = 0; i < length; i++) {
        bool ends_crlf = list->follows_cr && bytes[i] == '\n';
        list->follows_cr = bytes[i] == '\r';
        bool is_line_end = bytes[i] == '\r' || bytes[i] == '\n';
        if (!is_line_end && list->line->len <= PROBE_URL_MAX_BYTES) {
            g_string_append_c(list->line, bytes[i]);
        }
        /* A first line with a NUL is judged at once, because it may never end. */
        bool is_binary = bytes[i] == '\0' && list->line_number == 0;
        if (((is_line_end && !ends_crlf) || is_binary) && !end_line(list, error)) {
            return false;
        }
    }
    return true;
}

bool probe_list_feed(ProbeList *list, const char *bytes, size_t length, GError **error)
{
    g_autoptr(GString) text = g_string_sized_new(length);
    text_decoder_feed(list->decoder, bytes, length, text);
    return split_lines(list, text->str, text->len, error) && (length > 0 || end_line(list, error));
}
