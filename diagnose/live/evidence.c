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

static char *describe(const Reading *reading, const struct seen_thread *seen,
                      const char *connections)
{
    const struct thread *thread = seen->thread;
    if (thread->outlook == OUTLOOK_STALLED) {
        return about_stall(seen);
    }
    if (thread->outlook != OUTLOOK_IN_DOUBT) {
        return NULL;
    }
    return thread->activity == JVM_ON_CONNECTION ? g_strdup(connections)
                                                 : about_doubt(reading, seen);
}

void evidence_note(Reading *reading)
{
    g_autofree char *connections = about_connections(reading);
    for (unsigned i = 0; i < reading->look->threads->len; i++) {
        const struct seen_thread *seen = &reading->threads[i];
        g_autofree char *text = describe(reading, seen, connections);
        bool is_serial = seen->wait.on_pool != NULL && seen->wait.on_pool->kind == JVM_NO_POOL;
        seen->thread->evidence = text != NULL ? dump_intern(reading->dump, span_of(text)) : NULL;
        seen->thread->fault = is_serial && seen->thread->outlook == OUTLOOK_STALLED
                                  ? JVM_FAULT_SERIAL
                                  : JVM_FAULT_UNNAMED;
    }
    dead_ends_find(reading);
    initializers_judge(reading->dump);
}
