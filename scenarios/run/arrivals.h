/* The load: when each request arrives. Only the thread that drives the run may call these, unless
 * a comment says otherwise. */
#pragma once

#include "runner.h"

/* Fails if the opening burst alone is more than a run can hold. */
struct arrivals *arrivals_create(Run *run, GError **error);
void arrivals_destroy(struct arrivals *arrivals);

/* Sends every load's opening burst. The requests of one load share one deadline. */
void arrivals_send_bursts(struct arrivals *arrivals);

/* Sends some of the requests that are due. Returns when to call again, as a time since the start
 * of the run, or LG_FOREVER if that depends on a request ending. */
int64_t arrivals_send_due(struct arrivals *arrivals);

/* Sends a request of a load, or of a replica's copy of one, now, whatever its pace and even after
 * arrivals_stop. */
void arrivals_send_one(struct arrivals *arrivals, int load);

void arrivals_stop(struct arrivals *arrivals);

/* Whether no more requests will arrive. */
bool arrivals_are_over(const struct arrivals *arrivals);

uint64_t arrivals_unsent(const struct arrivals *arrivals);

/* From any thread: a request stops counting toward its load's `at_once`, as soon as `future` has
 * ended. `future` is NULL for one that never ran. */
void arrivals_note_departure(struct arrivals *arrivals, int load, lg_future *future);
