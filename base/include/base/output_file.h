/* Writes a file that the user named, wholly or not at all. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Replaces the file in one step, keeping its permissions and any link to it. "-" is standard
 * output, and a device or a pipe is written in place. */
bool output_file_write(const char *path, const char *bytes, size_t length, GError **error);

/* Whether output_file_write could start. Call it before long work, to fail early. */
bool output_file_check(const char *path, GError **error);
