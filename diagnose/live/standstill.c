/* A program whose last task has thrown may leave no pool full, and only `main` on a latch. What
 * shows that it has hung is that nothing is left to wake anyone: no work, no I/O and no timer. */
#include "reading.h"

/* These seem to run, or wake on a timer, but run none of the program's code unasked. */
static bool is_helper(const struct seen_thread *seen)
{
    static const char *const names[] = {"Attach Listener",
                                        "DestroyJavaVM",
                                        "Notification Thread",
                                        "Reference Handler",
                                        "Signal Dispatcher",
                                        "lifeguard",
                                        NULL};
    return g_strv_contains(names, seen->raw->name) ||
           (seen->thread->activity == JVM_IDLE && thread_has_frame(seen->raw, ".CleanerImpl.run("));
}

static bool can_wake(const struct seen_thread *seen, int64_t still_since_ns)
{
    const struct look_thread *raw = seen->raw;
    const struct thread *thread = seen->thread;
    if (is_helper(seen)) {
        return false;
    }
    if (raw->poll != POLLS_NOTHING) {
        return raw->poll == POLLS_CALL || raw->polls_since_ns > still_since_ns;
    }
    /* An idle worker wakes only to retire. */
    const bool rests =
        raw->executor != NULL && thread->activity == JVM_IDLE && raw->executor->sizes.queued == 0;
    /* Its limit is often the largest there is, and at best the program is stalled until then. */
    const bool awaits_pool = thread_has_frame(raw, ".ThreadPoolExecutor.awaitTermination(");
    const bool sleeps = rests || awaits_pool ? thread->state != THREAD_RUNNABLE
                                             : (raw->state & (STATE_UNTIMED | STATE_BLOCKED)) != 0;
    return !sleeps || thread->is_carrier || raw->still_since_ns > still_since_ns;
}

static bool is_main(const struct seen_thread *seen)
{
    return g_str_equal(seen->raw->name, "main");
}

/* Other threads rest on queues, conditions and semaphores all day. */
static bool awaits_work(const struct seen_thread *seen)
{
    const enum jvm_activity activity = seen->thread->activity;
    const bool may_rest = activity <= JVM_ON_CONDITION || activity == JVM_ON_PERMIT;
    return seen->thread->await_kind == AWAIT_PARKED && !seen->raw->keeps_alive &&
           !seen->thread->is_wait_followed && (!may_rest || is_main(seen));
}

/* `while (running) Thread.sleep(1000)` and `lock.wait()` may be meant to last until a signal. */
static bool may_await_work(const struct seen_thread *seen)
{
    return seen->raw->poll != POLLS_NOTHING ||
           (is_main(seen) && seen->thread->activity == JVM_ON_CONDITION &&
            thread_has_frame(seen->raw, "java.lang.Object.wait"));
}

/* A join is judged where it leads. */
static bool expects_waking(const struct seen_thread *seen)
{
    return !thread_has_frame(seen->raw, "java.lang.Thread.join(") &&
           (awaits_work(seen) || may_await_work(seen) ||
            (seen->thread->activity == JVM_ON_FUTURE && !seen->raw->keeps_alive));
}

bool standstill_holds(const Reading *reading, int64_t still_since_ns)
{
    bool is_expected = false;
    for (unsigned i = 0; i < reading->look->threads->len; i++) {
        if (can_wake(&reading->threads[i], still_since_ns)) {
            return false;
        }
        is_expected |= expects_waking(&reading->threads[i]);
    }
    return is_expected;
}

void standstill_strand(Reading *reading)
{
    for (unsigned i = 0; i < reading->look->threads->len; i++) {
        struct seen_thread *seen = &reading->threads[i];
        seen->is_stranded = awaits_work(seen);
        if (seen->is_stranded && seen->thread->activity == JVM_IDLE) {
            seen->thread->activity = JVM_ON_INPUT;
        }
    }
}
