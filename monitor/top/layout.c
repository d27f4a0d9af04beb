/* The view as lines of text. */
#include "layout.h"

#include "base/duration.h"
#include "base/json_text.h"
#include "base/table.h"
#include "base/terminal.h"
#include "monitor/document.h"
#include "screen.h"

#include <string.h>

#define BANNER_WAITS 6
#define NAME_COLUMNS 16

static const struct palette *const style = &screen_palette;

static char *field_line(const json_t *object, const char *key)
{
    return terminal_line(json_get_text(object, key));
}

/* A long name loses its middle, since names that share a start differ at the end. */
static char *short_name(const char *name, size_t columns)
{
    g_autofree char *line = terminal_line(name);
    if (terminal_width(line) <= columns) {
        return g_steal_pointer(&line);
    }
    const char *tail = line;
    while (terminal_width(tail) > (columns - 1) / 2) {
        tail = g_utf8_next_char(tail);
    }
    g_autofree char *kept_tail = g_strdup(tail);
    while (terminal_width(line) + 1 + terminal_width(kept_tail) > columns) {
        *g_utf8_prev_char(line + strlen(line)) = '\0';
    }
    return g_strconcat(line, "~", kept_tail, NULL);
}

static char *task_name(const json_t *task, const char *otherwise)
{
    g_autofree char *label = field_line(task, "label");
    const char *shown = label[0] != '\0' ? label : otherwise;
    long long number = json_get_count(task, "number");
    return number > 0 ? g_strdup_printf("%s #%lld", shown, number) : g_strdup(shown);
}

static void add_heading(const struct feed *feed, const struct layout_options *options, GString *out)
{
    g_autofree char *title = terminal_line(options->title);
    g_autofree char *usage = document_usage_text(feed->document, feed->before);
    g_autofree char *left =
        g_strdup_printf("%s%s%s  up %s", style->bold, title, style->reset,
                        duration_format(json_get_ns(feed->document, "uptime_ms")).text);
    size_t used = terminal_width(left) + terminal_width(usage);
    int gap = used + 2 < options->columns ? (int)(options->columns - used) : 2;
    g_string_append_printf(out, "%s%*s%s\n", left, gap, "", usage);
}

static void add_stuck_task(const json_t *wait, GString *out)
{
    g_autofree char *task = task_name(json_object_get(wait, "task"), "a thread");
    g_autofree char *pool = field_line(wait, "pool");
    g_autofree char *phrase = field_line(wait, "text");
    g_autoptr(GString) line = g_string_new(task);
    if (json_get_count(wait, "count") > 1) {
        g_string_append_printf(line, " (and %lld like it)", json_get_count(wait, "count") - 1);
    }
    if (json_get_count(wait, "thread") > 0) {
        bool holds_more = g_str_has_prefix(phrase, "holds ");
        g_string_append_printf(line, " %s %s-%lld%s", holds_more ? "on" : "holds", pool,
                               json_get_count(wait, "thread"), holds_more ? "" : " and");
    }
    g_string_append_printf(line, " %s", phrase);
    terminal_wrap(out, "  ", line->str);
}

/* "FILE:LINE" of a task or a wait, or "". */
static char *site_text(const json_t *site)
{
    g_autofree char *file = field_line(site, "file");
    return file[0] != '\0' ? g_strdup_printf("%s:%lld", file, json_get_count(site, "line"))
                           : g_strdup("");
}

static void add_wait_sites(const json_t *waits, GString *out)
{
    g_autoptr(GPtrArray) sites = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < json_array_size(waits) && sites->len < BANNER_WAITS; i++) {
        g_autofree char *site = site_text(json_object_get(json_array_get(waits, i), "place"));
        if (site[0] != '\0' && !g_ptr_array_find_with_equal_func(sites, site, g_str_equal, NULL)) {
            g_ptr_array_add(sites, g_steal_pointer(&site));
        }
    }
    if (sites->len > 0) {
        g_ptr_array_add(sites, NULL);
        g_autofree char *list = g_strjoinv(", ", (char **)sites->pdata);
        terminal_wrap(out, "  They wait at ", list);
    }
}

static void add_stuck_tasks(const json_t *deadlock, GString *out)
{
    uint64_t hidden = (uint64_t)json_get_count(deadlock, "omitted_waits");
    size_t i = 0;
    const json_t *wait = NULL;
    json_array_foreach (json_object_get(deadlock, "waits"), i, wait) {
        if (i < BANNER_WAITS) {
            add_stuck_task(wait, out);
        } else {
            hidden += (uint64_t)json_get_count(wait, "count");
        }
    }
    if (hidden > 0) {
        g_string_append_printf(out, "  and %" G_GUINT64_FORMAT " more\n", hidden);
    }
    add_wait_sites(json_object_get(deadlock, "waits"), out);
}

/* One that lasts, or else the last one that the library broke. */
static void add_deadlock(const json_t *document, GString *out)
{
    const json_t *lasting = json_object_get(document, "deadlock");
    const json_t *deadlock =
        json_is_object(lasting) ? lasting : json_object_get(document, "last_broken_deadlock");
    if (!json_is_object(deadlock)) {
        return;
    }
    g_autofree char *cause = field_line(deadlock, "cause");
    if (deadlock == lasting) {
        g_string_append_printf(out, SCREEN_BANNER " DEADLOCK: %s\n", cause);
    } else {
        bool was_rescued = g_str_equal(json_get_text(deadlock, "remedy"), "lent_thread");
        g_string_append_printf(out, "%slast deadlock%s, %s ago: %s, broken by %s\n", style->warning,
                               style->reset, duration_format(json_get_ns(deadlock, "age_ms")).text,
                               cause, was_rescued ? "lending a thread" : "failing a wait");
    }
    add_stuck_tasks(deadlock, out);
}

static void add_notices(const struct feed *feed, GString *out)
{
    if (feed->failure != NULL) {
        g_string_append_printf(out, SCREEN_BANNER " CONNECTION LOST: these figures are %s old\n",
                               duration_format(feed->age_ns).text);
        g_string_append_printf(out, "  %s; still trying\n", feed->failure);
    }
    add_deadlock(feed->document, out);
    bool is_frozen = json_is_object(json_object_get(feed->document, "deadlock"));
    if (json_is_true(json_object_get(feed->document, "draining"))) {
        g_string_append_printf(out, "%sdraining%s: it takes no new work\n", style->warning,
                               style->reset);
    }
    g_autofree char *prefix = g_strconcat(style->warning, "alarm", style->reset, ": ", NULL);
    size_t i = 0;
    const json_t *alarm = NULL;
    json_array_foreach (json_object_get(feed->document, "alarms"), i, alarm) {
        g_autofree char *text = field_line(alarm, "text");
        if (!is_frozen || !g_str_equal(json_get_text(alarm, "alarm"), "deadlock")) {
            terminal_wrap(out, prefix, text);
        }
    }
}

static Table *table_with_header(const char *alignment, const char *header)
{
    Table *table = table_create(alignment);
    g_auto(GStrv) names = g_strsplit(header, ",", -1);
    for (size_t i = 0; names[i] != NULL; i++) {
        table_add(table, "%s%s%s", style->accent, names[i], style->reset);
    }
    return table;
}

/* Only an empty queue is drawn at the lowest level. */
static char *trend_text(const json_t *trend, size_t length, bool unicode)
{
    static const char *const blocks[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const ascii[] = {"_", ".", ":", "-", "=", "+", "*", "#"};
    const size_t top = G_N_ELEMENTS(blocks) - 1;
    size_t first = json_array_size(trend) - MIN(json_array_size(trend), length);
    double peak = 1;
    for (size_t i = first; i < json_array_size(trend); i++) {
        peak = MAX(peak, json_number_value(json_array_get(trend, i)));
    }
    GString *text = g_string_new(NULL);
    for (size_t i = first; i < json_array_size(trend); i++) {
        double queued = json_number_value(json_array_get(trend, i));
        size_t level = queued > 0 ? 1 + (size_t)(queued / peak * (double)(top - 1)) : 0;
        g_string_append(text, (unicode ? blocks : ascii)[level]);
    }
    return g_string_free(text, FALSE);
}

/* Not every pool of a JVM keeps every count. */
static void add_count(Table *table, const json_t *pool, const char *key)
{
    if (json_object_get(pool, key) != NULL) {
        table_add(table, "%lld", json_get_count(pool, key));
    } else {
        table_add(table, "-");
    }
}

static void add_rate(Table *table, const struct feed *feed, const char *name, const json_t *pool)
{
    const json_t *before = json_object_get(json_object_get(feed->before, "pools"), name);
    int64_t elapsed_ns =
        json_get_ns(feed->document, "uptime_ms") - json_get_ns(feed->before, "uptime_ms");
    long long done = json_get_count(pool, "completed") - json_get_count(before, "completed");
    if (json_object_get(before, "completed") != NULL && elapsed_ns > 0 && done >= 0) {
        table_add(table, "%.0f", (double)done * NS_PER_S / (double)elapsed_ns);
    } else {
        table_add(table, "-");
    }
}

static void add_pool_row(Table *table, const struct feed *feed, const char *name,
                         const json_t *pool, size_t name_columns)
{
    g_autofree char *shown = short_name(name, name_columns);
    long long active = json_get_count(pool, "active");
    long long waiting = json_get_count(pool, "waiting");
    bool deadlocked = json_is_true(json_object_get(pool, "deadlocked"));
    table_add(table, "%s%s%s", deadlocked ? style->bad : style->bold, shown, style->reset);
    table_add(table, "%lld", json_get_count(pool, "core_threads"));
    table_add(table, "%lld", active - waiting);
    table_add(table, "%lld", waiting);
    table_add(table, "%lld", json_get_count(pool, "threads") - active);
    add_count(table, pool, "completed");
    add_rate(table, feed, name, pool);
    add_count(table, pool, "queued");
    table_add(table, "%s",
              json_get_count(pool, "ready") > 0
                  ? duration_format(json_get_ns(pool, "oldest_queued_ms")).text
                  : "-");
}

static size_t name_columns(const struct layout_options *options)
{
    return NAME_COLUMNS + (MAX(options->columns, TERMINAL_COLUMNS) - TERMINAL_COLUMNS) / 3;
}

/* The trends take the columns that the table leaves. */
static void add_pools(const struct feed *feed, const struct layout_options *options, GString *out)
{
    json_t *pools = json_object_get(feed->document, "pools");
    g_autoptr(Table) table =
        table_with_header("lrrrrrrrr", "POOL,CORE,RUN,WAIT,IDLE,DONE,DONE/S,QUEUED,OLDEST");
    const char *name = NULL;
    json_t *pool = NULL;
    json_object_foreach (pools, name, pool) {
        add_pool_row(table, feed, name, pool, name_columns(options));
    }
    g_autoptr(GString) text = g_string_new(NULL);
    table_render(table, "", text);
    g_auto(GStrv) rows = g_strsplit(text->str, "\n", -1);
    size_t room = options->columns - MIN(options->columns, terminal_width(rows[0]) + 2);

    g_string_append_printf(out, "\n%s%s%s\n", rows[0], style->accent,
                           room >= strlen("TREND") ? "  TREND" : "");
    size_t row = 1;
    json_object_foreach (pools, name, pool) {
        g_autofree char *trend =
            trend_text(json_object_get(feed->trends, name), room, options->unicode);
        g_string_append_printf(out, "%s%s%s\n", rows[row++], room > 0 ? "  " : "", trend);
    }
}

static void add_permits(json_t *sets, const struct layout_options *options, GString *out)
{
    g_autoptr(Table) table = table_with_header("lrrrr", "PERMITS,SIZE,IN USE,WAITERS,LOST");
    const char *name = NULL;
    json_t *set = NULL;
    json_object_foreach (sets, name, set) {
        g_autofree char *shown = short_name(name, name_columns(options));
        table_add(table, "%s%s%s", style->bold, shown, style->reset);
        table_add(table, "%lld", json_get_count(set, "size"));
        table_add(table, "%lld", json_get_count(set, "in_use"));
        table_add(table, "%lld", json_get_count(set, "waiters"));
        table_add(table, "%lld", json_get_count(set, "lost"));
    }
    if (json_object_size(sets) > 0) {
        g_string_append_c(out, '\n');
        table_render(table, "", out);
    }
}

/* What it waits for, or else where it was submitted. */
static char *worker_detail(const json_t *worker)
{
    const json_t *wait = json_object_get(worker, "wait");
    if (wait != NULL) {
        g_autofree char *phrase = field_line(wait, "text");
        return g_strdup(phrase + (g_str_has_prefix(phrase, "waits ") ? strlen("waits ") : 0));
    }
    g_autofree char *site = site_text(json_object_get(worker, "task"));
    GString *detail = g_string_new(NULL);
    if (json_is_true(json_object_get(worker, "in_system_call"))) {
        g_string_printf(detail, "in a system call (tid %lld) ", json_get_count(worker, "tid"));
    }
    if (site[0] != '\0') {
        g_string_append_printf(detail, "from %s", site);
    }
    return g_string_free(detail, FALSE);
}

static void add_worker_row(Table *table, const char *pool, const json_t *worker, size_t columns)
{
    g_autofree char *state = field_line(worker, "state");
    bool is_idle = g_str_equal(state, "idle");
    bool is_waiting = g_str_equal(state, "waiting");
    const char *colour = is_waiting ? style->warning : style->good;
    g_autofree char *task = task_name(json_object_get(worker, "task"), is_idle ? "" : "a task");
    g_autofree char *shown = short_name(task, columns);
    g_autofree char *detail = worker_detail(worker);
    int64_t time_ns = json_get_ns(worker, is_waiting ? "wait_ms" : "task_ms");

    table_add(table, "%s-%lld", pool, json_get_count(worker, "thread"));
    table_add(table, "%s%s%s", is_idle ? style->dim : colour, state, style->reset);
    table_add(table, "%s", is_idle ? "" : duration_format(time_ns).text);
    table_add(table, "%s", shown);
    table_add(table, "%s", detail);
}

static void add_workers(json_t *pools, const struct layout_options *options, GString *out)
{
    g_autoptr(Table) table = table_with_header("llrll", "THREAD,STATE,TIME,TASK,");
    const char *name = NULL;
    json_t *pool = NULL;
    json_object_foreach (pools, name, pool) {
        g_autofree char *shown = short_name(name, name_columns(options));
        size_t i = 0;
        const json_t *worker = NULL;
        json_array_foreach (json_object_get(pool, "workers"), i, worker) {
            add_worker_row(table, shown, worker, name_columns(options));
        }
    }
    g_string_append_c(out, '\n');
    table_render(table, "", out);
}

GStrv layout_lines(const struct feed *feed, const struct layout_options *options)
{
    json_t *pools = json_object_get(feed->document, "pools");
    g_autoptr(GString) text = g_string_new(NULL);
    add_heading(feed, options, text);
    add_notices(feed, text);
    if (json_object_size(pools) == 0) {
        g_string_append(text, "\nThe process has no pools.\n");
    } else {
        add_pools(feed, options, text);
    }
    add_permits(json_object_get(feed->document, "permits"), options, text);
    if (json_object_size(pools) > 0) {
        add_workers(pools, options, text);
    }
    g_string_truncate(text, text->len - 1);
    return g_strsplit(text->str, "\n", -1);
}
