/* Small random scenarios that use every key which bears on a verdict. */
#pragma once

#include <glib.h>

/* The YAML of a valid scenario, to be freed. Its sizes are from 1 to `scale` and a little over. */
char *random_design(guint32 seed, int scale);

/* Settings that give the built-in scenario *name other pools and sizes of that scale. */
GStrv random_variant(guint32 seed, int scale, const char **name);
