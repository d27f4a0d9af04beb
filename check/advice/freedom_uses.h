/* Finds where a schedule takes the freedoms that it relies on. */
#pragma once

#include "check/review.h"

/* An array of struct freedom_use, with one for each of the result's freedoms. */
GArray *freedom_uses_find(const Scenario *scenario, const CheckResult *result);
