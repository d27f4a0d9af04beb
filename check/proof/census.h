/* A census counts, at one moment of a run, where every task that was ever made has got to. Its
 * constraints hold in every real run, so what no census allows cannot happen. It ignores order. */
#pragma once

#include "linear.h"
#include "roles.h"

/* What became of some tasks. */
struct outcomes {
    Sum done;
    Sum failed;
    Sum stopped; /* started, and not ended */
    Sum queued;  /* not started */
    Sum offered;
    Sum delayed;
    Sum dropped;
};

/* The tasks that one step or load made in one role. Every census lists them in the same order. */
struct cohort {
    int pool; /* that they were submitted to, or SCENARIO_NONE */
    struct outcomes outcomes;
};

/* The tasks in a wait for one stage. */
struct waiters {
    Sum all;
    Sum helping; /* of those, the ones that would run a task from the queue */
    Sum hosting; /* of those, the ones that are running one */
    Sum failed;  /* and the tasks that failed there because a child had */
};

struct pool_totals {
    Sum busy;
    Sum queued;
    Sum over_bound; /* the most that can be queued past the bound, by way of a delay */
    Sum offered;
    Sum overflowed;  /* tasks that were rejected, dropped or run by their caller */
    Sum submitted;   /* with no delay */
    Sum overlooking; /* helpers that sleep beside a queued task that they wait for */
    Sum unseen;      /* threads that are blocked, and seem busy to the pool */
    Sum thieves;     /* tasks in a wait, whose thread runs one that it stole */
    bool adds_spares;
};

struct permit_totals {
    Sum least; /* held or lost */
    Sum most;
    Sum waiters;
};

struct once_totals {
    struct outcomes task;
    struct waiters waiters;
    Sum passed; /* tasks that submitted it for sure, and came through their wait */
};

struct step_totals {
    Sum passed;
    Sum taken; /* repetitions that were not skipped; for a timed step, timeouts */
};

struct census {
    Linear *linear;
    const Roles *roles;
    const Scenario *scenario;
    Freedoms freedoms;
    /* Of a state that is as bad as this. For SAFE, of any state: tasks may also be running. */
    enum verdict moment;
    /* For SAFE: the pool that overflows for the first time at this moment, or SCENARIO_NONE. The
     * task that does not fit is counted as queued. */
    int filling;
    bool is_at_core;    /* that pool has never grown, and is about to do that instead */
    const Sum *arrived; /* for each load, by the end of the run */
    bool has_peers;     /* other replicas, which it leaves out, may hold the shared permits */

    /* Totals, in the order of the roles and of the scenario. */
    struct outcomes *born;
    struct pool_totals *pools;
    struct permit_totals *permits;
    struct once_totals *onces;
    struct step_totals **steps;
    Sum stopped;
    /* Of those, some that are stuck for another reason than a child or guest that has started. */
    Sum root_causes;
    GArray *cohorts;
};

/* Takes the fields down to `has_peers`, and adds the constraints. If the solver fills up it returns
 * false, having added only some. Those still hold, but the totals are incomplete. */
bool census_take(struct census *census);
void census_clear(struct census *census);

/* For the files that take a census. */

/* Counts the tasks of one birth, and adds them to `total`. */
struct outcomes census_birth(struct census *census, struct birth birth, bool delayed,
                             struct outcomes *total);
Sum outcomes_unfinished(Linear *linear, const struct outcomes *outcomes);
Sum outcomes_made(Linear *linear, const struct outcomes *outcomes);
void census_role(struct census *census, int role);
