/* Counts of results, and the slowest few, in constant memory. */
#pragma once

#include "base/terminal.h"
#include "probe/result.h"

#define PROBE_SLOWEST 3

/* Starts as all zeros. */
typedef struct {
    uint64_t outcomes[PROBE_FAILED + 1]; /* without the stopped */
    uint64_t causes[PROBE_CAUSE_STOPPED + 1];
    uint64_t bad_lines;
    bool has_unread_input;
    int rounds; /* if not 0, the counts are of each URL's latest result */
    int64_t elapsed_ns;
    ProbeResult *slowest[PROBE_SLOWEST]; /* slowest first, then NULL */
} ProbeSummary;

void probe_summary_clear(ProbeSummary *summary);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ProbeSummary, probe_summary_clear)

void probe_summary_add(ProbeSummary *summary, const ProbeResult *result);

/* The results that were HTTP_ERROR or FAILED. */
uint64_t probe_summary_not_ok(const ProbeSummary *summary);

void probe_summary_render(const ProbeSummary *summary, const struct palette *palette, GString *out);
