/* A record of one scenario at play, as the frames that a page draws.
 *
 * Its size is bounded whatever the run's. It keeps every moment of the opening and of what
 * leads up to a freeze, or else to the end, and an even sample of the others. */
#pragma once

#include "model/model.h"
#include "run/event.h"

#include <jansson.h>

enum playback_source {
    PLAYBACK_SCHEDULE,   /* moves with no clock */
    PLAYBACK_SIMULATION, /* moves in virtual time */
    PLAYBACK_RUN,        /* events from real threads */
};

typedef struct playback Playback;

/* The scenario must outlive the playback. */
Playback *playback_create(const Scenario *scenario, enum playback_source source);
void playback_destroy(Playback *playback);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Playback, playback_destroy)

/* For a model with these freedoms. Call it before the first move. */
void playback_allow(Playback *playback, Freedoms freedoms);

/* Give a playback all the moves of one model, in order. */
void playback_hear_move(Playback *playback, int64_t time_ns, struct move move);

/* Marks the latest move as the one that made a stall or a deadlock. */
void playback_mark_freeze(Playback *playback, const lg_deadlock *report);

/* Both of the above, for a whole schedule that may end in a freeze. It must be all
 * that the playback hears. */
void playback_hear_schedule(Playback *playback, const GArray *schedule, Freedoms freedoms);

/* A listener that gives each event of a run to the playback and then to `next`. With NULL for
 * `playback`, it is `next` itself. */
struct run_listener playback_listen(Playback *playback, struct run_listener next);

/* Adds what a command prints with --json, from which the page takes every figure of its opening.
 * `kind` is a key of Results in page/types.js. Takes the reference. `playback` may be NULL. */
void playback_add_result(Playback *playback, const char *kind, json_t *result);

/* Says that paced loads ran for this long, whatever their `requests`. */
void playback_set_duration(Playback *playback, int64_t duration_ns);

/* Adds a sentence on what the player shows. */
void playback_add_note(Playback *playback, const char *text);

/* Ends the playback and returns it as page/types.js describes it. `outcome` is a word such as
 * "safe" or "finished". */
json_t *playback_finish(Playback *playback, const char *outcome);

/* A stall or a deadlock in words, as a playback's marks have it. */
json_t *freeze_json(const lg_deadlock *report);
