/* One simulation in progress, as the files that drive it share it. */
#pragma once

#include "format/arrivals.h"
#include "processor.h"
#include "simulate/simulate.h"
#include "waits.h"

/* What the clock needs to know of a task, beside the model's own. */
struct note {
    struct draws draws;
    int64_t born_ns;
    TaskId next_ready;
    int16_t permit; /* that it is in line for */
    bool is_ready;
};

/* A level, and its integral over time. */
struct gauge {
    double area;
    int64_t changed_ns;
    int32_t level;
    int32_t peak;
};

/* A pool's threads, or a set of permits. */
struct meter {
    struct gauge size;
    struct gauge used;
    struct gauge line;
    int64_t served; /* or gave up waiting */
};

/* Since when each thread above a pool's core has been idle. Work goes to the thread that was busy
 * last, so the highest has been idle longest. */
struct extra_threads {
    GArray *idle_since_ns;
    bool has_timer;
};

struct engine {
    const Scenario *scenario; /* a copy in which each probe has a duration */
    const struct simulate_options *options;
    Simulation *result;
    Model *model;
    int64_t now_ns;
    GError *error; /* ends the simulation */

    struct source *sources;   /* `due_ns` is INT64_MAX in one that has no more to send */
    int64_t closing_ns;       /* from when no request arrives */
    TaskId stepping;          /* a new task splits its draws from this one's, */
    struct draws *load_draws; /* or with no such task from these */
    struct note *notes;
    int32_t note_count;
    TaskId first_ready;
    TaskId last_ready;

    /* Owned by pools, then by processors, then by tasks. */
    struct timers timers;
    int32_t first_task_timer;
    struct extra_threads *extras;
    struct processor *processors; /* by replica, if there is a quota */
    int processor_count;

    struct meter *pools;
    struct meter *permits;
    int64_t moves;

    Waits *waits;            /* NULL if the design cannot freeze, or has deadlocked */
    int64_t next_look_ahead; /* in `moves`: see freeze.c */
};

static inline void gauge_add(struct gauge *gauge, int64_t now_ns, int32_t change)
{
    gauge->area += (double)(now_ns - gauge->changed_ns) * gauge->level;
    gauge->changed_ns = now_ns;
    gauge->level += change;
    gauge->peak = MAX(gauge->peak, gauge->level);
}

/* clock.c */
/* Call it after freeze_start. */
void clock_start(struct engine *engine);
void clock_clear(struct engine *engine);
/* Makes a request arrive, with draws of its own that are split from these. */
void clock_send(struct engine *engine, int load, struct draws *draws);
/* Fires the timers that are due now, up to the first that ends a sleep or other such work. */
void clock_fire(struct engine *engine);
/* Steps take no time, so every task that can take one does, until none can. */
void clock_settle(struct engine *engine);

/* sources.c */
bool sources_check(const Scenario *scenario, const struct simulate_options *options,
                   GError **error);
void sources_start(struct engine *engine);
/* When a request may next arrive, or INT64_MAX if none can before some task ends. */
int64_t sources_next_ns(const struct engine *engine);
void sources_send_due(struct engine *engine);
/* Returns whether that keeps back any request. */
bool sources_stop(struct engine *engine);
struct headway sources_headway(const struct engine *engine);

/* figures.c */
void figures_start(struct engine *engine);
void figures_count_end(struct engine *engine, TaskId id);
void figures_finish(struct engine *engine);

/* freeze.c */
void freeze_start(struct engine *engine);
/* Notes a stall or a deadlock, once the model has settled. */
void freeze_watch(struct engine *engine);

/* probes.c */
/* A copy of the scenario in which each probe has a duration. */
Scenario *probes_timed(const Scenario *scenario, GError **error);
