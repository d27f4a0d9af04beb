/* One URL as a person wrote it. */
#include "value.h"

#include "base/error.h"
#include "base/terminal.h"
#include "probe/mask.h"

#include <string.h>

#define QUOTED_CHARACTERS 60

/* Format characters are the invisible ones: a byte order mark, a zero-width space. */
static bool is_blank(const char *at)
{
    gunichar character = g_utf8_get_char(at);
    return g_unichar_isspace(character) || g_unichar_type(character) == G_UNICODE_FORMAT;
}

char *value_trim(char *text)
{
    char *start = text;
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
    *end = '\0';
    return start;
}

/* Drops, in place, quotes or brackets around the text. */
static char *unwrap(char *start)
{
    char *end = strchr(start, '\0');
    bool is_wrapped = end - start >= 2 && strchr("\"'<", start[0]) != NULL &&
                      end[-1] == (start[0] == '<' ? '>' : start[0]);
    *(end - is_wrapped) = '\0';
    return start + is_wrapped;
}

/* In "http://shop,ops@mail" a browser sees the host "mail", and sends it the rest as a login. */
static bool has_row_for_login(const char *text)
{
    const char *slashes = strstr(text, "://");
    const char *start = slashes != NULL ? slashes + strlen("://") : text;
    const char *at_sign = memrchr(start, '@', strcspn(start, "/\\?#"));
    const char *gap = at_sign != NULL ? strpbrk(start, " ,;|") : NULL;
    if (gap == NULL || gap > at_sign) {
        return false;
    }
    g_autofree char *first = g_strndup(text, (size_t)(gap - text));
    g_autoptr(ProbeUrl) url = probe_url_parse(first, NULL);
    return url != NULL;
}

/* Such a line would pass for one URL with an odd path, and get that path's result. */
static bool has_several_values(const char *text)
{
    if (strchr(text, '\t') != NULL || has_row_for_login(text)) {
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

ProbeUrl *value_parse(const char *text, size_t length, GError **error)
{
    if (!g_utf8_validate_len(text, length, NULL)) {
        if (text[strspn(text, " \t")] != '#') {
            error_set(error, "this is not UTF-8 text");
        }
        return NULL;
    }
    g_autofree char *copy = g_strdup(text);
    const char *bare = unwrap(value_trim(copy));
    if (has_several_values(bare)) {
        error_set(error, "this looks like several values; put one URL on each line");
        return NULL;
    }
    return bare[0] != '\0' ? probe_url_parse(bare, error) : NULL;
}

/* A URL that cannot be read may have a password anywhere before its last @. If that @ is in a
 * query, what follows it may be the rest of a token. */
void value_report(const struct probe_list_handler *handler, const char *place, const char *fault,
                  const char *text)
{
    const char *at_sign = strrchr(text, '@');
    const char *quoted = at_sign != NULL ? at_sign : text;
    g_autofree char *masked = probe_mask(strchrnul(text, '?') < quoted ? "" : quoted);
    g_autofree char *valid = g_utf8_make_valid(masked, -1);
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
    g_autoptr(ProbeUrl) url = value_parse(text, strlen(text), &error);
    if (url != NULL) {
        handler->url(url, handler->context);
    } else {
        value_report(handler, place, error != NULL ? error->message : "there is no URL", text);
    }
}
