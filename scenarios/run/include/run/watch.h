/* Drives a run for a command whose user can interrupt it. Call stop_signal_watch first. */
#pragma once

#include "run/run.h"

/* Whether a signal has come or standard output has failed. Flushes standard output. */
bool watch_is_interrupted(void);

/* Advances the run until it is over, which it then answers with true, or is interrupted. */
bool watch_run(Run *run);

/* Waits for run_has_thawed. Returns false if it is interrupted first. */
bool watch_for_thaw(Run *run);

/* Waits for this long. Returns false if it is interrupted. */
bool watch_pause(int64_t duration_ns);
