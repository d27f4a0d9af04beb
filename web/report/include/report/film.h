/* A record of one scenario at play, as the frames that a page draws.
 *
 * Its size is bounded whatever the run's. It keeps every moment of the opening and of what
 * leads up to a freeze, or else to the end, and an even sample of the others. */
#pragma once

#include "model/model.h"
#include "run/event.h"

#include <jansson.h>

enum film_source {
    FILM_SCHEDULE,   /* moves with no clock */
    FILM_SIMULATION, /* moves in virtual time */
    FILM_RUN,        /* events from real threads */
};

typedef struct film Film;

/* The scenario must outlive the film. */
Film *film_create(const Scenario *scenario, enum film_source source);
void film_destroy(Film *film);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Film, film_destroy)

/* Give a film all the moves of one model, in order. */
void film_hear_move(Film *film, int64_t time_ns, struct move move);

/* Marks the latest move as the one that made a stall or a deadlock. */
void film_mark_freeze(Film *film, const lg_deadlock *report);

/* Both of the above, for a whole schedule that may end in a freeze. */
void film_hear_schedule(Film *film, const GArray *schedule);

/* A listener that gives each event of a run to the film and then to `next`. With NULL for `film`,
 * it is `next` itself. */
struct run_listener film_listen(Film *film, struct run_listener next);

/* Adds a sentence to show under the scenario's name. */
void film_add_note(Film *film, const char *text);

/* Ends the film and returns it as page/types.js describes it. `outcome` is a word such as "safe" or
 * "finished". */
json_t *film_finish(Film *film, const char *outcome);

/* A stall or a deadlock in words, as a film's marks have it. */
json_t *freeze_json(const lg_deadlock *report);
