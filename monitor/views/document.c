/* Reads the /pools document, and renders the status block from it. */
#include "monitor/document.h"

#include "base/duration.h"
#include "base/json_text.h"
#include "base/terminal.h"
#include "base/words.h"

#include <lifeguard/status.h>

/* A longer name gets a line of its own. */
#define NAME_COLUMNS 14

static double number(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

char *document_usage_text(const json_t *document, const json_t *before)
{
    const json_t *process = json_object_get(document, "process");
    double elapsed_ms = number(document, "uptime_ms") - number(before, "uptime_ms");
    double cpu_ms =
        number(process, "cpu_ms") - number(json_object_get(before, "process"), "cpu_ms");

    GString *text = g_string_new(NULL);
    if (before != NULL && elapsed_ms > 0 && cpu_ms >= 0) {
        g_string_append_printf(text, "CPU %.0f%%, ", 100 * cpu_ms / elapsed_ms);
    }
    g_string_append_printf(text, "memory %.1f MB", number(process, "resident_bytes") / 1e6);
    if (number(process, "heap_bytes") > 0) {
        g_string_append_printf(text, ", heap %.1f MB", number(process, "heap_bytes") / 1e6);
    }
    return g_string_free(text, FALSE);
}

static void render_heading(const json_t *document, const json_t *before,
                           const struct palette *palette, GString *out)
{
    struct duration_text uptime = duration_format(json_get_ns(document, "uptime_ms"));
    g_autofree char *left = g_strdup_printf("--- status at %s ", uptime.text);
    g_autofree char *usage = document_usage_text(document, before);
    size_t used = terminal_width(left) + terminal_width(usage) + 1;
    g_autofree char *rule = g_strnfill(TERMINAL_COLUMNS - MIN(used, TERMINAL_COLUMNS), '-');
    g_string_append_printf(out, "%s%s%s %s%s\n", palette->accent, left, rule, usage,
                           palette->reset);
}

/* Appends `text` beside a name, in a column that starts after `width`. */
static void render_beside(const char *name, size_t width, const char *text,
                          const struct palette *palette, GString *out)
{
    g_autofree char *shown = terminal_line(name);
    if (terminal_width(shown) > width) {
        g_string_append_printf(out, "%s%s%s\n", palette->bold, shown, palette->reset);
        shown[0] = '\0';
    }
    int padding = (int)(width - terminal_width(shown)) + 2;
    g_autofree char *prefix =
        g_strdup_printf("%s%s%s%*s", palette->bold, shown, palette->reset, padding, "");
    terminal_wrap(out, prefix, text);
}

static char *tasks_text(const json_t *pool, const struct palette *palette)
{
    bool deadlocked = json_is_true(json_object_get(pool, "deadlocked"));
    GString *text = g_string_new(deadlocked ? palette->bad : palette->bold);
    g_string_append_printf(text, "%lld active", json_get_count(pool, "active"));
    /* Not every pool of a JVM counts these. */
    for (const char *const *key = (const char *[]){"completed", "queued", NULL}; *key != NULL;
         key++) {
        if (json_object_get(pool, *key) != NULL) {
            g_string_append_printf(text, ", %lld %s", json_get_count(pool, *key), *key);
        }
    }
    g_string_append_printf(text, "%s; %lld waiting", palette->reset,
                           json_get_count(pool, "waiting"));
    if (json_get_count(pool, "suspended") > 0) {
        g_string_append_printf(text, ", %lld suspended", json_get_count(pool, "suspended"));
    }
    if (json_get_count(pool, "ready") > 0) {
        g_string_append_printf(text, ", oldest queued %s",
                               duration_format(json_get_ns(pool, "oldest_queued_ms")).text);
    }
    if (json_get_count(pool, "rejected") > 0) {
        g_string_append_printf(text, ", %lld rejected", json_get_count(pool, "rejected"));
    }
    return g_string_free(text, FALSE);
}

static char *threads_text(const json_t *pool)
{
    long long threads = json_get_count(pool, "threads");
    long long max = json_get_count(pool, "max_threads");
    g_autofree char *max_text =
        max == LG_UNLIMITED ? g_strdup("unlimited") : g_strdup_printf("%lld", max);
    return g_strdup_printf("%lld thread%s (core %lld, max %s), shut down: %s, terminated: %s",
                           threads, plural(threads), json_get_count(pool, "core_threads"), max_text,
                           json_is_true(json_object_get(pool, "shutdown")) ? "yes" : "no",
                           json_is_true(json_object_get(pool, "terminated")) ? "yes" : "no");
}

static size_t widest_name(json_t *object)
{
    size_t widest = 0;
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (object, name, value) {
        size_t width = terminal_width(name);
        widest = width <= NAME_COLUMNS ? MAX(widest, width) : widest;
    }
    return widest;
}

void document_render_status(const json_t *document, const json_t *before,
                            const struct palette *palette, GString *out)
{
    json_t *pools = json_object_get(document, "pools");
    json_t *permits = json_object_get(document, "permits");
    size_t width = MAX(widest_name(pools), widest_name(permits));
    render_heading(document, before, palette, out);

    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (pools, name, value) {
        g_autofree char *tasks = tasks_text(value, palette);
        g_autofree char *threads = threads_text(value);
        render_beside(name, width, tasks, palette, out);
        render_beside("", width, threads, palette, out);
    }
    json_object_foreach (permits, name, value) {
        g_autofree char *text = g_strdup_printf(
            "%lld of %lld permits in use; %lld waiting", json_get_count(value, "in_use"),
            json_get_count(value, "size"), json_get_count(value, "waiters"));
        render_beside(name, width, text, palette, out);
    }
}
