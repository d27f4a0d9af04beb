/* The state of pools and permits at one instant. */
#include "lifeguard/snapshot.h"

#include "describe.h"
#include "model/permits.h"
#include "text.h"
#include "waiting/executor_hooks.h"
#include "waiting/graph.h"
#include "waiting/verdict.h"

#include <stdlib.h>

/* An untimed task's age is counted from when a snapshot first saw it. */
static int64_t task_age_ns(struct worker *worker, uint64_t progress, int64_t now_ns)
{
    if (worker->seen_progress != progress) {
        worker->seen_progress = progress;
        worker->seen_ns = now_ns;
    }
    int64_t started_ns = atomic_load(&worker->started_ns);
    int64_t since_ns = started_ns == NOT_TIMED ? worker->seen_ns : started_ns;
    return now_ns > since_ns ? now_ns - since_ns : 0;
}

static void describe_worker(struct worker *worker, uint64_t progress, bool is_active,
                            int64_t now_ns, lg_worker_stats *stats)
{
    *stats = (lg_worker_stats){
        .thread = worker->number,
        .tid = worker->tid,
        .state = is_active ? LG_WORKER_RUNNING : LG_WORKER_IDLE,
        .completed = progress / PROGRESS_COMPLETED,
    };
    if ((progress & PROGRESS_BUSY) != 0) {
        describe_site(worker->site, worker->task_number, &stats->task);
        stats->task_ns = task_age_ns(worker, progress, now_ns);
    }
    if (worker->parked != NULL) {
        stats->state = LG_WORKER_WAITING;
        stats->wait_ns = now_ns - worker->parked->wait.since_ns;
        describe_wait_locked(worker->parked, &stats->wait);
    }
}

static void copy_counters(const lg_pool *pool, lg_pool_stats *stats)
{
    *stats = pool->totals;
    name_copy(stats->name, pool->name);
    stats->id = pool->id;
    stats->sizes = pool->options.sizes;
    stats->when_full = pool->options.when_full;
    stats->on_wait = pool->options.on_wait;
    stats->threads = pool->threads;
    stats->peak_threads = pool->peak_threads;
    stats->waiting = pool->parked_count;
    stats->delayed = pool->delayed;
    stats->suspended = pool->suspended;
    stats->blocked = pool->blocked;
    stats->deadlocks = pool->deadlocks;
    stats->hazards = pool->hazards;
    stats->shutdown = pool->state != POOL_RUNNING;
    stats->terminated = stats->shutdown && stats->threads == 0;
}

/* With the graph lock and both of the pool's. `workers` and `slices` may be NULL.
 *
 * A task that a free thread is on its way to fetch counts as that thread's, so that no snapshot
 * shows a queue beside an idle thread, or a queue in a hand-off pool. */
static void read_pool_locked(lg_pool *pool, lg_pool_stats *stats, lg_worker_stats *workers,
                             lg_pool_slices *slices)
{
    executor_share_stashes_locked(pool);
    int64_t now_ns = pool_now_ns(pool);
    copy_counters(pool, stats);
    if (slices != NULL) {
        *slices = pool->total_slices;
    }
    size_t length = queue_length(&pool->queue);
    stats->ready = length;
    list_for_each (at, &pool->workers) {
        struct worker *worker = CONTAINER(at, struct worker, link);
        uint64_t progress = counters_add_to(&worker->counters, stats, slices);
        bool is_active = (progress & PROGRESS_BUSY) != 0;
        if (!is_active && stats->ready > 0) {
            stats->ready--;
            is_active = true;
        }
        stats->active += is_active ? 1 : 0;
        if (workers != NULL) {
            describe_worker(worker, progress, is_active, now_ns, workers++);
        }
    }
    if (stats->ready > 0) {
        queue_refill(&pool->queue);
        int64_t queued_ns = queue_time_at(&pool->queue, length - stats->ready);
        stats->oldest_queued_ns = now_ns > queued_ns ? now_ns - queued_ns : 0;
    }
}

void lg_pool_get_stats(lg_pool *pool, lg_pool_stats *stats)
{
    graph_lock();
    pool_lock_both(pool);
    read_pool_locked(pool, stats, NULL, NULL);
    pool_unlock_both(pool);
    graph_unlock();
}

void lg_permits_get_stats(lg_permits *permits, lg_permits_stats *stats)
{
    lock_acquire(&permits->lock);
    *stats = (lg_permits_stats){
        .id = permits->id,
        .size = permits->size,
        .in_use = permits->in_use,
        .peak_in_use = permits->peak_in_use,
        .waiters = permits->waiting,
        .lost = permits->lost,
    };
    lock_release(&permits->lock);
    name_copy(stats->name, permits->name);
}

/* Memory is found outside the pool's locks, so the pool may grow meanwhile. */
static bool snapshot_pool_locked(lg_pool *pool, lg_pool_snapshot *snapshot, lg_pool_slices *slices)
{
    for (;;) {
        size_t room = (size_t)atomic_load(&pool->threads) + 8;
        snapshot->workers = platform_allocate(room * sizeof *snapshot->workers);
        if (snapshot->workers == NULL) {
            return false;
        }
        pool_lock_both(pool);
        bool fits = (size_t)pool->threads <= room;
        if (fits) {
            read_pool_locked(pool, &snapshot->stats, snapshot->workers, slices);
        }
        pool_unlock_both(pool);
        if (fits) {
            return true;
        }
        free(snapshot->workers);
    }
}

/* One more than the list holds, so that an empty list needs no case of its own. */
static void *allocate_for(const struct list *list, size_t bytes_each)
{
    size_t count = 1;
    list_for_each (at, list) {
        count++;
    }
    return platform_allocate(count * bytes_each);
}

/* Sets *mark as verdict_find_frozen_locked returns it. */
static bool copy_frozen_locked(lg_snapshot *snapshot, uint64_t *mark)
{
    if (the_graph()->frozen == 0) {
        return true;
    }
    lg_deadlock *report = platform_allocate(sizeof *report);
    if (report == NULL) {
        return false;
    }
    *mark = verdict_find_frozen_locked(report);
    if (*mark != 0) {
        snapshot->deadlock = report;
    } else {
        free(report);
    }
    return true;
}

static bool copy_last_broken_locked(lg_snapshot *snapshot)
{
    int64_t time_ns = 0;
    const lg_deadlock *report = verdict_last_broken_locked(&time_ns);
    snapshot->last_broken = report == NULL ? NULL : platform_allocate(sizeof *report);
    if (snapshot->last_broken == NULL) {
        return report == NULL;
    }
    *snapshot->last_broken = *report;
    snapshot->last_broken_age_ns = platform_now_ns() - time_ns;
    return true;
}

static bool fill_locked(lg_snapshot *snapshot)
{
    struct graph *graph = the_graph();
    *snapshot = (lg_snapshot){
        .pools = allocate_for(&graph->pools, sizeof *snapshot->pools),
        .slices = allocate_for(&graph->pools, sizeof *snapshot->slices),
        .permits = allocate_for(&graph->permits, sizeof *snapshot->permits),
    };
    uint64_t mark = 0;
    if (snapshot->pools == NULL || snapshot->slices == NULL || snapshot->permits == NULL ||
        !copy_frozen_locked(snapshot, &mark) || !copy_last_broken_locked(snapshot)) {
        return false;
    }
    list_for_each (at, &graph->pools) {
        lg_pool *pool = CONTAINER(at, lg_pool, registered);
        size_t place = snapshot->pool_count;
        if (!snapshot_pool_locked(pool, &snapshot->pools[place], &snapshot->slices[place])) {
            return false;
        }
        snapshot->pools[snapshot->pool_count++].is_frozen = mark != 0 && pool->frozen_at == mark;
    }
    list_for_each (at, &graph->permits) {
        lg_permits *permits = CONTAINER(at, lg_permits, registered);
        lg_permits_get_stats(permits, &snapshot->permits[snapshot->permits_count++]);
    }
    return true;
}

lg_status lg_snapshot_create(lg_snapshot **snapshot)
{
    lg_snapshot *made = platform_allocate(sizeof *made);
    if (made == NULL) {
        return LG_NO_MEMORY;
    }
    graph_lock();
    bool is_filled = fill_locked(made);
    graph_unlock();
    if (!is_filled) {
        lg_snapshot_destroy(made);
        return LG_NO_MEMORY;
    }
    *snapshot = made;
    return LG_OK;
}

void lg_snapshot_destroy(lg_snapshot *snapshot)
{
    if (snapshot == NULL) {
        return;
    }
    for (size_t i = 0; i < snapshot->pool_count; i++) {
        free(snapshot->pools[i].workers);
    }
    free(snapshot->pools);
    free(snapshot->slices);
    free(snapshot->permits);
    free(snapshot->deadlock);
    free(snapshot->last_broken);
    free(snapshot);
}
