/* Plays a scenario in virtual time, by driving the model's step function with a clock and a seed.
 * docs/simulate.md says what it assumes. Every call here is safe from any thread. */
#pragma once

#include "model/model.h"
#include "simulate/latencies.h"
#include "simulate/timeline.h"

#include <lifeguard/deadlock.h>

/* The load stops once this many tasks are unfinished, which bounds the memory. */
#define SIMULATE_MAX_TASKS 2000000
/* After a freeze, this many are enough to show the backlog growing. */
#define SIMULATE_FROZEN_TASKS 100000

typedef struct simulation Simulation;

/* How far some work has come. */
struct headway {
    int64_t done;
    int64_t total;    /* or 0 if it is unknown */
    const char *unit; /* static text */
    /* Of one run, and otherwise NULL. Only its verdict, ending, counts and latencies are set. */
    const Simulation *so_far;
};

/* Zero means the default. */
struct simulate_options {
    uint64_t seed;
    /* How long requests arrive for. A load with a `rate` or `every` then ignores its `requests`. */
    int64_t duration_ns;
    bool stops_at_freeze; /* where only the verdict is wanted */
    /* A quick proof that the design cannot freeze, which saves watching for it. May be NULL. */
    bool (*cannot_freeze)(const Scenario *scenario);

    /* Hears each move just before it is applied. */
    void (*on_move)(void *context, int64_t time_ns, struct move move);
    void *context;

    /* Asked every few milliseconds, and returning false makes the work fail as interrupted. */
    bool (*goes_on)(void *watcher, struct headway headway);
    void *watcher;
};

/* A request ends when its first task does. */
struct request_counts {
    int64_t sent;
    int64_t completed; /* ended without failing */
    int64_t failed;
    int64_t rejected;
    int64_t dropped;
    int64_t unfinished;
    int64_t held_back; /* sent later than their `rate` or `every` says, because of `at_once` */
};

/* Means are over the whole time. */
struct level_figures {
    double mean;
    int32_t peak;
};

/* A pool's threads, or a set of permits. */
struct resource_figures {
    struct level_figures size; /* the threads that exist, or the permits */
    struct level_figures used;
    struct level_figures line; /* the queue, or the waiters */
    double utilisation;
    double mean_wait_ns; /* in line, over all who asked, those who were served at once too */
    int32_t lost;        /* permits that leaked */
};

enum ending {
    ENDING_COMPLETE,   /* the load was sent, or `at_once` holds the rest back for ever */
    ENDING_FROZEN,     /* the load was stopped early, after a freeze */
    ENDING_OVERLOADED, /* the load was stopped early, at SIMULATE_MAX_TASKS */
};

struct simulation {
    const Scenario *scenario; /* must outlive the result */
    uint64_t seed;
    enum verdict verdict; /* the worst that happened: SAFE says only that this run finished */
    enum ending ending;
    int64_t elapsed_ns;
    int64_t trouble_ns;  /* when the deadlock formed, or else the first stall; -1 for neither */
    lg_deadlock *report; /* on that, or NULL */
    int64_t last_arrival_ns;
    int64_t backlog;              /* tasks that are unfinished at the end */
    int64_t last_arrival_backlog; /* and just after the last arrival */
    size_t task_bytes;            /* that the model keeps for each */
    struct request_counts requests;
    int64_t lost_tasks;   /* others, which nobody waits for, that failed or were dropped */
    Latencies *latencies; /* from each request's arrival to its end, failed or not */
    struct timeline timeline;
    struct resource_figures *pools; /* these two are in the scenario's order */
    struct resource_figures *permits;
    double cpu_utilisation; /* of the busiest CPU quota, or NAN if there is none */
};

/* Fails if the scenario cannot be played, is past a limit, or is interrupted. */
Simulation *simulate(const Scenario *scenario, const struct simulate_options *options,
                     GError **error);

void simulation_destroy(Simulation *simulation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Simulation, simulation_destroy)

/* A copy of the scenario whose loads cover all that a simulation with these options may send, for
 * the checker to judge. */
Scenario *scenario_as_simulated(const Scenario *scenario, const struct simulate_options *options);
