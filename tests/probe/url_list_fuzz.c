/* Any bytes as a list of URLs: the pieces that they arrive in change nothing, and what comes out
 * is safe to print and reads back as itself. */
#include "probe/list.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void note_url(ProbeUrl *url, void *notes)
{
    for (const char *at = url->text; *at != '\0'; at++) {
        g_assert_true(g_ascii_isgraph(*at));
    }
    g_autofree char *whole = probe_url_with_credentials(url);
    g_autoptr(ProbeUrl) again = probe_url_parse(whole, NULL);
    g_assert_nonnull(again);
    g_assert_cmpstr(again->text, ==, url->text);
    g_assert_cmpstr(again->host, ==, url->host);
    g_string_append_printf(notes, "%s\n", url->text);
}

static void note_bad_line(const char *message, void *notes)
{
    g_assert_true(g_utf8_validate(message, -1, NULL));
    g_assert_null(strpbrk(message, "\033\r\n"));
    g_string_append_printf(notes, "%s\n", message);
}

static char *read_list(const char *bytes, size_t size, size_t piece)
{
    GString *notes = g_string_new(NULL);
    g_autoptr(ProbeList) list = probe_list_create(
        "list", NULL, &(struct probe_list_handler){note_url, note_bad_line, notes});
    bool is_text = true;
    for (size_t at = 0; is_text && at < size; at += piece) {
        is_text = probe_list_feed(list, bytes + at, MIN(piece, size - at), NULL);
    }
    is_text = is_text && probe_list_feed(list, "", 0, NULL);
    return g_string_free(g_string_append(notes, is_text ? "" : "refused"), FALSE);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *whole = read_list((const char *)data, size, size);
    g_autofree char *pieces = read_list((const char *)data, size, 3);
    g_assert_cmpstr(whole, ==, pieces);
    return 0;
}
