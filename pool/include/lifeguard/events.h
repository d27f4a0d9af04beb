/* What the library has to say. It prints nothing except through the event handler. */
#pragma once

#include "lifeguard/deadlock.h"

typedef enum lg_event_kind {
    LG_EVENT_DEADLOCK,    /* see `deadlock` */
    LG_EVENT_STALL,       /* a wait timed out that nothing else could have ended; see `deadlock` */
    LG_EVENT_HAZARD,      /* `task` made a wait that enough load can turn into a deadlock */
    LG_EVENT_PERMIT_LEFT, /* `task` ended while it held a permit, which has gone back */
    LG_EVENT_TASK_FAILED, /* `task` failed, and it is periodic or has no future */
    LG_EVENT_ABANDONED,   /* the promise or prepared `task` was released while others followed it */
    LG_EVENT_NO_PROGRESS, /* for seconds a pool has waited on what the detector cannot see */
} lg_event_kind;

/* Valid only while the handler runs. */
typedef struct lg_event {
    lg_event_kind kind;
    const char *text; /* the whole message for people, ending in a newline */
    lg_task_info task;
    const lg_deadlock *deadlock;
} lg_event;

/* `handle` runs on the thread that found the event, with no lock held, and on several threads at
 * once. It may submit, cancel, complete a promise or take a snapshot, but it must not wait,
 * nor may the clean-up of a task that it cancels. A submit that would block, or run the task in the
 * caller, returns LG_REJECTED. */
typedef struct lg_event_handler {
    void (*handle)(const lg_event *event, void *context);
    void *context;
} lg_event_handler;

/* Replaces the process's handler, and returns the old one to call or to put back. A call to the
 * old one may still be under way. The first handler prints to standard error. A place's hazard is
 * told to each handler once. */
LG_API lg_event_handler lg_events_set_handler(lg_event_handler handler);

/* How many events of this kind the process has had. */
LG_API uint64_t lg_events_count(lg_event_kind kind);
