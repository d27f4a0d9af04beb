/* The built-in scenarios, compiled in from scenarios/library/. */
#pragma once

#include <glib.h>

/* Their names in alphabetical order. */
GStrv library_names(void);

/* The YAML text of one, which lasts for ever. Fails with the nearest name if there is none. */
const char *library_text(const char *name, GError **error);
