/* Many runs, for a terminal and as CSV. */
#include "simulate/render.h"

#include "base/duration.h"
#include "base/words.h"
#include "chart.h"
#include "simulate/words.h"

#include <inttypes.h>
#include <math.h>

#define COLUMNS 60
#define PREFIX "          "

static int64_t longest_ns(const Runs *runs)
{
    int64_t longest = 0;
    for (int i = 0; i < runs->count; i++) {
        longest = MAX(longest, runs->outcomes[i].lasted_ns);
    }
    return longest;
}

static void append_chart(const Runs *runs, const struct palette *palette, GString *out)
{
    double end_ns = (double)longest_ns(runs);
    double frozen[COLUMNS] = {0};
    for (int i = 0; i < runs->count; i++) {
        int column = (int)((double)runs->outcomes[i].lasted_ns / end_ns * COLUMNS);
        frozen[MIN(column, COLUMNS - 1)] += runs->outcomes[i].verdict == VERDICT_DEADLOCK;
    }
    for (int i = 1; i < COLUMNS; i++) {
        frozen[i] += frozen[i - 1];
    }
    struct word top = percent_word(runs->chance.value);
    chart_render(
        &(struct chart){"Runs that have frozen", frozen, COLUMNS, 5, runs->frozen, top.text},
        palette, out);
    chart_render_axis(COLUMNS, end_ns, out);
    g_string_append_c(out, '\n');
}

static void append_estimate(const char *prefix, const char *lead, const struct estimate *estimate,
                            GString *out)
{
    if (isfinite(estimate->high)) {
        paragraph(out, prefix, "%s %s (%s to %s)", lead, time_word(estimate->value).text,
                  time_word(estimate->low).text, time_word(estimate->high).text);
    } else if (isfinite(estimate->value)) {
        paragraph(out, prefix, "%s %s (%s or more)", lead, time_word(estimate->value).text,
                  time_word(estimate->low).text);
    }
}

static void append_times(const Runs *runs, GString *out)
{
    if (runs->earliest == NULL) {
        paragraph(out, PREFIX, "That is no proof; 'lifeguard check' looks for one.");
        return;
    }
    paragraph(out, "Earliest: ", "after %s, with --seed %" PRIu64,
              time_word((double)runs->earliest->lasted_ns).text, runs->earliest->seed);
    append_estimate("Median:   ", "half of all runs freeze within", &runs->median_ns, out);
    append_estimate("Mean:     ", "one freeze in", &runs->mean_ns, out);
}

void runs_render(const Runs *runs, const struct palette *palette, GString *out)
{
    append_heading(out, runs->scenario, palette);
    if (runs->frozen > 1 && longest_ns(runs) > runs->earliest->lasted_ns + NS_PER_MS) {
        append_chart(runs, palette, out);
    }
    paragraph(out, "Froze:    ", "%s%s of %s run%s%s, a chance of %s (%s to %s)",
              verdict_colour(runs->worst, palette), count_word(runs->frozen).text,
              count_word(runs->count).text, plural(runs->count), palette->reset,
              percent_word(runs->chance.value).text, percent_word(runs->chance.low).text,
              percent_word(runs->chance.high).text);
    append_times(runs, out);
    if (runs->stalled > 0) {
        paragraph(out, "Stalled:  ", "%s, which only a timeout got moving again",
                  count_word(runs->stalled).text);
    }
    if (runs->overloaded > 0) {
        paragraph(out, "Overload: ", "%s could not keep up, and had their load stopped early",
                  count_word(runs->overloaded).text);
    }
    g_string_append_printf(out, "\n%sIn brackets: 95%% confidence intervals.%s\n", palette->dim,
                           palette->reset);
}

void runs_render_csv(const Runs *runs, GString *out)
{
    g_string_append(out, "seed,verdict,lasted_ms,completed,overloaded\n");
    for (int i = 0; i < runs->count; i++) {
        const struct run_outcome *run = &runs->outcomes[i];
        g_string_append_printf(out, "%" PRIu64 ",%s,%s,%" PRId64 ",%s\n", run->seed,
                               outcome_name(run->verdict), ms_word((double)run->lasted_ns).text,
                               run->completed, run->is_overloaded ? "true" : "false");
    }
}
