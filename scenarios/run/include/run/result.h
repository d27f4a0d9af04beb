/* The figures of a run, taken at its end and before any clean-up. */
#pragma once

#include "format/scenario.h"
#include "probe/result.h"

#include <lifeguard/snapshot.h>

/* Tasks that were sent and are in none of the other counts are unfinished. */
struct task_counts {
    uint64_t sent;
    uint64_t completed; /* ended without failing */
    uint64_t failed;
    uint64_t rejected;
    uint64_t dropped;
};

struct stage_figures {
    struct task_counts tasks;
    uint64_t active; /* in the middle of their steps, whether waiting or not */
    uint64_t peak_active;
};

struct run_totals {
    struct task_counts requests; /* a request ends when its first task does */
    uint64_t probes[PROBE_FAILED + 1];
    int64_t slowest_request_ns;
    uint64_t stalls;
    uint64_t deadlocks; /* that a failed wait or a lent thread broke */
};

typedef struct run_result {
    const Scenario *scenario;
    /* The worst that happened. VERDICT_SAFE says only that this one schedule finished, and
     * VERDICT_UNKNOWN that the run was interrupted before anything worse. */
    enum verdict verdict;
    bool frozen;
    bool interrupted;
    bool has_no_worst_case; /* the caller looked for one, and sets this */
    uint64_t seed;
    int64_t elapsed_ns; /* until the last task ended, or the last thread blocked */
    uint64_t unsent;    /* requests that had not arrived when the load stopped */
    struct run_totals totals;
    lg_deadlock *report;          /* behind a stall or a deadlock, and otherwise NULL */
    struct stage_figures *stages; /* these three follow the scenario's order */
    lg_pool_stats *pools;
    lg_permits_stats *permits;
} RunResult;

void run_result_destroy(RunResult *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunResult, run_result_destroy)

uint64_t task_counts_unfinished(const struct task_counts *counts);

/* "finished", "stall", "deadlock" or "interrupted". */
const char *run_verdict_name(enum verdict verdict);
