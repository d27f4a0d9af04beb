/* A schedule as a few sentences. */
#pragma once

#include "model/model.h"

/* "200 x handle queue fetch in shared and wait for fetch." */
GStrv story_tell(const Scenario *scenario, const GArray *schedule);
