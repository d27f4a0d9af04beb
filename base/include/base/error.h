/* The one GError domain. Callers show the message; none of them branches on a code. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Sets *error to "what is wrong; what to do" and returns false, to end a failing function. */
bool error_set(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
