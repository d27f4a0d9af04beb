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

typedef struct reel Reel;

Reel *reel_create(const Scenario *scenario);
void reel_destroy(Reel *reel);

void reel_change(Reel *reel, const struct change *change);

/* Makes one moment of the changes since the last. */
void reel_cut(Reel *reel, int64_t time_ns, struct caption caption);

/* Counts a moment that needs no cut, or returns false if the next one may be sampled. Only for
 * moments that are known to be far from a freeze and from the end. */
bool reel_skip(Reel *reel);

/* The latest moment, from 1. */
uint64_t reel_moment(const Reel *reel);

/* Marks a recent moment as a freeze, which `mark` explains. Takes the reference. */
void reel_mark(Reel *reel, uint64_t moment, json_t *mark);

/* Sets "frames" and "cards" in the film. */
void reel_finish(Reel *reel, json_t *film);
