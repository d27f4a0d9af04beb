/* Making, sizing and freeing a pool. */
#include "carrier.h"
#include "dispatch.h"
#include "lifeguard/future.h"
#include "process.h"
#include "reports/text.h"
#include "reports/trace.h"
#include "timers.h"
#include "waiting/descriptors.h"
#include "waiting/future_wait.h"
#include "waiting/graph.h"
#include "waiting/order.h"
#include "watch.h"
#include "worker.h"

#include <stdio.h>
#include <stdlib.h>

#define DEFAULT_KEEP_ALIVE_NS LG_SECONDS(60)
#define DEFAULT_RESCUE_THREADS 8
#define DEFAULT_FIBER_STACK_BYTES ((size_t)128 * 1024)
/* Building and printing a deadlock report takes about 40 KiB. */
#define MIN_STACK_BYTES ((size_t)64 * 1024)
#define MAX_STACK_BYTES ((size_t)1 << 30)

static lg_pool_sizes with_default_sizes(lg_pool_sizes sizes)
{
    if (sizes.threads == 0) {
        int32_t processors = lg_cpu_count();
        bool is_capped = sizes.max_threads > 0 && sizes.max_threads < processors;
        sizes.threads = is_capped ? sizes.max_threads : processors;
    }
    sizes.max_threads = sizes.max_threads == 0 ? sizes.threads : sizes.max_threads;
    sizes.queue = sizes.queue == 0 ? LG_UNLIMITED : sizes.queue;
    sizes.keep_alive_ns = sizes.keep_alive_ns == 0 ? DEFAULT_KEEP_ALIVE_NS : sizes.keep_alive_ns;
    return sizes;
}

static const char *sizes_fault(const lg_pool_options *options, const lg_pool_sizes *sizes)
{
    if (sizes->threads < 0 || sizes->queue < LG_HAND_OFF || sizes->keep_alive_ns < 0) {
        return "a size or the keep-alive is negative";
    }
    if (sizes->max_threads < sizes->threads) {
        return "max_threads is under threads";
    }
    if (sizes->queue == LG_HAND_OFF && options->when_full == LG_WHEN_FULL_DISCARD_OLDEST) {
        return "a hand-off pool has no oldest task to discard";
    }
    if (options->on_wait == LG_ON_WAIT_SUSPEND &&
        (sizes->queue != LG_UNLIMITED || sizes->max_threads != sizes->threads)) {
        return "virtual threads need an unlimited queue, and max_threads equal to threads";
    }
    return NULL;
}

const char *lg_pool_options_fault(const lg_pool_options *options)
{
    if (options->when_full > LG_WHEN_FULL_DISCARD_OLDEST || options->on_wait > LG_ON_WAIT_SUSPEND ||
        options->on_deadlock > LG_ON_DEADLOCK_IGNORE) {
        return "when_full, on_wait or on_deadlock is not one of its values";
    }
    if (options->rescue_threads < 0 || options->block_timeout_ns < 0) {
        return "rescue_threads or block_timeout_ns is negative";
    }
    if (options->stack_bytes != 0 &&
        (options->stack_bytes < MIN_STACK_BYTES || options->stack_bytes > MAX_STACK_BYTES)) {
        return "stack_bytes is not between 64 KiB and 1 GiB";
    }
    lg_pool_sizes sizes = with_default_sizes(options->sizes);
    return sizes_fault(options, &sizes);
}

static void init_pool(lg_pool *pool, const lg_pool_options *options)
{
    pool->id = graph_new_id();
    name_or_number(pool->name, options->name, "pool", pool->id);
    pool->options = *options;
    pool->options.name = pool->name;
    if (options->rescue_threads == 0) {
        pool->options.rescue_threads = DEFAULT_RESCUE_THREADS;
    }
    /* These pools need a future for every task: they take tasks from the middle of the queue, or
     * report on each one. */
    pool->uses_slots = options->when_full != LG_WHEN_FULL_DISCARD_OLDEST &&
                       options->on_full == NULL && options->on_wait != LG_ON_WAIT_HELP &&
                       !pool_is_observed(pool);
    pthread_sigmask(SIG_BLOCK, NULL, &pool->signal_mask);
    pool->wants_work = true;
    pool->node.kind = NODE_POOL;
    queue_init(&pool->queue);
    size_t stack_bytes = options->stack_bytes;
    stacks_init(&pool->fibers.stacks, stack_bytes == 0 ? DEFAULT_FIBER_STACK_BYTES : stack_bytes);
    list_init(&pool->workers);
    list_init(&pool->sleepers);
    list_init(&pool->following);
    list_init(&pool->lost);
    list_init(&pool->periodic);
    list_init(&pool->parked);
    list_init(&pool->waits);
    list_init(&pool->blocked_line);
}

static void init_ending(lg_pool *pool)
{
    snprintf(pool->ending_label, sizeof pool->ending_label, "the end of pool %s", pool->name);
    pool->ending = (lg_site){pool->ending_label, "", 0};
    pool->ended->pool = pool;
    pool->ended->job.policy = (uint8_t)pool->options.on_deadlock;
    atomic_fetch_or(&pool->ended->state, FUTURE_IS_POOL_END);
}

lg_status lg_pool_create(const lg_pool_options *options, lg_pool **pool)
{
    lg_pool_options chosen = options == NULL ? (lg_pool_options){0} : *options;
    chosen.sizes = with_default_sizes(chosen.sizes);
    if (lg_pool_options_fault(&chosen) != NULL) {
        return LG_INVALID;
    }
    lg_pool *made = platform_allocate_lines(sizeof *made);
    if (made == NULL || lg_promise_create(&made->ending, &made->ended) != LG_OK) {
        free(made);
        return LG_NO_MEMORY;
    }
    process_prepare_for_pools();
    init_pool(made, &chosen);
    init_ending(made);
    graph_lock();
    list_append(&the_graph()->pools, &made->registered);
    graph_unlock();
    *pool = made;
    return LG_OK;
}

void lg_pool_destroy(lg_pool *pool)
{
    if (pool == NULL || pool->is_inherited) {
        return;
    }
    if (actor_current()->pool == pool) {
        platform_abort("lg_pool_destroy was called from one of that pool's tasks");
    }
    /* The caller's own task may be cancelled, but the pool's threads still need the pool. */
    lg_pool_shutdown(pool, 0);
    future_outlast(pool->ended, RESOLVE_FIRM, NULL);
    worker_join(pool->last_to_leave);

    graph_lock();
    link_remove(&pool->registered);
    graph_clear_suspect_locked(&pool->node);
    order_forget_locked(pool->id);
    struct watch *watch = list_is_empty(&the_graph()->pools) ? watch_detach_locked() : NULL;
    graph_unlock();
    watch_stop(watch);
    poller_destroy(pool->poller);
    timers_destroy(pool);
    carrier_destroy_fibers(pool);
    queue_destroy(&pool->queue);
    lg_future_release(pool->ended);
    free(pool);
}

static int32_t surplus_under_locked(const lg_pool *pool, const lg_pool_sizes *sizes)
{
    int32_t over_core = pool->threads > sizes->threads ? pool->threads - sizes->threads : 0;
    if (sizes->threads < pool->options.sizes.threads) {
        return over_core;
    }
    int32_t still_due = pool->surplus < over_core ? pool->surplus : over_core;
    int32_t over_max = pool->threads - sizes->max_threads;
    return still_due > over_max ? still_due : over_max;
}

/* With both pool locks, and the graph lock. */
static lg_status apply_sizes_locked(lg_pool *pool, const lg_pool_sizes *sizes)
{
    pool->surplus = surplus_under_locked(pool, sizes);
    pool->lent = pool->lent < pool->surplus ? pool->lent : pool->surplus;
    pool->options.sizes = *sizes;
    pool_update_locked(pool);
    pool_rouse_all_locked(pool);

    size_t tasks = queue_length(&pool->queue) + pool->delayed + pool->suspended;
    lg_status status = LG_OK;
    for (; status == LG_OK && tasks > 0 && pool->threads < sizes->threads; tasks--) {
        status = worker_start_locked(pool, NULL);
    }
    return status;
}

/* With the graph lock. `pool` may be NULL. */
static lg_status resize_locked(lg_pool *pool, const lg_pool_sizes *sizes)
{
    if (pool == NULL || pool->state != POOL_RUNNING) {
        return LG_SHUT_DOWN;
    }
    if (sizes_fault(&pool->options, sizes) != NULL) {
        return LG_INVALID;
    }
    pool_lock_both(pool);
    lg_status status = apply_sizes_locked(pool, sizes);
    pool_unlock_both(pool);
    pool_admit_blocked_locked(pool);
    return status;
}

lg_status lg_pool_resize_by_id(uint32_t id, const lg_pool_sizes *sizes)
{
    lg_pool_sizes chosen = with_default_sizes(*sizes);
    graph_lock();
    lg_status status = resize_locked(graph_find_pool_locked(id), &chosen);
    graph_unlock();
    return status;
}

lg_status lg_pool_resize(lg_pool *pool, const lg_pool_sizes *sizes)
{
    return lg_pool_resize_by_id(pool->id, sizes);
}

static bool is_settled(lg_pool *pool)
{
    graph_lock();
    pool_lock_both(pool);
    bool is_still = pool->sleeping + pool->parked_count == pool->threads &&
                    !pool->is_handing_back && list_is_empty(&the_graph()->suspects) &&
                    the_graph()->reporting == 0;
    pool_unlock_both(pool);
    graph_unlock();
    return is_still;
}

lg_status lg_pool_settle(lg_pool *pool, int64_t timeout_ns)
{
    int64_t deadline_ns = time_after(platform_now_ns(), timeout_ns);
    for (unsigned attempt = 0; !pool->is_inherited && !is_settled(pool); attempt++) {
        if (platform_now_ns() >= deadline_ns) {
            return LG_TIMED_OUT;
        }
        back_off(attempt);
    }
    return LG_OK;
}
