/* What the pool's tests share: gates, recording tasks, and a record of events. */
#pragma once

#include "lifeguard/lifeguard.h"
#include "support/test.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define assert_ok(call) assert_int_equal(call, LG_OK)

/* Long enough for any loaded machine. It only turns a hang into a failure. */
#define PATIENCE LG_SECONDS(60)

#define MOST_TRACKED 512
#define EVENT_KINDS (LG_EVENT_NO_PROGRESS + 1)

struct fixture {
    lg_clock *clock;
    lg_pool *pool; /* the first that was made */
    lg_pool *pools[4];
    size_t pool_count;
    lg_permits *permits; /* the first that were made */
    lg_permits *all_permits[4];
    size_t permits_count;

    /* A gate that the library cannot see, so a task behind it counts as running. */
    sem_t arrivals;
    sem_t gate;

    pthread_mutex_t lock; /* for all below */
    lg_future *futures[MOST_TRACKED];
    size_t future_count;
    int64_t log[MOST_TRACKED];
    size_t log_length;
    size_t events[EVENT_KINDS];
    char texts[EVENT_KINDS][4096]; /* the latest of each kind */
    lg_deadlock report;            /* the latest */
    lg_event_handler previous_handler;
};

/* Tests run one at a time, and tasks reach the fixture here. */
extern struct fixture fx;

int fixture_set_up(void **state);
/* Opens the gate, stops every pool, and releases what the fixture tracks. */
int fixture_tear_down(void **state);
#define pool_test(name) cmocka_unit_test_setup_teardown(name, fixture_set_up, fixture_tear_down)
#define POOL_TEST(name) static void name(void **state __attribute__((unused)))

lg_pool *make_pool(lg_pool_options options);
lg_permits *make_permits(const char *name, size_t size);

/* Keeps the reference until tear-down. Safe from any thread. */
lg_future *track(lg_future *future);

/* Each is tracked. They return NULL if the call fails, and are safe from any thread. */
#define submit(pool, run, arg) submit_task(pool, (lg_task){run, arg, LG_SITE(#run), NULL, NULL, 0})
lg_future *submit_task(lg_pool *pool, lg_task task);
lg_future *schedule(lg_pool *pool, lg_task_fn run, void *arg, lg_schedule when);
lg_future *make_promise(void);

void log_value(int64_t value);
#define assert_log(...)                                                                            \
    assert_log_is((const int64_t[]){__VA_ARGS__}, COUNT_OF(((const int64_t[]){__VA_ARGS__})))
void assert_log_is(const int64_t *expected, size_t count);

/* Small numbers as a task's argument or value. */
void *number(intptr_t value);
lg_result status_value(lg_status status);

/* Tasks. */
lg_result do_nothing(void *arg);
lg_result log_argument(void *arg);
lg_result fail_with_argument(void *arg);
lg_result log_then_stop_at_gate(void *arg);
lg_result wait_for_argument(void *future); /* its value is the wait's status */
void log_clean_up(void *arg);              /* logs minus its argument */

void stop_at_gate(void);
void await_arrivals(int count);
void open_gate_for(int count);

/* Puts that many of the pool's threads behind the gate. */
void hold_threads(lg_pool *pool, int count);

void settle(void);
lg_pool_stats stats_of(lg_pool *pool);
lg_permits_stats permits_stats_of(lg_permits *permits);
size_t event_count(lg_event_kind kind);

/* Waits for a task that must succeed, and returns its value. */
intptr_t value_of(lg_future *future);

/* Options for a pool that stays frozen, and says only that. */
#define REPORTING .on_deadlock = LG_ON_DEADLOCK_REPORT, .ignore_hazards = true

/* That waits are frozen for this cause, after exactly one report. */
void assert_frozen_by(lg_cause cause);
void assert_no_report(void);
