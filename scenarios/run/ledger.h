/* The ledger counts each event, passes it to the listener, and wakes the thread that
 * drives the run when that has something to do. Every call is safe from any thread. */
#pragma once

#include "run/event.h"
#include "run/result.h"

#include <pthread.h>
#include <stdatomic.h>

struct ledger {
    const Scenario *scenario;     /* fixed */
    struct run_listener listener; /* fixed */
    int64_t start_ns;             /* fixed before the first task is made */

    _Atomic uint64_t tasks_made;
    _Atomic int64_t unfinished;    /* made, and not yet ended, rejected or dropped */
    _Atomic uint64_t activity;     /* grows whenever a task starts, ends a step or starts a timer */
    _Atomic int64_t closed_set_ns; /* when the detector last left waits frozen, or 0 */
    atomic_bool has_remedied;      /* the library has broken a deadlock */
    atomic_bool is_stopping;       /* the run has failed or is being destroyed, so tasks give up */

    pthread_mutex_t lock;
    pthread_cond_t woken;
    bool is_closed;               /* lock: the figures are final, and events are ignored */
    bool has_news;                /* lock */
    struct run_totals totals;     /* lock */
    struct stage_figures *stages; /* lock */
    int64_t last_end_ns;          /* lock */
    lg_deadlock *report;          /* lock: the latest freeze, or else the first of the worst kind */
    char *fault;                  /* lock: why the run could not go on */
};

void ledger_init(struct ledger *ledger, const Scenario *scenario, struct run_listener listener);
void ledger_clear(struct ledger *ledger);

/* The time since the start of the run. */
int64_t ledger_now(const struct ledger *ledger);

/* Fills in the event's time. `age_ns` is how long ago its task was made. */
void ledger_record(struct ledger *ledger, struct run_event event, int64_t age_ns);

/* A task stops counting toward its stage's peak before it gives back its last permits. Otherwise
 * the task that gets one would seem to overlap it. */
void ledger_note_steps_over(struct ledger *ledger, int stage);

/* Ends the run with an error, unless it is over already. */
void ledger_fail(struct ledger *ledger, const char *format, ...) G_GNUC_PRINTF(2, 3);

void ledger_wake(struct ledger *ledger);

/* Returns when woken, or at this time since the start of the run. */
void ledger_wait(struct ledger *ledger, int64_t until_ns);

/* Later events are ignored. */
void ledger_close(struct ledger *ledger);

/* Copies the counts and the report into `result`. Fails if the run has. */
bool ledger_read(struct ledger *ledger, RunResult *result, GError **error);
