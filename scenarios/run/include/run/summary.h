/* A run's result, for people and for programs. */
#pragma once

#include "base/terminal.h"
#include "run/result.h"

#include <jansson.h>

/* Appends tables of the pools, permits and stages, and then the verdict. */
void run_summary_render(const RunResult *result, const struct palette *palette, GString *out);

json_t *run_summary_json(const RunResult *result);
