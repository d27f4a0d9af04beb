/* What was seen of the waits that cannot be proved stuck, in words. */
#include "analysis/analysis.h"
#include "base/words.h"
#include "reading.h"

#include <inttypes.h>

struct connections {
    unsigned waiting_holders;
    unsigned held; /* by those, where the pool's classes are known */
    int64_t size;
};

static struct connections count_connections(const Reading *reading)
{
    struct connections count = {0};
    g_autoptr(GHashTable) entries = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < reading->look->threads->len; i++) {
        const struct look_thread *raw = reading->threads[i].raw;
        if (reading->threads[i].thread->activity != JVM_ON_CONNECTION ||
            !thread_has_connection(reading->look, raw)) {
            continue;
        }
        count.waiting_holders++;
        for (unsigned k = 0; k < raw->locals->len; k++) {
            int64_t id = g_array_index(raw->locals, struct local, k).id;
            struct object *entry = object_get(look_object(reading->look, id), "poolEntry");
            const struct object *config = object_get(object_get(entry, "hikariPool"), "config");
            count.held += entry != NULL && g_hash_table_add(entries, entry);
            count.size = MAX(count.size, object_number(config, "maxPoolSize"));
        }
    }
    return count;
}

static char *about_connections(const Reading *reading)
{
    const struct connections count = count_connections(reading);
    if (count.held > 0 && count.held == count.size) {
        return g_strdup_printf("All %u connections are on the stacks of threads that wait for "
                               "another.",
                               count.held);
    }
    if (count.waiting_holders > 0) {
        return g_strdup_printf("Of the threads that wait for a connection, %u already have one on "
                               "their stack.",
                               count.waiting_holders);
    }
    return g_strdup("No thread that can move has a connection on its stack.");
}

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

static char *about_stall(const struct seen_thread *seen)
{
    const char *way_out = "Only a time limit or a cancellation can end this.";
    if (seen->wait.is_polled && seen->wait.on_pool != NULL) {
        return g_strdup_printf(
            "\"%s\" seems to poll a future. Its task is queued in %s, all of whose "
            "threads are stuck too.",
            seen->raw->name, seen->wait.on_pool->name);
    }
    if (seen->wait.on_pool != NULL && seen->wait.on_pool->kind == JVM_NO_POOL) {
        return g_strdup_printf("\"%s\" waits for a task that is queued in a %s. Every thread that "
                               "was seen to serve that queue is stuck too.",
                               seen->raw->name, seen->wait.on_pool->name);
    }
    if (seen->wait.on_thread != NULL) {
        return g_strdup_printf("\"%s\" waits for \"%s\", which is stuck too. %s", seen->raw->name,
                               seen->wait.on_thread->name, way_out);
    }
    return g_strdup_printf("\"%s\" waits for pool %s, all of whose threads are stuck too. %s",
                           seen->raw->name,
                           seen->wait.on_pool != NULL ? seen->wait.on_pool->name : "?", way_out);
}

static const char *awaited_word(const struct object *object)
{
    return object_is(object, OBJECT_LATCH)  ? "latch"
           : object_is(object, OBJECT_FLAG) ? "flag"
                                            : "future";
}

static char *about_doubt(const Reading *reading, const struct seen_thread *seen)
{
    const struct object *object = seen->wait.object;
    const GPtrArray *pools = place_of(reading->places, object)->held_in;
    if (object_is(object, OBJECT_SEMAPHORE)) {
        int64_t left = object_number(object, "state");
        return g_strdup_printf("The semaphore has %" PRId64 " permit%s left, and no thread that "
                               "can move is in the code that waits for it.",
                               left, plural((uint64_t)left));
    }
    if (pools != NULL && !seen->thread->is_wait_followed) {
        return g_strdup_printf("Tasks that refer to the awaited %s are queued in %s, all of whose "
                               "threads wait.",
                               awaited_word(object), ((struct executor *)pools->pdata[0])->name);
    }
    const struct executor *own = seen->raw->executor;
    if (seen->wait.is_polled && object == NULL) {
        return g_strdup_printf("\"%s\" polls in %s for what only another thread can do, and no "
                               "thread is at work.",
                               seen->raw->name, seen->raw->poll_frame);
    }
    if (own != NULL && own->sizes.queued > own->delayed) {
        return g_strdup_printf("Behind them, the pool has %" PRId64 " in its queue.",
                               own->sizes.queued - own->delayed);
    }
    return NULL;
}

static const struct executor *pool_ended_by(const Reading *reading, const struct object *condition)
{
    for (unsigned i = 0; i < reading->executors->len; i++) {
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
    const struct object *blocker = object_get(seen->raw->object, "parkBlocker");
    const struct executor *pool = blocker != NULL ? pool_ended_by(reading, blocker) : NULL;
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

/* A task that a pool dropped, and a lock whose owner died with it, leave no pool full. */
static char *about_loss(const Reading *reading, const struct seen_thread *seen,
                        bool may_be_consumed)
{
    const struct object *object = seen->wait.object;
    if (seen->wait.is_polled && seen->raw->poll == POLLS_LOCK) {
        return g_strdup_printf("\"%s\" keeps trying a lock, and no thread is at work that would "
                               "release it.",
                               seen->raw->name);
    }
    if (seen->thread->is_wait_followed || seen->thread->is_timed) {
        return NULL;
    }
    if (seen->raw->is_abandoned) {
        return g_strdup_printf("Nothing else in the JVM can reach the %s that \"%s\" waits for. A "
                               "task may have thrown before it ended the wait.",
                               seen->thread->activity == JVM_ON_INPUT   ? "queue"
                               : seen->thread->activity == JVM_ON_LATCH ? "latch"
                                                                        : "future",
                               seen->raw->name);
    }
    if (seen->thread->activity == JVM_ON_FULL_QUEUE && !may_be_consumed) {
        return g_strdup_printf("\"%s\" waits for room in a queue, and no thread is at work that "
                               "would empty it. Its consumer may have died.",
                               seen->raw->name);
    }
    const struct object *owner = object_get(object, "exclusiveOwnerThread");
    if (owner != NULL && owner->thread == NULL &&
        !g_str_has_suffix(owner->class_name, "VirtualThread")) {
        return g_strdup_printf("The lock's owner, \"%s\", has ended.",
                               object_text(owner, "name") != NULL ? object_text(owner, "name")
                                                                  : "");
    }
    if (object_is(object, OBJECT_FUTURE_TASK) && has_pool_that_drops(reading)) {
        return g_strdup("The awaited task is in no queue and on no thread, and a pool here "
                        "discards tasks when it is full.");
    }
    if (object_is(object, OBJECT_FUTURE_TASK) && !reading->is_anyone_at_work &&
        seen->raw->executor != NULL && !place_of(reading->places, object)->has_timer) {
        return g_strdup("The awaited task is in no pool's queue and on no thread, and no thread is "
                        "at work. It may have been lost in a shutdownNow.");
    }
    return NULL;
}

void evidence_note(Reading *reading)
{
    g_autofree char *connections = about_connections(reading);
    const bool may_be_consumed = could_have_consumer(reading);
    for (unsigned i = 0; i < reading->look->threads->len; i++) {
        const struct seen_thread *seen = &reading->threads[i];
        struct thread *thread = seen->thread;
        g_autofree char *text = NULL;
        if (thread->outlook == OUTLOOK_STALLED) {
            text = about_stall(seen);
        } else if (thread->outlook == OUTLOOK_IN_DOUBT && thread->activity == JVM_ON_CONNECTION) {
            text = g_strdup(connections);
        } else if (thread->outlook == OUTLOOK_IN_DOUBT) {
            text = about_own_thread(reading, seen);
            text = text != NULL ? text : about_loss(reading, seen, may_be_consumed);
            thread->outlook = text != NULL ? OUTLOOK_STALLED : OUTLOOK_IN_DOUBT;
            text = text != NULL ? text : about_doubt(reading, seen);
        }
        thread->evidence = text != NULL ? dump_intern(reading->dump, span_of(text)) : NULL;
    }
    initializers_judge(reading->dump);
}
