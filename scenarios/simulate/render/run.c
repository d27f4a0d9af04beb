/* One simulation, for a terminal and as CSV. */
#include "simulate/render.h"

#include "base/deadlock_text.h"
#include "base/duration.h"
#include "base/table.h"
#include "chart.h"
#include "simulate/words.h"

#include <inttypes.h>
#include <math.h>

#define MOST_REPLICA_ROWS 12
#define MOST_ROWS 24
#define LONG_DRAIN_SHARE 50
#define BAR_COLUMNS 10
/* With fewer, a chart shows single requests and no trend. */
#define FEWEST_TO_CHART 100

static void add_resource(Table *table, const char *name, const char *note,
                         const struct resource_figures *figures)
{
    g_autofree char *bar = chart_bar(figures->utilisation, BAR_COLUMNS);
    table_add(table, "%s%s", name, note);
    table_add(table, "%s", count_word(figures->size.peak).text);
    table_add(table, "%s", count_word(figures->used.peak).text);
    table_add(table, "%s", percent_word(figures->utilisation).text);
    table_add(table, "%s", bar);
    table_add(table, "%s", count_word(figures->line.peak).text);
    table_add(table, "%s", time_word(figures->mean_wait_ns).text);
}

static const char *resource_name(const Scenario *scenario, bool is_pool, int index)
{
    return is_pool ? scenario->pools[index].name : scenario->permits[index].name;
}

/* A row for each replica or, where there are many, for the two extremes. */
static void add_copies(Table *table, const Simulation *simulation, bool is_pool,
                       const struct lineage *lineage)
{
    const Scenario *scenario = simulation->scenario;
    const struct resource_figures *figures = is_pool ? simulation->pools : simulation->permits;
    int copies = lineage->replica > 0 ? scenario->replicas : 1;
    bool shows_all = copies <= 2 || (copies <= MOST_REPLICA_ROWS &&
                                     scenario->pool_count + scenario->permit_count <= MOST_ROWS);
    int busiest = lineage->original;
    int idlest = lineage_index(lineage, copies);
    for (int replica = 1; replica <= copies; replica++) {
        int i = lineage_index(lineage, replica);
        busiest = figures[i].utilisation > figures[busiest].utilisation ? i : busiest;
        idlest = figures[i].utilisation < figures[idlest].utilisation ? i : idlest;
        if (shows_all) {
            add_resource(table, resource_name(scenario, is_pool, i), "", &figures[i]);
        }
    }
    if (!shows_all) {
        add_resource(table, resource_name(scenario, is_pool, busiest), " busiest",
                     &figures[busiest]);
        add_resource(table, resource_name(scenario, is_pool, idlest), " idlest", &figures[idlest]);
    }
}

static void add_header(Table *table, const char *const *words)
{
    for (; *words != NULL; words++) {
        table_add(table, "%s", *words);
    }
}

static void append_resources(const Simulation *simulation, GString *out)
{
    const Scenario *scenario = simulation->scenario;
    g_autoptr(Table) table = table_create("lrrrlrr");
    for (int i = 0; i < scenario->pool_count && scenario->pools[i].lineage.original == i; i++) {
        if (i == 0) {
            add_header(table, (const char *[]){"Pool", "Threads", "Peak busy", "Use", "",
                                               "Peak queue", "Mean wait", NULL});
        }
        add_copies(table, simulation, true, &scenario->pools[i].lineage);
    }
    for (int i = 0; i < scenario->permit_count && scenario->permits[i].lineage.original == i; i++) {
        if (i == 0) {
            add_header(table, (const char *[]){"Permit", "Size", "Peak held", "Use", "",
                                               "Peak queue", "Mean wait", NULL});
        }
        add_copies(table, simulation, false, &scenario->permits[i].lineage);
    }
    table_render(table, "", out);
    g_string_append(out, scenario->pool_count + scenario->permit_count > 0 ? "\n" : "");
}

static void append_series(const char *title, const double *values, int count, bool are_times,
                          const struct palette *palette, GString *out)
{
    double top = chart_top(values, count);
    struct word label = are_times ? time_word(top) : count_word(llround(top));
    if (top > 0) {
        chart_render(&(struct chart){title, values, count, 3, top, label.text}, palette, out);
    }
}

static void append_charts(const Simulation *simulation, const struct palette *palette, GString *out)
{
    const struct timeline *timeline = &simulation->timeline;
    double completed[TIMELINE_SLICES];
    double lost[TIMELINE_SLICES];
    double latencies_ns[TIMELINE_SLICES];
    double backlogs[TIMELINE_SLICES];
    /* A very short last slice has few requests, and would look like a collapse in throughput. */
    int count =
        (int)CLAMP(lround((double)simulation->elapsed_ns / timeline->slice_ns), 1, timeline->count);
    for (int i = 0; i < count; i++) {
        const struct slice *slice = &timeline->slices[i];
        completed[i] = (double)slice->completed;
        lost[i] = (double)(slice->failed + slice->refused);
        latencies_ns[i] = slice_mean_latency_ns(slice);
        backlogs[i] = (double)slice->backlog;
    }
    g_autofree char *title =
        g_strdup_printf("Requests completed in each %s", time_word(timeline->slice_ns).text);
    append_series(title, completed, count, false, palette, out);
    append_series("Failed, rejected or dropped", lost, count, false, palette, out);
    if (simulation->verdict == VERDICT_DEADLOCK) {
        append_series("Backlog of unfinished tasks", backlogs, count, false, palette, out);
    } else {
        append_series("Mean latency", latencies_ns, count, true, palette, out);
    }
    chart_render_axis(count, count * timeline->slice_ns, out);
    g_string_append_c(out, '\n');
}

static void append_count(GString *text, int64_t count, const char *what)
{
    if (count > 0) {
        g_string_append_printf(text, ", %s %s", count_word(count).text, what);
    }
}

static void append_requests(const Simulation *simulation, GString *out)
{
    const struct request_counts *requests = &simulation->requests;
    g_autoptr(GString) text = g_string_new(NULL);
    append_count(text, requests->failed, "failed");
    append_count(text, requests->rejected, "rejected");
    append_count(text, requests->dropped, "dropped");
    append_count(text, requests->unfinished, "stuck");
    paragraph(out, "Requests: ", "%s sent in %s; %s completed%s", count_word(requests->sent).text,
              time_word((double)simulation->elapsed_ns).text, count_word(requests->completed).text,
              text->str);
    if (requests->held_back > 0) {
        paragraph(out, "          ", "at_once made %s arrive late, which their latency leaves out",
                  count_word(requests->held_back).text);
    }
    if (simulation->lost_tasks > 0) {
        paragraph(out, "          ", "Tasks that nobody waits for: %s failed or dropped",
                  count_word(simulation->lost_tasks).text);
    }
    const Latencies *latencies = simulation->latencies;
    if (requests->completed + requests->failed > 0) {
        paragraph(out, "Latency:  ", "mean %s, p50 %s, p90 %s, p99 %s, max %s",
                  time_word(latencies_mean_ns(latencies)).text,
                  time_word(latencies_percentile_ns(latencies, 50)).text,
                  time_word(latencies_percentile_ns(latencies, 90)).text,
                  time_word(latencies_percentile_ns(latencies, 99)).text,
                  time_word(latencies_percentile_ns(latencies, 100)).text);
    }
    if (!isnan(simulation->cpu_utilisation)) {
        paragraph(out, "CPU:      ", "%s of a quota of %g%s",
                  percent_word(simulation->cpu_utilisation).text, simulation->scenario->cpu_quota,
                  simulation->scenario->replicas > 1 ? ", in the busiest replica" : "");
    }
}

/* A design that falls behind still finishes once the load ends, so this says how far behind it
 * was. */
static void append_drain(const Simulation *simulation, GString *out)
{
    int64_t drain_ns = simulation->elapsed_ns - simulation->last_arrival_ns;
    if (simulation->last_arrival_backlog >= FEWEST_TO_CHART && simulation->last_arrival_ns > 0 &&
        drain_ns > simulation->last_arrival_ns / LONG_DRAIN_SHARE) {
        paragraph(out, "Backlog:  ",
                  "%s tasks were unfinished when the last request arrived, after %s. The run went "
                  "on for %s more.",
                  count_word(simulation->last_arrival_backlog).text,
                  time_word((double)simulation->last_arrival_ns).text,
                  time_word((double)drain_ns).text);
    }
}

static void append_backlog(const Simulation *simulation, GString *out)
{
    int64_t frozen_ns = simulation->elapsed_ns - simulation->trouble_ns;
    if (simulation->backlog < FEWEST_TO_CHART || frozen_ns == 0) {
        return;
    }
    g_autofree char *memory = g_format_size(simulation->backlog * simulation->task_bytes);
    paragraph(out, "Backlog:  ",
              "%s tasks, %s after the freeze%s. At the %zu bytes that each takes here, that is %s.",
              count_word(simulation->backlog).text, time_word((double)frozen_ns).text,
              simulation->ending == ENDING_FROZEN ? ", when the load was stopped" : "",
              simulation->task_bytes, memory);
}

static void append_verdict(const Simulation *simulation, const struct palette *palette,
                           GString *out)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (simulation->trouble_ns >= 0) {
        g_string_printf(text, simulation->trouble_ns < NS_PER_US ? " at once" : " after %s",
                        time_word((double)simulation->trouble_ns).text);
    }
    if (simulation->verdict == VERDICT_STALL) {
        g_string_append(text, "; only a timeout got it moving again");
    } else if (simulation->verdict == VERDICT_DEADLOCK && simulation->backlog == 0) {
        g_string_append(text, "; only further requests got it moving again");
    }
    if (simulation->ending == ENDING_OVERLOADED) {
        g_string_append_printf(text,
                               ", but it cannot keep up: the load was stopped early, with %s tasks "
                               "unfinished",
                               count_word(SIMULATE_MAX_TASKS).text);
    }
    paragraph(out, "Verdict:  ", "%s%s%s%s (seed %" PRIu64 ")",
              verdict_colour(simulation->verdict, palette), outcome_name(simulation->verdict),
              palette->reset, text->str, simulation->seed);
}

void simulation_render(const Simulation *simulation, const struct palette *palette, GString *out)
{
    append_heading(out, simulation->scenario, palette);
    if (simulation->requests.sent >= FEWEST_TO_CHART && simulation->elapsed_ns >= NS_PER_MS) {
        append_charts(simulation, palette, out);
    }
    if (simulation->report != NULL) {
        g_autofree char *report = deadlock_text(simulation->report);
        g_string_append_printf(out, "%s\n", report);
    }
    append_resources(simulation, out);
    append_requests(simulation, out);
    if (simulation->verdict == VERDICT_DEADLOCK && simulation->backlog > 0) {
        append_backlog(simulation, out);
    } else {
        append_drain(simulation, out);
    }
    append_verdict(simulation, palette, out);
}

void simulation_render_csv(const Simulation *simulation, GString *out)
{
    const struct timeline *timeline = &simulation->timeline;
    g_string_append(out, "start_ms,sent,completed,failed,refused,mean_latency_ms,peak_backlog\n");
    for (int i = 0; i < timeline->count; i++) {
        const struct slice *slice = &timeline->slices[i];
        g_string_append_printf(
            out, "%s,%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64 ",%s,%" PRId64 "\n",
            ms_word(i * timeline->slice_ns).text, slice->sent, slice->completed, slice->failed,
            slice->refused, ms_word(slice_mean_latency_ns(slice)).text, slice->backlog);
    }
}
