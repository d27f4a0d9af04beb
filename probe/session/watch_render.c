/* One round as a table, JSON Lines or CSV. */
#include "watch.h"

#include "base/duration.h"
#include "base/table.h"

#include <math.h>

static const char *const state_names[] = {"unknown", "up", "failing", "down"};

static void append_record(const struct round_report *round, const struct watch *watch,
                          const struct probe_style *style, bool needs_header, GString *out)
{
    struct watch_figures figures = watch_figures(watch, round->down_after);
    bool has_no_reply = watch->tally->replies == 0;
    const struct probe_field items[] = {
        {"round", PROBE_FIELD_COUNT, .number = round->number},
        {"time", PROBE_FIELD_TIME, .number = watch->latest->ended_at_us / G_USEC_PER_SEC},
        {"state", PROBE_FIELD_TEXT, .text = state_names[figures.state]},
        {"failures_in_a_row", PROBE_FIELD_COUNT,
         .number = (int64_t)watch->tally->failures_in_a_row},
        {"probes", PROBE_FIELD_COUNT, .number = (int64_t)watch->tally->probes},
        {"availability_percent", PROBE_FIELD_THOUSANDTHS,
         .number = (int64_t)(figures.availability_percent * 1000),
         .is_null = watch->tally->probes == 0},
        {"p50_ms", PROBE_FIELD_THOUSANDTHS, .number = figures.p50_ns / NS_PER_US,
         .is_null = has_no_reply},
        {"p95_ms", PROBE_FIELD_THOUSANDTHS, .number = figures.p95_ns / NS_PER_US,
         .is_null = has_no_reply},
        {"p99_ms", PROBE_FIELD_THOUSANDTHS, .number = figures.p99_ns / NS_PER_US,
         .is_null = has_no_reply},
    };
    const struct probe_fields fields = {items, G_N_ELEMENTS(items)};
    if (needs_header) {
        probe_render_header(style, &fields, out);
    }
    probe_render_result(style, watch->latest, &fields, out);
}

static void add_row(Table *table, const struct watch *watch, int down_after,
                    const struct probe_style *style)
{
    const struct palette *palette = style->palette;
    struct watch_figures figures = watch_figures(watch, down_after);
    const char *colours[] = {"", palette->good, palette->warning, palette->bad};
    const ProbeResult *result = watch->latest;
    table_add(table, "%s%s%s", colours[figures.state], state_names[figures.state], palette->reset);
    if (result->outcome == PROBE_FAILED) {
        table_add(table, "%s", probe_cause_name(result->cause));
    } else {
        table_add(table, "%d", result->status);
    }
    /* Rounded down, so that 100% means no failure at all. */
    table_add(table, watch->tally->probes > 0 ? "%.4g%%" : "-",
              floor(figures.availability_percent * 100) / 100);
    const int64_t latencies_ns[] = {figures.p50_ns, figures.p95_ns, figures.p99_ns};
    for (size_t i = 0; i < G_N_ELEMENTS(latencies_ns); i++) {
        table_add(table, watch->tally->replies > 0 ? "%s" : "-",
                  duration_format(latencies_ns[i]).text);
    }
    g_autofree char *url = probe_render_url(style, watch->url);
    table_add(table, "%s", url);
}

static void append_table(const struct round_report *round, const struct probe_style *style,
                         GString *out)
{
    const struct palette *palette = style->palette;
    static const char *const titles[] = {"STATE", "LATEST", "UPTIME", "P50", "P95", "P99", "URL"};
    g_autoptr(GDateTime) start = g_date_time_new_from_unix_local(round->started_at);
    g_autofree char *time = g_date_time_format(start, "%F %T");
    g_string_append_printf(out, "%s%sRound %d, %s%s\n", round->number > 1 ? "\n" : "",
                           palette->bold, round->number, time, palette->reset);

    g_autoptr(Table) table = table_create("llrrrrl");
    for (size_t i = 0; i < G_N_ELEMENTS(titles); i++) {
        table_add(table, "%s", titles[i]);
    }
    for (guint i = 0; i < round->watches->len; i++) {
        const struct watch *watch = round->watches->pdata[i];
        if (watch->is_fresh) {
            add_row(table, watch, round->down_after, style);
        }
    }
    table_render(table, "", out);
}

void round_render(const struct round_report *round, const struct probe_style *style, GString *out)
{
    bool is_table = style->format == PROBE_FORMAT_TABLE;
    if (is_table) {
        append_table(round, style, out);
    }
    if (is_table && !style->is_verbose) {
        return;
    }
    bool needs_header = is_table || round->number == 1;
    for (guint i = 0; i < round->watches->len; i++) {
        const struct watch *watch = round->watches->pdata[i];
        if (watch->is_fresh) {
            append_record(round, watch, style, needs_header, out);
            needs_header = false;
        }
    }
}
