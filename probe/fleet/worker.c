/* A worker's conversation with Redis: one numbered call of lua/sync.lua after another, each
 * repeated unchanged until it has been answered. docs/fleet-design.md says why that is enough. */
#include "fleet/worker.h"

#include "base/duration.h"
#include "base/json_text.h"
#include "base/stop_signal.h"
#include "base/terminal.h"
#include "call.h"
#include "holding.h"
#include "monitor/json.h"

#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* Between calls that bring nothing, the rest doubles from the first of these to the second. */
#define LEAST_REST_NS (2 * NS_PER_MS)
#define MOST_REST_NS (200 * NS_PER_MS)
/* A job that waits for a slot holds up the line behind it once its turn has come. */
#define MOVING_REST_NS (10 * NS_PER_MS)
#define RETRY_PAUSE_US 100000
#define LEAVE_NS (5 * NS_PER_S)

enum phase {
    PHASE_WORKING,
    PHASE_DRAINING, /* it takes no job */
    PHASE_STOPPING, /* its probes have been told to end */
    PHASE_GONE,
};

struct fleet_worker {
    FleetLink *link;
    struct fleet_worker_options options;
    struct holding *holding;
    enum phase phase;
    int64_t phase_end_ns;
    char *guard;     /* the same text for workers that may reach the same */
    char *name;      /* new for each lease */
    int64_t calls;   /* those that were answered under this name */
    json_t *request; /* until it is answered */
    char *fault;     /* why the last call failed, or NULL */
    bool has_joined;
    int64_t rest_ns;

    /* Other threads read these. */
    _Atomic uint64_t results;
    _Atomic uint64_t handed_back;
    _Atomic uint64_t dropped;
    _Atomic int64_t backlog;
    atomic_int concurrency;
    atomic_bool is_connected;
};

G_GNUC_PRINTF(2, 3) static void say(const FleetWorker *worker, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *line = terminal_line(text);
    worker->options.log(line);
}

static void take_new_name(FleetWorker *worker)
{
    g_autofree char *machine = g_strdup(g_get_host_name());
    g_strcanon(machine, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ".-", '_');
    g_free(worker->name);
    worker->name = g_strdup_printf("%s:%d:%08x", machine, getpid(), g_random_int());
    worker->calls = 0;
}

/* As text, which the script only stores. */
static json_t *report_json(const FleetWorker *worker)
{
    json_t *pools = json_object();
    lg_snapshot *snapshot = NULL;
    if (lg_snapshot_create(&snapshot) == LG_OK) {
        for (size_t i = 0; i < snapshot->pool_count; i++) {
            const lg_pool_stats *stats = &snapshot->pools[i].stats;
            json_object_set_new(pools, stats->name, pool_stats_json(stats));
        }
        lg_snapshot_destroy(snapshot);
    }
    json_t *report = json_pack("{sIso}", "results", (json_int_t)worker->results, "pools", pools);
    g_autofree char *text = json_dumps(report, JSON_COMPACT);
    json_decref(report);
    return json_string(text);
}

/* A name's first call takes no job, because that call is accepted again after a dismissal. */
static const char *state_name(FleetWorker *worker)
{
    if (worker->phase == PHASE_WORKING) {
        return worker->calls == 0 ? "joining" : "working";
    }
    return holding_is_empty(worker->holding) ? "leaving" : "draining";
}

static json_t *compose(FleetWorker *worker)
{
    const struct fleet_worker_options *options = &worker->options;
    const char *state = state_name(worker);
    struct news news = holding_collect(worker->holding);
    json_t *request =
        json_pack("{ss sI ss so so si so}", "worker", worker->name, "call",
                  (json_int_t)worker->calls + 1, "state", state, "ended", news.ended, "moves",
                  news.moves, "busy", news.busy, "report", report_json(worker));
    json_object_update_new(request,
                           json_pack("{si si si sI sI}", "concurrency", options->probe.concurrency,
                                     "per_host", options->probe.per_host, "capacity",
                                     holding_capacity(worker->holding), "lease_ms",
                                     (json_int_t)(options->lease_ns / NS_PER_MS) + 1, "timeout_ms",
                                     (json_int_t)(options->probe.timeout_ns / NS_PER_MS) + 1));
    json_set_text(request, "guard", worker->guard);
    return request;
}

static void start_afresh(FleetWorker *worker)
{
    size_t count = json_array_size(json_object_get(worker->request, "ended")) +
                   holding_disown_all(worker->holding);
    worker->dropped += count;
    say(worker, "The lease of %s is gone. Jobs dropped, for others to take: %zu.", worker->name,
        count);
    take_new_name(worker);
}

static size_t count_ended(FleetWorker *worker, uint64_t appeals)
{
    uint64_t results = 0;
    size_t index = 0;
    json_t *job = NULL;
    json_array_foreach (json_object_get(worker->request, "ended"), index, job) {
        if (json_object_get(job, "result") != NULL) {
            results++;
        } else if (json_object_get(job, "is_unreadable") == NULL) {
            worker->handed_back++;
        }
    }
    /* A blocked job that gets another chance has no result yet. */
    worker->results += results - appeals;
    worker->handed_back += appeals;
    return index;
}

/* Returns whether any job still waits for its slot. */
static bool settle_moves(FleetWorker *worker, json_t *moves)
{
    bool waits = false;
    const char *id = NULL;
    json_t *answer = NULL;
    json_object_foreach (moves, id, answer) {
        if (g_strcmp0(json_string_value(answer), "waiting") == 0) {
            waits = true;
        } else {
            holding_settle_move(worker->holding, id,
                                g_strcmp0(json_string_value(answer), "placed") == 0);
        }
    }
    return waits;
}

static void follow_concurrency(FleetWorker *worker, int concurrency)
{
    if (concurrency != worker->concurrency) {
        worker->concurrency = concurrency;
        holding_set_concurrency(worker->holding, concurrency);
        say(worker, "Taking up to %d at once.", concurrency);
    }
}

static void start_jobs(FleetWorker *worker, const json_t *jobs)
{
    lg_status refusal = LG_OK;
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        const json_t *job = json_array_get(jobs, i);
        lg_status status = holding_start(worker->holding, json_get_text(job, "id"),
                                         json_get_text(job, "url"), json_get_text(job, "host"));
        refusal = status != LG_OK ? status : refusal;
    }
    if (refusal != LG_OK) {
        say(worker, "Handing back jobs that cannot start: %s.", lg_status_text(refusal));
        g_usleep(RETRY_PAUSE_US);
    }
}

static void act_on(FleetWorker *worker, const json_t *reply)
{
    if (worker->calls++ == 0) {
        say(worker, "Joined fleet '%s' as %s.", fleet_link_name(worker->link), worker->name);
        worker->has_joined = true;
    }
    size_t ended = count_ended(worker, (uint64_t)json_get_count(reply, "appeals"));
    worker->backlog = json_get_count(reply, "backlog");
    follow_concurrency(worker, (int)json_get_count(reply, "concurrency"));
    bool has_movers = settle_moves(worker, json_object_get(reply, "moves"));

    const json_t *jobs = json_object_get(reply, "jobs");
    start_jobs(worker, jobs);

    int64_t most_ns = has_movers ? MOVING_REST_NS : MIN(MOST_REST_NS, worker->options.lease_ns / 8);
    bool has_more = json_is_true(json_object_get(reply, "has_more"));
    bool is_idle = json_array_size(jobs) == 0 && ended == 0;
    int64_t longer_ns = is_idle ? 2 * worker->rest_ns : 0;
    worker->rest_ns = has_more ? 0 : CLAMP(longer_ns, LEAST_REST_NS, most_ns);
}

static void note_fault(FleetWorker *worker, const char *fault)
{
    if (fault != NULL && g_strcmp0(fault, worker->fault) != 0) {
        say(worker, "Waiting: %s", fault);
    } else if (fault == NULL && worker->fault != NULL) {
        say(worker, "Redis is back.");
    }
    g_free(worker->fault);
    worker->fault = g_strdup(fault);
    worker->is_connected = fault == NULL;
}

/* Returns whether the call was answered. */
static bool call(FleetWorker *worker, GError **error)
{
    if (worker->request == NULL) {
        worker->request = compose(worker);
    }
    /* Redis counts the lease from a later moment than this, so ours ends first. */
    int64_t sent_ns = lg_clock_now(NULL);
    json_auto_t *reply = link_try_script(worker->link, SCRIPT_SYNC, worker->request, error);
    if (reply == NULL) {
        return false;
    }
    note_fault(worker, NULL);
    if (strcmp(json_get_text(worker->request, "state"), "leaving") == 0) {
        worker->phase = PHASE_GONE;
    } else if (json_is_true(json_object_get(reply, "is_dismissed"))) {
        start_afresh(worker);
    } else {
        holding_extend_lease(worker->holding, sent_ns + worker->options.lease_ns);
        act_on(worker, reply);
    }
    g_clear_pointer(&worker->request, json_decref);
    return true;
}

static void rest(FleetWorker *worker)
{
    bool is_working = worker->phase == PHASE_WORKING;
    if (!is_working && holding_is_empty(worker->holding)) {
        return;
    }
    struct pollfd watched[] = {
        {.fd = holding_news_fd(worker->holding), .events = POLLIN},
        {.fd = is_working ? stop_signal_fd() : -1, .events = POLLIN},
    };
    poll(watched, G_N_ELEMENTS(watched), (int)(worker->rest_ns / NS_PER_MS));
    eventfd_t count = 0;
    eventfd_read(watched[0].fd, &count);
}

static void advance_phase(FleetWorker *worker, int64_t (*begin_drain)(void *), void *context)
{
    int64_t now_ns = lg_clock_now(NULL);
    int signal = stop_signal_received();
    bool is_done = worker->options.ends_when_empty && worker->has_joined && worker->backlog == 0;
    if (worker->phase == PHASE_WORKING && (signal != 0 || is_done)) {
        worker->phase = PHASE_DRAINING;
        worker->phase_end_ns = now_ns + (signal == SIGTERM ? begin_drain(context) : 0);
    }
    if (worker->phase == PHASE_DRAINING && now_ns >= worker->phase_end_ns) {
        holding_stop(worker->holding);
        worker->phase = PHASE_STOPPING;
        worker->phase_end_ns = now_ns + LEAVE_NS;
    }
}

bool fleet_worker_run(FleetWorker *worker, int64_t (*begin_drain)(void *context), void *context,
                      GError **error)
{
    while (worker->phase != PHASE_GONE) {
        advance_phase(worker, begin_drain, context);
        g_autoptr(GError) fault = NULL;
        if (call(worker, &fault)) {
            rest(worker);
            continue;
        }
        if (!worker->has_joined && !link_may_recover(worker->link)) {
            g_propagate_error(error, g_steal_pointer(&fault));
            return false;
        }
        if (worker->phase == PHASE_STOPPING && lg_clock_now(NULL) >= worker->phase_end_ns) {
            g_propagate_prefixed_error(error, g_steal_pointer(&fault),
                                       "others will take this worker's jobs when its lease ends: ");
            return false;
        }
        note_fault(worker, fault->message);
        g_usleep(RETRY_PAUSE_US);
    }
    return true;
}

FleetWorker *fleet_worker_create(FleetLink *link, const struct fleet_worker_options *options,
                                 GError **error)
{
    g_autoptr(FleetWorker) worker = g_new0(FleetWorker, 1);
    worker->link = link;
    worker->options = *options;
    worker->holding = holding_create(&options->probe, options->has_whole_urls, error);
    worker->guard = probe_guard_digest(options->probe.guard);
    take_new_name(worker);
    return worker->holding != NULL ? g_steal_pointer(&worker) : NULL;
}

void fleet_worker_destroy(FleetWorker *worker)
{
    holding_destroy(worker->holding);
    json_decref(worker->request);
    g_free(worker->fault);
    g_free(worker->guard);
    g_free(worker->name);
    g_free(worker);
}

struct fleet_worker_figures fleet_worker_figures(const FleetWorker *worker)
{
    return (struct fleet_worker_figures){
        .results = worker->results,
        .handed_back = worker->handed_back,
        .dropped = worker->dropped,
        .backlog = worker->backlog,
        .concurrency = worker->concurrency,
        .is_connected = worker->is_connected,
    };
}
