/* Runs scenarios inside a test. */
#pragma once

#include "run/run.h"

/* Each fails the test if the scenario is refused. `setting` may be NULL. */
Scenario *scenario_from(const char *text);
Scenario *built_in(const char *name, const char *setting);

/* Every built-in scenario and every generated one. Days of traffic are cut to 20 requests. */
GPtrArray *all_cases(void);

/* Runs it to its end. Fails the test if the run fails or hangs. */
RunResult *play(const Scenario *scenario, const struct run_options *options);

/* How often to repeat something: `usual`, or a third under a sanitizer. For a longer hunt, set
 * LIFEGUARD_TEST_EFFORT to a multiplier. */
int repeats(int usual);
