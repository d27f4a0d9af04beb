/* Random draws, by SplitMix64: GRand's 2.5 KB of state is too much for each task to carry. */
#include "format/draw.h"

#include "base/duration.h"

#include <math.h>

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
    return (double)(int64_t)(next_bits(draws) >> 11) * 0x1p-53;
}

/* With a mean of 1. */
static double next_exponential(struct draws *draws)
{
    return -log(1 - next_fraction(draws));
}

/* By the Box-Muller transform. */
static double next_normal(struct draws *draws)
{
    double radius = sqrt(2 * next_exponential(draws));
    return radius * cos(2 * G_PI * next_fraction(draws));
}

static int64_t at_speed(const struct draws *draws, double duration_ns)
{
    if (draws->speed != 1) {
        duration_ns /= draws->speed;
    }
    return (int64_t)CLAMP(duration_ns, 1, (double)DRAW_LONGEST_NS);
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
    if (span->shape == SPAN_UNIFORM && span->min_ns == span->max_ns && draws->speed == 1) {
        return MAX(1, span->min_ns);
    }
    switch (span->shape) {
    case SPAN_EXPONENTIAL:
        return at_speed(draws, (double)span->scale_ns * next_exponential(draws));
    case SPAN_LOGNORMAL:
        return at_speed(draws, (double)span->scale_ns * exp(span->sigma * next_normal(draws)));
    case SPAN_UNIFORM:
        break;
    }
    return at_speed(draws, (double)span->min_ns +
                               next_fraction(draws) * (double)(span->max_ns - span->min_ns));
}

/* The load's rate at a time, and in `*until_ns` when it may next change. */
static double rate_at(const struct load *load, int64_t time_ns, int64_t *until_ns)
{
    double peak_rate = 0;
    *until_ns = INT64_MAX;
    for (int i = 0; i < load->peak_count; i++) {
        const struct peak *peak = &load->peaks[i];
        int64_t start_ns = peak->start_ns;
        if (peak->repeat_ns > 0 && time_ns > start_ns) {
            start_ns = time_ns - (time_ns - start_ns) % peak->repeat_ns;
            start_ns += time_ns >= start_ns + peak->length_ns ? peak->repeat_ns : 0;
        }
        if (time_ns < start_ns) {
            *until_ns = MIN(*until_ns, start_ns);
        } else if (time_ns < start_ns + peak->length_ns) {
            *until_ns = MIN(*until_ns, start_ns + peak->length_ns);
            peak_rate = MAX(peak_rate, peak->rate_per_s);
        }
    }
    return peak_rate > 0 ? peak_rate : load->rate_per_s;
}

/* The next arrival comes when the rate has added up to an exponential draw. */
static double next_gap_ns(struct draws *draws, const struct load *load, int64_t from_ns)
{
    double wanted = next_exponential(draws);
    for (int64_t time_ns = from_ns, until_ns = 0;; time_ns = until_ns) {
        double rate_per_ns = rate_at(load, time_ns, &until_ns) * (1.0 / NS_PER_S);
        double expected = rate_per_ns * (double)(until_ns - time_ns);
        if (wanted <= expected || until_ns > DRAW_LONGEST_NS) {
            return (double)(time_ns - from_ns) + wanted / rate_per_ns;
        }
        wanted -= expected;
    }
}

int64_t draw_spacing(struct draws *draws, const struct load *load, int64_t due_ns)
{
    if (load->rate_per_s == 0) {
        return load->every.given ? draw_duration(draws, &load->every) : 0;
    }
    if (load->peak_count == 0) {
        return at_speed(draws, NS_PER_S / load->rate_per_s * next_exponential(draws));
    }
    double unscaled_ns = MIN((double)due_ns * draws->speed, (double)DRAW_LONGEST_NS);
    return at_speed(draws, next_gap_ns(draws, load, (int64_t)unscaled_ns));
}

int draw_load_copy(struct draws *draws, const Scenario *scenario, const struct load *load,
                   int64_t sent)
{
    const struct spread *spread = &load->spread;
    if (load->lineage.replica == 0) {
        return load->lineage.original;
    }
    if (!spread->is_random) {
        return lineage_index(&load->lineage, 1 + (int)(sent % scenario->replicas));
    }
    bool is_hot = draw_chance(draws, spread->hot_share);
    int first = is_hot ? 1 : 1 + spread->hot;
    int count = is_hot ? spread->hot : scenario->replicas - spread->hot;
    return lineage_index(&load->lineage, first + (int)(next_fraction(draws) * count));
}
