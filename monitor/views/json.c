/* The JSON form of snapshots and deadlock reports. */
#include "monitor/json.h"

#include "base/duration.h"
#include "base/json_text.h"
#include "base/pool_spec.h"
#include "monitor/words.h"

static void set_flag(json_t *object, const char *key, bool flag)
{
    json_object_set_new(object, key, json_boolean(flag));
}

static void set_ms(json_t *object, const char *key, int64_t duration_ns)
{
    json_object_set_new(object, key, json_real((double)duration_ns / NS_PER_MS));
}

/* Empty text is null. */
static void set_text(json_t *object, const char *key, const char *text)
{
    json_object_set_new(object, key, json_text(text[0] != '\0' ? text : NULL));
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
    set_flag(pool, "shutdown", stats->shutdown);
    set_flag(pool, "terminated", stats->terminated);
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
    set_text(pool, "on_wait", on_wait_name(stats->on_wait));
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

static json_t *task_json(const lg_task_info *task)
{
    if (task->label[0] == '\0' && task->file[0] == '\0') {
        return json_null();
    }
    json_t *object = json_object();
    set_text(object, "label", task->label);
    json_set_count(object, "number", task->number);
    set_text(object, "file", task->file);
    json_set_count(object, "line", task->line);
    return object;
}

static json_t *wait_json(const lg_wait_info *wait)
{
    static const char *const needs[] = {
        [LG_NEED_NOTHING] = "nothing",
        [LG_NEED_QUEUED_TASK] = "queued_task",
        [LG_NEED_DELAYED_TASK] = "delayed_task",
        [LG_NEED_STARTED_TASK] = "started_task",
        [LG_NEED_DROPPED_TASK] = "dropped_task",
        [LG_NEED_PROMISE] = "promise",
        [LG_NEED_PERMIT] = "permit",
        [LG_NEED_ROOM] = "room",
        [LG_NEED_THREAD] = "thread",
        [LG_NEED_TIME] = "time",
    };
    g_autofree char *text = wait_text(wait);
    json_t *object = json_object();
    set_text(object, "text", text);
    set_text(object, "need", needs[wait->need]);
    json_object_set_new(object, "target", task_json(&wait->target));
    set_text(object, "resource", wait->resource);
    json_object_set_new(object, "place", task_json(&wait->place));
    set_flag(object, "timed", wait->timed);
    set_flag(object, "pinned", wait->pinned);
    set_text(object, "holds", wait->holds);
    json_set_count(object, "holds_count", wait->holds_count);
    return object;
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
    set_text(object, "state", states[worker->state]);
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

static json_t *stuck_task_json(const lg_wait_info *wait)
{
    json_t *object = json_object();
    json_object_set_new(object, "task", task_json(&wait->task));
    set_text(object, "pool", wait->pool);
    json_set_count(object, "thread", wait->thread);
    json_set_count(object, "count", wait->count);
    json_object_update_new(object, wait_json(wait));
    return object;
}

static json_t *resource_json(const lg_resource_info *resource)
{
    json_t *object = json_object();
    set_text(object, "name", resource->name);
    set_text(object, "kind", resource->is_permits ? "permits" : "pool");
    json_set_count(object, "size", resource->size);
    json_set_count(object, "queued", resource->queued);
    json_set_count(object, "lost", resource->lost);
    set_flag(object, "more_work_could_free", resource->more_work_could_free);
    return object;
}

json_t *deadlock_json(const lg_deadlock *report)
{
    static const char *const remedies[] = {
        [LG_REMEDY_NONE] = "none",
        [LG_REMEDY_FAILED_WAIT] = "failed_wait",
        [LG_REMEDY_LENT_THREAD] = "lent_thread",
        [LG_REMEDY_TIMEOUT] = "timeout",
    };
    if (report == NULL) {
        return json_null();
    }
    json_t *waits = json_array();
    for (size_t i = 0; i < report->wait_count; i++) {
        json_array_append_new(waits, stuck_task_json(&report->waits[i]));
    }
    json_t *resources = json_array();
    for (size_t i = 0; i < report->resource_count; i++) {
        json_array_append_new(resources, resource_json(&report->resources[i]));
    }
    g_autofree char *text = deadlock_text(report);
    json_t *object = json_object();
    set_text(object, "cause", lg_cause_text(lg_deadlock_cause(report)));
    set_text(object, "text", text);
    json_object_set_new(object, "waits", waits);
    json_set_count(object, "omitted_waits", report->omitted_waits);
    json_object_set_new(object, "resources", resources);
    set_text(object, "remedy", remedies[report->remedy]);
    json_object_set_new(object, "remedied", task_json(&report->remedied));
    return object;
}
