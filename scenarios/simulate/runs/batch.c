/* Each thread claims the next run until none is left. */
#include "simulate/batch.h"

#include "base/background.h"
#include "base/duration.h"
#include "base/error.h"

/* An overloaded run takes 300 MB, so there is a limit however many cores there are. */
#define MAX_HELPERS 7
#define POLL_INTERVAL_NS (20 * NS_PER_MS)

struct crew {
    const struct batch *batch;
    pthread_t caller;
    pthread_mutex_t lock;
    pthread_cond_t ended; /* a run has */
    /* lock */
    int claimed;
    int finished;
    bool is_over;
    GError *error;
};

static void poll_caller_locked(struct crew *crew)
{
    const struct simulate_options *options = crew->batch->options;
    const struct headway headway = {crew->finished, crew->batch->count, .unit = "runs"};
    if (!crew->is_over && options->goes_on != NULL && pthread_equal(pthread_self(), crew->caller) &&
        !options->goes_on(options->watcher, headway)) {
        crew->is_over = !error_set(&crew->error, "interrupted");
    }
}

static bool run_goes_on(void *context, struct headway headway)
{
    struct crew *crew = context;
    const struct batch *batch = crew->batch;
    pthread_mutex_lock(&crew->lock);
    poll_caller_locked(crew);
    if (!crew->is_over && batch->hear_progress != NULL) {
        crew->is_over = !batch->hear_progress(batch->context, headway.so_far);
    }
    bool goes_on = !crew->is_over;
    pthread_mutex_unlock(&crew->lock);
    return goes_on;
}

/* Lets go of the lock meanwhile. */
static void play_next_locked(struct crew *crew)
{
    const struct batch *batch = crew->batch;
    int index = crew->claimed++;
    const struct simulate_options options = {
        .cannot_freeze = batch->options->cannot_freeze,
        .seed = batch->options->seed + index,
        .duration_ns = batch->options->duration_ns,
        .stops_at_freeze = true,
        .goes_on = run_goes_on,
        .watcher = crew,
    };
    g_autoptr(GError) error = NULL;
    pthread_mutex_unlock(&crew->lock);
    g_autoptr(Simulation) result = simulate(batch->scenario, &options, &error);
    pthread_mutex_lock(&crew->lock);
    if (!crew->is_over) {
        crew->is_over = result == NULL || !batch->hear_result(batch->context, index, result);
        crew->error = g_steal_pointer(&error);
    }
    crew->finished++;
    pthread_cond_signal(&crew->ended);
}

static void *play_runs(void *context)
{
    struct crew *crew = context;
    pthread_mutex_lock(&crew->lock);
    while (crew->claimed < crew->batch->count && !crew->is_over) {
        play_next_locked(crew);
        poll_caller_locked(crew);
    }
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

/* The caller goes on polling, so that it can still be interrupted. */
static void await_helpers(struct crew *crew)
{
    pthread_mutex_lock(&crew->lock);
    while (crew->finished < crew->claimed && !crew->is_over) {
        int64_t until_ns = g_get_monotonic_time() * NS_PER_US + POLL_INTERVAL_NS;
        const struct timespec until = {until_ns / NS_PER_S, until_ns % NS_PER_S};
        pthread_cond_clockwait(&crew->ended, &crew->lock, CLOCK_MONOTONIC, &until);
        poll_caller_locked(crew);
    }
    pthread_mutex_unlock(&crew->lock);
}

bool batch_play(const struct batch *batch, GError **error)
{
    struct crew crew = {batch, pthread_self(), .lock = PTHREAD_MUTEX_INITIALIZER,
                        .ended = PTHREAD_COND_INITIALIZER};
    pthread_t helpers[MAX_HELPERS];
    int wanted = MIN(MIN((int)g_get_num_processors(), batch->count) - 1, MAX_HELPERS);
    int started = 0;
    while (started < wanted &&
           background_start(&helpers[started], "simulate", play_runs, &crew, NULL)) {
        started++;
    }
    play_runs(&crew);
    await_helpers(&crew);
    for (int i = 0; i < started; i++) {
        pthread_join(helpers[i], NULL);
    }
    pthread_mutex_destroy(&crew.lock);
    pthread_cond_destroy(&crew.ended);
    if (crew.error != NULL) {
        g_propagate_error(error, crew.error);
    }
    return crew.error == NULL;
}
