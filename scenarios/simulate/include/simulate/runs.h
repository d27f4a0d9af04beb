/* Many simulations of one scenario: how likely a freeze is, and how soon it comes. */
#pragma once

#include "simulate/simulate.h"

#define SIMULATE_MAX_RUNS 1000000

/* With its 95% confidence interval. INFINITY stands for longer than the runs can tell. */
struct estimate {
    double value;
    double low;
    double high;
};

struct run_outcome {
    uint64_t seed;
    enum verdict verdict;
    bool is_overloaded;
    int64_t lasted_ns; /* until its deadlock, or else its end */
    int64_t completed;
};

typedef struct {
    const Scenario *scenario; /* must outlive the result */
    struct run_outcome *outcomes;
    int count;
    int frozen;
    int stalled;
    int overloaded;
    enum verdict worst;
    const struct run_outcome *earliest; /* to freeze, or NULL */
    struct estimate chance;             /* that a run freezes */
    struct estimate median_ns;          /* the time by which half of all runs have frozen */
    /* The running time for each freeze. It takes the risk to be steady, and so needs a paced
     * load; it is NAN for any other. */
    struct estimate mean_ns;
} Runs;

/* Run i, from 0, has the seed of `options` plus i, and ends at its freeze. The runs share the
 * machine's cores, which does not change the result. `on_move` is not called, and `goes_on` only
 * on the caller's thread. */
Runs *simulate_runs(const Scenario *scenario, const struct simulate_options *options, int count,
                    GError **error);

void runs_destroy(Runs *runs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Runs, runs_destroy)
