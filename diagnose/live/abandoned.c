/* A task that throws before its `countDown` leaves a waiter that nothing will wake. From its stack
 * that waiter looks like one whose reply is slow. The difference is that only the waiter can still
 * reach the latch, which takes a search of the heap. */
#include "reading.h"
#include "session.h"

/* Some JDKs go through the whole heap after any search, however short, and stand still meanwhile.
 */
#define MAX_RESIDENT_BYTES (INT64_C(1) << 30)
#define MAX_SEARCHES 3

static const struct object *blocker_of(const struct look_thread *thread)
{
    return object_get(thread->object, "parkBlocker");
}

static bool is_meant_to_end(const struct seen_thread *seen)
{
    const struct thread *thread = seen->thread;
    /* A consumer takes from its queue in a loop, and a task that wants a reply does so once. */
    bool wants_reply =
        thread->activity == JVM_ON_INPUT && (thread->serves_request || !seen->raw->is_in_loop);
    /* Elsewhere, a wait on a latch is a usual way to keep a program alive. */
    bool is_in_task = seen->raw->executor != NULL || thread_has_frame(seen->raw, "org.junit.") ||
                      thread_has_frame(seen->raw, "org.testng.");
    return is_in_task && !thread->is_timed && thread->await_kind == AWAIT_PARKED &&
           (thread->activity == JVM_ON_FUTURE || thread->activity == JVM_ON_LATCH || wants_reply);
}

bool abandoned_may_be(const struct seen_thread *seen)
{
    const struct thread *thread = seen->thread;
    bool is_unexplained = thread->outlook == OUTLOOK_IN_DOUBT ||
                          (thread->outlook == OUTLOOK_MOVES && thread->activity == JVM_ON_INPUT);
    return is_unexplained && !thread->is_wait_followed && is_meant_to_end(seen);
}

/* Returns whether any was dropped. Such a thread may wake, and then end the waits of the others. */
static bool drop_reachable(GPtrArray *waiters, GHashTable *reachable)
{
    const unsigned before = waiters->len;
    for (unsigned i = before; i > 0; i--) {
        if (g_hash_table_contains(reachable,
                                  GSIZE_TO_POINTER(blocker_of(waiters->pdata[i - 1])->id))) {
            g_ptr_array_remove_index_fast(waiters, i - 1);
        }
    }
    return waiters->len < before;
}

static enum search_result search_until_settled(LiveJvm *jvm, GPtrArray *waiters)
{
    for (int i = 0; i < MAX_SEARCHES; i++) {
        bool is_whole = false;
        g_autoptr(GHashTable) reachable = session_search(jvm, waiters, &is_whole);
        const bool has_dropped = drop_reachable(waiters, reachable);
        if (waiters->len == 0) {
            return SEARCH_FOUND_NONE;
        }
        if (!is_whole || !has_dropped) {
            return is_whole ? SEARCH_FOUND_SOME : SEARCH_GAVE_UP;
        }
    }
    return SEARCH_GAVE_UP;
}

enum search_result abandoned_search(LiveJvm *jvm, Reading *reading, int64_t still_since_ns)
{
    g_autoptr(GPtrArray) waiters = g_ptr_array_new();
    for (unsigned i = 0; i < reading->look->threads->len; i++) {
        if (reading->threads[i].raw->still_since_ns <= still_since_ns &&
            abandoned_may_be(&reading->threads[i])) {
            g_ptr_array_add(waiters, reading->look->threads->pdata[i]);
        }
    }
    if (waiters->len == 0) {
        return SEARCH_FOUND_NONE;
    }
    if (process_resident_bytes(session_process(jvm)) > MAX_RESIDENT_BYTES) {
        return SEARCH_GAVE_UP;
    }
    const enum search_result result = search_until_settled(jvm, waiters);
    for (unsigned i = 0; result == SEARCH_FOUND_SOME && i < waiters->len; i++) {
        ((struct look_thread *)waiters->pdata[i])->is_abandoned = true;
    }
    return result;
}
