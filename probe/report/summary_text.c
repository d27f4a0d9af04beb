/* The summary, for people. */
#include "probe/summary.h"

#include "base/duration.h"
#include "base/words.h"
#include "probe/mask.h"

#include <inttypes.h>

static void append_counts(const ProbeSummary *summary, const struct palette *palette, GString *text)
{
    const char *colours[] = {palette->good, palette->warning, palette->bad};
    uint64_t total = summary->outcomes[PROBE_OK] + probe_summary_not_ok(summary);
    struct duration_text elapsed = duration_format(summary->elapsed_ns);
    if (summary->rounds > 0) {
        g_string_append_printf(text, "%d round%s in %s. Latest results", summary->rounds,
                               plural((uint64_t)summary->rounds), elapsed.text);
    } else {
        g_string_append_printf(text, "%" PRIu64 " URL%s in %s", total, plural(total), elapsed.text);
    }
    const char *separator = ": ";
    for (enum probe_outcome outcome = PROBE_OK; outcome <= PROBE_FAILED; outcome++) {
        if (summary->outcomes[outcome] > 0) {
            g_string_append_printf(text, "%s%s%" PRIu64 " %s%s", separator, colours[outcome],
                                   summary->outcomes[outcome], probe_outcome_name(outcome),
                                   palette->reset);
            separator = ", ";
        }
    }
    separator = " (";
    for (enum probe_cause cause = PROBE_CAUSE_DNS; cause < PROBE_CAUSE_STOPPED; cause++) {
        if (summary->causes[cause] > 0) {
            g_string_append_printf(text, "%s%" PRIu64 " %s", separator, summary->causes[cause],
                                   probe_cause_name(cause));
            separator = ", ";
        }
    }
    g_string_append(text, summary->outcomes[PROBE_FAILED] > 0 ? ")." : ".");
}

static void append_omissions(const ProbeSummary *summary, GString *text)
{
    uint64_t stopped = summary->causes[PROBE_CAUSE_STOPPED];
    if (summary->bad_lines > 0) {
        g_string_append_printf(text, " Skipped %" PRIu64 " bad line%s.", summary->bad_lines,
                               plural(summary->bad_lines));
    }
    if (stopped > 0) {
        g_string_append_printf(text, " Stopped with %" PRIu64 " URL%s left.", stopped,
                               plural(stopped));
    }
    if (summary->has_unread_input) {
        g_string_append(text, " The rest of the input was not read.");
    }
}

void probe_summary_render(const ProbeSummary *summary, const struct palette *palette, GString *out)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_counts(summary, palette, text);
    append_omissions(summary, text);
    terminal_wrap(out, "", text->str);

    /* One result has nothing to be compared with. */
    for (size_t i = 0; summary->slowest[1] != NULL && i < PROBE_SLOWEST; i++) {
        const ProbeResult *result = summary->slowest[i];
        if (result != NULL) {
            g_autofree char *url = probe_mask_listed(result->url->text);
            g_string_append_printf(out, "%-18s  %7s  %s\n", i == 0 ? "Slowest:" : "",
                                   duration_format(result->times.total_ns).text, url);
        }
    }
}
