/* Records tasks as Chrome trace events, which https://ui.perfetto.dev opens. Each thread is a
 * track, each task a slice with its waits inside, and an arrow leads from a submit to its start. */
#pragma once

#include "lifeguard/trace.h"

#include <stdio.h>

typedef struct lg_recorder lg_recorder;

/* A task takes three steps, and two more for each wait. A step takes 48 bytes. */
#define LG_RECORDER_DEFAULT_STEPS 500000

/* Makes a recorder that keeps the latest `max_steps` steps, or the default number if that is 0.
 * Returns LG_OK or LG_NO_MEMORY. */
LG_API LG_MUST_USE lg_status lg_recorder_create(size_t max_steps, lg_recorder **recorder);

/* Destroy the pools that it observes first. NULL does nothing. */
LG_API void lg_recorder_destroy(lg_recorder *recorder);

/* For lg_pool_options.observer. One recorder serves any number of pools that share a clock. */
LG_API lg_observer lg_recorder_observer(lg_recorder *recorder);

/* How many steps have been overwritten by later ones. */
LG_API uint64_t lg_recorder_dropped(lg_recorder *recorder);

/* Writes the trace so far, while recording goes on. Slices that are still open, as in a deadlock,
 * run to `now_ns`, a time on the pools' clock. Safe from any thread.
 *
 * LG_OK, LG_NO_MEMORY
 * LG_FAILED  The stream failed, and errno says why. */
LG_API LG_MUST_USE lg_status lg_recorder_write(lg_recorder *recorder, int64_t now_ns, FILE *stream);
