/* What a result was found under: the load, and the values that the command line set. */
#pragma once

#include "format/scenario.h"

#include <jansson.h>

/* A sentence for each load as written. `duration_ns` is that of --for, or 0. */
json_t *loads_json(const Scenario *scenario, int64_t duration_ns);

/* The settings that shaped the design, as --set takes them. */
json_t *settings_json(const Scenario *scenario, int64_t duration_ns);
