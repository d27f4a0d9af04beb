/* What the checker found, as a film. */
#pragma once

#include "check/review.h"
#include "report/film.h"

/* Fills an empty FILM_SCHEDULE with the schedule that freezes the design or, if there is none, with
 * a burst of requests. The notes give the margin, the reason and the fixes. NULL for `film` does
 * nothing. */
void film_hear_review(Film *film, const Review *review);
