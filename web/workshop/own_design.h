/* A design of the user's own, which no lesson's rules bind. */
#pragma once

#include "format/scenario.h"

#include <jansson.h>

/* Reads what a page's editor holds. If it cannot, sets *problem to a Problem of page/types.js. */
Scenario *design_parse(const char *text, size_t length, json_t **problem);

/* Checks it, and returns the Findings of page/types.js. */
json_t *own_design_check(const char *text, size_t length);

/* The built-in scenarios' texts, by name. */
json_t *library_json(void);
