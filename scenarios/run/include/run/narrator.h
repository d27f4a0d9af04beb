/* Tells a run's events as they happen, a line for each. */
#pragma once

#include "run/event.h"

#include <stdio.h>

#define NARRATE(kind) (1U << (kind))
#define NARRATE_REPORTS (NARRATE(RUN_EVENT_STALL) | NARRATE(RUN_EVENT_DEADLOCK))
#define NARRATE_ALL                                                                                \
    (~(NARRATE(RUN_EVENT_SUBMIT) | NARRATE(RUN_EVENT_RESUME) | NARRATE(RUN_EVENT_PERMIT)))

struct narrator {
    FILE *stream;
    unsigned kinds;
    int thread_columns;
    unsigned reported; /* the kinds of report that it has given in full */
};

/* Returns a listener that prints the events of these `kinds`, each in one call to the stream.
 * `narrator` is its state, and must outlive the run. */
struct run_listener narrator_start(struct narrator *narrator, const Scenario *scenario,
                                   FILE *stream, unsigned kinds);
