/* Clocks, percentiles and other things that every pool benchmark needs. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TIMER_COUNT 1000000

int64_t now_ns(void);
void pause_us(long duration_us);

/* The body of a task that takes this long. */
void stay_busy(int64_t duration_ns);

/* Sorts the values. `fraction` is 0.5 for the median. */
double percentile(double *values, size_t count, double fraction);

/* The median of five rounds, after one to warm up. */
double median_of_rounds(double (*round)(void));

/* The delay of timer `index`: ten minutes and more, so that none fires. */
int64_t timer_delay_us(long index, bool is_shuffled);

double resident_bytes(void);
double peak_resident_bytes(void);
double cpu_seconds(void);
double own_cpu_seconds(void); /* of the calling thread */

/* Stops the benchmark if something failed, since its figure would mean nothing. */
void require(bool condition, const char *what);
