/* What other runtimes may do and our own pool never does: docs/scenarios.md lists it.
 *
 * Each freedom only adds schedules. The model and the proofs both ask the functions here where one
 * applies, so they cannot disagree on that. `pool` is whose thread the task is on, and may be
 * SCENARIO_NONE. */
#pragma once

#include "format/scenario.h"

enum freedom {
    FREEDOM_LATE_WAKE = 1 << 0,
    FREEDOM_ANY_ORDER = 1 << 1,
    FREEDOM_STEALING = 1 << 2,
    FREEDOM_YIELDING = 1 << 3,
    FREEDOM_EARLY_FAILURE = 1 << 4,
    FREEDOM_FEWER = 1 << 5,
    FREEDOM_OVERLOOKING = 1 << 6,
    FREEDOM_SPARE_THREAD = 1 << 7,
};

/* A set of them. */
typedef unsigned Freedoms;

#define FREEDOMS_NONE 0U
#define FREEDOM_LAST FREEDOM_SPARE_THREAD
#define FREEDOMS_ALL (2U * FREEDOM_LAST - 1)
/* Also allows the moves that are left out because they can change no verdict. Tests use it to show
 * that they cannot. */
#define FREEDOMS_WITH_NO_SHORT_CUT (2U * FREEDOMS_ALL + 1)

/* Those that apply somewhere in the scenario. */
Freedoms scenario_freedoms(const Scenario *scenario);

/* A task passes through the queue even if a thread is idle. */
bool pool_wakes_late(const Scenario *scenario, Freedoms freedoms, int pool);

/* An idle thread may take any queued task. */
bool pool_has_no_order(const Scenario *scenario, Freedoms freedoms, int pool);

/* Either of those: an idle thread takes a queued task as a move of its own, so that tasks can be
 * queued while threads are idle. */
bool pool_takes_by_move(const Scenario *scenario, Freedoms freedoms, int pool);

/* The pool has `on_wait: help`. Stealing, overlooking and spare threads apply only to such a one.
 */
static inline bool pool_is_fork_join(const Scenario *scenario, int pool)
{
    return pool != SCENARIO_NONE && scenario->pools[pool].spec.steals;
}

/* The pool has `on_wait: suspend`, so its tasks are virtual threads. */
static inline bool pool_has_carriers(const Scenario *scenario, int pool)
{
    return pool != SCENARIO_NONE && scenario->pools[pool].spec.on_wait == LG_ON_WAIT_SUSPEND;
}

/* A thread that waits for children may run any queued task. */
bool pool_steals(const Scenario *scenario, Freedoms freedoms, int pool);

/* A task of the stage may give up its carrier between steps, unless one that hosts it may not. */
bool stage_yields(const Scenario *scenario, Freedoms freedoms, int pool, int stage);

/* Even a stage that states its own yields may yield in a submit, where a JDK executor takes locks.
 * This tells whether such a submit is the step at `index`, or the one before it. */
bool stage_yields_in_submit(const Scenario *scenario, Freedoms freedoms, int pool,
                            const struct stage *stage, int index);

/* Whether a `pinned` step before `index` takes a permit, as entering `synchronized` does. */
bool stage_is_in_monitor(const struct stage *stage, int index);

/* The wait may fail while some children are unfinished. */
bool step_fails_early(Freedoms freedoms, const struct step *step);

/* The submit may be repeated fewer times than its `count`, but at least once. */
bool step_stops_short(Freedoms freedoms, const struct step *step);

/* A helper at this wait step of the stage may sleep although a task that it waits for is queued, if
 * it did not queue that task itself. It stays asleep only while step_blocks_unseen holds for
 * another thread of its pool. */
bool step_overlooks(const Scenario *scenario, Freedoms freedoms, int pool,
                    const struct stage *stage, const struct step *step);

/* A pool whose threads are all in waits may add a thread, if one of them is in a step like this: a
 * wait for a task that the waiter cannot be sure to find in its own pool's queue. */
bool step_draws_spare(const Scenario *scenario, Freedoms freedoms, int pool,
                      const struct stage *stage, const struct step *step);

/* Whether a thread that is stopped in the step seems busy to its pool. Only a wait for one of the
 * pool's own tasks does not. */
bool step_blocks_unseen(const Scenario *scenario, int pool, const struct step *step);
