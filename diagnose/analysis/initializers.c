/* Up to JDK 11, a thread that waits for a class to be initialized is RUNNABLE, and the dump names
 * no class. It must be waiting for some thread that is in an initializer, so if all of those are
 * stuck, so is it. That is no proof, since it may have been woken already. */
#include "analysis.h"

#include <string.h>

bool thread_awaits_unnamed_class(const struct dump *dump, const struct thread *thread)
{
    return thread->is_in_jvms_wait && thread->state == THREAD_RUNNABLE &&
           thread->await_kind != AWAIT_CLASS && thread->frame_count > 0 &&
           !g_str_has_prefix(thread_frame(dump, thread, 0)->text, "java.lang.Object.wait");
}

static bool is_in_initializer(const struct dump *dump, const struct thread *thread)
{
    for (unsigned depth = 0; depth < thread->frame_count; depth++) {
        if (strstr(thread_frame(dump, thread, depth)->text, ".<clinit>(") != NULL) {
            return true;
        }
    }
    return false;
}

static bool are_initializers_stuck(const struct dump *dump)
{
    bool has_any = false;
    for (unsigned i = 0; i < dump->threads->len; i++) {
        const struct thread *thread = dump->threads->pdata[i];
        if (!is_in_initializer(dump, thread)) {
            continue;
        }
        if (!thread_is_stuck(thread) && !thread_awaits_unnamed_class(dump, thread)) {
            return false;
        }
        has_any = true;
    }
    return has_any;
}

void initializers_judge(struct dump *dump)
{
    g_autoptr(GPtrArray) waiters = g_ptr_array_new();
    for (unsigned i = 0; i < dump->threads->len; i++) {
        if (thread_awaits_unnamed_class(dump, dump->threads->pdata[i])) {
            g_ptr_array_add(waiters, dump->threads->pdata[i]);
        }
    }
    const bool are_stuck = waiters->len > 0 && are_initializers_stuck(dump);
    for (unsigned i = 0; i < waiters->len; i++) {
        struct thread *waiter = waiters->pdata[i];
        waiter->outlook = are_stuck ? OUTLOOK_STALLED : OUTLOOK_MOVES;
        waiter->evidence = are_stuck ? "They wait for a class to be initialized, and every thread "
                                       "that is in a static initializer waits too."
                                     : NULL;
    }
}
