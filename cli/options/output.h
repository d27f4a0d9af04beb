/* Options that name a file to write beside the results. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Whether the file can be written, and is no scenario. Call it before the work, to fail early.
 * `path` is NULL if the option `name` was not given. */
bool output_option_check(const char *name, const char *path, GError **error);
