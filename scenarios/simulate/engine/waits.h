/* The graph of what waits for what, kept up to date from a model's events.
 *
 * It is the graph of docs/detector.md, so a simulation finds a freeze when `run` would: as it
 * forms, however much else is moving. */
#pragma once

#include "model/model.h"

typedef struct waits Waits;

/* The model must be new. */
Waits *waits_create(const Model *model);
void waits_destroy(Waits *waits);

/* It must hear every event. */
void waits_observe(Waits *waits, const struct event *event);

/* Takes a task that recent events may have left stuck, or returns NO_TASK. Whenever a set of tasks
 * becomes stuck, one of them comes up here. */
TaskId waits_next_suspect(Waits *waits);

/* What counts as a way out, beside work and delays that will end. */
struct ways_out {
    bool timeouts;
    bool growth; /* of a pool that one more submit might give a thread */
};

struct finding {
    enum verdict verdict; /* SAFE if the task is not blocked, or something that it needs can move */
    bool could_grow;      /* a pool in the stuck set */
};

/* Call it only while no task is RUNNING. */
struct finding waits_search(Waits *waits, TaskId id, struct ways_out ways_out);

/* For each task, whether it is in the stuck set that the latest search found. To be freed. */
bool *waits_stuck_set(const Waits *waits);
