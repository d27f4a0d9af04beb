/* The jobs that a worker holds. */
#include "holding.h"

#include "base/duration.h"
#include "base/error.h"
#include "base/json_text.h"
#include "entry.h"
#include "fleet/settings.h"
#include "probe/mask.h"
#include "stall.h"

#include <errno.h>
#include <lifeguard/pool.h>
#include <pthread.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

struct holding {
    ProbeEngine *engine;
    lg_pool *pool;
    struct stall_watch *stalls;
    int news_fd;
    int capacity;
    bool has_whole_urls; /* in its results */

    pthread_mutex_t lock;
    GHashTable *jobs;     /* lock: by the address of the URL, which is how the engine names one */
    GHashTable *moving;   /* lock: by ID, those that wait for a slot */
    json_t *ended;        /* lock */
    int64_t lease_end_ns; /* lock */
};

struct held_job {
    struct holding *holding;
    char *id;
    ProbeUrl *url;
    json_t *report;   /* its task's: with only the ID, it hands the job back */
    char *host;       /* lock: where it has or wants a slot */
    bool is_placed;   /* lock */
    bool is_disowned; /* lock */
};

static enum probe_admission admit(const ProbeUrl *url, const char *host, void *context)
{
    struct holding *holding = context;
    pthread_mutex_lock(&holding->lock);
    struct held_job *job = g_hash_table_lookup(holding->jobs, url);
    /* A task that lacked the means to wait has ended before its probe. */
    bool is_disowned = job == NULL || job->is_disowned;
    bool moves = !is_disowned && strcmp(job->host, host) != 0;
    if (moves) {
        g_free(job->host);
        job->host = g_strdup(host);
        job->is_placed = false;
        g_hash_table_replace(holding->moving, job->id, job);
    }
    bool may_send = !is_disowned && job->is_placed && lg_clock_now(NULL) < holding->lease_end_ns;
    pthread_mutex_unlock(&holding->lock);

    if (moves) {
        eventfd_write(holding->news_fd, 1);
    }
    if (is_disowned) {
        return PROBE_ADMIT_NEVER;
    }
    return may_send ? PROBE_ADMIT_NOW : PROBE_ADMIT_LATER;
}

/* For the breaker. A page that is missing or forbidden comes from a host that is well. */
static void add_health(json_t *report, const ProbeResult *result)
{
    if (probe_cause_is_local(result->cause) || result->cause == PROBE_CAUSE_BLOCKED) {
        return;
    }
    bool is_overloaded = result->status == 429 || result->status / 100 == 5;
    bool has_failed =
        result->outcome == PROBE_FAILED || (result->outcome == PROBE_HTTP_ERROR && is_overloaded);
    json_set_flag(report, "has_failed", has_failed);
    int pause_s = has_failed ? probe_host_pause_s(result->status, result->retry_after_s) : 0;
    json_object_set_new(report, "pause_s", json_integer(pause_s));
    json_object_set_new(report, "total_ms", json_integer(result->times.total_ns / NS_PER_MS));
}

static lg_result probe_job(void *arg)
{
    struct held_job *job = arg;
    int64_t start_ns = lg_clock_now(NULL);
    g_autoptr(ProbeResult) result = NULL;
    if (probe_engine_fetch(job->holding->engine, job->url, &result) == LG_OK &&
        result->cause != PROBE_CAUSE_STOPPED && !stall_watch_saw(job->holding->stalls, start_ns)) {
        probe_result_mask(result);
        json_object_set_new(job->report, "result",
                            entry_from_result(result, job->holding->has_whole_urls));
        json_set_flag(job->report, "is_blocked", result->cause == PROBE_CAUSE_BLOCKED);
        add_health(job->report, result);
    }
    return lg_value(NULL);
}

static void end_job(void *arg)
{
    struct held_job *job = arg;
    struct holding *holding = job->holding;
    pthread_mutex_lock(&holding->lock);
    g_hash_table_remove(holding->jobs, job->url);
    if (!job->is_disowned) {
        g_hash_table_remove(holding->moving, job->id);
        json_array_append_new(holding->ended, g_steal_pointer(&job->report));
    }
    pthread_mutex_unlock(&holding->lock);
    eventfd_write(holding->news_fd, 1);

    json_decref(job->report);
    probe_url_release(job->url);
    g_free(job->host);
    g_free(job->id);
    g_free(job);
}

lg_status holding_start(struct holding *holding, const char *id, const char *url, const char *slot)
{
    struct held_job *job = g_new(struct held_job, 1);
    *job = (struct held_job){
        .holding = holding,
        .id = g_strdup(id),
        .url = probe_url_parse(url, NULL),
        .report = json_pack("{ss}", "id", id),
        .host = g_strdup(slot),
        .is_placed = true,
    };
    if (job->url == NULL) {
        json_object_set_new(job->report, "is_unreadable", json_true());
        end_job(job);
        return LG_OK;
    }
    pthread_mutex_lock(&holding->lock);
    g_hash_table_insert(holding->jobs, job->url, job);
    pthread_mutex_unlock(&holding->lock);

    const lg_task task = {.run = probe_job, .arg = job, .site = LG_SITE("job"), .cleanup = end_job};
    lg_status status = lg_pool_submit(holding->pool, &task, NULL);
    if (status != LG_OK) {
        end_job(job);
    }
    return status;
}

struct news holding_collect(struct holding *holding)
{
    struct news news = {.moves = json_object()};
    pthread_mutex_lock(&holding->lock);
    news.busy = (int)g_hash_table_size(holding->jobs);
    news.ended = holding->ended;
    holding->ended = json_array();
    GHashTableIter each;
    g_hash_table_iter_init(&each, holding->moving);
    for (void *value = NULL; g_hash_table_iter_next(&each, NULL, &value);) {
        const struct held_job *job = value;
        json_object_set_new(news.moves, job->id, json_string(job->host));
    }
    pthread_mutex_unlock(&holding->lock);
    return news;
}

bool holding_is_empty(struct holding *holding)
{
    pthread_mutex_lock(&holding->lock);
    bool is_empty = g_hash_table_size(holding->jobs) == 0 && json_array_size(holding->ended) == 0;
    pthread_mutex_unlock(&holding->lock);
    return is_empty;
}

void holding_settle_move(struct holding *holding, const char *id, bool is_placed)
{
    pthread_mutex_lock(&holding->lock);
    struct held_job *job = g_hash_table_lookup(holding->moving, id);
    if (job != NULL) {
        job->is_placed = is_placed;
        job->is_disowned = !is_placed;
        g_hash_table_remove(holding->moving, id);
    }
    pthread_mutex_unlock(&holding->lock);
}

void holding_extend_lease(struct holding *holding, int64_t until_ns)
{
    pthread_mutex_lock(&holding->lock);
    holding->lease_end_ns = until_ns;
    pthread_mutex_unlock(&holding->lock);
}

size_t holding_disown_all(struct holding *holding)
{
    pthread_mutex_lock(&holding->lock);
    size_t count = json_array_size(holding->ended);
    GHashTableIter each;
    g_hash_table_iter_init(&each, holding->jobs);
    for (void *value = NULL; g_hash_table_iter_next(&each, NULL, &value);) {
        struct held_job *job = value;
        count += !job->is_disowned;
        job->is_disowned = true;
    }
    g_hash_table_remove_all(holding->moving);
    json_array_clear(holding->ended);
    pthread_mutex_unlock(&holding->lock);
    return count;
}

static lg_result do_nothing(void *unused)
{
    return lg_value(unused);
}

/* A pool starts its thread for its first task. Left until the first job, a refusal would make a
 * worker that takes jobs and hands them back for ever. */
static bool start_pool(struct holding *holding, GError **error)
{
    const lg_pool_options pool = {
        .name = "probe", .sizes.threads = 1, .on_wait = LG_ON_WAIT_SUSPEND};
    lg_status status = lg_pool_create(&pool, &holding->pool);
    status = status == LG_OK ? lg_submit(holding->pool, do_nothing, NULL, NULL) : status;
    return status == LG_OK ||
           error_set(error, "cannot start the worker: %s", lg_status_text(status));
}

static bool start_parts(struct holding *holding, const struct probe_options *options,
                        GError **error)
{
    if (holding->news_fd < 0) {
        return error_set(error, "cannot start the worker: %s", g_strerror(errno));
    }
    if (!start_pool(holding, error)) {
        return false;
    }
    /* Asking for the most shows what the descriptors allow. */
    struct probe_options engine = *options;
    engine.concurrency = FLEET_MAX_CONCURRENCY;
    engine.max_pause_ns = 0; /* Redis pauses a host, for every worker */
    engine.admit = admit;
    engine.admit_context = holding;
    holding->engine = probe_engine_create(&engine, error);
    if (holding->engine == NULL) {
        return false;
    }
    holding->capacity = probe_engine_concurrency(holding->engine);
    holding->stalls = stall_watch_start(error);
    return holding->stalls != NULL;
}

struct holding *holding_create(const struct probe_options *options, bool has_whole_urls,
                               GError **error)
{
    struct holding *holding = g_new(struct holding, 1);
    *holding = (struct holding){
        .news_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
        .has_whole_urls = has_whole_urls,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .jobs = g_hash_table_new(NULL, NULL),
        .moving = g_hash_table_new(g_str_hash, g_str_equal),
        .ended = json_array(),
    };
    if (!start_parts(holding, options, error)) {
        g_clear_pointer(&holding, holding_destroy);
    }
    return holding;
}

void holding_destroy(struct holding *holding)
{
    if (holding == NULL) {
        return;
    }
    if (holding->engine != NULL) {
        holding_stop(holding);
    }
    lg_pool_destroy(holding->pool);
    g_clear_pointer(&holding->engine, probe_engine_destroy);
    stall_watch_stop(holding->stalls);
    close(holding->news_fd);
    g_hash_table_unref(holding->jobs);
    g_hash_table_unref(holding->moving);
    json_decref(holding->ended);
    pthread_mutex_destroy(&holding->lock);
    g_free(holding);
}

int holding_capacity(const struct holding *holding)
{
    return holding->capacity;
}

/* The limit for each host is the fleet's to keep, so the engine gets none of its own. */
void holding_set_concurrency(struct holding *holding, int concurrency)
{
    probe_engine_set_limits(holding->engine, concurrency, concurrency);
}

int holding_news_fd(const struct holding *holding)
{
    return holding->news_fd;
}

void holding_stop(struct holding *holding)
{
    probe_engine_stop(holding->engine);
}
