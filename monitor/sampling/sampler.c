/* Takes samples, and remembers enough to turn threads' figures into a pool's. */
#include "sampler.h"

#include "pool_states.h"
#include "process_usage.h"

#include <pthread.h>

struct thread_record {
    lg_worker_state state;
    uint64_t completed;
    struct thread_times times;
};

/* A histogram as it stood at the last two turns of the window. */
struct window {
    uint64_t older[LG_HISTOGRAM_SLICES];
    uint64_t newer[LG_HISTOGRAM_SLICES];
};

struct pool_record {
    GHashTable *threads; /* number -> struct thread_record */
    struct thread_times times;
    int64_t sampled_ns;
    int64_t turned_ns;
    struct window queue_time;
    struct window run_time;
};

struct sampler {
    struct foreign_source source;
    const lg_clock *clock;
    /* Held while a sample is taken, so that the records see samples in order. */
    pthread_mutex_t lock;
    GHashTable *pools; /* lock */
};

static void pool_record_free(void *pointer)
{
    struct pool_record *record = pointer;
    g_hash_table_unref(record->threads);
    g_free(record);
}

Sampler *sampler_create(const struct foreign_source *source, const lg_clock *clock)
{
    Sampler *sampler = g_new(Sampler, 1);
    *sampler =
        (Sampler){*source, clock, PTHREAD_MUTEX_INITIALIZER, pool_states_create(pool_record_free)};
    return sampler;
}

void sampler_destroy(Sampler *sampler)
{
    g_hash_table_unref(sampler->pools);
    pthread_mutex_destroy(&sampler->lock);
    g_free(sampler);
}

/* Such a thread has used nothing, which spares a large pool most of its reads from /proc. */
static bool slept_throughout(const struct thread_record *record, const lg_worker_stats *worker,
                             int64_t elapsed_ns)
{
    if (record->times.cpu_ns == 0 || record->state != worker->state ||
        record->completed != worker->completed) {
        return false;
    }
    return worker->state == LG_WORKER_IDLE ||
           (worker->state == LG_WORKER_WAITING && worker->wait_ns > elapsed_ns);
}

/* Adds what the thread has used since its last reading to `total`. */
static void read_thread(struct thread_record *record, const lg_worker_stats *worker,
                        struct thread_times *total)
{
    char path[64];
    g_snprintf(path, sizeof path, "/proc/self/task/%d/schedstat", worker->tid);
    struct thread_times now = {0};
    if (!proc_read_pair(path, &now.cpu_ns, &now.delay_ns)) {
        return;
    }
    total->cpu_ns += MAX(now.cpu_ns - record->times.cpu_ns, 0);
    total->delay_ns += MAX(now.delay_ns - record->times.delay_ns, 0);
    *record = (struct thread_record){worker->state, worker->completed, now};
}

static void update_times(struct pool_record *record, const struct pool_sample *pool, int64_t now_ns)
{
    g_autoptr(GHashTable) before = record->threads;
    record->threads = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (int32_t i = 0; i < pool->stats->threads; i++) {
        const lg_worker_stats *worker = &pool->workers[i];
        void *number = GUINT_TO_POINTER(worker->thread);
        void *thread = NULL;
        if (before == NULL || !g_hash_table_steal_extended(before, number, NULL, &thread)) {
            thread = g_new0(struct thread_record, 1);
        }
        g_hash_table_insert(record->threads, number, thread);
        if (!slept_throughout(thread, worker, now_ns - record->sampled_ns)) {
            read_thread(thread, worker, &record->times);
        }
    }
    record->sampled_ns = now_ns;
}

/* What has been counted since the window's older turn. */
static void find_recent(struct window *window, const uint64_t *all, bool turn, uint64_t *recent)
{
    for (size_t i = 0; i < LG_HISTOGRAM_SLICES; i++) {
        if (turn) {
            window->older[i] = window->newer[i];
            window->newer[i] = all[i];
        }
        recent[i] = all[i] - MIN(window->older[i], all[i]);
    }
}

static void add_history_locked(Sampler *sampler, struct pool_sample *pool, int64_t now_ns)
{
    if (pool->foreign != NULL) {
        pool->times.cpu_ns = pool->foreign->cpu_ns;
        return;
    }
    bool is_new = false;
    struct pool_record *record = pool_states_get(sampler->pools, pool, sizeof *record, &is_new);
    update_times(record, pool, now_ns);
    pool->times = record->times;

    bool turn = !is_new && now_ns - record->turned_ns >= SAMPLER_WINDOW_NS;
    if (is_new || turn) {
        record->turned_ns = now_ns;
    }
    find_recent(&record->queue_time, pool->slices->queue_time, turn, pool->recent.queue_time);
    find_recent(&record->run_time, pool->slices->run_time, turn, pool->recent.run_time);
}

Sample *sampler_take(Sampler *sampler)
{
    pthread_mutex_lock(&sampler->lock);
    Sample *sample = sample_take_from(&sampler->source, sampler->clock);
    for (size_t i = 0; i < sample->pool_count; i++) {
        add_history_locked(sampler, &sample->pools[i], sample->time_ns);
    }
    pool_states_prune(sampler->pools, sample, NULL, NULL);
    pthread_mutex_unlock(&sampler->lock);
    return sample;
}
