/* Counts of results, and the slowest few. */
#include "probe/summary.h"

void probe_summary_clear(ProbeSummary *summary)
{
    for (size_t i = 0; i < PROBE_SLOWEST; i++) {
        g_clear_pointer(&summary->slowest[i], probe_result_destroy);
    }
}

void probe_summary_add(ProbeSummary *summary, const ProbeResult *result)
{
    summary->causes[result->cause]++;
    summary->outcomes[result->outcome] += result->cause != PROBE_CAUSE_STOPPED;

    ProbeResult **slowest = summary->slowest;
    size_t place = PROBE_SLOWEST;
    while (place > 0 && (slowest[place - 1] == NULL ||
                         slowest[place - 1]->times.total_ns < result->times.total_ns)) {
        place--;
    }
    if (place < PROBE_SLOWEST && !probe_cause_is_local(result->cause)) {
        g_clear_pointer(&slowest[PROBE_SLOWEST - 1], probe_result_destroy);
        for (size_t i = PROBE_SLOWEST - 1; i > place; i--) {
            slowest[i] = slowest[i - 1];
        }
        slowest[place] = probe_result_copy(result);
    }
}

uint64_t probe_summary_not_ok(const ProbeSummary *summary)
{
    return summary->outcomes[PROBE_HTTP_ERROR] + summary->outcomes[PROBE_FAILED];
}
