/* Calls to the event handler. No lock may be held. */
#pragma once

#include "lifeguard/events.h"
#include "model/permits.h"
#include "model/pool.h"

struct hazard {
    lg_task_info task;
    lg_task_info place;
    lg_need need; /* QUEUED_TASK, PERMIT, ROOM, or THREAD for a hand-over */
    lg_task_info target;
    char resource[LG_NAME_BYTES];
    size_t at_once; /* if it needs what it holds itself, how many such tasks use it all up */
};

/* It guards all of this module's state, and is taken after every other lock. */
INTERNAL struct lock *events_lock(void);

struct standstill {
    char pool[LG_NAME_BYTES];
    lg_task_info task; /* on its first busy thread, if any */
    size_t queued;     /* if 0, it is a shutdown that is held up */
    unsigned seconds;
};

INTERNAL void events_report_standstill(const struct standstill *standstill);
INTERNAL void events_report_deadlock(lg_event_kind kind, const lg_deadlock *report);
INTERNAL void events_report_hazard(const struct hazard *hazard);
INTERNAL void events_report_permit_left(const struct frame *frame, const struct hold *hold);
INTERNAL void events_report_abandoned(const lg_future *future);
INTERNAL void events_report_failure(const struct frame *frame, int error);
