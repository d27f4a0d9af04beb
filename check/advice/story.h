/* A schedule as a few sentences. */
#pragma once

#include "check/check.h"

/* "200 x handle queue fetch in shared and wait for fetch." */
GStrv story_tell(const Scenario *scenario, const CheckResult *result);
