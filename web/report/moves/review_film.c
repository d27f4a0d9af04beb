/* What the checker found, as a film. */
#include "report/review_film.h"

#include "check/render.h"
#include "report/burst.h"

static void add_owned_note(Film *film, char *text)
{
    film_add_note(film, text);
    g_free(text);
}

void film_hear_review(Film *film, const Review *review)
{
    if (film == NULL) {
        return;
    }
    add_owned_note(film, margin_text(review->scenario, review->result));
    add_owned_note(film, reason_text(review));
    for (guint i = 0; i < review->fixes->len; i++) {
        g_autofree char *fix =
            fix_text(review->scenario, &g_array_index(review->fixes, struct fix, i));
        add_owned_note(film, g_strconcat("Fix: ", fix, NULL));
    }
    if (review->result->schedule != NULL) {
        film_hear_schedule(film, review->result->schedule);
        return;
    }
    g_autoptr(Burst) burst = burst_play(review->scenario);
    film_hear_schedule(film, burst->schedule);
    add_owned_note(film,
                   g_strdup_printf("There is no freeze to show, so this is %sone schedule of "
                                   "many: a burst of up to %d requests from each load.",
                                   burst->is_cut_short ? "the start of " : "", BURST_MAX_REQUESTS));
}
