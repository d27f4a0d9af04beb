/* Finds each thread's pool, and reads the pool's fields as its own getters would. */
#include "executors.h"

#include <lifeguard/status.h>
#include <string.h>

#define MAX_WRAPPERS 8

/* ThreadPoolExecutor.ctl: the run state above a count of workers. */
#define COUNT_BITS 29
#define STATE_TERMINATED 3

static int32_t clamp(int64_t number)
{
    return (int32_t)CLAMP(number, 0, LG_UNLIMITED);
}

static void read_queue(struct executor *executor, const Look *look, const char *field)
{
    const struct object *queue = executor->queue = object_get(executor->object, field);
    struct jvm_sizes *sizes = &executor->sizes;
    if (!object_is(queue, OBJECT_QUEUE)) {
        sizes->queue = sizes->queued = object_is(queue, OBJECT_HAND_OFF_QUEUE) ? 0 : JVM_NOT_KEPT;
        return;
    }
    executor->is_cut = queue_add_tasks(look, queue, executor->tasks);
    const char *count = object_has(queue, "count")   ? "count"
                        : object_has(queue, "_size") ? "_size"
                                                     : "size";
    int64_t listed = look->is_deep ? (int64_t)executor->tasks->len : JVM_NOT_KEPT;
    executor->counts_by_listing = !object_has(queue, count);
    sizes->queued = object_has(queue, count) ? clamp(object_number(queue, count)) : listed;
    int64_t bound = MAX(object_number(queue, "capacity"), object_number(queue, "_maxCapacity"));
    bound = MAX(bound, object_number(object_get(queue, "items"), "length"));
    sizes->queue = bound > 0 ? clamp(bound) : LG_UNLIMITED;
}

static const char *policy_name(const struct object *handler)
{
    static const char *const names[][2] = {
        {"ThreadPoolExecutor$AbortPolicy", "abort"},
        {"ThreadPoolExecutor$RejectPolicy", "abort"},
        {"ThreadPoolExecutor$CallerRunsPolicy", "caller-runs"},
        {"ThreadPoolExecutor$DiscardPolicy", "discard"},
        {"ThreadPoolExecutor$DiscardOldestPolicy", "discard-oldest"},
    };
    for (size_t i = 0; handler != NULL && i < G_N_ELEMENTS(names); i++) {
        if (g_str_has_suffix(handler->class_name, names[i][0])) {
            return names[i][1];
        }
    }
    return NULL;
}

/* The queue is a heap, so the tasks that a shallow look leaves out are the later ones. */
static void count_delayed(struct executor *executor, const Look *look)
{
    int64_t due = 0;
    for (unsigned i = 0; i < executor->tasks->len; i++) {
        due += object_number(executor->tasks->pdata[i], "time") <= look->jvm_now_ns;
    }
    executor->delayed = MAX(executor->sizes.queued - due, 0);
}

static void read_thread_pool_executor(struct executor *executor, const Look *look)
{
    const struct object *pool = executor->object;
    struct jvm_sizes *sizes = &executor->sizes;
    const int64_t control = object_number(pool, "ctl");
    executor->threads = (int32_t)(control & ((1 << COUNT_BITS) - 1));
    executor->is_shut_down = control >= 0;
    executor->is_terminated = control >= (int64_t)STATE_TERMINATED << COUNT_BITS;
    executor->peak_threads = clamp(object_number(pool, "largestPoolSize"));
    uint64_t completed = (uint64_t)object_number(pool, "completedTaskCount");
    for (unsigned i = 0; i < executor->workers->len; i++) {
        const struct look_thread *worker = executor->workers->pdata[i];
        completed += (uint64_t)object_number(worker->worker, "completedTasks");
    }
    executor->completed = (int64_t)(completed & INT64_MAX);
    sizes->core_threads = clamp(object_number(pool, "corePoolSize"));
    sizes->max_threads = clamp(object_number(pool, "maximumPoolSize"));
    sizes->when_full = policy_name(object_get(pool, "handler"));
    read_queue(executor, look, "workQueue");
    if (executor->kind == JVM_SCHEDULED) {
        count_delayed(executor, look);
    }
    const bool is_under_max = executor->threads < sizes->max_threads;
    executor->adds_thread =
        executor->threads < sizes->core_threads || (executor->kind == JVM_TOMCAT && is_under_max);
    executor->could_grow = is_under_max && sizes->queue != LG_UNLIMITED;
}

static void read_jetty_pool(struct executor *executor, const Look *look)
{
    const struct object *pool = executor->object;
    /* The upper half counts threads, and is negative once the pool has stopped. */
    const int64_t counts = object_number(pool, "_counts");
    executor->threads = object_has(pool, "_counts") && counts >= 0
                            ? clamp(counts >> 32)
                            : (int32_t)executor->workers->len;
    executor->is_shut_down = counts < 0;
    executor->is_terminated = counts < 0 && executor->threads == 0;
    executor->sizes.core_threads = clamp(object_number(pool, "_minThreads"));
    executor->sizes.max_threads = clamp(object_number(pool, "_maxThreads"));
    executor->sizes.when_full = "abort";
    executor->adds_thread = executor->threads < executor->sizes.max_threads;
    read_queue(executor, look, "_jobs");
}

/* Where each JDK keeps a ForkJoinPool's state. The first row whose mark the pool has applies. */
static const struct fork_join_layout {
    const char *mark;
    const char *parallelism;
    const char *spares; /* how many threads it may add for those that block */
    int spares_shift;
    const char *state;
    int64_t shut_down;
    int64_t terminated;
} fork_join_layouts[] = {
    {"workQueues", "mode", "bounds", 16, "mode", 1 << 18, 1 << 19}, /* JDK 11 */
    {"mode", "mode", "bounds", 16, "mode", 1 << 24, 1 << 25},       /* JDK 17 */
    {"bounds", "parallelism", "bounds", 16, "runState", 1, 2},      /* JDK 21 */
    {NULL, "parallelism", "config", 32, "runState", 2, 8},          /* JDK 25 */
};

static void read_fork_join_queues(struct executor *executor)
{
    g_autoptr(GPtrArray) queues = g_ptr_array_new();
    object_add_elements(object_get(executor->object, "queues"), queues);
    object_add_elements(object_get(executor->object, "workQueues"), queues);
    for (unsigned i = 0; i < queues->len; i++) {
        const struct object *queue = queues->pdata[i];
        /* The indexes wrap around. */
        uint32_t held =
            (uint32_t)object_number(queue, "top") - (uint32_t)object_number(queue, "base");
        executor->sizes.queued += held <= INT32_MAX ? held : 0;
        executor->is_cut |= queue_add_array(object_get(queue, "array"), executor->tasks);
    }
}

static void read_fork_join_pool(struct executor *executor)
{
    const struct object *pool = executor->object;
    const struct fork_join_layout *layout = fork_join_layouts;
    while (layout->mark != NULL && !object_has(pool, layout->mark)) {
        layout++;
    }
    const int32_t parallelism = (uint16_t)object_number(pool, layout->parallelism);
    const int32_t spares = (int16_t)(object_number(pool, layout->spares) >> layout->spares_shift);
    /* Up to JDK 17 the count starts at minus the parallelism. */
    executor->threads = clamp((int16_t)(object_number(pool, "ctl") >> 32) +
                              (object_has(pool, "mode") ? parallelism : 0));
    executor->is_shut_down = (object_number(pool, layout->state) & layout->shut_down) != 0;
    executor->is_terminated = (object_number(pool, layout->state) & layout->terminated) != 0;
    executor->sizes = (struct jvm_sizes){parallelism, clamp(parallelism + MAX(spares, 0)),
                                         LG_UNLIMITED, 0, "abort"};
    executor->adds_thread = executor->threads < parallelism;
    read_fork_join_queues(executor);
}

static void read_figures(struct executor *executor, const Look *look)
{
    executor->completed = JVM_NOT_KEPT;
    if (executor->kind == JVM_FORK_JOIN) {
        read_fork_join_pool(executor);
    } else if (executor->kind == JVM_JETTY) {
        read_jetty_pool(executor, look);
    } else {
        read_thread_pool_executor(executor, look);
    }
    executor->peak_threads = MAX(executor->peak_threads, executor->threads);
}

static enum jvm_pool_kind pool_kind(const struct object *object)
{
    static const struct {
        enum object_kind object;
        enum jvm_pool_kind pool;
    } kinds[] = {
        {OBJECT_EXECUTOR, JVM_EXECUTOR},        {OBJECT_SCHEDULED_EXECUTOR, JVM_SCHEDULED},
        {OBJECT_TOMCAT_EXECUTOR, JVM_TOMCAT},   {OBJECT_JETTY_POOL, JVM_JETTY},
        {OBJECT_FORK_JOIN_POOL, JVM_FORK_JOIN},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (object->kind == kinds[i].object) {
            return kinds[i].pool;
        }
    }
    return JVM_NO_POOL;
}

/* Jetty's threads share one runner, which a thread factory may have wrapped. */
static const struct object *jetty_pool_of(const struct object *task, int depth)
{
    if (object_is(task, OBJECT_JETTY_RUNNER)) {
        return object_get(task, "this$0");
    }
    bool leads_on = object_is(task, depth == 0 ? OBJECT_THREAD : OBJECT_TASK);
    for (size_t i = 0; leads_on && depth < MAX_WRAPPERS && i < task->field_count; i++) {
        const struct field *field = &task->fields[i];
        bool is_run =
            field->kind == FIELD_REFERENCE || g_str_equal(field->name, "java.lang.Runnable");
        const struct object *pool = is_run ? jetty_pool_of(field->object, depth + 1) : NULL;
        if (pool != NULL) {
            return pool;
        }
    }
    return NULL;
}

static void assign_workers(const Look *look, GHashTable *by_object)
{
    for (unsigned i = 0; i < look->objects->len; i++) {
        const struct object *worker = look->objects->pdata[i];
        const struct object *thread =
            worker->kind == OBJECT_WORKER ? object_get(worker, "thread") : NULL;
        if (thread != NULL && thread->thread != NULL) {
            thread->thread->worker = worker;
        }
    }
    for (unsigned i = 0; i < look->threads->len; i++) {
        struct look_thread *thread = look->threads->pdata[i];
        const struct object *pool = object_get(thread->worker, "this$0");
        pool = pool != NULL ? pool : object_get(thread->object, "pool");
        pool = pool != NULL ? pool : jetty_pool_of(thread->object, 0);
        thread->executor = g_hash_table_lookup(by_object, pool);
        if (thread->executor != NULL) {
            g_ptr_array_add(thread->executor->workers, thread);
        }
    }
}

char *thread_name_stem(const char *name, uint32_t *number)
{
    size_t end = strlen(name);
    while (end > 0 && g_ascii_isdigit(name[end - 1])) {
        end--;
    }
    *number = (uint32_t)g_ascii_strtoull(name + end, NULL, 10);
    while (end > 0 && strchr("-_#. ", name[end - 1]) != NULL) {
        end--;
    }
    return end > 0 ? g_strndup(name, end) : g_strdup("thread");
}

static void name_executor(struct executor *executor, GHashTable *taken)
{
    uint32_t number = 0;
    const struct look_thread *first =
        executor->workers->len > 0 ? executor->workers->pdata[0] : NULL;
    g_autofree char *stem = thread_name_stem(first != NULL ? first->name : "pool", &number);
    unsigned copies = GPOINTER_TO_UINT(g_hash_table_lookup(taken, stem)) + 1;
    executor->name = copies == 1 ? g_strdup(stem) : g_strdup_printf("%s#%u", stem, copies);
    g_hash_table_insert(taken, g_steal_pointer(&stem), GUINT_TO_POINTER(copies));
}

struct executor *executor_create(const struct object *object, enum jvm_pool_kind kind)
{
    struct executor *executor = g_new(struct executor, 1);
    *executor = (struct executor){
        .object = object, .kind = kind, .workers = g_ptr_array_new(), .tasks = g_ptr_array_new()};
    return executor;
}

void executor_free(void *data)
{
    struct executor *executor = data;
    g_free(executor->name);
    g_ptr_array_unref(executor->workers);
    g_ptr_array_unref(executor->tasks);
    g_free(executor);
}

static int by_id(const void *a, const void *b)
{
    int64_t first = (*(struct executor *const *)a)->object->id;
    int64_t second = (*(struct executor *const *)b)->object->id;
    return (first > second) - (first < second);
}

GPtrArray *executors_find(const Look *look)
{
    GPtrArray *executors = g_ptr_array_new_with_free_func(executor_free);
    g_autoptr(GHashTable) by_object = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < look->objects->len; i++) {
        struct object *object = look->objects->pdata[i];
        if (pool_kind(object) != JVM_NO_POOL) {
            struct executor *executor = executor_create(object, pool_kind(object));
            g_ptr_array_add(executors, executor);
            g_hash_table_insert(by_object, object, executor);
        }
    }
    g_ptr_array_sort(executors, by_id);
    assign_workers(look, by_object);
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < executors->len; i++) {
        read_figures(executors->pdata[i], look);
        name_executor(executors->pdata[i], taken);
    }
    return executors;
}

bool executor_has_idle_worker(const struct executor *executor)
{
    for (unsigned i = 0; i < executor->workers->len; i++) {
        if (worker_is_idle(executor->workers->pdata[i])) {
            return true;
        }
    }
    return false;
}

bool worker_is_idle(const struct look_thread *worker)
{
    /* A Worker is a lock, which its thread holds while it runs a task. */
    if (worker->worker != NULL) {
        return object_number(worker->worker, "state") <= 0;
    }
    const struct executor *executor = worker->executor;
    const struct object *blocker = object_get(worker->object, "parkBlocker");
    return blocker != NULL &&
           (blocker == executor->object || blocker == object_get(executor->queue, "_notEmpty"));
}
