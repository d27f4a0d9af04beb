/* The load: when each request arrives. */
#include "arrivals.h"

#include "format/arrivals.h"
#include "task.h"

/* Keeps the driving thread answering while a load catches up. */
#define MOST_IN_ONE_TURN 1000

struct departure {
    int load;
    lg_future *future;
};

struct arrivals {
    Run *run;
    struct source *sources;
    int32_t *open; /* for each source, and counted only if `at_once` can hold a request back */
    uint32_t sent;
    bool is_stopped;
    pthread_mutex_t lock;
    GArray *departures; /* lock */
};

static bool is_capped(const struct load *load)
{
    return load->at_once < load->requests;
}

static GArray *no_departures(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct departure));
}

struct arrivals *arrivals_create(Run *run, GError **error)
{
    const Scenario *scenario = run->scenario;
    if (!check_bursts_fit(scenario, RUN_MAX_TASKS, "run", error)) {
        return NULL;
    }

    struct arrivals *arrivals = g_new(struct arrivals, 1);
    *arrivals = (struct arrivals){
        .run = run,
        .sources = sources_create(scenario, (struct draws){run->options.seed, run->options.speed}),
        .open = g_new0(int32_t, scenario->written_loads),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .departures = no_departures(),
    };
    return arrivals;
}

void arrivals_destroy(struct arrivals *arrivals)
{
    for (guint i = 0; i < arrivals->departures->len; i++) {
        lg_future_release(g_array_index(arrivals->departures, struct departure, i).future);
    }
    g_array_unref(arrivals->departures);
    pthread_mutex_destroy(&arrivals->lock);
    g_free(arrivals->sources);
    g_free(arrivals->open);
    g_free(arrivals);
}

static int64_t draw_deadline(const struct arrivals *arrivals, struct source *source)
{
    return task_deadline(arrivals->run, &source->draws, &source->load->after);
}

static void send_request(struct arrivals *arrivals, struct source *source, int copy, int64_t due_ns)
{
    struct origin origin = {
        .stage = arrivals->run->scenario->loads[copy].stage,
        .site = &arrivals->run->request_sites[copy],
        .load = (int)(source - arrivals->sources),
        .request = ++arrivals->sent,
        .draws = draws_split(&source->draws),
        .hand_over = SCENARIO_NONE,
        .due_ns = due_ns,
    };
    source_advance(source);
    bool was_made = task_submit(arrivals->run, &origin, NULL) != LG_TOO_LATE;
    arrivals->open[origin.load] += was_made && is_capped(source->load);
}

void arrivals_send_one(struct arrivals *arrivals, int load)
{
    struct source *source =
        &arrivals->sources[arrivals->run->scenario->loads[load].lineage.original];
    send_request(arrivals, source, load, draw_deadline(arrivals, source));
}

void arrivals_send_bursts(struct arrivals *arrivals)
{
    for (int i = 0; i < arrivals->run->scenario->written_loads; i++) {
        struct source *source = &arrivals->sources[i];
        int64_t due_ns = draw_deadline(arrivals, source);
        while (source->sent < load_burst(source->load) && !arrivals->run->ledger.is_stopping) {
            send_request(arrivals, source, source_draw_copy(source, arrivals->run->scenario),
                         due_ns);
        }
    }
}

void arrivals_note_departure(struct arrivals *arrivals, int load, lg_future *future)
{
    if (!is_capped(arrivals->sources[load].load)) {
        return;
    }
    struct departure departure = {load, future != NULL ? lg_future_retain(future) : NULL};
    pthread_mutex_lock(&arrivals->lock);
    g_array_append_val(arrivals->departures, departure);
    pthread_mutex_unlock(&arrivals->lock);
    ledger_wake(&arrivals->run->ledger);
}

static void count_departures(struct arrivals *arrivals)
{
    GArray *fresh = no_departures();
    pthread_mutex_lock(&arrivals->lock);
    g_autoptr(GArray) departures = arrivals->departures;
    arrivals->departures = fresh;
    pthread_mutex_unlock(&arrivals->lock);

    for (guint i = 0; i < departures->len; i++) {
        const struct departure *departure = &g_array_index(departures, struct departure, i);
        /* The task has taken its last step, but its thread is free only once its future ends.
         * A request sent before that could find the pool full. */
        if (departure->future != NULL) {
            G_GNUC_UNUSED lg_status ended = lg_future_wait(departure->future, LG_FOREVER);
            lg_future_release(departure->future);
        }
        arrivals->open[departure->load]--;
    }
}

static int64_t next_arrival_ns(const struct arrivals *arrivals, int index)
{
    const struct source *source = &arrivals->sources[index];
    bool may_send =
        source->sent < source->load->requests && arrivals->open[index] < source->load->at_once;
    return may_send ? source->due_ns : LG_FOREVER;
}

int64_t arrivals_send_due(struct arrivals *arrivals)
{
    count_departures(arrivals);
    int64_t now_ns = ledger_now(&arrivals->run->ledger);
    int64_t next_ns = LG_FOREVER;
    for (int i = 0; i < arrivals->run->scenario->written_loads && !arrivals->is_stopped; i++) {
        struct source *source = &arrivals->sources[i];
        for (int sent = 0; sent < MOST_IN_ONE_TURN && next_arrival_ns(arrivals, i) <= now_ns;
             sent++) {
            arrivals_send_one(arrivals, source_draw_copy(source, arrivals->run->scenario));
        }
        next_ns = MIN(next_ns, next_arrival_ns(arrivals, i));
    }
    return next_ns;
}

void arrivals_stop(struct arrivals *arrivals)
{
    arrivals->is_stopped = true;
}

bool arrivals_are_over(const struct arrivals *arrivals)
{
    return arrivals->is_stopped || arrivals_unsent(arrivals) == 0;
}

uint64_t arrivals_unsent(const struct arrivals *arrivals)
{
    uint64_t unsent = 0;
    for (int i = 0; i < arrivals->run->scenario->written_loads; i++) {
        unsent += arrivals->sources[i].load->requests - arrivals->sources[i].sent;
    }
    return unsent;
}
