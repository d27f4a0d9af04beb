/* Each kind of fix, written as the settings that make it. */
#pragma once

#include "check/review.h"

/* `subject` is the index of the fix's stage, pool or permit, or SCENARIO_NONE for all. The list is
 * empty where the fix does not apply. */
GStrv fix_settings(const Scenario *scenario, enum fix_kind kind, int subject, int64_t size);
