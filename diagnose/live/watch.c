/* Watches a JVM by looks that read only counters and pause nothing. It digs for a proof when the
 * set of threads that stand still in a wait has changed, and keeps the time spent on that small. */
#include "history.h"
#include "session.h"

#define LABEL_AFTER_NS LG_SECONDS(5)
/* A queue that has not changed for this long is not about to fill. */
#define SETTLED_NS LG_MS(300)
/* The rest after a dig, as a multiple of what it took. */
#define REST_FACTOR 200
#define URGENT_REST_FACTOR 10
#define MAX_URGENT_REST_NS LG_MS(500)

struct jvm_watch {
    LiveJvm *jvm;
    bool names_every_task;
    Reading *latest;
    PoolHistory *history;

    uint64_t dug_waits; /* a hash of the waits that stood still at the last dig */
    int64_t dug_ns;
    int64_t dig_cost_ns;
    lg_deadlock *report;
    GHashTable *frozen; /* the ids of its threads */
};

JvmWatch *jvm_watch_create(LiveJvm *jvm, bool names_every_task)
{
    JvmWatch *watch = g_new(JvmWatch, 1);
    *watch = (JvmWatch){.jvm = jvm,
                        .names_every_task = names_every_task,
                        .history = pool_history_create(),
                        .frozen = g_hash_table_new(NULL, NULL)};
    return watch;
}

void jvm_watch_destroy(JvmWatch *watch)
{
    reading_free(watch->latest);
    pool_history_destroy(watch->history);
    g_hash_table_unref(watch->frozen);
    g_free(watch->report);
    g_free(watch);
}

static bool has_stood_still(const Look *look, const struct look_thread *thread)
{
    return thread != NULL && thread->still_since_ns < look->taken_ns;
}

static bool could_be_frozen(const Look *look, const struct look_thread *thread)
{
    const struct object *blocker = object_get(thread->object, "parkBlocker");
    bool is_on_known =
        blocker != NULL && blocker->kind >= OBJECT_FUTURE_TASK && blocker->kind <= OBJECT_LOCK;
    bool is_in_task = thread->executor != NULL && !worker_is_idle(thread);
    return has_stood_still(look, thread) &&
           ((thread->state & STATE_BLOCKED) != 0 ||
            ((thread->state & STATE_UNTIMED) != 0 && (is_on_known || is_in_task)));
}

/* 0 if there are none. */
static uint64_t hash_still_waits(const Look *look)
{
    uint64_t hash = 0;
    for (unsigned i = 0; i < look->threads->len; i++) {
        const struct look_thread *thread = look->threads->pdata[i];
        if (could_be_frozen(look, thread)) {
            hash = hash * 1000003 + (uint64_t)thread->id + (uint64_t)thread->still_since_ns;
        }
    }
    return hash;
}

static bool has_motionless_pool(const Reading *reading)
{
    for (unsigned i = 0; i < reading->executors->len; i++) {
        const struct executor *pool = reading->executors->pdata[i];
        unsigned still = 0;
        for (unsigned k = 0; k < pool->workers->len; k++) {
            still += could_be_frozen(reading->look, pool->workers->pdata[k]);
        }
        if (still > 0 && still == pool->workers->len && pool->sizes.queued != 0) {
            return true;
        }
    }
    return false;
}

static bool has_rested(const JvmWatch *watch, const Reading *reading)
{
    int64_t rest_ns = has_motionless_pool(reading)
                          ? MIN(watch->dig_cost_ns * URGENT_REST_FACTOR, MAX_URGENT_REST_NS)
                          : watch->dig_cost_ns * REST_FACTOR;
    return reading->look->taken_ns - watch->dug_ns >= rest_ns;
}

static void forget_freeze(JvmWatch *watch)
{
    g_clear_pointer(&watch->report, g_free);
    g_hash_table_remove_all(watch->frozen);
}

/* Something from outside, such as an interrupt, may end a freeze. */
static void check_freeze(JvmWatch *watch, const Look *look)
{
    GHashTableIter ids;
    void *id = NULL;
    for (g_hash_table_iter_init(&ids, watch->frozen); g_hash_table_iter_next(&ids, &id, NULL);) {
        if (!has_stood_still(look, look_thread(look, (int64_t)GPOINTER_TO_SIZE(id)))) {
            forget_freeze(watch);
            watch->dig_cost_ns = 0;
            return;
        }
    }
}

static Reading *dig(JvmWatch *watch, const Reading *shallow, GError **error)
{
    Reading *deep = inspect_for_proof(watch->jvm, shallow->look, error);
    if (deep == NULL) {
        return NULL;
    }
    watch->dug_ns = deep->look->taken_ns;
    watch->dig_cost_ns = deep->look->taken_ns - shallow->look->taken_ns;
    forget_freeze(watch);
    const Look *before = watch->latest->look;
    if (inspect_may_outgrow(deep, watch->dug_ns - before->taken_ns >= SETTLED_NS ? before : NULL)) {
        return deep;
    }
    watch->dug_waits = hash_still_waits(shallow->look);
    watch->report = deep->frozen > 0 ? report_create(deep) : NULL;
    for (unsigned i = 0; i < deep->look->threads->len; i++) {
        if (deep->threads[i].thread->outlook == OUTLOOK_FROZEN) {
            g_hash_table_add(watch->frozen, GSIZE_TO_POINTER(deep->threads[i].raw->id));
        }
    }
    return deep;
}

static Reading *read_counters(JvmWatch *watch, GError **error)
{
    bool wants_stacks =
        watch->names_every_task || pool_history_lacks_label(watch->history, LABEL_AFTER_NS);
    Look *look = session_look(watch->jvm, wants_stacks ? LOOK_STACKS : 0,
                              watch->latest != NULL ? watch->latest->look : NULL, error);
    return look != NULL ? reading_create(look, NULL, "") : NULL;
}

ForeignSnapshot *jvm_watch_step(JvmWatch *watch, GError **error)
{
    /* It takes two looks to see what stands still, and the first answer must know of a freeze. */
    if (watch->latest == NULL && (watch->latest = read_counters(watch, error)) == NULL) {
        return NULL;
    }
    Reading *reading = read_counters(watch, error);
    if (reading == NULL) {
        return NULL;
    }
    check_freeze(watch, reading->look);
    uint64_t waits = hash_still_waits(reading->look);
    if (waits != 0 && waits != watch->dug_waits && has_rested(watch, reading)) {
        g_autoptr(Reading) shallow = reading;
        reading = dig(watch, shallow, error);
    }
    if (reading == NULL) {
        return NULL;
    }
    reading_free(watch->latest);
    watch->latest = reading;
    ForeignSnapshot *snapshot =
        pool_history_add(watch->history, reading, watch->frozen, session_process(watch->jvm)->pid);
    snapshot->snapshot.deadlock = g_memdup2(watch->report, sizeof *watch->report);
    return snapshot;
}
