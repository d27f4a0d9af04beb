/* Each kind of fix, written as the settings that make it. */
#pragma once

#include "check/review.h"

/* Empty if the changes have nothing to change. */
GStrv fix_settings(const Scenario *scenario, const struct changes *changes);
