/* A scenario's task on a real pool: how it is made and submitted, and how it ends. */
#pragma once

#include "format/draw.h"
#include "runner.h"

/* Where a task comes from. */
struct origin {
    int stage;
    const lg_site *site; /* the step or load that makes it */
    uint64_t parent;     /* 0 for a request */
    int load;            /* a request's, and otherwise SCENARIO_NONE */
    uint32_t request;
    struct draws draws;
    int hand_over;  /* a permit that the submitter holds, or SCENARIO_NONE */
    int64_t due_ns; /* a time on the pools' clock, or 0 if it is not delayed */
};

struct child {
    int stage;
    lg_future *future;
};

/* Only the thread that runs a task touches it, once it has been submitted. */
struct task {
    Run *run;
    uint64_t id;
    struct origin origin;
    int64_t made_ns;
    lg_future *future; /* its own, which the pool keeps alive while the task can use it */
    GArray *held;      /* the permits that it holds, oldest first, or NULL */
    GArray *children;  /* those that it has yet to wait for, or NULL */
    char *failure;
    bool is_sender;  /* only a copy, which stands for the thread that submits a request */
    bool is_at_gate; /* its wait is the runner's doing, and no part of the scenario */
};

/* The `due_ns` of a task that is submitted now with this optional delay. */
int64_t task_deadline(const Run *run, struct draws *draws, const struct span *after);

/* Makes a task and submits it from the calling thread, or from a new one for a request whose
 * submit could hold that thread up. `future` may be NULL.
 *
 * LG_OK        Accepted, though perhaps dropped at once. *future is set.
 * LG_TOO_LATE  The stage is `once`, and has its task already.
 * Otherwise as lg_pool_submit. */
lg_status task_submit(Run *run, const struct origin *origin, lg_future **future);

/* Runs a task on the calling thread. Returns LG_OK or LG_FAILED. */
lg_status task_call(Run *run, const struct origin *origin);

/* The task of a `once` stage, or NULL if there is none yet. It lasts as long as the run. */
lg_future *task_of_once_stage(Run *run, int stage);

/* Records `event` as this task's, on the calling thread. */
void task_record(const struct task *task, struct run_event event);

void task_record_permit(const struct task *task, int permit, int change, bool lost);

/* Waits for a promise of the runner's own, keeping the thread even in a `suspend` pool. */
void task_wait_at_gate(struct task *task, lg_future *gate);

/* The observer for every pool of a run. It reports waits and drops, which only the pool sees. */
void task_observe(const lg_trace_event *event, void *context);
