/* GLib's GThreadPool, with threads of its own. It has no futures, so a batch counts down. */
#include "measure.h"
#include "peer.h"

#include <glib.h>

static GThreadPool *pool;
static int64_t busy_ns;
static GMutex lock;
static GCond batch_ended;
static gint left_in_batch;

static void work(void *task, void *unused)
{
    (void)unused;
    stay_busy(busy_ns);
    if (task == &left_in_batch && g_atomic_int_dec_and_test(&left_in_batch)) {
        g_mutex_lock(&lock);
        g_cond_signal(&batch_ended);
        g_mutex_unlock(&lock);
    }
}

void peer_start(int workers, int bound, int64_t task_ns)
{
    require(bound == 0, "GLib has no bounded queue");
    busy_ns = task_ns;
    pool = g_thread_pool_new(work, NULL, workers, TRUE, NULL);
}

void peer_produce(long count)
{
    for (long i = 0; i < count; i++) {
        g_thread_pool_push(pool, pool, NULL);
    }
}

void peer_await(long total)
{
    (void)total;
    while (g_thread_pool_unprocessed(pool) > 0) {
        pause_us(200);
    }
}

void peer_batch(int count)
{
    g_atomic_int_set(&left_in_batch, count);
    for (int i = 0; i < count; i++) {
        g_thread_pool_push(pool, &left_in_batch, NULL);
    }
    g_mutex_lock(&lock);
    while (g_atomic_int_get(&left_in_batch) > 0) {
        g_cond_wait(&batch_ended, &lock);
    }
    g_mutex_unlock(&lock);
}

void peer_round_trip(void)
{
    peer_batch(1);
}
