/* The steps in each task's life, for timelines and for tools that steer a pool. */
#pragma once

#include "lifeguard/deadlock.h"
#include "lifeguard/task.h"

typedef enum lg_trace_kind {
    LG_TRACE_SUBMIT, /* it is being offered to the pool */
    LG_TRACE_START,
    LG_TRACE_WAIT, /* it has taken its place among the waiters, and is about to park */
    LG_TRACE_RESUME,
    LG_TRACE_END, /* it ran, or was refused, dropped or cancelled */
} lg_trace_kind;

/* Valid only while the observer runs. */
typedef struct lg_trace_event {
    lg_trace_kind kind;
    int64_t time_ns;     /* on the pool's clock */
    uintptr_t task_id;   /* unique from SUBMIT to END; 0 in a task run by lg_task_call */
    const lg_site *site; /* the task's; never NULL */
    uint32_t number;
    void *arg;                /* the task's */
    const char *pool;         /* the observed pool's name */
    const char *thread_pool;  /* the pool whose thread this is, or NULL */
    uint32_t thread;          /* that thread's number, or 0 */
    const lg_wait_info *wait; /* WAIT: for what. Its `thread` is 0 if it gives up its carrier */
    lg_status status;         /* RESUME: what ended the wait. END: how the task ended */
} lg_trace_event;

/* `observe` runs on the thread where the step happens, under the rules of an event handler. */
typedef struct lg_observer {
    void (*observe)(const lg_trace_event *event, void *context);
    void *context;
} lg_observer;
