/* The parts of a run, as its own files see them.
 *
 * Lock order: a stage's `once_lock`, then the ledger's lock. Neither is held across a wait. */
#pragma once

#include "ledger.h"
#include "run/run.h"

#include <lifeguard/lifeguard.h>

struct step_state {
    lg_site site;
    lg_site child;   /* submit, call: of the task that it makes */
    ProbeUrl *url;   /* probe */
    bool is_awaited; /* submit: a later step waits for that stage */
};

struct stage_state {
    lg_pool *pool;
    bool may_reject;         /* a submit can fail, and then it cannot block or run the task */
    bool may_hold_submitter; /* a submit can block, or run the task itself */
    struct step_state *steps;
    pthread_mutex_t once_lock;
    lg_future *once; /* once_lock: the one task of a `once` stage, when it has been made */
};

/* Every field is fixed once the run has been created, unless it says otherwise. */
struct run {
    const Scenario *scenario;
    struct run_options options;
    lg_pool **pools; /* the scenario's, and then `own_threads` if there is one */
    int pool_count;
    GHashTable *pool_slots; /* for each of the scenario's pools, its entry in `pools` */
    lg_pool *own_threads;
    lg_permits **permits;
    struct stage_state *stages;
    lg_site *request_sites; /* for each load */
    struct probes *probes;
    struct arrivals *arrivals;
    struct steering *steering; /* these two are NULL without a schedule */
    lg_clock *clock;
    lg_future *start_gate; /* a promise that holds tasks until the opening burst is queued */
    lg_event_handler outer_handler;
    struct ledger ledger;

    /* Tasks in a wait that time or the network will end. Those that have given up their thread
     * are counted by pool, since they move again only if that pool has a carrier for them. */
    _Atomic int64_t timed_on_thread;
    _Atomic int64_t *timed_off_thread;
    atomic_int *computing;      /* compute steps in progress, by replica */
    _Atomic int64_t waits_told; /* that the observer has seen begin and not end */

    /* These belong to the thread that calls run_advance. */
    bool has_begun;
    bool is_over;
    bool is_frozen;
    int64_t told_set_ns; /* the `closed_set_ns` of the latest report, or 0 if there was none */
};

/* The library's event handler while a run exists. */
void run_hear_detector(const lg_event *event, void *context);

/* The scenario's pool whose thread the caller is on, or SCENARIO_NONE. */
int run_present_pool(const Run *run);

/* Waits until every thread is idle or waiting, all at one instant. */
void run_settle(Run *run);
