/* Shares the runs among threads, and sums them up. */
#include "simulate/runs.h"

#include "base/error.h"
#include "estimates.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

struct batch {
    Runs *runs; /* each outcome is written by the one thread that claimed it */
    const struct simulate_options *options;
    pthread_t caller;
    atomic_int claimed;
    atomic_int finished;
    _Atomic(GError *) error; /* the first, which stops the others */
};

static void fail_batch(struct batch *batch, GError *error)
{
    GError *none = NULL;
    if (!atomic_compare_exchange_strong(&batch->error, &none, error)) {
        g_error_free(error);
    }
}

static bool batch_goes_on(struct batch *batch)
{
    const struct headway headway = {batch->finished, batch->runs->count, "runs"};
    const struct simulate_options *options = batch->options;
    if (options->goes_on != NULL && pthread_equal(pthread_self(), batch->caller) &&
        !options->goes_on(options->watcher, headway)) {
        GError *error = NULL;
        error_set(&error, "interrupted");
        fail_batch(batch, error);
    }
    return batch->error == NULL;
}

static bool run_goes_on(void *batch, struct headway of_run)
{
    (void)of_run;
    return batch_goes_on(batch);
}

static void *play_runs(void *context)
{
    struct batch *batch = context;
    for (int i = batch->claimed++; i < batch->runs->count && batch_goes_on(batch);
         i = batch->claimed++) {
        const struct simulate_options options = {
            .seed = batch->options->seed + i,
            .duration_ns = batch->options->duration_ns,
            .stops_at_freeze = true,
            .goes_on = run_goes_on,
            .watcher = batch,
        };
        GError *error = NULL;
        g_autoptr(Simulation) run = simulate(batch->runs->scenario, &options, &error);
        if (run == NULL) {
            fail_batch(batch, error);
            break;
        }
        batch->runs->outcomes[i] = (struct run_outcome){
            .seed = options.seed,
            .verdict = run->verdict,
            .is_overloaded = run->ending == ENDING_OVERLOADED,
            .lasted_ns = run->verdict == VERDICT_DEADLOCK ? run->trouble_ns : run->elapsed_ns,
            .completed = run->requests.completed,
        };
        batch->finished++;
    }
    return NULL;
}

/* An overloaded run takes 300 MB, so there is a limit however many cores there are. */
#define MAX_HELPERS 7

static void play_batch(struct batch *batch)
{
    pthread_t helpers[MAX_HELPERS];
    int wanted = MIN(MIN((int)g_get_num_processors(), batch->runs->count) - 1, MAX_HELPERS);
    int started = 0;
    while (started < wanted && pthread_create(&helpers[started], NULL, play_runs, batch) == 0) {
        started++;
    }
    play_runs(batch);
    while (batch->finished < batch->runs->count && batch_goes_on(batch)) {
        g_usleep(G_TIME_SPAN_MILLISECOND);
    }
    for (int i = 0; i < started; i++) {
        pthread_join(helpers[i], NULL);
    }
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
    struct batch batch = {.runs = runs, .options = options, .caller = pthread_self()};
    play_batch(&batch);
    if (batch.error != NULL) {
        g_propagate_error(error, batch.error);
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
