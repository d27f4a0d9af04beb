/* A run's result as text. */
#include "run/summary.h"

#include "base/duration.h"
#include "base/table.h"
#include "base/words.h"

static void add_headings(Table *table, const char *const *headings)
{
    for (; *headings != NULL; headings++) {
        table_add(table, "%s", *headings);
    }
}

static void add_row(Table *table, const char *name, const uint64_t *figures, size_t count)
{
    table_add(table, "%s", name);
    for (size_t i = 0; i < count; i++) {
        table_add(table, "%" G_GUINT64_FORMAT, figures[i]);
    }
}

static void append_table(const Table *table, GString *out)
{
    table_render(table, "", out);
    g_string_append_c(out, '\n');
}

static void append_pools(const RunResult *result, GString *out)
{
    g_autoptr(Table) table = table_create("lrrrrr");
    add_headings(table, (const char *[]){"Pool", "Threads", "Active", "Completed", "Queued",
                                         "Found full", NULL});
    for (int i = 0; i < result->scenario->pool_count; i++) {
        const lg_pool_stats *pool = &result->pools[i];
        const uint64_t figures[] = {pool->threads, pool->active, pool->completed,
                                    pool->ready + pool->delayed, pool->rejected};
        add_row(table, pool->name, figures, G_N_ELEMENTS(figures));
    }
    append_table(table, out);
}

static void append_permits(const RunResult *result, GString *out)
{
    g_autoptr(Table) table = table_create("lrrrrr");
    add_headings(
        table, (const char *[]){"Permits", "Size", "Peak use", "In use", "Waiters", "Lost", NULL});
    for (int i = 0; i < result->scenario->permit_count; i++) {
        const lg_permits_stats *permits = &result->permits[i];
        const uint64_t figures[] = {result->scenario->permits[i].size, permits->peak_in_use,
                                    permits->in_use, permits->waiters, permits->lost};
        add_row(table, permits->name, figures, G_N_ELEMENTS(figures));
    }
    append_table(table, out);
}

static void append_stages(const RunResult *result, GString *out)
{
    g_autoptr(Table) table = table_create("lrrrrrr");
    add_headings(table, (const char *[]){"Stage", "Tasks", "Completed", "Failed", "Never ran",
                                         "Unfinished", "Peak at once", NULL});
    for (int i = 0; i < result->scenario->stage_count; i++) {
        const struct task_counts *tasks = &result->stages[i].tasks;
        const uint64_t figures[] = {tasks->sent,
                                    tasks->completed,
                                    tasks->failed,
                                    tasks->rejected + tasks->dropped,
                                    task_counts_unfinished(tasks),
                                    result->stages[i].peak_active};
        add_row(table, result->scenario->stages[i].name, figures, G_N_ELEMENTS(figures));
    }
    append_table(table, out);
}

static void append_part(GString *text, uint64_t count, const char *what)
{
    if (count > 0) {
        g_string_append_printf(text, "%s%" G_GUINT64_FORMAT " %s", text->len > 0 ? ", " : "", count,
                               what);
    }
}

static void append_requests(const RunResult *result, GString *out)
{
    const struct task_counts *requests = &result->totals.requests;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%" G_GUINT64_FORMAT " completed", requests->completed);
    append_part(text, requests->failed, "failed");
    append_part(text, requests->rejected, "rejected");
    append_part(text, requests->dropped, "dropped");
    append_part(text, task_counts_unfinished(requests), result->frozen ? "stuck" : "unfinished");
    append_part(text, result->unsent, "not sent");
    if (requests->completed + requests->failed > 0) {
        g_string_append_printf(text, "; the slowest took %s",
                               duration_format(result->totals.slowest_request_ns).text);
    }
    terminal_wrap(out, "Requests: ", text->str);
}

static void append_probes(const RunResult *result, GString *out)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (enum probe_outcome outcome = PROBE_OK; outcome <= PROBE_FAILED; outcome++) {
        append_part(text, result->totals.probes[outcome], probe_outcome_name(outcome));
    }
    if (text->len > 0) {
        terminal_wrap(out, "Probes:   ", text->str);
    }
}

static void append_outcome(const RunResult *result, GString *text)
{
    struct duration_text elapsed = duration_format(result->elapsed_ns);
    uint64_t broken = result->totals.deadlocks;
    if (result->frozen || result->verdict == VERDICT_SAFE || result->verdict == VERDICT_UNKNOWN) {
        g_string_append_printf(text, "%s after %s", result->frozen ? ", frozen" : "", elapsed.text);
        return;
    }
    if (broken > 0) {
        g_string_append_printf(text, ", broken %" G_GUINT64_FORMAT " time%s by the pool", broken,
                               plural(broken));
    } else if (result->verdict == VERDICT_STALL) {
        g_string_append(text, ", which only a timeout ended");
    } else if (!result->interrupted) {
        g_string_append(text, ", freed from outside");
    }
    g_string_append_printf(text, "; the run %s after %s",
                           result->interrupted ? "was interrupted" : "ended", elapsed.text);
}

static void append_verdict(const RunResult *result, const struct palette *palette, GString *out)
{
    enum verdict verdict = result->verdict;
    enum verdict expect = result->scenario->expect;
    const char *colour = verdict == VERDICT_SAFE       ? palette->good
                         : verdict == VERDICT_DEADLOCK ? palette->bad
                                                       : palette->warning;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s%s%s", colour, run_verdict_name(verdict), palette->reset);
    append_outcome(result, text);
    g_string_append_c(text, '.');
    if (verdict < expect && result->unsent == 0 && !result->interrupted) {
        g_string_append_printf(
            text, " The scenario expects a %s, which this schedule missed%s.", verdict_name(expect),
            result->has_no_worst_case ? "" : "; --worst-case looks for one that does not");
    } else if (verdict >= expect && verdict != VERDICT_UNKNOWN && verdict != VERDICT_SAFE) {
        g_string_append_printf(text, " That is %s expected.",
                               verdict == expect ? "as" : "worse than");
    }
    terminal_wrap(out, "Verdict:  ", text->str);
}

void run_summary_render(const RunResult *result, const struct palette *palette, GString *out)
{
    if (result->scenario->pool_count > 0) {
        append_pools(result, out);
    }
    if (result->scenario->permit_count > 0) {
        append_permits(result, out);
    }
    append_stages(result, out);
    append_requests(result, out);
    append_probes(result, out);
    append_verdict(result, palette, out);
}
