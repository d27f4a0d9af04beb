/* The statistics of many runs. */
#pragma once

#include "simulate/runs.h"

/* Of an event that came in `hits` of `trials`. */
struct estimate estimate_chance(int hits, int trials);

/* Of a distribution, from a sample in rising order. */
struct estimate estimate_median(const double *sorted, int count);

/* The time for each of the events that came at random in `exposure`. */
struct estimate estimate_interval(int events, double exposure);
