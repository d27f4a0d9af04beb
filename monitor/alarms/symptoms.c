/* What is wrong with a pool now. */
#include "symptoms.h"

#include "base/deadlock_text.h"
#include "base/duration.h"
#include "base/error.h"
#include "base/words.h"

#include <inttypes.h>

bool alarm_limits_resolve(lg_alarm_limits *limits, GError **error)
{
    if (limits->queue_percent < 0 || limits->queue_percent > 100) {
        return error_set(error, "queue_percent is %d; give 1 to 100", limits->queue_percent);
    }
    if (limits->queue_percent == 0) {
        limits->queue_percent = 80;
    }
    const struct {
        int64_t *limit_ns;
        int64_t default_ns;
    } times[] = {
        {&limits->queued_ns, LG_SECONDS(5)}, {&limits->task_ns, LG_SECONDS(60)},
        {&limits->wait_ns, LG_SECONDS(30)},  {&limits->no_progress_ns, LG_SECONDS(10)},
        {&limits->calm_ns, LG_SECONDS(5)},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++) {
        if (*times[i].limit_ns < 0) {
            return error_set(error, "an alarm's time limit is negative; give 0 for the default");
        }
        if (*times[i].limit_ns == 0) {
            *times[i].limit_ns = times[i].default_ns;
        }
    }
    return true;
}

static char *deadlock(const struct pool_sample *pool, const struct pool_past *past)
{
    if (pool->deadlocked) {
        return g_strdup("is frozen in a deadlock");
    }
    return pool->stats->deadlocks > past->deadlocks
               ? g_strdup("had a deadlock, which the library has broken")
               : NULL;
}

static char *queue_full(const lg_pool_stats *stats, const lg_alarm_limits *limits)
{
    int64_t bound = stats->sizes.queue;
    if (bound == LG_UNLIMITED || bound == LG_HAND_OFF ||
        (int64_t)stats->ready * 100 < bound * limits->queue_percent) {
        return NULL;
    }
    return g_strdup_printf("has %zu of its queue's %" PRId64 " places taken", stats->ready, bound);
}

static char *rejections(const lg_pool_stats *stats, const struct pool_past *past)
{
    uint64_t count = stats->rejected;
    if (count == past->rejected) {
        return NULL;
    }
    return g_strdup_printf("has been too full for %" PRIu64 " task%s so far", count, plural(count));
}

static char *long_queue(const lg_pool_stats *stats, const lg_alarm_limits *limits)
{
    if (stats->oldest_queued_ns < limits->queued_ns) {
        return NULL;
    }
    return g_strdup_printf("has had a task queued for %s (%zu queued in all)",
                           duration_format(stats->oldest_queued_ns).text, stats->ready);
}

/* How long the worker has been in its wait or on its task. */
static int64_t held_ns(const lg_worker_stats *worker, bool in_wait)
{
    if (in_wait) {
        return worker->state == LG_WORKER_WAITING ? worker->wait_ns : 0;
    }
    return worker->state != LG_WORKER_IDLE ? worker->task_ns : 0;
}

static char *long_hold(const struct pool_sample *pool, bool in_wait, int64_t limit_ns)
{
    const lg_worker_stats *worst = NULL;
    for (int32_t i = 0; i < pool->stats->threads; i++) {
        if (held_ns(&pool->workers[i], in_wait) >= limit_ns) {
            worst = &pool->workers[i];
            limit_ns = held_ns(worst, in_wait) + 1;
        }
    }
    if (worst == NULL) {
        return NULL;
    }
    g_autofree char *task = task_text(&worst->task);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "has had thread %u held for %s by %s", worst->thread,
                    duration_format(held_ns(worst, in_wait)).text, task);
    if (worst->task.file[0] != '\0') {
        g_string_append_printf(text, " (%s:%d)", worst->task.file, worst->task.line);
    }
    if (worst->state == LG_WORKER_WAITING) {
        g_autofree char *wait = wait_text(&worst->wait);
        g_string_append_printf(text, "; it %s", wait);
    }
    return g_string_free(text, FALSE);
}

static const char *likely_cause(const lg_pool_stats *stats, const struct pool_past *past)
{
    if (stats->waiting == stats->active) {
        return "every thread waits for something that may yet happen";
    }
    if (past->quiet_cpu_ns > past->quiet_ns / 10) {
        return "it uses the processor, so a task may be long or in a loop";
    }
    return "it uses almost no processor time, so its threads may be blocked on a mutex, a pipe or "
           "a socket";
}

static char *no_progress(const struct pool_sample *pool, const struct pool_past *past,
                         const lg_alarm_limits *limits)
{
    /* A pool that was idle is not to blame for the time before work came. */
    int64_t stuck_ns = MIN(past->quiet_ns, pool->stats->oldest_queued_ns);
    if (pool->deadlocked || stuck_ns < limits->no_progress_ns) {
        return NULL;
    }
    return g_strdup_printf("may be stuck: no task has ended for %s, with %zu queued; %s",
                           duration_format(stuck_ns).text, pool->stats->ready,
                           likely_cause(pool->stats, past));
}

char *symptom_text(lg_alarm_kind kind, const struct pool_sample *pool, const struct pool_past *past,
                   const lg_alarm_limits *limits)
{
    switch (kind) {
    case LG_ALARM_DEADLOCK:
        return deadlock(pool, past);
    case LG_ALARM_QUEUE_FULL:
        return queue_full(pool->stats, limits);
    case LG_ALARM_REJECTIONS:
        return rejections(pool->stats, past);
    case LG_ALARM_LONG_QUEUE:
        return long_queue(pool->stats, limits);
    case LG_ALARM_LONG_TASK:
        return long_hold(pool, false, limits->task_ns);
    case LG_ALARM_LONG_WAIT:
        return long_hold(pool, true, limits->wait_ns);
    case LG_ALARM_NO_PROGRESS:
        return no_progress(pool, past, limits);
    }
    return NULL;
}

char *saturation_text(const struct pool_sample *pool, const lg_alarm_limits *limits)
{
    const lg_pool_stats *stats = pool->stats;
    char *late = long_queue(stats, limits);
    /* A pool that can still add a thread has room, however full its queue. */
    if (late != NULL || stats->active < stats->sizes.max_threads) {
        return late;
    }
    if (stats->sizes.queue == LG_HAND_OFF) {
        return g_strdup("has every thread taken, and no queue");
    }
    return queue_full(stats, limits);
}
