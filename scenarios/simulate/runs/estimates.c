/* Confidence intervals that hold up when events are few, as freezes are. */
#include "estimates.h"

#include <math.h>

#define TAIL 0.025
#define Z 1.959963984540054 /* the normal distribution's point with that tail */

/* Wilson's score interval. */
struct estimate estimate_chance(int hits, int trials)
{
    double chance = (double)hits / trials;
    double centre = (hits + Z * Z / 2) / (trials + Z * Z);
    double reach = Z * sqrt(trials * chance * (1 - chance) + Z * Z / 4) / (trials + Z * Z);
    return (struct estimate){chance, hits > 0 ? centre - reach : 0,
                             hits < trials ? centre + reach : 1};
}

/* The number of values under the true median is binomial, whatever the distribution. */
struct estimate estimate_median(const double *sorted, int count)
{
    int rank = 0; /* the most values that may be left out at each end, and one more */
    double log_chance = -count * G_LN2;
    double tail = exp(log_chance);
    while (tail <= TAIL) {
        rank++;
        log_chance += log((double)(count - rank + 1) / rank);
        tail += exp(log_chance);
    }
    return (struct estimate){sorted[(count - 1) / 2], rank > 0 ? sorted[rank - 1] : 0,
                             rank > 0 ? sorted[count - rank] : INFINITY};
}

/* Byar's approximation to a bound on the mean of a Poisson count. */
static double poisson_bound(double events, double z)
{
    return events * pow(1 - 1 / (9 * events) + z / (3 * sqrt(events)), 3);
}

struct estimate estimate_interval(int events, double exposure)
{
    double low = exposure / poisson_bound(events + 1, Z);
    return events > 0
               ? (struct estimate){exposure / events, low, exposure / poisson_bound(events, -Z)}
               : (struct estimate){INFINITY, low, INFINITY};
}
