/* A schedule as a file. In memory it is an array of the model's struct move. */
#pragma once

#include "format/scenario.h"

#include <stdio.h>

/* One move a line, each with a comment that says what it means. */
GString *schedule_format(const Scenario *scenario, const GArray *schedule);

/* Reads that text, and refuses a move that the scenario's rules do not allow at its place.
 * `file` names the text in errors. */
GArray *schedule_read(const Scenario *scenario, FILE *stream, const char *file, GError **error);

GArray *schedule_load(const Scenario *scenario, const char *path, GError **error);
