/* The transfer engine: it probes URLs on its own threads, within limits, through libcurl.
 * Every call but probe_engine_destroy is safe from any thread. */
#pragma once

#include "probe/options.h"
#include "probe/result.h"

#include <lifeguard/status.h>

typedef struct probe_engine ProbeEngine;

/* Copies the options. Raises the process's soft limit on descriptors as far as it may. */
ProbeEngine *probe_engine_create(const struct probe_options *options, GError **error);

/* Stops the engine and frees it, once no other thread is in one of its calls. */
void probe_engine_destroy(ProbeEngine *engine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProbeEngine, probe_engine_destroy)

/* `result` is valid during the call. It runs with no lock held, on an engine thread or inside a
 * call that submits or stops, and on several threads at once. It may submit, but must not wait. */
typedef void (*probe_done_fn)(const ProbeResult *result, void *context);

/* Queues a probe and retains `url`. `done` is called exactly once, with PROBE_CAUSE_STOPPED if the
 * engine stops first. The queue has no bound, so the caller applies the back-pressure. */
void probe_engine_submit(ProbeEngine *engine, ProbeUrl *url, probe_done_fn done, void *context);

/* Submits, then waits on a promise, which blocks a thread or suspends a virtual one.
 *
 * LG_OK         The probe has ended, well or not. The caller owns *result.
 * LG_CANCELLED  The calling task was cancelled. The probe goes on, and its result is dropped.
 * LG_NO_MEMORY, LG_NO_STACKS, LG_NO_THREADS  As for lg_future_wait. */
LG_MUST_USE lg_status probe_engine_fetch(ProbeEngine *engine, ProbeUrl *url, ProbeResult **result);

/* Changes both limits. Requests over a new limit finish. */
void probe_engine_set_limits(ProbeEngine *engine, int concurrency, int per_host);

/* The limit in force on requests at once, which a shortage of descriptors may have lowered. */
int probe_engine_concurrency(ProbeEngine *engine);

/* Stops intake: probes that have not begun, and later ones, end as stopped. The others go on. */
void probe_engine_drain(ProbeEngine *engine);

/* Ends every probe as stopped, promptly. On return the engine's threads have gone. Not from a
 * `done` callback, nor from two threads at once. */
void probe_engine_stop(ProbeEngine *engine);
