/* Splits a stream into the lines that the JVM wrote. */
#pragma once

#include "span.h"

#include <stdio.h>

/* The line has no space at either end, and lasts until the call returns. False stops the read. */
typedef bool line_handler(void *context, struct span line, size_t number, GError **error);

/* Reads UTF-8, or UTF-16 with a byte order mark, and unwraps logs that keep each line in JSON. */
bool dump_lines_read(FILE *stream, line_handler *handle, void *context, GError **error);
