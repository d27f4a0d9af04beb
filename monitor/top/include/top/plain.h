/* The live view where there is no screen to take: a status block on each interval. */
#pragma once

#include "top/source.h"

#include <stdint.h>
#include <stdio.h>

enum top_outcome {
    TOP_CLEAR,
    TOP_DEADLOCK,
    TOP_LOST, /* the last request failed */
};

/* Prints until a stop signal, a failure of the stream, or `count` rounds if that is not 0. A
 * deadlock report and an alarm are printed when they appear. Says how the last round went. */
enum top_outcome top_print_blocks(const struct top_source *source, FILE *stream,
                                  int64_t interval_ns, int count);
