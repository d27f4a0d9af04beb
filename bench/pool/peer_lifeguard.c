/* lifeguard, with default options: the detector, hazards and counters are all on. */
#include "lifeguard/lifeguard.h"
#include "measure.h"
#include "peer.h"

#define MOST_IN_BATCH 1000

static lg_pool *pool;
static int64_t busy_ns;

static lg_result work(void *arg)
{
    stay_busy(busy_ns);
    return lg_value(arg);
}

void peer_start(int workers, int bound, int64_t task_ns)
{
    busy_ns = task_ns;
    lg_pool_options options = {.sizes = {.threads = workers, .queue = bound}};
    options.when_full = bound > 0 ? LG_WHEN_FULL_BLOCK : LG_WHEN_FULL_ABORT;
    require(lg_pool_create(&options, &pool) == LG_OK, "creating the pool");
}

void peer_produce(long count)
{
    bool is_fine = true;
    for (long i = 0; i < count; i++) {
        is_fine &= lg_submit(pool, work, NULL, NULL) == LG_OK;
    }
    require(is_fine, "a submit");
}

void peer_await(long total)
{
    lg_pool_stats stats;
    for (lg_pool_get_stats(pool, &stats); stats.completed < (uint64_t)total;
         lg_pool_get_stats(pool, &stats)) {
        pause_us(200);
    }
}

void peer_batch(int count)
{
    static lg_future *futures[MOST_IN_BATCH];
    for (int i = 0; i < count; i++) {
        require(lg_submit(pool, work, NULL, &futures[i]) == LG_OK, "a submit");
    }
    require(lg_future_wait_all(futures, (size_t)count, LG_FOREVER) == LG_OK, "a wait");
    for (int i = 0; i < count; i++) {
        lg_future_release(futures[i]);
    }
}

void peer_round_trip(void)
{
    peer_batch(1);
}
