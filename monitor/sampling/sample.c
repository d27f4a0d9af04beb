/* The process's pools at one instant. */
#include "sample.h"

#include "base/deadlock_json.h"
#include "base/duration.h"
#include "base/json_text.h"
#include "monitor/json.h"
#include "process_usage.h"

/* Two pools may share a name, but two series or two JSON keys may not. `taken` maps each name to
 * the number of its latest copy. */
static char *distinct_name(GHashTable *taken, const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    char *distinct = g_strdup(valid);
    unsigned copy = GPOINTER_TO_UINT(g_hash_table_lookup(taken, valid));
    while (g_hash_table_contains(taken, distinct)) {
        g_free(distinct);
        distinct = g_strdup_printf("%s#%u", valid, ++copy);
    }
    g_hash_table_insert(taken, distinct, GUINT_TO_POINTER(1));
    if (copy > 0) {
        g_hash_table_insert(taken, valid, GUINT_TO_POINTER(copy)); /* this keeps the old key */
    }
    return distinct;
}

static void list_pools(Sample *sample)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    sample->pool_count = sample->snapshot->pool_count;
    sample->pools = g_new(struct pool_sample, sample->pool_count);
    for (size_t i = 0; i < sample->pool_count; i++) {
        const lg_pool_snapshot *pool = &sample->snapshot->pools[i];
        sample->pools[i] = (struct pool_sample){
            .name = distinct_name(taken, pool->stats.name),
            .stats = &pool->stats,
            .workers = pool->workers,
            .slices = sample->foreign == NULL ? &sample->snapshot->slices[i] : NULL,
            .deadlocked = pool->is_frozen,
            .foreign = sample->foreign != NULL ? &sample->foreign->pools[i] : NULL,
        };
    }
}

static void list_permits(Sample *sample)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    sample->permits_count = sample->snapshot->permits_count;
    sample->permits = g_new(struct permits_sample, sample->permits_count);
    for (size_t i = 0; i < sample->permits_count; i++) {
        const lg_permits_stats *stats = &sample->snapshot->permits[i];
        sample->permits[i] = (struct permits_sample){distinct_name(taken, stats->name), stats};
    }
}

Sample *sample_take_from(const struct foreign_source *source, const lg_clock *clock)
{
    Sample *sample = g_new0(Sample, 1);
    sample->time_ns = lg_clock_now(clock);
    if (source->take != NULL) {
        sample->foreign = source->take(source->context);
        sample->snapshot = &sample->foreign->snapshot;
    } else if (lg_snapshot_create(&sample->snapshot) != LG_OK) {
        g_error("no memory for a snapshot of the pools"); /* as every GLib allocation does */
    }
    list_pools(sample);
    list_permits(sample);
    return sample;
}

Sample *sample_take(const lg_clock *clock)
{
    return sample_take_from(&(struct foreign_source){0}, clock);
}

void sample_destroy(Sample *sample)
{
    for (size_t i = 0; i < sample->pool_count; i++) {
        g_free(sample->pools[i].name);
    }
    for (size_t i = 0; i < sample->permits_count; i++) {
        g_free(sample->permits[i].name);
    }
    g_free(sample->pools);
    g_free(sample->permits);
    if (sample->foreign != NULL) {
        foreign_snapshot_release(sample->foreign);
    } else {
        lg_snapshot_destroy(sample->snapshot);
    }
    g_free(sample);
}

struct process_usage sample_usage(const Sample *sample)
{
    return sample->foreign != NULL ? process_usage_of(sample->foreign->pid) : process_usage_read();
}

static json_t *process_json(const Sample *sample)
{
    struct process_usage usage = sample_usage(sample);
    json_t *heap = usage.has_heap ? json_integer((json_int_t)usage.heap_allocated) : json_null();
    return json_pack("{s:f, s:I, s:o}", "cpu_ms", (double)usage.cpu_ns / NS_PER_MS,
                     "resident_bytes", (json_int_t)usage.resident_bytes, "heap_bytes", heap);
}

/* To the library, a task that is blocked on a mutex or a socket is running. The kernel knows
 * better, and is asked only about tasks that have taken long enough to matter. */
static json_t *worker_json(const lg_worker_stats *worker)
{
    json_t *object = worker_stats_json(worker);
    if (worker->state == LG_WORKER_RUNNING && worker->task_ns >= NS_PER_S && worker->tid != 0) {
        json_set_flag(object, "in_system_call", process_thread_is_asleep(worker->tid));
    }
    return object;
}

static void remove_figures(json_t *object, bool are_kept, const char *const *keys)
{
    for (; !are_kept && *keys != NULL; keys++) {
        json_object_del(object, *keys);
    }
}

static void remove_unkept(json_t *object, const struct foreign_pool *pool)
{
    remove_figures(object, false,
                   (const char *[]){"suspended", "blocked", "failed", "cancelled", "rejected",
                                    "hazards", NULL});
    remove_figures(object, pool->keeps_completed, (const char *[]){"completed", NULL});
    remove_figures(
        object, pool->keeps_queue,
        (const char *[]){"queued", "ready", "delayed", "oldest_queued_ms", "queue_bound", NULL});
}

static json_t *pool_json(const struct pool_sample *pool, bool in_full)
{
    json_t *object = pool_stats_json(pool->stats);
    json_set_flag(object, "deadlocked", pool->deadlocked);
    if (pool->foreign != NULL) {
        remove_unkept(object, pool->foreign);
    }
    if (in_full) {
        json_t *workers = json_array();
        for (int32_t i = 0; i < pool->stats->threads; i++) {
            json_array_append_new(workers, worker_json(&pool->workers[i]));
        }
        json_object_set_new(object, "workers", workers);
    }
    return object;
}

static json_t *last_broken_json(const lg_snapshot *snapshot)
{
    json_t *report = deadlock_json(snapshot->last_broken);
    if (snapshot->last_broken != NULL) {
        json_object_set_new(report, "age_ms",
                            json_real((double)snapshot->last_broken_age_ns / NS_PER_MS));
    }
    return report;
}

json_t *sample_json(const Sample *sample, int64_t start_ns, bool in_full)
{
    json_t *pools = json_object();
    for (size_t i = 0; i < sample->pool_count; i++) {
        json_object_set_new(pools, sample->pools[i].name, pool_json(&sample->pools[i], in_full));
    }
    json_t *permits = json_object();
    for (size_t i = 0; i < sample->permits_count; i++) {
        json_object_set_new(permits, sample->permits[i].name,
                            permits_stats_json(sample->permits[i].stats));
    }
    json_t *document = json_pack("{s:f, s:o, s:o, s:o}", "uptime_ms",
                                 (double)(sample->time_ns - start_ns) / NS_PER_MS, "process",
                                 process_json(sample), "pools", pools, "permits", permits);
    if (in_full) {
        json_object_set_new(document, "deadlock", deadlock_json(sample->snapshot->deadlock));
        json_object_set_new(document, "last_broken_deadlock", last_broken_json(sample->snapshot));
    }
    return document;
}
