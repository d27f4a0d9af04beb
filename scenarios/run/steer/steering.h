/* Steers real threads through a schedule, one move at a time.
 *
 * Each task waits at a gate of its own before each step. The pools run on a manual clock that ticks
 * once a move, and every delay, sleep and time limit is set to the tick that is to end it. After
 * the last move the gates stay open and the clock follows real time.
 *
 * A run with no schedule has NULL for its steering, which the calls that a task makes accept. */
#pragma once

#include "cues.h"
#include "task.h"

struct steering *steering_create(Run *run, const GArray *schedule);

/* No task may be left. */
void steering_destroy(struct steering *steering);

/* From the driving thread: plays the next move and waits until every thread rests again. Returns
 * false, having let the tasks go, when there is none left to play. */
bool steering_play(struct steering *steering);

/* Holds the task until its next cue. Returns NULL once tasks are free to go their own way. */
const struct cue *steering_await_cue(struct steering *steering, struct task *task);

/* Whether a cue is being played. */
bool steering_is_active(const struct steering *steering);

/* What to use for the one delay, sleep or time limit that the present move starts. */
int64_t steering_duration(const struct steering *steering, int64_t natural_ns);

/* Remembers a task's future for the waiter that is told to help it. */
void steering_note_future(struct steering *steering, uint64_t task, lg_future *future);
lg_future *steering_future(struct steering *steering, uint64_t task);
