/* Streams a list of URLs into a fleet. */
#pragma once

#include "fleet/link.h"
#include "probe/input.h"

struct fleet_submission {
    uint64_t jobs;   /* the first this many URLs are in the fleet */
    uint64_t unsure; /* after a failure: the next this many are all in it, or none is */
    uint64_t bad_lines;
    uint64_t backlog;
};

/* Goes on to the end of the input or a stop signal, for which the watch must have been started.
 * Prints bad lines and progress to standard error. `submission` is filled even if this fails. */
bool fleet_submit(FleetLink *link, ProbeInput *input, struct fleet_submission *submission,
                  GError **error);
