/* Comparisons and tunings for a terminal, as JSON and as CSV. docs/simulate.md lists the fields. */
#pragma once

#include "base/terminal.h"
#include "studies/compare.h"
#include "studies/tune.h"

#include <jansson.h>

void tuning_render(const Tuning *tuning, const struct palette *palette, GString *out);
json_t *tuning_json(const Tuning *tuning);
/* A row for each size, and none unless they were found. */
void tuning_render_csv(const Tuning *tuning, GString *out);

/* Each takes an array of Contender. */
void comparison_render(const GPtrArray *contenders, const struct palette *palette, GString *out);
json_t *comparison_json(const GPtrArray *contenders);
void comparison_render_csv(const GPtrArray *contenders, GString *out);
