/* The figures of a run. */
#include "run/result.h"

void run_result_destroy(RunResult *result)
{
    g_free(result->report);
    g_free(result->stages);
    g_free(result->pools);
    g_free(result->permits);
    g_free(result);
}

uint64_t task_counts_unfinished(const struct task_counts *counts)
{
    return counts->sent - counts->completed - counts->failed - counts->rejected - counts->dropped;
}

const char *run_verdict_name(enum verdict verdict)
{
    if (verdict == VERDICT_SAFE) {
        return "finished";
    }
    return verdict == VERDICT_UNKNOWN ? "interrupted" : verdict_name(verdict);
}
