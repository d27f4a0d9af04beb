/* Results for a terminal, as JSON and as CSV. docs/simulate.md lists the fields. */
#pragma once

#include "base/terminal.h"
#include "simulate/compare.h"
#include "simulate/runs.h"
#include "simulate/tune.h"

#include <jansson.h>

void simulation_render(const Simulation *simulation, const struct palette *palette, GString *out);
json_t *simulation_json(const Simulation *simulation);
/* A row for each slice of time. */
void simulation_render_csv(const Simulation *simulation, GString *out);

void runs_render(const Runs *runs, const struct palette *palette, GString *out);
json_t *runs_json(const Runs *runs);
/* A row for each run. */
void runs_render_csv(const Runs *runs, GString *out);

void tuning_render(const Tuning *tuning, const struct palette *palette, GString *out);
json_t *tuning_json(const Tuning *tuning);
/* A row for each size, and none unless they were found. */
void tuning_render_csv(const Tuning *tuning, GString *out);

/* Each takes an array of Contender. */
void comparison_render(const GPtrArray *contenders, const struct palette *palette, GString *out);
json_t *comparison_json(const GPtrArray *contenders);
void comparison_render_csv(const GPtrArray *contenders, GString *out);
