/* Measures the pools that tune themselves, and resizes them by the rule. */
#pragma once

#include "lifeguard/monitor.h"
#include "sampling/sample.h"

typedef struct tuner Tuner;

/* Copies the tunings. Fails if one has no pool or impossible bounds. */
Tuner *tuner_create(const lg_tuning *tunings, size_t count, GError **error);
void tuner_destroy(Tuner *tuner);

/* The sample comes from a sampler. Adds warnings to `log`, an array of lines that it owns. */
void tuner_step(Tuner *tuner, const Sample *sample, GPtrArray *log);
