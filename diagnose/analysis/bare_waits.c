/* A bare Object.wait, Condition.await or park may be a future of the program's own making, or an
 * idle consumer. A dump has only the names of the frames above it to tell which. */
#include "analysis.h"

static const char *const result_classes[] = {
    "Future", "FutureImpl", "Promise", "Deferred", "Latch", "Result", "Reply", "Response", NULL};
static const char *const result_methods[] = {
    "join",      "getResult",       "awaitResult",       "waitForResult", "blockingGet",
    "awaitDone", "awaitCompletion", "waitForCompletion", "waitUntilDone", NULL};

static const char *const input_classes[] = {"Queue",  "Buffer",   "Channel",      "Mailbox",
                                            "Stream", "Consumer", "WaitStrategy", NULL};
static const char *const input_methods[] = {"take", "poll",    "next",    "receive", "read",
                                            "pop",  "dequeue", "consume", NULL};

static bool any_name(struct span name, bool (*matches)(struct span, const char *),
                     const char *const *names)
{
    while (*names != NULL && !matches(name, *names)) {
        names++;
    }
    return *names != NULL;
}

static enum awaited_by_name read_name(const char *frame)
{
    const struct span whole = span_until(span_of(frame), '(');
    const char *dot = g_strrstr_len(whole.text, (gssize)whole.length, ".");
    if (dot == NULL) {
        return AWAITS_ANYTHING;
    }
    const struct span class = span_between(whole.text, dot);
    const struct span method = span_between(dot + 1, span_end(whole));
    if (any_name(class, span_ends, result_classes) || any_name(method, span_is, result_methods)) {
        return AWAITS_RESULT;
    }
    return any_name(class, span_ends, input_classes) || any_name(method, span_starts, input_methods)
               ? AWAITS_INPUT
               : AWAITS_ANYTHING;
}

enum awaited_by_name bare_wait_read(const struct dump *dump, const struct thread *thread)
{
    enum awaited_by_name awaited = AWAITS_ANYTHING;
    for (unsigned depth = 0; depth < thread->frame_count && awaited == AWAITS_ANYTHING; depth++) {
        const struct frame *frame = thread_frame(dump, thread, depth);
        awaited = read_name(frame->text);
        if (frame->pattern == NULL) {
            break;
        }
    }
    /* A request is meant to end, so its thread is no idle consumer. */
    bool is_request = thread->serves_request && !thread->is_timed;
    return awaited == AWAITS_ANYTHING && is_request ? AWAITS_RESULT : awaited;
}

bool group_may_hide_starvation(const struct dump *dump, const struct group *group)
{
    const bool is_executor =
        group->kind != JVM_NO_POOL && group->kind != JVM_FAMILY && group->kind != JVM_VIRTUAL;
    return dump->format != FORMAT_LIVE && is_executor && group->workers->len > 1;
}

bool bare_waits_may_starve(const struct dump *dump, const struct group *group)
{
    if (!group_may_hide_starvation(dump, group)) {
        return false;
    }
    bool has_bare_wait = false;
    for (unsigned i = 0; i < group->workers->len; i++) {
        const struct thread *worker = group->workers->pdata[i];
        bool is_bare = worker->activity == JVM_ON_CONDITION && !worker->is_timed &&
                       worker->site != NULL && bare_wait_read(dump, worker) == AWAITS_ANYTHING;
        if (!is_bare && !thread_is_stuck(worker)) {
            return false;
        }
        has_bare_wait |= is_bare;
    }
    return has_bare_wait;
}
