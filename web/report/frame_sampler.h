/* Turns any number of changes to a board into a bounded number of frames.
 *
 * The board runs a few hundred moments behind. After the opening, moments that reach it in the
 * ordinary way are sampled, ever more thinly. A freeze or the end brings it up to date and keeps
 * each moment on the way, so what led there is shown in full. */
#pragma once

#include "board.h"

#include <lifeguard/deadlock.h>

/* What made a moment: "handle #3" and "submits fetch". */
struct caption {
    const char *stage; /* or NULL */
    uint32_t number;
    struct phrase phrase;
};

typedef struct frame_sampler FrameSampler;

FrameSampler *frame_sampler_create(const Scenario *scenario);
void frame_sampler_destroy(FrameSampler *sampler);

void frame_sampler_change(FrameSampler *sampler, const struct change *change);

/* Makes one moment of the changes since the last. */
void frame_sampler_cut(FrameSampler *sampler, int64_t time_ns, struct caption caption);

/* Counts a moment that needs no cut, or returns false if the next one may be sampled. Only for
 * moments that are known to be far from a freeze and from the end. */
bool frame_sampler_skip(FrameSampler *sampler);

/* The latest moment, from 1. */
uint64_t frame_sampler_moment(const FrameSampler *sampler);

/* Marks a recent moment as a freeze, which `mark` explains. Takes the reference. */
void frame_sampler_mark(FrameSampler *sampler, uint64_t moment, json_t *mark);

/* Sets "frames" and "cards" in the playback. */
void frame_sampler_finish(FrameSampler *sampler, json_t *playback);
