/* Prints a fleet's results, or its dead letters, in the order in which they were stored. */
#pragma once

#include "fleet/link.h"
#include "probe/render.h"
#include "probe/summary.h"

enum fleet_results_end {
    FLEET_END_OF_STREAM,
    FLEET_END_OF_BACKLOG, /* it follows until no job is left */
    FLEET_END_NEVER,
};

struct fleet_results_options {
    struct probe_style style;
    enum fleet_results_end end;
    const char *after;   /* an entry's ID, or NULL to start at the first */
    const char *through; /* the ID of the last to read, or NULL */
    bool reads_dead;
    bool trims; /* it deletes each entry once that has been written out */
};

/* Declare it as `g_auto(FleetExport) export = {0}`. */
typedef struct {
    ProbeSummary summary; /* its time is from the first job's submission to the last result */
    uint64_t printed;
    uint64_t damaged; /* entries that were reported on standard error, and left in place */
    uint64_t backlog; /* these two are the fleet's, near the end */
    uint64_t dead;
    bool has_lost_jobs; /* that is why the reading failed */
} FleetExport;

void fleet_export_clear(FleetExport *export);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FleetExport, fleet_export_clear)

/* Prints to standard output until the end or a stop signal, for which the watch must have been
 * started. */
bool fleet_results_print(FleetLink *link, const struct fleet_results_options *options,
                         FleetExport *export, GError **error);
