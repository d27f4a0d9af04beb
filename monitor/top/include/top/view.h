/* The full-screen view of pools, workers, permits and alarms. */
#pragma once

#include "top/source.h"

#include <stdint.h>
#include <stdio.h>

typedef struct top_view TopView;

/* Takes over the terminal that `stream` writes to, and works on threads of its own. Until it
 * stops, what the process prints to that terminal is held back. The key q sends the process
 * SIGINT. Fails if the terminal cannot show it. There can be only one at a time. */
TopView *top_view_start(const struct top_source *source, FILE *stream, int64_t interval_ns,
                        GError **error);

/* Gives the terminal back, and prints what was held. NULL does nothing. */
void top_view_stop(TopView *view);
