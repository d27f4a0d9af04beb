/* Waits that cannot be followed and that leave no pool full, but that plainly lead nowhere. */
#include "reading.h"

static bool has_pool_that_drops(const Reading *reading)
{
    for (unsigned i = 0; i < reading->executors->len; i++) {
        const char *policy = ((struct executor *)reading->executors->pdata[i])->sizes.when_full;
        if (policy != NULL && g_str_has_prefix(policy, "discard")) {
            return true;
        }
    }
    return false;
}

static const struct executor *pool_awaited_by(const Reading *reading,
                                              const struct seen_thread *seen)
{
    const struct object *condition = object_get(seen->raw->object, "parkBlocker");
    for (unsigned i = 0; condition != NULL && i < reading->executors->len; i++) {
        const struct executor *pool = reading->executors->pdata[i];
        if (object_get(pool->object, "termination") == condition) {
            return pool;
        }
    }
    return NULL;
}

static bool has_worker_in_exit(const struct executor *pool)
{
    for (unsigned i = 0; i < pool->workers->len; i++) {
        if (thread_has_frame(pool->workers->pdata[i], "java.lang.Shutdown.exit(")) {
            return true;
        }
    }
    return false;
}

/* Waits that cannot be followed, but that are plainly for the waiter itself. */
static char *about_own_thread(const Reading *reading, const struct seen_thread *seen)
{
    const struct executor *pool = pool_awaited_by(reading, seen);
    if (pool != NULL && has_worker_in_exit(pool)) {
        return g_strdup_printf("\"%s\" waits for pool %s to end, one of whose tasks has called "
                               "System.exit and waits for the shutdown hooks.",
                               seen->raw->name, pool->name);
    }
    if (pool != NULL && pool == seen->raw->executor) {
        return g_strdup_printf("\"%s\" waits for its own pool to end, which needs its task to end "
                               "first.",
                               seen->raw->name);
    }
    /* A main thread may do so on purpose, to keep the program alive. */
    if (seen->wait.joins_itself && !seen->thread->is_timed &&
        !g_str_equal(seen->raw->name, "main")) {
        return g_strdup_printf("\"%s\" has called join on itself.", seen->raw->name);
    }
    const struct object *timer = place_of(reading->places, seen->wait.object)->timer_queue;
    if (timer != NULL && timer == object_get(seen->raw->object, "queue")) {
        return g_strdup_printf(
            "\"%s\" is the only thread of a Timer, in whose queue is a task that "
            "refers to what it waits for.",
            seen->raw->name);
    }
    return NULL;
}

/* Back-pressure is healthy, so anything at all that may yet take from a queue counts. */
static bool could_have_consumer(const Reading *reading)
{
    for (unsigned i = 0; i < reading->look->threads->len; i++) {
        const struct seen_thread *seen = &reading->threads[i];
        const struct thread *thread = seen->thread;
        bool awaits_outside = seen->raw->executor == NULL && thread->outlook == OUTLOOK_IN_DOUBT
                                  ? thread->is_timed
                                  : thread->outlook <= OUTLOOK_IN_DOUBT;
        bool reads_terminal = thread->activity == JVM_IN_IO && g_str_equal(thread->name, "main");
        bool has_timer = (seen->raw->executor != NULL && seen->raw->executor->delayed > 0) ||
                         (thread->is_timed && object_has(seen->raw->object, "queue"));
        if (has_timer || (thread->site != NULL && awaits_outside && !reads_terminal &&
                          thread->activity != JVM_IDLE && thread->activity != JVM_ON_FULL_QUEUE)) {
            return true;
        }
    }
    return false;
}

static char *about_lock(const Reading *reading, const struct seen_thread *seen)
{
    (void)reading;
    const struct object *owner = object_get(seen->wait.object, "exclusiveOwnerThread");
    if (owner != NULL && owner->thread == NULL &&
        (seen->wait.is_polled || !seen->thread->is_timed) &&
        !g_str_has_suffix(owner->class_name, "VirtualThread")) {
        const char *name = object_text(owner, "name");
        return g_strdup_printf("The lock's owner, \"%s\", has ended.", name != NULL ? name : "");
    }
    if (seen->wait.is_polled && seen->raw->poll == POLLS_LOCK && !seen->thread->is_wait_followed) {
        return g_strdup_printf("\"%s\" keeps trying a lock, and no thread is at work that would "
                               "release it.",
                               seen->raw->name);
    }
    return NULL;
}

static char *about_lost_task(const Reading *reading, const struct seen_thread *seen)
{
    const struct object *task = seen->wait.object;
    if (seen->thread->is_wait_followed || seen->thread->is_timed ||
        !object_is(task, OBJECT_FUTURE_TASK)) {
        return NULL;
    }
    if (has_pool_that_drops(reading)) {
        return g_strdup("The awaited task is in no queue and on no thread, and a pool here "
                        "discards tasks when it is full.");
    }
    if (!reading->is_anyone_at_work && seen->raw->executor != NULL &&
        !place_of(reading->places, task)->has_timer) {
        return g_strdup("The awaited task is in no pool's queue and on no thread, and no thread is "
                        "at work. It may have been lost in a shutdownNow.");
    }
    return NULL;
}

static char *about_abandoned(const Reading *reading, const struct seen_thread *seen)
{
    (void)reading;
    const enum jvm_activity activity = seen->thread->activity;
    const char *what = activity == JVM_ON_INPUT   ? "queue"
                       : activity == JVM_ON_LATCH ? "latch"
                                                  : "future";
    return seen->raw->is_abandoned
               ? g_strdup_printf("Nothing else in the JVM can reach the %s that \"%s\" waits for.",
                                 what, seen->raw->name)
               : NULL;
}

static char *about_full_queue(const Reading *reading, const struct seen_thread *seen)
{
    const struct thread *thread = seen->thread;
    if (thread->activity != JVM_ON_FULL_QUEUE || thread->is_timed || thread->is_wait_followed ||
        reading->could_have_consumer) {
        return NULL;
    }
    return g_strdup_printf("\"%s\" waits for room in a queue, and no thread is at work that would "
                           "empty it.",
                           seen->raw->name);
}

static char *about_standstill(const Reading *reading, const struct seen_thread *seen)
{
    if (!seen->is_stranded) {
        return NULL;
    }
    const struct executor *pool = pool_awaited_by(reading, seen);
    if (pool != NULL) {
        return g_strdup_printf("\"%s\" waits for pool %s to end, and no thread is left to shut it "
                               "down or end its tasks.",
                               seen->raw->name, pool->name);
    }
    return g_strdup_printf(
        "No thread is left to wake \"%s\": none is at work, in I/O or on a timer.",
        seen->raw->name);
}

/* The first that has something to say counts. */
static const struct {
    char *(*describe)(const Reading *reading, const struct seen_thread *seen);
    enum jvm_fault fault;
} dead_ends[] = {
    {about_own_thread, JVM_FAULT_SELF_WAIT},   {about_lock, JVM_FAULT_KEPT_LOCK},
    {about_lost_task, JVM_FAULT_LOST_TASK},    {about_abandoned, JVM_FAULT_ABANDONED},
    {about_full_queue, JVM_FAULT_NO_CONSUMER}, {about_standstill, JVM_FAULT_STANDSTILL},
};

void dead_ends_find(Reading *reading)
{
    reading->could_have_consumer = could_have_consumer(reading);
    for (unsigned i = 0; i < reading->look->threads->len; i++) {
        struct thread *thread = reading->threads[i].thread;
        for (size_t k = 0; k < G_N_ELEMENTS(dead_ends) && thread->outlook == OUTLOOK_IN_DOUBT;
             k++) {
            g_autofree char *text = dead_ends[k].describe(reading, &reading->threads[i]);
            if (text != NULL) {
                thread->outlook = OUTLOOK_STALLED;
                thread->fault = dead_ends[k].fault;
                thread->evidence = dump_intern(reading->dump, span_of(text));
            }
        }
    }
}
