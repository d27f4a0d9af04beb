/* Puts a look into the form of a thread dump, so that one analysis reads the stacks of both. */
#include "reading.h"

#include "analysis/analysis.h"

#include <inttypes.h>

struct seen_thread *reading_thread(const Reading *reading, const struct look_thread *raw)
{
    return g_hash_table_lookup(reading->by_raw, raw);
}

static const char *id_text(struct dump *dump, const struct object *object)
{
    char text[24];
    g_snprintf(text, sizeof text, "%" PRId64, object->id);
    return dump_intern(dump, span_of(text));
}

static enum thread_state state_of(int bits)
{
    if ((bits & STATE_BLOCKED) != 0) {
        return THREAD_BLOCKED;
    }
    if ((bits & STATE_TIMED) != 0) {
        return THREAD_TIMED_WAITING;
    }
    return (bits & STATE_UNTIMED) != 0 ? THREAD_WAITING : THREAD_RUNNABLE;
}

static struct thread *add_thread(struct dump *dump, const struct look_thread *raw)
{
    struct thread *thread =
        dump_add_thread(dump, span_of(id_text(dump, raw->object)), span_of(raw->name));
    thread->number = (uint64_t)object_number(raw->object, "tid");
    thread->cpu_ms = raw->cpu_after_ns >= 0 ? (double)raw->cpu_after_ns / 1e6 : CPU_UNKNOWN;
    thread->state = state_of(raw->state);
    for (unsigned i = 0; raw->frames != NULL && i < raw->frames->len; i++) {
        dump_add_frame(dump, thread, span_of(raw->frames->pdata[i]));
    }
    const struct object *blocker = object_get(raw->object, "parkBlocker");
    if (blocker != NULL && (raw->state & STATE_PARKED) != 0) {
        dump_set_awaited(dump, thread, AWAIT_PARKED, span_of(id_text(dump, blocker)),
                         span_of(blocker->class_name));
    }
    if (raw->executor != NULL) {
        thread->container = id_text(dump, raw->executor->object);
        thread->sizes = &raw->executor->sizes;
    }
    return thread;
}

static void note_lock_wait(Reading *reading, struct seen_thread *waiter,
                           const struct look_thread *holder)
{
    waiter->wait = (struct wait){.on_thread = holder,
                                 .is_for_lock = true,
                                 .lock_id = waiter->thread->awaited,
                                 .lock_class = waiter->thread->awaited_class};
    if (waiter->thread->await_kind != AWAIT_CLASS) {
        dump_add_hold(reading->dump, reading_thread(reading, holder)->thread,
                      span_of(waiter->thread->awaited), waiter->thread->await_kind != AWAIT_PARKED);
    }
}

static void link_owned_locks(Reading *reading)
{
    for (unsigned i = 0; i < reading->look->threads->len; i++) {
        struct seen_thread *waiter = &reading->threads[i];
        const struct object *lock = object_get(waiter->raw->object, "parkBlocker");
        const struct object *owner = object_get(lock, "exclusiveOwnerThread");
        if (waiter->thread->await_kind == AWAIT_PARKED && object_is(lock, OBJECT_LOCK) &&
            owner != NULL && owner->thread != NULL && owner->thread != waiter->raw) {
            note_lock_wait(reading, waiter, owner->thread);
        }
    }
}

/* An agent that is loaded late may not ask about monitors, but the JVM's own dump shows them. */
static void link_monitors(Reading *reading, const struct dump *monitors)
{
    g_autoptr(GHashTable) by_number = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (unsigned i = 0; i < reading->look->threads->len; i++) {
        g_hash_table_insert(by_number, &reading->threads[i].thread->number, &reading->threads[i]);
    }
    for (unsigned i = 0; i < monitors->threads->len; i++) {
        const struct thread *dumped = monitors->threads->pdata[i];
        struct seen_thread *waiter = g_hash_table_lookup(by_number, &dumped->number);
        if (waiter != NULL && waiter->raw->is_still) {
            waiter->thread->is_in_jvms_wait = thread_awaits_unnamed_class(monitors, dumped);
        }
        if (dumped->holder == NULL || dumped->await_kind == AWAIT_PARKED) {
            continue;
        }
        struct seen_thread *holder = g_hash_table_lookup(by_number, &dumped->holder->number);
        bool is_class = dumped->await_kind == AWAIT_CLASS;
        if (waiter != NULL && holder != NULL &&
            (is_class ? waiter->raw->is_still : waiter->thread->state == THREAD_BLOCKED)) {
            dump_set_awaited(reading->dump, waiter->thread, is_class ? AWAIT_CLASS : AWAIT_MONITOR,
                             span_of(dumped->awaited), span_of(dumped->awaited_class));
            note_lock_wait(reading, waiter, holder->raw);
        }
    }
}

/* The heap knows a worker's pool better than its stack does, but not that it carries. */
static void take_pool_kinds(Reading *reading)
{
    for (unsigned i = 0; i < reading->look->threads->len; i++) {
        const struct seen_thread *seen = &reading->threads[i];
        if (seen->raw->executor != NULL && seen->thread->pool_kind != JVM_CARRIERS &&
            seen->thread->pool_kind != JVM_EVENT_LOOPS) {
            seen->thread->pool_kind = seen->raw->executor->kind;
        }
    }
}

Reading *reading_create(Look *look, const struct dump *monitors, const char *source)
{
    Reading *reading = g_new0(Reading, 1);
    reading->look = look;
    reading->executors = executors_find(look);
    struct dump *dump = reading->dump = dump_create(FORMAT_LIVE, source, 0);
    dump->source = dump_intern(dump, span_of(source));
    dump->uptime_s = (double)look->taken_ns / 1e9;
    dump->has_banner = dump->is_complete = dump->has_states = dump->lists_owners = true;
    reading->threads = g_new0(struct seen_thread, look->threads->len);
    reading->by_raw = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < look->threads->len; i++) {
        struct look_thread *raw = look->threads->pdata[i];
        reading->threads[i] = (struct seen_thread){.raw = raw, .thread = add_thread(dump, raw)};
        g_hash_table_insert(reading->by_raw, raw, &reading->threads[i]);
    }
    link_owned_locks(reading);
    if (monitors != NULL) {
        link_monitors(reading, monitors);
    }
    activity_classify(dump);
    locks_link(dump);
    take_pool_kinds(reading);
    if (look->is_deep) {
        reading->other_executors = queues_find_other_executors(look);
        reading->places = places_find(reading);
        outlooks_find(reading);
        evidence_note(reading);
    }
    return reading;
}

void reading_free(Reading *reading)
{
    if (reading != NULL) {
        g_clear_pointer(&reading->places, places_free);
        g_clear_pointer(&reading->other_executors, g_ptr_array_unref);
        g_hash_table_unref(reading->by_raw);
        g_free(reading->threads);
        dump_destroy(reading->dump);
        g_ptr_array_unref(reading->executors);
        look_free(reading->look);
        g_free(reading);
    }
}
