/* What the tests of pages share. */
#include "pages.h"

#include "support/test.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

json_t *page_data(const char *page)
{
    const char *opening = "id=\"data\">";
    assert_contains(page, opening);
    const char *start = strstr(page, opening) + strlen(opening);
    json_t *data = json_loadb(start, strcspn(start, "<"), 0, NULL);
    assert_non_null(data);
    return data;
}

json_t *json_at(const json_t *json, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *path = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_auto(GStrv) keys = g_strsplit(path, ".", -1);
    json_t *found = NULL;
    for (size_t i = 0; keys[i] != NULL; json = found, i++) {
        gint64 index = g_ascii_strtoll(keys[i], NULL, 10);
        found = json_is_array(json)
                    ? json_array_get(json, (size_t)index + (index < 0 ? json_array_size(json) : 0))
                    : json_object_get(json, keys[i]);
    }
    return found;
}

GSubprocess *workshop_start(const char *arguments, unsigned *port)
{
    GSubprocess *process = lifeguard_start("workshop --port %u %s", *port, arguments);
    g_autoptr(GDataInputStream) out =
        g_data_input_stream_new(g_subprocess_get_stdout_pipe(process));
    g_filter_input_stream_set_close_base_stream(G_FILTER_INPUT_STREAM(out), FALSE);
    g_autofree char *line = g_data_input_stream_read_line(out, NULL, NULL, NULL);
    assert_contains(line, "The workshop is at http://127.0.0.1:");
    *port = (unsigned)g_ascii_strtoull(strrchr(line, ':') + 1, NULL, 10);
    return process;
}

void workshop_stop(GSubprocess *process)
{
    g_subprocess_send_signal(process, SIGINT);
    g_autoptr(Outcome) outcome = lifeguard_finish(process, NULL);
    g_object_unref(process);
    assert_int_equal(outcome->status, 0);
}
