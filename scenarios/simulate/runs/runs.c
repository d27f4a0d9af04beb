/* Sums up many runs. */
#include "simulate/runs.h"

#include "estimates.h"
#include "format/arrivals.h"
#include "simulate/batch.h"

#include <math.h>
#include <stdlib.h>

static bool note_outcome(void *context, int index, const Simulation *run)
{
    Runs *runs = context;
    runs->outcomes[index] = (struct run_outcome){
        .seed = run->seed,
        .verdict = run->verdict,
        .is_overloaded = run->ending == ENDING_OVERLOADED,
        .lasted_ns = run->verdict == VERDICT_DEADLOCK ? run->trouble_ns : run->elapsed_ns,
        .completed = run->requests.completed,
    };
    return true;
}

static int by_value(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

static bool has_paced_load(const Scenario *scenario)
{
    for (int i = 0; i < scenario->written_loads; i++) {
        if (load_is_paced(&scenario->loads[i])) {
            return true;
        }
    }
    return false;
}

static void sum_up(Runs *runs)
{
    g_autofree double *freezes_ns = g_new(double, runs->count);
    double exposure_ns = 0;
    for (int i = 0; i < runs->count; i++) {
        const struct run_outcome *run = &runs->outcomes[i];
        bool froze = run->verdict == VERDICT_DEADLOCK;
        runs->frozen += froze;
        runs->stalled += run->verdict == VERDICT_STALL;
        runs->overloaded += run->is_overloaded;
        runs->worst = MAX(runs->worst, run->verdict);
        if (froze && (runs->earliest == NULL || run->lasted_ns < runs->earliest->lasted_ns)) {
            runs->earliest = run;
        }
        freezes_ns[i] = froze ? (double)run->lasted_ns : INFINITY;
        exposure_ns += (double)run->lasted_ns;
    }
    qsort(freezes_ns, runs->count, sizeof *freezes_ns, by_value);
    runs->chance = estimate_chance(runs->frozen, runs->count);
    runs->median_ns = estimate_median(freezes_ns, runs->count);
    runs->mean_ns = has_paced_load(runs->scenario) ? estimate_interval(runs->frozen, exposure_ns)
                                                   : (struct estimate){NAN, NAN, NAN};
}

Runs *simulate_runs(const Scenario *scenario, const struct simulate_options *options, int count,
                    GError **error)
{
    g_autoptr(Runs) runs = g_new(Runs, 1);
    *runs =
        (Runs){.scenario = scenario, .outcomes = g_new0(struct run_outcome, count), .count = count};
    const struct batch batch = {scenario, options, count, note_outcome, .context = runs};
    if (!batch_play(&batch, error)) {
        return NULL;
    }
    sum_up(runs);
    return g_steal_pointer(&runs);
}

void runs_destroy(Runs *runs)
{
    if (runs != NULL) {
        g_free(runs->outcomes);
        g_free(runs);
    }
}
