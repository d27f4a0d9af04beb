/* Designs side by side, for a terminal and as CSV. */
#include "studies/render.h"

#include "base/table.h"
#include "base/words.h"
#include "simulate/words.h"

#include <inttypes.h>

static double delivered(const Contender *contender)
{
    const struct request_counts *requests = &contender->simulation->requests;
    return (double)requests->completed / (double)requests->sent;
}

static double latency_ns(const Contender *contender, double percent)
{
    return latencies_percentile_ns(contender->simulation->latencies, percent);
}

static void add_name(Table *table, const Contender *contender)
{
    g_autofree char *name = terminal_printable(contender->scenario->name);
    table_add(table, "%s", name);
}

static void add_row(Table *table, const Contender *contender, const struct palette *palette)
{
    enum verdict verdict = contender->check->verdict;
    int64_t margin = contender_margin(contender);
    add_name(table, contender);
    table_add(table, "%s%s%s", verdict_colour(verdict, palette), verdict_name(verdict),
              palette->reset);
    table_add(table, "%s", margin == CHECK_NEVER ? "any" : count_word(margin).text);
    table_add(table, "%s", count_word(contender->simulation->requests.completed).text);
    table_add(table, "%s", percent_word(delivered(contender)).text);
    table_add(table, "%s", time_word(latency_ns(contender, 50)).text);
    table_add(table, "%s", time_word(latency_ns(contender, 99)).text);
    table_add(table, "%s", count_word(contender->threads).text);
}

/* Says where the requests went that a design did not deliver. */
static void append_note(const Contender *contender, GString *out)
{
    const Simulation *simulation = contender->simulation;
    const struct request_counts *requests = &simulation->requests;
    g_autofree char *name = terminal_printable(contender->scenario->name);
    if (simulation->verdict == VERDICT_DEADLOCK) {
        paragraph(out, "- ", "%s froze after %s%s.", name,
                  time_word((double)simulation->trouble_ns).text,
                  requests->completed > 0 ? "; its latencies are of the requests that ended" : "");
    } else if (simulation->ending == ENDING_OVERLOADED) {
        paragraph(out, "- ", "%s could not keep up, and its load was stopped early.", name);
    } else if (requests->completed < requests->sent) {
        paragraph(out, "- ", "%s did not freeze, but %s%s %s of its requests.", name,
                  simulation->verdict == VERDICT_STALL ? "stalled, and " : "",
                  requests->rejected + requests->dropped == 0 ? "failed"
                  : requests->failed == 0                     ? "refused"
                                                              : "failed or refused",
                  percent_word(1 - delivered(contender)).text);
    }
}

/* A load that was stopped early is known only by how it is written, and by what it had sent. */
static bool had_same_load(const Simulation *simulation, const Simulation *complete)
{
    const Scenario *scenario = simulation->scenario;
    int64_t sent = complete->requests.sent;
    if (simulation->ending == ENDING_COMPLETE) {
        return simulation->requests.sent == sent;
    }
    bool ran_by_time = sent != stated_requests(complete->scenario);
    return simulation->requests.sent <= sent &&
           scenario->loads[0].rate_per_s == complete->scenario->loads[0].rate_per_s &&
           (ran_by_time || stated_requests(scenario) == sent);
}

/* Figures under different loads are not comparable, so the heading says which case this is. */
static void append_load(const GPtrArray *contenders, GString *out)
{
    const Simulation *complete = NULL;
    for (guint i = 0; i < contenders->len; i++) {
        const Simulation *simulation = ((const Contender *)contenders->pdata[i])->simulation;
        complete = simulation->ending == ENDING_COMPLETE ? simulation : complete;
    }
    if (complete == NULL) {
        return;
    }
    double rate_per_s = complete->scenario->loads[0].rate_per_s;
    for (guint i = 0; i < contenders->len; i++) {
        const Contender *contender = contenders->pdata[i];
        const Scenario *scenario = contender->scenario;
        if (!had_same_load(contender->simulation, complete)) {
            g_string_append(out, "The designs were sent different loads.\n\n");
            return;
        }
        bool is_alike = scenario->written_loads == 1 && scenario->loads[0].peak_count == 0 &&
                        scenario->loads[0].rate_per_s == rate_per_s;
        rate_per_s = is_alike ? rate_per_s : 0;
    }
    int64_t sent = complete->requests.sent;
    g_string_append_printf(out, "Load: %s request%s", count_word(sent).text, plural(sent));
    if (rate_per_s > 0) {
        g_string_append_printf(out, ", arriving at random at %.4g a second", rate_per_s);
    }
    g_string_append(out, ".\n\n");
}

void comparison_render(const GPtrArray *contenders, const struct palette *palette, GString *out)
{
    static const char *const header[] = {"Design", "Verdict", "Margin", "Delivered",
                                         "",       "p50",     "p99",    "Threads"};
    g_autoptr(Table) table = table_create("llrrrrrr");
    g_autoptr(GString) notes = g_string_new(NULL);
    const Contender *first = contenders->pdata[0];
    append_load(contenders, out);
    for (size_t i = 0; i < G_N_ELEMENTS(header); i++) {
        table_add(table, "%s", header[i]);
    }
    for (guint i = 0; i < contenders->len; i++) {
        add_row(table, contenders->pdata[i], palette);
        append_note(contenders->pdata[i], notes);
    }
    table_render(table, "", out);
    g_string_append_printf(out, "\n%s%s", notes->str, notes->len > 0 ? "\n" : "");
    paragraph(out, "",
              "%sVerdict and margin, the requests that are proved safe, cover every schedule. The "
              "rest is from one simulation, with seed %" PRIu64 ".%s",
              palette->dim, first->simulation->seed, palette->reset);
}

void comparison_render_csv(const GPtrArray *contenders, GString *out)
{
    g_string_append(out, "design,verdict,margin,outcome,sent,delivered,p50_ms,p99_ms,threads\n");
    for (guint i = 0; i < contenders->len; i++) {
        const Contender *contender = contenders->pdata[i];
        const Simulation *simulation = contender->simulation;
        int64_t margin = contender_margin(contender);
        csv_append_text(out, contender->scenario->name);
        g_string_append_printf(out, margin == CHECK_NEVER ? ",%s,any" : ",%s,%" PRId64,
                               verdict_name(contender->check->verdict), margin);
        g_string_append_printf(out, ",%s,%" PRId64 ",%" PRId64 ",%s,%s,%" PRId64 "\n",
                               outcome_name(simulation->verdict), simulation->requests.sent,
                               simulation->requests.completed,
                               ms_word(latency_ns(contender, 50)).text,
                               ms_word(latency_ns(contender, 99)).text, contender->threads);
    }
}
