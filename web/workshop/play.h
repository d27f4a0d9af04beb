/* A student's turn as the scheduler. */
#pragma once

#include "lesson.h"

/* Far more than any lesson's whole load can take. */
#define PLAY_MAX_MOVES 1000

/* Plays `moves`, a JSON list of [kind, subject] and any task stolen, on the lesson's design.
 * Returns the Position of page/types.js, or fails if the rules do not allow one of them. */
json_t *play_moves(const Lesson *lesson, const json_t *moves, GError **error);
