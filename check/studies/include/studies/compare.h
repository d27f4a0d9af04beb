/* One design in a comparison: what the checker proves of it, and what one simulation shows. */
#pragma once

#include "check/check.h"
#include "simulate/simulate.h"

/* The shared pool and its fixes, and the settings that put each under the same heavy load. Both
 * lists end with NULL. */
extern const char *const compare_default_designs[];
extern const char *const compare_default_settings[];

typedef struct {
    const Scenario *scenario; /* must outlive the contender */
    CheckResult *check;
    Simulation *simulation;
    int64_t threads; /* the peak of each pool, added up */
} Contender;

Contender *contender_create(const Scenario *scenario, const struct simulate_options *options,
                            GError **error);

void contender_destroy(Contender *contender);

/* How many requests are proved to neither stall nor freeze it, or CHECK_NEVER for any number. */
int64_t contender_margin(const Contender *contender);
