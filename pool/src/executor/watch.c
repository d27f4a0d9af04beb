/* The thread that notices a pool standing still. It only guesses, so it fails nothing. Between
 * its looks it drives the ticker, if asked. */
#include "watch.h"

#include "model/wheel.h"
#include "reports/describe.h"
#include "reports/events.h"
#include "reports/text.h"
#include "system/ticker.h"
#include "waiting/detector.h"
#include "waiting/executor_hooks.h"

#include <stdlib.h>

#define LOOK_EVERY_NS LG_SECONDS(1)
#define IDLE_LOOK_EVERY_NS LG_SECONDS(2)
/* This doubles after each report on a pool, for one whose tasks are merely slow. */
#define LOOKS_BEFORE_REPORT 3U
#define MOST_DOUBLINGS 10
/* A thread that uses less than this between looks is waiting, not computing. */
#define STILL_CPU_NS LG_MS(2)
#define TICKS_PER_REQUEST 4

struct watch {
    pthread_t thread;
    atomic_uint should_stop;
    atomic_uint is_called; /* to tick, or to stop */
};

static atomic_bool is_watch_claimed;
static struct watch *_Atomic running_watch;

/* With the graph lock and both of the pool's. Returns whether any thread holds a task. */
static bool measure_locked(lg_pool *pool)
{
    bool is_unchanged = pool->watched.taken == pool->queue.front.removed;
    bool is_busy = false;
    pool->watched.taken = pool->queue.front.removed;
    pool->watched.is_still = is_unchanged;
    list_for_each (at, &pool->workers) {
        struct worker *worker = CONTAINER(at, struct worker, link);
        bool holds_task = counters_show_busy(&worker->counters);
        int64_t cpu_ns = holds_task ? platform_cpu_ns(worker->thread) : worker->watched_cpu_ns;
        worker->is_still = cpu_ns - worker->watched_cpu_ns < STILL_CPU_NS;
        worker->watched_cpu_ns = cpu_ns;
        pool->watched.is_still &= worker->is_still;
        is_busy |= holds_task;
    }
    return is_busy;
}

/* False if a time limit, a task at work or a deadlock report accounts for the wait. */
static bool waits_on_the_unseen_locked(struct actor *actor)
{
    struct search search = {.names_mover = true};
    if (detector_search_locked(&search, &actor->node) != FOUND_MOVEMENT) {
        return false;
    }
    if (search.mover == NULL) {
        return true;
    }
    if (search.mover->kind == NODE_POOL) {
        const lg_pool *pool = CONTAINER(search.mover, lg_pool, node);
        return pool->watched.is_still && pool->watched.looks > 0;
    }
    const struct actor *mover = actor_of_node(search.mover);
    if (mover == NULL || atomic_load(&mover->state) == ACTOR_PARKED) {
        return false;
    }
    /* A running virtual thread's carrier is not ours to read. */
    return mover->pool == NULL ||
           (mover->is_virtual ? mover->pool->watched.is_still : mover->worker->is_still);
}

/* With the graph lock. Returns whether any work is held up. */
static bool describe_held_up_locked(lg_pool *pool, struct standstill *standstill)
{
    *standstill = (struct standstill){0};
    name_copy(standstill->pool, pool->name);
    pool_lock_both(pool);
    executor_share_stashes_locked(pool);
    standstill->queued = queue_length(&pool->queue) + pool->blocked;
    bool has_timers =
        pool->timers.wheel != NULL && wheel_earliest_ns(pool->timers.wheel) != LG_FOREVER;
    bool is_ending = pool->state != POOL_RUNNING && pool->threads > 0 && !has_timers;
    list_for_each (at, &pool->workers) {
        const struct worker *worker = CONTAINER(at, struct worker, link);
        if (counters_show_busy(&worker->counters)) {
            describe_site(worker->site, worker->task_number, &standstill->task);
            break;
        }
    }
    pool_unlock_both(pool);
    return standstill->queued > 0 || is_ending;
}

static bool stands_still_locked(lg_pool *pool, struct standstill *standstill)
{
    if (!pool->watched.is_still || pool->options.on_deadlock == LG_ON_DEADLOCK_IGNORE ||
        !describe_held_up_locked(pool, standstill)) {
        return false;
    }
    /* The search turns the list of parked threads, so this goes by one that it leaves alone. */
    list_for_each (at, &pool->waits) {
        struct actor *actor = CONTAINER(at, struct actor, wait.in_pool);
        if (!actor->wait.suspends && !waits_on_the_unseen_locked(actor)) {
            return false;
        }
    }
    return true;
}

/* Finds one pool to report, if there is any. Others that are due get their turn at the next look.
 */
static bool find_standstill_locked(struct standstill *found)
{
    bool has_found = false;
    list_for_each (at, &the_graph()->pools) {
        lg_pool *pool = CONTAINER(at, lg_pool, registered);
        struct watched *watched = &pool->watched;
        struct standstill standstill;
        watched->has_reported &= watched->is_still;
        if (watched->has_reported) {
            continue;
        }
        watched->looks = stands_still_locked(pool, &standstill) ? watched->looks + 1 : 0;
        if (!has_found && watched->looks >= LOOKS_BEFORE_REPORT << watched->reports) {
            *found = standstill;
            found->seconds = watched->looks;
            watched->reports += watched->reports < MOST_DOUBLINGS ? 1 : 0;
            watched->has_reported = true;
            has_found = true;
        }
    }
    return has_found;
}

/* Returns whether any pool is busy. */
static bool look_once(void)
{
    bool is_busy = false;
    graph_lock();
    list_for_each (at, &the_graph()->pools) {
        lg_pool *pool = CONTAINER(at, lg_pool, registered);
        pool_lock_both(pool);
        /* Or a queue that never empties would starve what a blocked task has stashed. */
        executor_share_stashes_locked(pool);
        is_busy |= measure_locked(pool) || pool->state != POOL_RUNNING;
        pool_unlock_both(pool);
    }
    struct standstill standstill;
    bool has_found = find_standstill_locked(&standstill);
    graph_unlock();
    if (has_found) {
        events_report_standstill(&standstill);
    }
    return is_busy;
}

/* Returns false if the watch is to stop. A look may be slow, so the ticker rests by then. */
static bool tick_on_request_until(struct watch *watch, int64_t look_ns)
{
    while (platform_now_ns() < look_ns && platform_await(&watch->is_called, look_ns)) {
        atomic_store(&watch->is_called, 0);
        for (int i = 0; i < TICKS_PER_REQUEST; i++) {
            ticker_advance();
            platform_await(&watch->should_stop, platform_now_ns() + TICK_NS);
        }
        ticker_rest();
        if (atomic_load(&watch->should_stop) != 0) {
            return false;
        }
    }
    return true;
}

static void *keep_watch(void *arg)
{
    struct watch *watch = arg;
    platform_name_thread("lifeguard", "watch");
    int64_t pause_ns = LOOK_EVERY_NS;
    while (tick_on_request_until(watch, platform_now_ns() + pause_ns)) {
        pause_ns = look_once() ? LOOK_EVERY_NS : IDLE_LOOK_EVERY_NS;
    }
    return NULL;
}

static void call_watch(struct watch *watch)
{
    if (atomic_exchange(&watch->is_called, 1) == 0) {
        platform_wake(&watch->is_called);
    }
}

void watch_ask_for_ticks(void)
{
    struct watch *watch = atomic_load(&running_watch);
    if (watch != NULL) {
        call_watch(watch);
    }
}

void watch_start_locked(void)
{
    if (atomic_exchange(&is_watch_claimed, true)) {
        return;
    }
    struct watch *watch = platform_allocate_lines(sizeof *watch);
    if (watch != NULL && platform_start_thread(&watch->thread, 0, keep_watch, watch) == LG_OK) {
        atomic_store(&running_watch, watch);
    } else {
        free(watch);
        atomic_store(&is_watch_claimed, false);
    }
}

struct watch *watch_detach_locked(void)
{
    struct watch *watch = atomic_exchange(&running_watch, NULL);
    atomic_store(&is_watch_claimed, false);
    ticker_rest(); /* in a child of fork, no thread is left to do it */
    return watch;
}

void watch_stop(struct watch *watch)
{
    if (watch != NULL) {
        atomic_store(&watch->should_stop, 1);
        platform_wake(&watch->should_stop);
        call_watch(watch);
        pthread_join(watch->thread, NULL);
        free(watch);
    }
}
