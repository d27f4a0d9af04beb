/* What happens in a run, as one ordered stream for every view of it. */
#pragma once

#include "format/scenario.h"
#include "probe/result.h"

#include <lifeguard/deadlock.h>

enum run_event_kind {
    RUN_EVENT_SUBMIT, /* the task is being offered; the thread is the submitter's */
    RUN_EVENT_START,
    RUN_EVENT_WAIT, /* see `wait` */
    RUN_EVENT_RESUME,
    RUN_EVENT_PROBE,  /* see `probe` */
    RUN_EVENT_END,    /* see `failure` */
    RUN_EVENT_REJECT, /* its full pool refused it */
    RUN_EVENT_DROP,   /* its full pool dropped it, so it will never end */
    /* It gains a permit or is about to lose one; see `permit`. A virtual thread that is given one
     * while it is suspended tells of it only when it resumes. */
    RUN_EVENT_PERMIT,
    RUN_EVENT_STALL,    /* see `report`; there is no task */
    RUN_EVENT_DEADLOCK, /* the same */
};

/* Valid only while the listener runs. */
struct run_event {
    enum run_event_kind kind;
    int64_t time_ns; /* from the start of the run; never less than the last event's */
    uint64_t task;   /* from 1, in order of creation */
    uint64_t parent; /* the task that submitted or called it, or 0 for a request */
    const struct stage *stage;
    uint32_t request; /* the request that it serves, from 1 */
    const char *pool; /* whose thread this happened on, or NULL for the load's */
    uint32_t thread;  /* that thread's number in its pool, from 1 */
    int64_t due_ns;   /* SUBMIT: when a delayed task is due, like `time_ns`; 0 in a steered run */
    int permit; /* PERMIT: its index. A hand-over is a loss to one task and a gain to another */
    int change; /* PERMIT: 1 or -1 */
    bool lost;  /* PERMIT: it is gone for good */
    const lg_wait_info *wait;
    bool is_senders;    /* it happened to the thread that submits this request */
    const char *target; /* PROBE: the URL with no credentials, or the practice site's path */
    const ProbeResult *probe;
    const char *failure; /* why the task failed, or NULL */
    const lg_deadlock *report;
};

/* `hear` gets one event at a time, on the thread where it happened, which it holds up meanwhile.
 * It must not call the run. Nothing is heard once the run has been stopped. */
struct run_listener {
    void (*hear)(const struct run_event *event, void *context);
    void *context;
};
