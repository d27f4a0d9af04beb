/* What the checker found, as a playback. */
#include "report/review_playback.h"

#include "check/render.h"
#include "report/burst.h"

static void add_owned_note(Playback *playback, char *text)
{
    playback_add_note(playback, text);
    g_free(text);
}

void playback_hear_review(Playback *playback, const Review *review)
{
    if (playback == NULL) {
        return;
    }
    add_owned_note(playback, margin_text(review->scenario, review->result));
    g_auto(GStrv) reliances = reliance_texts(review->reliances);
    for (size_t i = 0; reliances[i] != NULL; i++) {
        playback_add_note(playback, reliances[i]);
    }
    add_owned_note(playback, reason_text(review));
    for (guint i = 0; review->freedoms != NULL && i < review->freedoms->len; i++) {
        add_owned_note(playback,
                       freedom_text(review->scenario,
                                    &g_array_index(review->freedoms, struct freedom_use, i)));
    }
    for (guint i = 0; i < review->fixes->len; i++) {
        g_autofree char *fix =
            fix_text(review->scenario, &g_array_index(review->fixes, struct fix, i));
        add_owned_note(playback, g_strconcat("Fix: ", fix, NULL));
    }
    if (review->result->schedule != NULL) {
        playback_hear_schedule(playback, review->result->schedule, review->result->freedoms);
        return;
    }
    g_autoptr(Burst) burst = burst_play(review->scenario);
    playback_hear_schedule(playback, burst->schedule, FREEDOMS_NONE);
    add_owned_note(playback,
                   g_strdup_printf("There is no freeze to show, so this is %sone schedule of "
                                   "many: a burst of up to %d requests from each load.",
                                   burst->is_cut_short ? "the start of " : "", BURST_MAX_REQUESTS));
}
