/* Every age here is a lower bound: it counts from the look that first saw the thing. */
#include "history.h"

#include <string.h>

struct worker_record {
    int64_t cpu_ns;
    int64_t completed;
    int64_t task_since_ns;
    int64_t waiting_since_ns; /* of `wait` */
    bool has_label;
    lg_task_info task;
    lg_wait_info wait;
};

struct pool_record {
    char name[LG_NAME_BYTES];
    uint32_t id;
    uint64_t completed;
    uint64_t last_seen; /* what the latest look made it */
    int64_t completed_by_retired;
    uint64_t started;
    int64_t quiet_since_ns; /* tasks have been ready, and none has started */
    int64_t cpu_ns;
    int32_t peak_threads;
    uint64_t deadlocks;
    bool is_frozen;
    bool is_gone;
};

struct pool_history {
    GHashTable *pools; /* by object id */
    GHashTable *workers;
    uint32_t last_id;
    int64_t unlabelled_ns;
};

/* Records move from the tables before to new ones, and the rest are dropped. */
struct step {
    PoolHistory *history;
    const Reading *reading;
    GHashTable *frozen;
    GHashTable *pools_before;
    GHashTable *workers_before;
};

static GHashTable *records_create(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

static void *carry_over(GHashTable *from, GHashTable *to, int64_t id, size_t bytes)
{
    void *record = NULL;
    if (!g_hash_table_steal_extended(from, GSIZE_TO_POINTER(id), NULL, &record)) {
        record = g_malloc0(bytes);
    }
    g_hash_table_insert(to, GSIZE_TO_POINTER(id), record);
    return record;
}

PoolHistory *pool_history_create(void)
{
    PoolHistory *history = g_new(PoolHistory, 1);
    *history = (PoolHistory){.pools = records_create(), .workers = records_create()};
    return history;
}

void pool_history_destroy(PoolHistory *history)
{
    g_hash_table_unref(history->pools);
    g_hash_table_unref(history->workers);
    g_free(history);
}

bool pool_history_lacks_label(const PoolHistory *history, int64_t after_ns)
{
    return history->unlabelled_ns >= after_ns;
}

static const char *awaited_words(const struct look_thread *raw)
{
    const struct object *blocker = object_get(raw->object, "parkBlocker");
    const enum object_kind kind = blocker != NULL ? blocker->kind : OBJECT_PLAIN;
    if ((raw->state & STATE_BLOCKED) != 0 || kind == OBJECT_LOCK) {
        return "a lock";
    }
    if (kind == OBJECT_LATCH || kind == OBJECT_SEMAPHORE) {
        return kind == OBJECT_LATCH ? "a latch" : "a permit";
    }
    return kind >= OBJECT_FUTURE_TASK && kind < OBJECT_LOCK ? "a future" : "a signal";
}

static lg_wait_info describe_wait(const Reading *reading, const struct seen_thread *seen)
{
    lg_wait_info wait = report_wait(reading, seen);
    if ((seen->raw->state & STATE_SLEEPING) != 0) {
        wait.need = LG_NEED_TIME;
        wait.timed = false;
    } else if (wait.need == LG_NEED_NOTHING || seen->wait.is_for_lock) {
        wait.need = LG_NEED_PROMISE;
        wait.target = (lg_task_info){0};
        g_strlcpy(wait.target.label, awaited_words(seen->raw), sizeof wait.target.label);
    }
    return wait;
}

static void follow_task(const struct step *step, const struct seen_thread *seen,
                        struct worker_record *record, lg_worker_stats *stats)
{
    const struct look_thread *raw = seen->raw;
    const int64_t now_ns = step->reading->look->taken_ns;
    bool is_same_task = raw->worker != NULL ? record->completed == (int64_t)stats->completed
                                            : raw->still_since_ns < now_ns;
    if (record->task_since_ns == 0 || !is_same_task) {
        *record = (struct worker_record){.task_since_ns = now_ns};
    }
    if (raw->frames != NULL) {
        record->task = label_thread(step->reading->dump, seen->thread);
        record->has_label = true;
    }
    stats->task = record->task;
    stats->task_ns = now_ns - record->task_since_ns;
    if (!record->has_label) {
        step->history->unlabelled_ns = MAX(step->history->unlabelled_ns, stats->task_ns);
    }
    stats->state = (raw->state & STATE_RUNNABLE) != 0 ? LG_WORKER_RUNNING : LG_WORKER_WAITING;
    if (stats->state == LG_WORKER_WAITING) {
        /* A deep look said more about this same wait than a shallow one can. */
        if (record->waiting_since_ns != raw->still_since_ns || step->reading->look->is_deep) {
            record->wait = describe_wait(step->reading, seen);
            record->waiting_since_ns = raw->still_since_ns;
        }
        stats->wait = record->wait;
        stats->wait_ns = now_ns - raw->still_since_ns;
    }
}

static lg_worker_stats add_worker(const struct step *step, const struct look_thread *raw,
                                  struct pool_record *pool)
{
    struct worker_record *record =
        carry_over(step->workers_before, step->history->workers, raw->id, sizeof *record);
    const int64_t cpu_ns = MAX(raw->cpu_after_ns, record->cpu_ns);
    pool->cpu_ns += MIN(cpu_ns - record->cpu_ns, INT64_MAX - pool->cpu_ns);
    lg_worker_stats stats = {.completed = (uint64_t)object_number(raw->worker, "completedTasks")};
    g_free(thread_name_stem(raw->name, &stats.thread));
    if (worker_is_idle(raw)) {
        record->task_since_ns = 0;
    } else {
        follow_task(step, reading_thread(step->reading, raw), record, &stats);
    }
    record->cpu_ns = cpu_ns;
    record->completed = (int64_t)stats.completed;
    return stats;
}

static lg_pool_stats own_figures(const struct executor *executor)
{
    const struct jvm_sizes *sizes = &executor->sizes;
    int32_t bound = sizes->queue == JVM_NOT_KEPT ? LG_UNLIMITED : (int32_t)sizes->queue;
    return (lg_pool_stats){
        .sizes = {sizes->core_threads, sizes->max_threads, bound == 0 ? LG_HAND_OFF : bound, 0},
        .on_wait = executor->kind == JVM_FORK_JOIN ? LG_ON_WAIT_HELP : LG_ON_WAIT_BLOCK,
        .threads = (int32_t)executor->workers->len,
        .ready = (size_t)MAX(sizes->queued - executor->delayed, 0),
        .delayed = (size_t)executor->delayed,
        .shutdown = executor->is_shut_down,
        .terminated = executor->is_terminated,
    };
}

/* A worker that retires during a look may be counted twice or not at all. While workers come and
 * go, the lower of two looks is taken, and the count never falls. */
static uint64_t count_completed(const struct executor *executor, struct pool_record *record)
{
    const uint64_t seen = (uint64_t)MAX(executor->completed, 0);
    const int64_t of_retired = object_number(executor->object, "completedTaskCount");
    const bool is_steady = of_retired == record->completed_by_retired &&
                           executor->workers->len == (unsigned)executor->threads;
    const bool is_first = record->peak_threads == 0;
    record->completed =
        MAX(record->completed, is_steady || is_first ? seen : MIN(seen, record->last_seen));
    record->last_seen = seen;
    record->completed_by_retired = of_retired;
    return record->completed;
}

static void add_past(const struct step *step, const struct executor *executor,
                     struct pool_record *record, lg_pool_snapshot *pool)
{
    lg_pool_stats *stats = &pool->stats;
    const int64_t now_ns = step->reading->look->taken_ns;
    stats->completed = count_completed(executor, record);
    stats->peak_threads = record->peak_threads = MAX(record->peak_threads, executor->peak_threads);
    /* Where tasks are not counted, only a pool that uses no processor time surely starts none. */
    uint64_t started = executor->completed != JVM_NOT_KEPT
                           ? stats->completed + (uint64_t)stats->active
                           : (uint64_t)record->cpu_ns;
    if (stats->ready == 0 || started != record->started || record->quiet_since_ns == 0) {
        record->quiet_since_ns = stats->ready > 0 ? now_ns : 0;
    }
    record->started = started;
    stats->oldest_queued_ns = stats->ready > 0 ? now_ns - record->quiet_since_ns : 0;
    stats->deadlocks = record->deadlocks += pool->is_frozen && !record->is_frozen;
    record->is_frozen = pool->is_frozen;
    stats->id = record->id;
    memcpy(stats->name, record->name, sizeof stats->name);
}

/* Leaves out a pool that has never been seen with a thread, and one that was shown as terminated.
 */
static void add_pool(const struct step *step, const struct executor *executor,
                     ForeignSnapshot *snapshot)
{
    struct pool_record *record =
        carry_over(step->pools_before, step->history->pools, executor->object->id, sizeof *record);
    if (record->id == 0 && executor->workers->len > 0) {
        uint32_t number = 0;
        const struct look_thread *first = executor->workers->pdata[0];
        g_autofree char *name = thread_name_stem(first->name, &number);
        g_strlcpy(record->name, name, sizeof record->name);
        record->id = ++step->history->last_id;
    }
    if (record->id == 0 || record->is_gone) {
        return;
    }
    record->is_gone = executor->is_terminated;
    const size_t index = snapshot->snapshot.pool_count++;
    lg_pool_snapshot *pool = &snapshot->snapshot.pools[index];
    pool->stats = own_figures(executor);
    pool->workers = g_new(lg_worker_stats, executor->workers->len);
    for (unsigned i = 0; i < executor->workers->len; i++) {
        const struct look_thread *raw = executor->workers->pdata[i];
        pool->workers[i] = add_worker(step, raw, record);
        pool->stats.active += pool->workers[i].state != LG_WORKER_IDLE;
        pool->stats.waiting += pool->workers[i].state == LG_WORKER_WAITING;
        pool->is_frozen |= g_hash_table_contains(step->frozen, GSIZE_TO_POINTER(raw->id));
    }
    add_past(step, executor, record, pool);
    snapshot->pools[index] =
        (struct foreign_pool){executor->completed != JVM_NOT_KEPT,
                              executor->sizes.queued != JVM_NOT_KEPT, record->cpu_ns};
}

ForeignSnapshot *pool_history_add(PoolHistory *history, const Reading *reading, GHashTable *frozen,
                                  int pid)
{
    g_autoptr(GHashTable) pools_before = history->pools;
    g_autoptr(GHashTable) workers_before = history->workers;
    *history = (PoolHistory){records_create(), records_create(), history->last_id, 0};
    const struct step step = {history, reading, frozen, pools_before, workers_before};
    ForeignSnapshot *snapshot = foreign_snapshot_create(pid, reading->executors->len);
    snapshot->snapshot.pool_count = 0;
    for (unsigned i = 0; i < reading->executors->len; i++) {
        add_pool(&step, reading->executors->pdata[i], snapshot);
    }
    return snapshot;
}
