/* What the checker found, as a playback. */
#pragma once

#include "check/review.h"
#include "report/playback.h"

/* Fills an empty PLAYBACK_SCHEDULE with the schedule that freezes the design or, if there is none,
 * with a burst of requests. Its result is the review. NULL for `playback` does nothing. */
void playback_hear_review(Playback *playback, const Review *review);

/* Such a playback, finished. */
json_t *review_playback_json(const Review *review);
