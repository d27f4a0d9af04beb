/* The sizes of a scenario that tuning may change, and the settings that change them. */
#pragma once

#include "studies/tune.h"

/* An array of struct knob, for the pools and permits that are in use and not in `kept`. Fails if
 * there is none, or `kept` has a name that the scenario lacks. */
GArray *sizes_find(const Scenario *scenario, const char *const *kept, GError **error);

/* `sizes` has one for each knob. */
GStrv sizes_settings(const Scenario *scenario, const GArray *knobs, const int32_t *sizes);

/* The scenario that those settings give, without reading it again. */
Scenario *sizes_apply(const Scenario *scenario, const GArray *knobs, const int32_t *sizes);

/* The most that any copy of the knob's pool or permit had in use. */
int32_t sizes_peak(const struct knob *knob, const Simulation *simulation);
