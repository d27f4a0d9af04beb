/* `run --trace FILE`: the run as Chrome trace events. */
#pragma once

#include <glib.h>
#include <lifeguard/recorder.h>

typedef lg_recorder RunTrace;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunTrace, lg_recorder_destroy)

/* Fails early if the file cannot be written. With no `path` it leaves *trace NULL. */
bool run_trace_start(const char *path, RunTrace **trace, GError **error);

/* Call it before a frozen run is cancelled. With no `trace` it does nothing. */
bool run_trace_write(RunTrace *trace, const char *path, GError **error);
