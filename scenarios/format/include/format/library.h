/* The built-in scenarios, compiled in from scenarios/library/. */
#pragma once

#include "format/scenario.h"

/* Their names in alphabetical order. */
GStrv library_names(void);

/* The YAML text of one, which lasts for ever. Fails with the nearest name if there is none. */
const char *library_text(const char *name, GError **error);

/* Reads one as scenario_parse does, as the file NAME.yaml. No file on disk can stand in for it. */
Scenario *library_load(const char *name, const char *const *settings, GError **error);
