/* Plays a scenario on real pools, through the library's public interface alone.
 *
 * A process has one run at a time, because a run takes over the library's event handler. One
 * thread makes all the calls here. */
#pragma once

#include "run/event.h"
#include "run/result.h"

/* The most tasks that may be unfinished at once. It keeps a run within about a gigabyte. */
#define RUN_MAX_TASKS 2000000

/* The pool that lends a thread to each task or request that has one of its own. */
#define RUN_OWN_THREADS "(own)"

typedef struct run Run;

struct run_options {
    uint64_t seed;
    double speed; /* divides every duration */
    lg_on_deadlock on_deadlock;
    struct run_listener listener; /* optional */
    /* Optional. It sees every pool's steps, in real time and without the runner's own gates. */
    lg_observer observer;
    /* Optional: an array of the model's struct move, all allowed, to steer the threads through.
     * No request arrives but those in it. */
    const GArray *schedule;
};

/* Seed 1, real time, and a deadlock stays frozen. */
struct run_options run_options_default(void);

/* Makes the pools, and the practice site if a step needs it. Nothing runs before run_advance.
 * The scenario must outlive the run and its result. */
Run *run_create(const Scenario *scenario, const struct run_options *options, GError **error);

/* Cancels whatever is left, frozen or not, and frees the run. */
void run_destroy(Run *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, run_destroy)

/* Sends the load for about `duration_ns`. Returns true once the run is over: all has ended,
 * nothing can move any more, or the system has refused it something. */
bool run_advance(Run *run, int64_t duration_ns);

/* Whether something outside, such as a resize, has freed a frozen run. It is then over no longer.
 */
bool run_has_thawed(Run *run);

/* No more requests arrive. Those that have arrived go on. */
void run_stop_load(Run *run);

/* Takes the figures as they are now, and leaves the pools so. A run that is not over ends here.
 * Fails if the system refused the run a thread or memory. */
RunResult *run_conclude(Run *run, GError **error);
