/* Results for a terminal, as JSON and as CSV. docs/simulate.md lists the fields. */
#pragma once

#include "base/terminal.h"
#include "simulate/runs.h"

#include <jansson.h>

void simulation_render(const Simulation *simulation, const struct palette *palette, GString *out);
json_t *simulation_json(const Simulation *simulation);
/* A row for each slice of time. */
void simulation_render_csv(const Simulation *simulation, GString *out);

void runs_render(const Runs *runs, const struct palette *palette, GString *out);
json_t *runs_json(const Runs *runs);
/* A row for each run. */
void runs_render_csv(const Runs *runs, GString *out);

/* Parts of simulation_json, for other documents that give the same figures. */
json_t *ms_json(double duration_ns);
json_t *request_counts_json(const struct request_counts *counts);
json_t *latencies_json(const Latencies *latencies);
/* When the simulation came to this verdict, or null if it came to another. */
json_t *trouble_json(const Simulation *simulation, enum verdict verdict);
