/* Runs a scenario on real threads, and prints its figures as `simulate --json` names them.
 * Usage: bench-simulate-real SPEED SCENARIO [PATH=VALUE...] */
#include "base/duration.h"
#include "run/run.h"
#include "simulate/latencies.h"

#include <stdio.h>

struct stopwatch {
    double speed;
    GArray *arrived_ns; /* by request */
    Latencies *latencies;
};

static void hear(const struct run_event *event, void *context)
{
    struct stopwatch *watch = context;
    if (event->kind == RUN_EVENT_SUBMIT && event->parent == 0) {
        g_array_set_size(watch->arrived_ns, MAX(watch->arrived_ns->len, event->request + 1));
        g_array_index(watch->arrived_ns, int64_t, event->request) = event->time_ns;
    } else if (event->kind == RUN_EVENT_END && event->parent == 0) {
        int64_t real_ns =
            event->time_ns - g_array_index(watch->arrived_ns, int64_t, event->request);
        latencies_add(watch->latencies, (int64_t)((double)real_ns * watch->speed));
    }
}

static RunResult *play(const Scenario *scenario, struct stopwatch *watch, GError **error)
{
    struct run_options options = run_options_default();
    options.speed = watch->speed;
    options.listener = (struct run_listener){hear, watch};
    g_autoptr(Run) run = run_create(scenario, &options, error);
    if (run == NULL) {
        return NULL;
    }
    run_advance(run, LG_FOREVER);
    return run_conclude(run, error);
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        fprintf(stderr, "Usage: %s SPEED SCENARIO [PATH=VALUE...]\n", argv[0]);
        return 2;
    }
    g_autoptr(GArray) arrived_ns = g_array_new(FALSE, TRUE, sizeof(int64_t));
    struct stopwatch watch = {g_ascii_strtod(argv[1], NULL), arrived_ns, latencies_create()};
    g_autoptr(GError) error = NULL;
    g_autoptr(Scenario) scenario = scenario_load(argv[2], (const char *const *)argv + 3, &error);
    g_autoptr(RunResult) result = scenario != NULL ? play(scenario, &watch, &error) : NULL;
    if (result != NULL) {
        printf("{\"requests\": {\"completed\": %" G_GUINT64_FORMAT "}, "
               "\"latency_ms\": {\"mean\": %f, \"p50\": %f, \"p99\": %f}}\n",
               result->totals.requests.completed, latencies_mean_ns(watch.latencies) / NS_PER_MS,
               latencies_percentile_ns(watch.latencies, 50) / NS_PER_MS,
               latencies_percentile_ns(watch.latencies, 99) / NS_PER_MS);
    } else {
        fprintf(stderr, "%s\n", error->message);
    }
    latencies_destroy(watch.latencies);
    return result == NULL;
}
