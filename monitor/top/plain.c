/* The live view as plain blocks. */
#include "top/plain.h"

#include "base/duration.h"
#include "base/json_text.h"
#include "base/stop_signal.h"
#include "base/terminal.h"
#include "monitor/document.h"

static bool has_alarm(const json_t *document, const json_t *wanted)
{
    size_t i = 0;
    const json_t *alarm = NULL;
    json_array_foreach (json_object_get(document, "alarms"), i, alarm) {
        if (json_equal(json_object_get(alarm, "alarm"), json_object_get(wanted, "alarm")) &&
            json_equal(json_object_get(alarm, "pool"), json_object_get(wanted, "pool"))) {
            return true;
        }
    }
    return false;
}

static void render_report_if_new(const json_t *document, const json_t *before, const char *key,
                                 GString *out)
{
    const json_t *report = json_object_get(document, key);
    const char *text = json_get_text(report, "text");
    if (g_str_equal(text, json_get_text(json_object_get(before, key), "text"))) {
        return;
    }
    if (json_object_get(report, "age_ms") != NULL) {
        g_string_append_printf(out, "The last deadlock, %s ago, was broken:\n",
                               duration_format(json_get_ns(report, "age_ms")).text);
    }
    g_autofree char *printable = terminal_printable(text);
    g_string_append(out, printable);
}

static void render_news(const json_t *document, const json_t *before, GString *out)
{
    render_report_if_new(document, before, "last_broken_deadlock", out);
    render_report_if_new(document, before, "deadlock", out);
    size_t i = 0;
    const json_t *alarm = NULL;
    json_array_foreach (json_object_get(document, "alarms"), i, alarm) {
        if (!has_alarm(before, alarm)) {
            g_autofree char *text = terminal_line(json_get_text(alarm, "text"));
            terminal_wrap(out, "alarm: ", text);
        }
    }
}

/* Prints one block, and keeps its document in *before. */
static enum top_outcome print_round(const struct top_source *source, FILE *stream, json_t **before,
                                    enum top_outcome last)
{
    g_autoptr(GError) error = NULL;
    json_t *document = source->fetch(source->context, &error);
    if (document == NULL) {
        if (stop_signal_received() != 0) {
            return last;
        }
        if (last != TOP_LOST) {
            g_autofree char *cause = terminal_line(error->message);
            fprintf(stderr, "lifeguard: %s; still trying\n", cause);
        }
        return TOP_LOST;
    }
    g_autoptr(GString) block = g_string_new(NULL);
    document_render_status(document, *before, terminal_palette(stream), block);
    render_news(document, *before, block);
    fputs(block->str, stream);
    fflush(stream);
    json_decref(*before);
    *before = document;
    return json_is_object(json_object_get(document, "deadlock")) ? TOP_DEADLOCK : TOP_CLEAR;
}

enum top_outcome top_print_blocks(const struct top_source *source, FILE *stream,
                                  int64_t interval_ns, int count)
{
    json_auto_t *before = NULL;
    enum top_outcome outcome = print_round(source, stream, &before, TOP_CLEAR);
    for (int64_t done = 1; done != count && !ferror(stream) && !stop_signal_wait(interval_ns);
         done++) {
        outcome = print_round(source, stream, &before, outcome);
    }
    return outcome;
}
