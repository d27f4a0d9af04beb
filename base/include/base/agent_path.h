/* Finds the libraries that the command loads into other programs. */
#pragma once

#include <glib.h>

/* The absolute path of libNAME.so for this copy of the command, built or installed, to be freed.
 * NULL if the build had no JDK to make it with. */
char *agent_path(const char *name, GError **error);
