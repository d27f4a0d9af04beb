/* Who has the permits of a real run.
 *
 * A task that is given a permit reports it only when it next runs, which for a virtual thread can
 * be much later. Permits are fair, so those that seem free are shown with the first in line. Waits
 * can be heard out of turn, and then the wrong task has one until the right one is heard. */
#pragma once

#include "actor.h"
#include "run/event.h"

typedef struct permit_lines PermitLines;

PermitLines *permit_lines_create(const Scenario *scenario, FrameSampler *sampler);
void permit_lines_destroy(PermitLines *lines);

/* For an actor whose card has just begun to await a permit. */
void permit_lines_join(PermitLines *lines, struct actor *actor);

/* For any actor that ends. One whose wait ran out is still in line. */
void permit_lines_leave(PermitLines *lines, struct actor *actor);

/* Takes a RUN_EVENT_PERMIT. */
void permit_lines_hear(PermitLines *lines, struct actor *actor, const struct run_event *event);

/* For a moment when no hand-over can be under way. */
void permit_lines_settle(PermitLines *lines);
