/* Tells a run's events as they happen. */
#include "run/narrator.h"

#include "base/deadlock_text.h"
#include "base/duration.h"
#include "base/terminal.h"
#include "run/run.h"

/* A longer name pushes its own line to the right. */
#define WIDEST_POOL_NAME 16

static void append_probe(const struct run_event *event, const struct palette *palette,
                         GString *text)
{
    const ProbeResult *probe = event->probe;
    const char *colour = probe->outcome == PROBE_OK ? palette->good : palette->warning;
    g_string_append_printf(text, "probes %s: %s%s", event->target, colour,
                           probe_outcome_name(probe->outcome));
    if (probe->outcome == PROBE_FAILED) {
        g_string_append_printf(text, "%s (%s)", palette->reset, probe_cause_name(probe->cause));
    } else {
        g_string_append_printf(text, " %d%s", probe->status, palette->reset);
    }
    g_string_append_printf(text, " in %s", duration_format(probe->times.total_ns).text);
}

static void append_action(const struct run_event *event, const struct palette *palette,
                          GString *text)
{
    if (event->kind == RUN_EVENT_START) {
        g_string_append(text, "starts");
    } else if (event->kind == RUN_EVENT_WAIT) {
        g_autofree char *phrase = wait_text(event->wait);
        g_string_append_printf(text, "%s%s%s", palette->warning, phrase, palette->reset);
    } else if (event->kind == RUN_EVENT_PROBE) {
        append_probe(event, palette, text);
    } else if (event->kind == RUN_EVENT_REJECT || event->kind == RUN_EVENT_DROP) {
        g_string_append_printf(text, "%sis %s%s: its pool is full", palette->bad,
                               event->kind == RUN_EVENT_DROP ? "dropped" : "rejected",
                               palette->reset);
    } else if (event->failure != NULL) {
        g_autofree char *why = terminal_line(event->failure);
        g_string_append_printf(text, "%sfails%s: %s", palette->bad, palette->reset, why);
    } else {
        g_string_append(text, "ends");
    }
}

static void append_line(const struct narrator *narrator, const struct run_event *event,
                        const char *text, GString *out)
{
    const struct palette *palette = terminal_palette(narrator->stream);
    g_autofree char *thread =
        event->pool != NULL ? g_strdup_printf("%s-%u", event->pool, event->thread) : g_strdup("");
    int padding = MAX(narrator->thread_columns - (int)terminal_width(thread), 0);
    g_autofree char *prefix =
        g_strdup_printf("%6.3f s  %s%s%s%*s ", (double)event->time_ns / NS_PER_S, palette->accent,
                        thread, palette->reset, padding, "");
    terminal_wrap(out, prefix, text);
}

/* A policy that breaks deadlocks can meet one for each request, so only the first is told whole. */
static void append_report(struct narrator *narrator, const struct run_event *event, GString *out)
{
    const struct palette *palette = terminal_palette(narrator->stream);
    const char *colour = event->kind == RUN_EVENT_DEADLOCK ? palette->bad : palette->warning;
    g_autofree char *report = deadlock_text(event->report);
    int heading = (int)strcspn(report, "\n");
    g_autofree char *coloured =
        g_strdup_printf("%s%.*s%s", colour, heading, report, palette->reset);

    if (narrator->reported & NARRATE(event->kind) && event->report->remedy != LG_REMEDY_NONE) {
        append_line(narrator, event, coloured, out);
    } else {
        g_string_append_printf(out, "\n%s%s", coloured, report + heading);
    }
    narrator->reported |= NARRATE(event->kind);
}

/* A sleep or a probe is a wait to the library, but to the reader it is the task's work. */
static bool is_work(const struct run_event *event)
{
    return event->kind == RUN_EVENT_WAIT &&
           (event->wait->need == LG_NEED_TIME || event->wait->need == LG_NEED_PROMISE);
}

static void hear(const struct run_event *event, void *context)
{
    struct narrator *narrator = context;
    if (!(narrator->kinds & NARRATE(event->kind)) || is_work(event)) {
        return;
    }
    g_autoptr(GString) out = g_string_new(NULL);
    if (event->report != NULL) {
        append_report(narrator, event, out);
    } else {
        g_autoptr(GString) text = g_string_new(NULL);
        /* When a request meets a full pool, the thread that sent it waits, not the request's task.
         */
        const char *name = event->wait != NULL ? event->wait->task.label : event->stage->name;
        g_string_printf(text, "%s #%u ", name, event->request);
        append_action(event, terminal_palette(narrator->stream), text);
        append_line(narrator, event, text->str, out);
    }
    fputs(out->str, narrator->stream);
}

struct run_listener narrator_start(struct narrator *narrator, const Scenario *scenario,
                                   FILE *stream, unsigned kinds)
{
    size_t widest = strlen(RUN_OWN_THREADS);
    for (int i = 0; i < scenario->pool_count; i++) {
        widest = MAX(widest, terminal_width(scenario->pools[i].name));
    }
    *narrator = (struct narrator){
        .stream = stream,
        .kinds = kinds,
        .thread_columns = (int)(MIN(widest, WIDEST_POOL_NAME) + strlen("-10")),
    };
    return (struct run_listener){hear, narrator};
}
