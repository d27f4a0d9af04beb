/* The JSON form of snapshots. */
#include "monitor/json.h"

#include "base/deadlock_json.h"
#include "base/duration.h"
#include "base/json_text.h"
#include "base/pool_spec.h"

static void set_ms(json_t *object, const char *key, int64_t duration_ns)
{
    json_object_set_new(object, key, json_real((double)duration_ns / NS_PER_MS));
}

json_t *pool_stats_json(const lg_pool_stats *stats)
{
    json_t *pool = json_object();
    json_set_count(pool, "core_threads", stats->sizes.threads);
    json_set_count(pool, "max_threads", stats->sizes.max_threads);
    json_set_count(pool, "threads", stats->threads);
    json_set_count(pool, "active", stats->active);
    json_set_count(pool, "completed", stats->completed);
    json_set_count(pool, "queued", stats->ready + stats->delayed);
    json_set_flag(pool, "shutdown", stats->shutdown);
    json_set_flag(pool, "terminated", stats->terminated);
    json_set_count(pool, "waiting", stats->waiting);
    set_ms(pool, "oldest_queued_ms", stats->oldest_queued_ns);
    json_set_count(pool, "ready", stats->ready);
    json_set_count(pool, "delayed", stats->delayed);
    json_set_count(pool, "suspended", stats->suspended);
    json_set_count(pool, "blocked", stats->blocked);
    json_set_count(pool, "queue_bound", MAX(stats->sizes.queue, 0));
    json_set_count(pool, "peak_threads", stats->peak_threads);
    json_set_count(pool, "failed", stats->failed);
    json_set_count(pool, "cancelled", stats->cancelled);
    json_set_count(pool, "rejected", stats->rejected);
    json_set_count(pool, "deadlocks", stats->deadlocks);
    json_set_count(pool, "hazards", stats->hazards);
    json_set_text(pool, "on_wait", on_wait_name(stats->on_wait));
    return pool;
}

json_t *permits_stats_json(const lg_permits_stats *stats)
{
    json_t *permits = json_object();
    json_set_count(permits, "size", stats->size);
    json_set_count(permits, "in_use", stats->in_use);
    json_set_count(permits, "peak_in_use", stats->peak_in_use);
    json_set_count(permits, "waiters", stats->waiters);
    json_set_count(permits, "lost", stats->lost);
    return permits;
}

json_t *worker_stats_json(const lg_worker_stats *worker)
{
    static const char *const states[] = {
        [LG_WORKER_IDLE] = "idle",
        [LG_WORKER_RUNNING] = "running",
        [LG_WORKER_WAITING] = "waiting",
    };
    json_t *object = json_object();
    json_set_count(object, "thread", worker->thread);
    json_set_count(object, "tid", worker->tid);
    json_set_text(object, "state", states[worker->state]);
    json_set_count(object, "completed", worker->completed);
    if (worker->state != LG_WORKER_IDLE) {
        json_object_set_new(object, "task", task_json(&worker->task));
        set_ms(object, "task_ms", worker->task_ns);
    }
    if (worker->state == LG_WORKER_WAITING) {
        json_object_set_new(object, "wait", wait_json(&worker->wait));
        set_ms(object, "wait_ms", worker->wait_ns);
    }
    return object;
}
