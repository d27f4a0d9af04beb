/* Adds lines to a file so that a full disk leaves no torn one. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Writes all of `lines`, and syncs them if asked to. Otherwise it returns false with errno set,
 * and a regular file is cut back to where it ended. `fd` may also be a pipe or a terminal. */
bool probe_append(int fd, const GString *lines, bool syncs);
