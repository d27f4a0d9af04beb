/* What the checker found, as a playback. */
#include "report/review_playback.h"

#include "check/render.h"
#include "report/burst.h"

void playback_hear_review(Playback *playback, const Review *review)
{
    if (playback == NULL) {
        return;
    }
    playback_add_result(playback, "check", review_json(review));
    if (review->result->schedule != NULL) {
        playback_hear_schedule(playback, review->result->schedule, review->result->freedoms);
        return;
    }
    g_autoptr(Burst) burst = burst_play(review->scenario);
    playback_hear_schedule(playback, burst->schedule, FREEDOMS_NONE);
    g_autofree char *note =
        g_strdup_printf("There is no freeze to show, so this is %sone schedule of many: a burst of "
                        "up to %d requests from each load.",
                        burst->is_cut_short ? "the start of " : "", BURST_MAX_REQUESTS);
    playback_add_note(playback, note);
}

json_t *review_playback_json(const Review *review)
{
    g_autoptr(Playback) playback = playback_create(review->scenario, PLAYBACK_SCHEDULE);
    playback_hear_review(playback, review);
    return playback_finish(playback, verdict_name(review->result->verdict));
}
