/* Simulates scenarios inside a test. */
#pragma once

#include "base/duration.h"
#include "simulate/simulate.h"
#include "support/test.h"

#define MINUTE (60 * NS_PER_S)
#define DAY (1440 * MINUTE)

/* `source` is YAML if it has a colon, and otherwise a built-in name. `settings` are separated by
 * semicolons, and may be NULL. Fails the test if the scenario is refused. */
Scenario *scenario_of(const char *source, const char *settings);

typedef struct {
    Scenario *scenario;
    Simulation *result;
} Played;

void played_clear(Played *played);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Played, played_clear)

/* With seed 1. `duration_ns` may be 0. Fails the test if the simulation fails. */
Played play(const char *source, const char *settings, int64_t duration_ns);

double mean_ms(const Played *played);
double percentile_ms(const Played *played, double percent);

/* `tolerance` is a fraction of `expected`. */
#define assert_near(actual, expected, tolerance)                                                   \
    assert_near_at(#actual, actual, expected, tolerance, __FILE__, __LINE__)
void assert_near_at(const char *what, double actual, double expected, double tolerance,
                    const char *file, int line);
