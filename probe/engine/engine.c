/* The transfer engine: one schedule under one lock, and a few threads that each run a loop.
 * Lock order: the engine's, then the lookups'. */
#include "probe/engine.h"

#include "base/background.h"
#include "base/duration.h"
#include "base/error.h"
#include "loop.h"
#include "resources.h"
#include "schedule.h"
#include "tls.h"

#include <lifeguard/pool.h>

#define MAX_LOOPS 8
#define DESCRIPTORS_A_LOOP 4
/* One for IPv4 and one for IPv6 while it connects, and a kept connection. */
#define DESCRIPTORS_A_REQUEST 3
#define SPARE_DESCRIPTORS 4
/* A loop may run this many more requests than the average, which saves waking another. */
#define IMBALANCE 4
#define RECOVERY_NS NS_PER_S

struct worker {
    ProbeEngine *engine;
    struct loop *loop;
    pthread_t thread;
    bool has_thread;
    int active;    /* lock */
    bool is_woken; /* lock: it will look at the schedule without being told again */
    bool has_room; /* its own thread's: a request has ended since it last looked */
};

struct probe_engine {
    struct probe_options options;
    struct trust *trust;
    int descriptor_limit; /* on requests at once */
    int worker_count;
    struct worker workers[MAX_LOOPS];

    pthread_mutex_t lock;
    struct schedule *schedule; /* lock */
    int wanted_limit;          /* lock */
    int limit;                 /* lock: below `wanted_limit` after a shortage */
    int64_t shortage_ns;       /* lock: the time of the last one */
    int active;                /* lock */
    bool is_draining;          /* lock */
    bool is_stopping;          /* lock */
};

static void give_up(GQueue *jobs, enum probe_cause cause)
{
    while (jobs->length > 0) {
        struct job *job = g_queue_pop_head(jobs);
        job_give_up(job, cause);
        job_finish(job);
    }
}

static void wake_all(void *context)
{
    ProbeEngine *engine = context;
    for (int i = 0; i < engine->worker_count; i++) {
        loop_wake(engine->workers[i].loop);
    }
}

static bool may_take_locked(const struct worker *worker)
{
    const ProbeEngine *engine = worker->engine;
    return engine->active < engine->limit && schedule_has_ready(engine->schedule) &&
           worker->active <= engine->active / engine->worker_count + IMBALANCE;
}

/* The loop to wake because there is a job that it could start, or NULL. */
static struct loop *pick_loop_locked(ProbeEngine *engine)
{
    for (int i = 0; i < engine->worker_count; i++) {
        struct worker *worker = &engine->workers[i];
        if (may_take_locked(worker)) {
            bool was_woken = worker->is_woken;
            worker->is_woken = true;
            return was_woken ? NULL : worker->loop;
        }
    }
    return NULL;
}

/* Slows down to what the machine can bear, and speeds up again once that has passed. */
static void adapt_limit_locked(ProbeEngine *engine, bool was_short, int64_t now_ns)
{
    if (was_short) {
        engine->limit = CLAMP(engine->active, 1, engine->limit);
        engine->shortage_ns = now_ns;
    } else if (engine->limit < engine->wanted_limit && now_ns > engine->shortage_ns + RECOVERY_NS) {
        engine->limit++;
    }
}

static void on_request_ended(struct job *job, const struct hop *hop, void *context)
{
    struct worker *worker = context;
    ProbeEngine *engine = worker->engine;
    int host_pause_s = probe_host_pause_s(hop->head.status, hop->head.retry_after_s);
    int64_t pause_ns = 0;
    bool has_result = job_advance(job, hop, &engine->options, &pause_ns);
    int64_t now_ns = lg_clock_now(NULL);

    pthread_mutex_lock(&engine->lock);
    engine->active--;
    worker->active--;
    worker->is_woken = true;
    adapt_limit_locked(engine, hop->cause == PROBE_CAUSE_LOCAL_LIMIT, now_ns);
    if (host_pause_s > 0 && !engine->options.accept.has[hop->head.status]) {
        schedule_pause_host(engine->schedule, job, now_ns, host_pause_s * NS_PER_S);
    }
    schedule_release(engine->schedule, job);
    if (!has_result) {
        schedule_add(engine->schedule, job, now_ns, pause_ns);
    }
    pthread_mutex_unlock(&engine->lock);

    worker->has_room = true;
    if (has_result) {
        job_finish(job);
    }
}

/* Moves the jobs that have waited too long to `expired`, and returns when the next will have. */
static int64_t expire_locked(ProbeEngine *engine, int64_t now_ns, GQueue *expired)
{
    int64_t limit_ns = engine->options.queue_timeout_ns;
    if (limit_ns == 0) {
        return INT64_MAX;
    }
    schedule_remove_new(engine->schedule, now_ns - limit_ns, now_ns, expired);
    int64_t oldest_ns = schedule_oldest_new(engine->schedule);
    return oldest_ns == INT64_MAX ? INT64_MAX : oldest_ns + limit_ns;
}

static void start_if_admitted(struct worker *worker, struct job *job)
{
    const struct probe_options *options = &worker->engine->options;
    if (job->host_pause_s > 0) {
        g_autofree char *detail =
            g_strdup_printf("not asked: after a 429, the host wants %d s more", job->host_pause_s);
        on_request_ended(job, &(struct hop){.cause = PROBE_CAUSE_HOST_PAUSED, .detail = detail},
                         worker);
        return;
    }
    enum probe_admission admission =
        options->admit != NULL
            ? options->admit(job->result.url, job->result.final_url->host, options->admit_context)
            : PROBE_ADMIT_NOW;
    if (admission == PROBE_ADMIT_NOW) {
        loop_start(worker->loop, job);
        return;
    }
    struct hop unsent = {.cause = PROBE_CAUSE_STOPPED};
    unsent.is_held_back = admission == PROBE_ADMIT_LATER;
    on_request_ended(job, &unsent, worker);
}

/* Starts what this worker may, and says when to look again. Returns false once it must stop. */
static bool start_jobs(struct worker *worker, int64_t *until_ns)
{
    ProbeEngine *engine = worker->engine;
    GQueue taken = G_QUEUE_INIT;
    GQueue expired = G_QUEUE_INIT;
    int64_t now_ns = lg_clock_now(NULL);

    pthread_mutex_lock(&engine->lock);
    bool goes_on = !engine->is_stopping;
    int64_t resume_ns = schedule_resume(engine->schedule, now_ns);
    while (goes_on && may_take_locked(worker)) {
        g_queue_push_tail_link(&taken, &schedule_take(engine->schedule, now_ns)->host_link);
        engine->active++;
        worker->active++;
    }
    int64_t expiry_ns = expire_locked(engine, now_ns, &expired);
    int share = MIN(engine->limit, engine->limit / engine->worker_count + IMBALANCE + 1);
    worker->is_woken = false;
    struct loop *helper = pick_loop_locked(engine);
    pthread_mutex_unlock(&engine->lock);

    if (helper != NULL) {
        loop_wake(helper);
    }
    give_up(&expired, PROBE_CAUSE_QUEUE_TIMEOUT);
    worker->has_room = false;
    loop_keep_connections(worker->loop, share);
    while (taken.length > 0) {
        start_if_admitted(worker, g_queue_pop_head_link(&taken)->data);
    }
    *until_ns = worker->has_room ? now_ns : MIN(resume_ns, expiry_ns);
    return goes_on;
}

static void *run_worker(void *arg)
{
    struct worker *worker = arg;
    int64_t until_ns = 0;
    while (start_jobs(worker, &until_ns)) {
        loop_turn(worker->loop, until_ns);
    }
    loop_abort(worker->loop);
    return NULL;
}

static bool start_workers(ProbeEngine *engine, int count, GError **error)
{
    while (engine->worker_count < count) {
        struct worker *worker = &engine->workers[engine->worker_count];
        worker->engine = engine;
        worker->loop =
            loop_create(&engine->options, engine->trust, on_request_ended, worker, error);
        if (worker->loop == NULL) {
            return false;
        }
        engine->worker_count++;
    }
    for (int i = 0; i < count; i++) {
        struct worker *worker = &engine->workers[i];
        worker->has_thread =
            background_start(&worker->thread, "probe-loop", run_worker, worker, error);
        if (!worker->has_thread) {
            return false;
        }
    }
    return true;
}

static void init_curl(void)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
}

ProbeEngine *probe_engine_create(const struct probe_options *options, GError **error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, init_curl);

    const struct probe_proxy *proxy =
        options->proxies != NULL ? probe_proxies_any(options->proxies) : NULL;
    if (proxy != NULL && options->guard != NULL) {
        error_set(error,
                  "%s is set, and addresses cannot be guarded behind a proxy; "
                  "set no_proxy='*' to connect directly",
                  proxy->variable);
        return NULL;
    }
    int descriptors = descriptors_raise_limit() - SPARE_DESCRIPTORS;
    int loops = MIN(lg_cpu_count(), MAX_LOOPS);
    loops = CLAMP(descriptors / 64, 1, loops);
    int room = (descriptors - loops * DESCRIPTORS_A_LOOP) / DESCRIPTORS_A_REQUEST;
    if (room < 1) {
        error_set(error, "too few file descriptors to probe with; raise 'ulimit -n'");
        return NULL;
    }
    descriptors_reserve(loops * DESCRIPTORS_A_LOOP +
                        MIN(options->concurrency, room) * DESCRIPTORS_A_REQUEST);
    g_autoptr(ProbeEngine) engine = g_new(ProbeEngine, 1);
    const struct resolver resolver = {options->resolve, wake_all, engine};
    *engine = (ProbeEngine){
        .options = *options,
        .trust = trust_create(options->ca_file, error),
        .descriptor_limit = room,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .schedule = schedule_create(options, &resolver),
        .wanted_limit = MIN(options->concurrency, room),
        .limit = MIN(options->concurrency, room),
    };
    bool is_ready = engine->trust != NULL && start_workers(engine, loops, error);
    return is_ready ? g_steal_pointer(&engine) : NULL;
}

void probe_engine_destroy(ProbeEngine *engine)
{
    probe_engine_stop(engine);
    schedule_destroy(engine->schedule);
    for (int i = 0; i < engine->worker_count; i++) {
        loop_destroy(engine->workers[i].loop);
    }
    g_clear_pointer(&engine->trust, trust_destroy);
    pthread_mutex_destroy(&engine->lock);
    g_free(engine);
}

void probe_engine_submit(ProbeEngine *engine, ProbeUrl *url, probe_done_fn done, void *context)
{
    struct job *job = job_create(url, done, context);
    struct loop *loop = NULL;

    pthread_mutex_lock(&engine->lock);
    bool is_accepted = !engine->is_draining;
    if (is_accepted) {
        /* Some loop must learn of the first job's expiry, even if none can start it. */
        bool sets_timer = engine->options.queue_timeout_ns > 0 &&
                          schedule_oldest_new(engine->schedule) == INT64_MAX;
        schedule_add(engine->schedule, job, lg_clock_now(NULL), 0);
        loop = pick_loop_locked(engine);
        loop = loop == NULL && sets_timer ? engine->workers[0].loop : loop;
    }
    pthread_mutex_unlock(&engine->lock);

    if (loop != NULL) {
        loop_wake(loop);
    }
    if (!is_accepted) {
        job_give_up(job, PROBE_CAUSE_STOPPED);
        job_finish(job);
    }
}

void probe_engine_set_limits(ProbeEngine *engine, int concurrency, int per_host)
{
    pthread_mutex_lock(&engine->lock);
    engine->wanted_limit = MIN(concurrency, engine->descriptor_limit);
    engine->limit = engine->wanted_limit;
    schedule_set_per_host(engine->schedule, per_host);
    pthread_mutex_unlock(&engine->lock);
    wake_all(engine);
}

int probe_engine_concurrency(ProbeEngine *engine)
{
    pthread_mutex_lock(&engine->lock);
    int limit = engine->limit;
    pthread_mutex_unlock(&engine->lock);
    return limit;
}

void probe_engine_drain(ProbeEngine *engine)
{
    GQueue removed = G_QUEUE_INIT;
    pthread_mutex_lock(&engine->lock);
    engine->is_draining = true;
    schedule_remove_new(engine->schedule, INT64_MAX, lg_clock_now(NULL), &removed);
    pthread_mutex_unlock(&engine->lock);
    give_up(&removed, PROBE_CAUSE_STOPPED);
}

void probe_engine_stop(ProbeEngine *engine)
{
    pthread_mutex_lock(&engine->lock);
    engine->is_draining = true;
    engine->is_stopping = true;
    pthread_mutex_unlock(&engine->lock);

    wake_all(engine);
    for (int i = 0; i < engine->worker_count; i++) {
        if (engine->workers[i].has_thread) {
            pthread_join(engine->workers[i].thread, NULL);
            engine->workers[i].has_thread = false;
        }
    }

    GQueue removed = G_QUEUE_INIT;
    pthread_mutex_lock(&engine->lock);
    schedule_remove_all(engine->schedule, lg_clock_now(NULL), &removed);
    pthread_mutex_unlock(&engine->lock);
    give_up(&removed, PROBE_CAUSE_STOPPED);
}
