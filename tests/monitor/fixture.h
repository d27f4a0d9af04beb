/* Real pools and a real monitor, on a manual clock. */
#pragma once

#include "client.h"

#include <lifeguard/lifeguard.h>
#include <lifeguard/monitor.h>

struct fixture {
    lg_clock *clock;
    GPtrArray *pools;
    lg_future *gate; /* a promise that held tasks wait for */
    lg_monitor *monitor;
    const char *url;
    GString *log;    /* the monitor's lines */
    GString *alarms; /* "+kind " for each that was raised, and "-kind " for each cleared */
    const char *folder;
};

int fixture_set_up(void **state);
int fixture_tear_down(void **state);
#define fixture_test(name) cmocka_unit_test_setup_teardown(name, fixture_set_up, fixture_tear_down)

/* A pool on the fixture's clock that stays frozen in a deadlock. */
lg_pool *add_pool(struct fixture *f, const char *name, lg_pool_sizes sizes);
/* Any other pool on that clock. */
lg_pool *add_pool_with(struct fixture *f, lg_pool_options options);

/* A monitor on the fixture's clock and a free port, which writes to its logs. */
void start_monitor(struct fixture *f, lg_monitor_options options);

/* Submits tasks labelled "held" that wait for the gate, and lets the pool settle. */
void hold(struct fixture *f, lg_pool *pool, int count);

/* Lets the held tasks end, and closes the gate again. */
void open_gate(struct fixture *f);

/* Takes each of the pool's threads with a task "handle" that waits for a queued "fetch". */
void starve(struct fixture *f, lg_pool *pool);
/* The same for a pool that stays frozen, as it is on return. */
void freeze(struct fixture *f, lg_pool *pool);

/* Moves the clock, and makes one check. */
void pass(struct fixture *f, int64_t duration_ns);

lg_pool_stats stats_of(lg_pool *pool);
void settle(lg_pool *pool);
