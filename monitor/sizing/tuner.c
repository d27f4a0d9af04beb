/* Measures the pools that tune themselves, and resizes them. */
#include "tuner.h"

#include "base/error.h"
#include "sampling/pool_states.h"
#include "sampling/process_usage.h"
#include "sizes.h"
#include "tuning_rule.h"

#include <string.h>

/* The kernel adds up a running thread's time only at its ticks, which may be 10 ms apart. */
#define MIN_STEP_NS LG_MS(20)

struct pool_record {
    struct thread_times times;
    struct tuning_memory memory;
};

struct tuner {
    GHashTable *bounds;    /* pool name -> lg_tuning */
    GHashTable *unmatched; /* the names that no pool has had, until they are mentioned */
    GHashTable *pools;
    GPtrArray *headrooms; /* a freeze forms between steps, so the library must know the bounds */
    int32_t cpus;
    bool has_stepped;
    int64_t started_ns;
    int64_t stepped_ns;
    int64_t process_cpu_ns;
};

static bool add_bounds(Tuner *tuner, const lg_tuning *tuning, GError **error)
{
    if (tuning->pool == NULL) {
        return error_set(error, "a tuning names no pool");
    }
    if (tuning->min_threads < 1 || tuning->max_threads < tuning->min_threads) {
        return error_set(error,
                         "pool '%s' cannot be tuned from %d to %d threads; the least must be 1 or "
                         "more, and not above the most",
                         tuning->pool, tuning->min_threads, tuning->max_threads);
    }
    if (g_hash_table_contains(tuner->bounds, tuning->pool)) {
        return error_set(error, "pool '%s' is tuned twice; keep one", tuning->pool);
    }
    lg_headroom *headroom = NULL;
    lg_status status = lg_headroom_create(tuning->pool, tuning->max_threads, &headroom);
    if (status != LG_OK) {
        return error_set(error, "pool '%s' cannot be tuned: %s", tuning->pool,
                         lg_status_text(status));
    }
    g_ptr_array_add(tuner->headrooms, headroom);
    lg_tuning *copy = g_memdup2(tuning, sizeof *tuning);
    char *name = g_strdup(tuning->pool);
    copy->pool = name;
    g_hash_table_insert(tuner->bounds, name, copy);
    g_hash_table_add(tuner->unmatched, name);
    return true;
}

Tuner *tuner_create(const lg_tuning *tunings, size_t count, GError **error)
{
    Tuner *tuner = g_new(Tuner, 1);
    *tuner = (Tuner){
        .bounds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .unmatched = g_hash_table_new(g_str_hash, g_str_equal),
        .pools = pool_states_create(g_free),
        .headrooms = g_ptr_array_new_with_free_func((GDestroyNotify)lg_headroom_destroy),
        .cpus = lg_cpu_count(),
    };
    for (size_t i = 0; i < count; i++) {
        if (!add_bounds(tuner, &tunings[i], error)) {
            tuner_destroy(tuner);
            return NULL;
        }
    }
    return tuner;
}

void tuner_destroy(Tuner *tuner)
{
    g_ptr_array_unref(tuner->headrooms);
    g_hash_table_unref(tuner->pools);
    g_hash_table_unref(tuner->unmatched);
    g_hash_table_unref(tuner->bounds);
    g_free(tuner);
}

static void tune_pool(Tuner *tuner, const lg_tuning *bounds, const struct pool_sample *pool,
                      int64_t now_ns, int64_t cpu_ns)
{
    const lg_pool_stats *stats = pool->stats;
    bool is_new = false;
    struct pool_record *record = pool_states_get(tuner->pools, pool, sizeof *record, &is_new);
    int32_t threads = CLAMP(stats->sizes.threads, bounds->min_threads, bounds->max_threads);
    if (is_new) {
        record->memory.since_ns = now_ns;
    } else {
        double elapsed_ns = (double)(now_ns - tuner->stepped_ns);
        int64_t runnable_ns = pool->times.cpu_ns - record->times.cpu_ns + pool->times.delay_ns -
                              record->times.delay_ns;
        const struct tuning_input input = {
            .now_ns = now_ns,
            .core_threads = stats->sizes.threads,
            .active = stats->active,
            .ready = stats->ready,
            .runnable = (double)runnable_ns / elapsed_ns,
            .process_cpus = (double)(cpu_ns - tuner->process_cpu_ns) / elapsed_ns,
            .cpus = tuner->cpus,
        };
        threads = tuning_rule(bounds, &input, &record->memory);
    }
    record->times = pool->times;

    if (threads != stats->sizes.threads) {
        lg_pool_sizes sizes = sizes_with_threads(stats->sizes, threads);
        /* A pool that has shut down or lacks threads is no worse off, and the next step looks
         * at it afresh. */
        G_GNUC_UNUSED lg_status status = lg_pool_resize_by_id(stats->id, &sizes);
    }
}

static gboolean mention_unmatched(void *name, void *unused, void *log)
{
    (void)unused;
    g_ptr_array_add(log,
                    g_strdup_printf("there is no pool called '%s' to tune so far", (char *)name));
    return TRUE;
}

void tuner_step(Tuner *tuner, const Sample *sample, GPtrArray *log)
{
    if (!tuner->has_stepped) {
        tuner->started_ns = sample->time_ns;
    } else if (sample->time_ns - tuner->stepped_ns < MIN_STEP_NS) {
        return;
    }
    int64_t cpu_ns = process_cpu_ns();
    for (size_t i = 0; i < sample->pool_count; i++) {
        const struct pool_sample *pool = &sample->pools[i];
        const lg_tuning *bounds = g_hash_table_lookup(tuner->bounds, pool->stats->name);
        if (bounds != NULL) {
            g_hash_table_remove(tuner->unmatched, bounds->pool);
            tune_pool(tuner, bounds, pool, sample->time_ns, cpu_ns);
        }
    }
    pool_states_prune(tuner->pools, sample, NULL, NULL);
    tuner->has_stepped = true;
    tuner->stepped_ns = sample->time_ns;
    tuner->process_cpu_ns = cpu_ns;
    if (sample->time_ns - tuner->started_ns >= START_UP_NS) {
        g_hash_table_foreach_remove(tuner->unmatched, mention_unmatched, log);
    }
}
