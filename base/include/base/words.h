/* Small jobs on words that GLib does not do. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* The ending of a regular noun for that many: "" or "s". */
const char *plural(uint64_t count);

/* Sorts an array of strings by their bytes. */
void sort_strings(GPtrArray *strings);
