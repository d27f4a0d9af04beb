/* Random draws, by SplitMix64: GRand's 2.5 KB of state is too much for each task to carry. */
#include "draw.h"

#include "base/duration.h"

#include <math.h>

/* Thirty years, so that a slow speed cannot make a deadline overflow. */
#define LONGEST_NS 1e18

static uint64_t next_bits(struct draws *draws)
{
    draws->state += UINT64_C(0x9e3779b97f4a7c15);
    uint64_t bits = draws->state;
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

/* From 0 up to but not including 1. */
static double next_fraction(struct draws *draws)
{
    return (double)(next_bits(draws) >> 11) * 0x1p-53;
}

/* Never 0, which would turn a timed wait into a try. */
static int64_t at_speed(const struct draws *draws, double duration_ns)
{
    return (int64_t)CLAMP(duration_ns / draws->speed, 1, LONGEST_NS);
}

struct draws draws_split(struct draws *draws)
{
    return (struct draws){next_bits(draws), draws->speed};
}

bool draw_chance(struct draws *draws, double chance)
{
    return next_fraction(draws) < chance;
}

int64_t draw_duration(struct draws *draws, const struct span *span)
{
    double width_ns = (double)(span->max_ns - span->min_ns);
    return at_speed(draws, (double)span->min_ns + next_fraction(draws) * width_ns);
}

int64_t draw_gap(struct draws *draws, double rate_per_s)
{
    return at_speed(draws, -log(1 - next_fraction(draws)) / rate_per_s * NS_PER_S);
}
