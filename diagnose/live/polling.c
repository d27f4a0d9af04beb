/* A loop such as `while (!future.isDone()) Thread.sleep(10)` is a wait too. Its thread is parked on
 * nothing, so only its code and the objects on its stack show what it is for. */
#include "reading.h"

#include <string.h>

/* A little under the time between two looks of `diagnose`. */
#define LASTING_NS LG_MS(900)

static bool is_same_method(const char *frame, const char *other)
{
    return strncmp(frame, other, strcspn(frame, "(") + 1) == 0;
}

/* Where a pool does not count tasks, the first in its queue shows whether it has started one. */
static bool is_in_same_task(const Look *look, const struct look_thread *before)
{
    if (before->worker != NULL) {
        return object_number(look_object(look, before->worker->id), "completedTasks") ==
               object_number(before->worker, "completedTasks");
    }
    const GPtrArray *queued = before->executor != NULL ? before->executor->tasks : NULL;
    return queued == NULL || queued->len == 0 ||
           look_object(look, ((const struct object *)queued->pdata[0])->id) != NULL;
}

void polling_follow(Look *look, const Look *earlier)
{
    for (unsigned i = 0; i < look->threads->len; i++) {
        struct look_thread *now = look->threads->pdata[i];
        const struct look_thread *before = look_thread(earlier, now->id);
        if (now->poll != POLLS_NOTHING && before != NULL && before->poll == now->poll &&
            is_same_method(before->poll_frame, now->poll_frame) && is_in_same_task(look, before)) {
            now->polls_since_ns = before->polls_since_ns;
        }
    }
}

bool polling_has_lasted(const Look *look, const struct look_thread *raw)
{
    return look->taken_ns - raw->polls_since_ns >= LASTING_NS;
}

static bool pauses(const struct seen_thread *seen)
{
    const struct thread *thread = seen->thread;
    if (seen->raw->poll != POLLS_NOTHING) {
        return true;
    }
    if (thread->activity == JVM_RUNNING) {
        return thread_has_frame(seen->raw, "java.lang.Thread.yield") ||
               thread_has_frame(seen->raw, "java.lang.Thread.onSpinWait(") ||
               thread_has_frame(seen->raw, ".isDone(");
    }
    return thread->is_polling || thread->activity == JVM_SLEEPING ||
           (thread->activity == JVM_ON_CONDITION && thread->is_timed);
}

static bool has_ended_a_task(const struct executor *pool, const Look *earlier)
{
    const struct look_thread *worker = pool->workers->pdata[0];
    const struct look_thread *before = look_thread(earlier, worker->id);
    return before == NULL || before->executor == NULL ||
           before->executor->completed != pool->completed;
}

static bool may_starve(const Reading *reading, const struct executor *pool, const Look *earlier)
{
    bool has_poller = false;
    for (unsigned i = 0; i < pool->workers->len; i++) {
        const struct seen_thread *seen = reading_thread(reading, pool->workers->pdata[i]);
        if (pauses(seen)) {
            has_poller |= earlier == NULL || !seen->raw->is_still;
        } else if (seen->thread->activity < JVM_ON_INPUT) {
            return false;
        }
    }
    return has_poller && (earlier == NULL || !has_ended_a_task(pool, earlier));
}

static bool has_tasks_waiting(const struct executor *pool)
{
    return pool != NULL && pool->sizes.queued > pool->delayed && !pool->adds_thread;
}

/* A thread may rest in any other loop, such as `while (running) Thread.sleep(1000)`. */
static bool is_meant_to_end(const struct seen_thread *seen)
{
    return seen->raw->poll == POLLS_LOCK ||
           (seen->raw->poll == POLLS_FUTURE && seen->raw->executor != NULL);
}

bool polling_may_be_stuck(const Reading *reading, const Look *earlier)
{
    for (unsigned i = 0; i < reading->executors->len; i++) {
        const struct executor *pool = reading->executors->pdata[i];
        if (has_tasks_waiting(pool) && may_starve(reading, pool, earlier)) {
            return true;
        }
    }
    for (unsigned i = 0; i < reading->look->threads->len; i++) {
        const struct seen_thread *seen = &reading->threads[i];
        if (is_meant_to_end(seen) &&
            (earlier == NULL || polling_has_lasted(reading->look, seen->raw))) {
            return true;
        }
    }
    return false;
}

/* Whether tasks wait behind the thread, in a pool none of whose other threads is at work. */
static bool holds_up_queue(const Reading *reading, const struct executor *pool)
{
    for (unsigned i = 0; has_tasks_waiting(pool) && i < pool->workers->len; i++) {
        const struct seen_thread *seen = reading_thread(reading, pool->workers->pdata[i]);
        if (!polling_has_lasted(reading->look, seen->raw) &&
            seen->thread->activity < JVM_ON_INPUT) {
            return false;
        }
    }
    return has_tasks_waiting(pool);
}

static bool is_lasting_wait(const Reading *reading, const struct seen_thread *seen)
{
    return polling_has_lasted(reading->look, seen->raw) &&
           (is_meant_to_end(seen) || holds_up_queue(reading, seen->raw->executor));
}

enum blind_poll polling_judge(const Reading *reading, const struct seen_thread *seen)
{
    if (!is_lasting_wait(reading, seen)) {
        return POLL_IS_HARMLESS;
    }
    const enum poll_kind kind = seen->raw->poll;
    bool may_be_answered = reading->is_anyone_at_work || kind == POLLS_CALL ||
                           (kind == POLLS_FUTURE && !holds_up_queue(reading, seen->raw->executor));
    return may_be_answered ? POLL_IS_UNCLEAR : POLL_IS_SUSPECT;
}

static bool has_queued_task(const struct places *places, const struct object *future)
{
    const struct place *place = place_of(places, future);
    for (unsigned i = 0; place->producers != NULL && i < place->producers->len; i++) {
        if (place_of(places, place->producers->pdata[i])->queued_in != NULL) {
            return true;
        }
    }
    return place->queued_in != NULL;
}

/* Whether anything but this thread is known to run it or refer to it. */
static bool is_traceable(const struct places *places, const struct object *object)
{
    const struct place *place = place_of(places, object);
    struct needs needs = future_needs(places, object);
    g_clear_pointer(&needs.futures, g_ptr_array_unref);
    bool is_used_elsewhere = place->held_in != NULL || object_has(object, "exclusiveOwnerThread");
    for (unsigned i = 0; place->on_stacks != NULL && i < place->on_stacks->len; i++) {
        is_used_elsewhere |=
            ((struct look_thread *)place->on_stacks->pdata[i])->poll == POLLS_NOTHING;
    }
    return needs.kind >= NEEDS_ANY || (needs.kind == NEEDS_UNKNOWN && is_used_elsewhere);
}

/* A latch or a lock is awaited through its inner object. */
static const struct object *awaitable(const struct object *object)
{
    object = object_get(object, "sync") != NULL ? object_get(object, "sync") : object;
    return object != NULL && object->kind >= OBJECT_FUTURE_TASK && object->kind <= OBJECT_FLAG
               ? object
               : NULL;
}

/* The JVM lists only the variables that the code will use again. */
const struct object *polling_find_object(const Reading *reading, const struct seen_thread *seen)
{
    const GArray *locals = seen->raw->locals;
    if (locals == NULL || !pauses(seen)) {
        return NULL;
    }
    const bool is_lasting = is_lasting_wait(reading, seen);
    const struct object *in_loop = NULL;
    bool is_only_one = true;
    for (unsigned i = 0; i < locals->len; i++) {
        const struct local *local = &g_array_index(locals, struct local, i);
        const struct object *object = awaitable(look_object(reading->look, local->id));
        if (object != NULL && seen->raw->executor != NULL &&
            has_queued_task(reading->places, object)) {
            return object;
        }
        bool is_held = object_get(object, "exclusiveOwnerThread") == seen->raw->object;
        if (object != NULL && is_lasting && !is_held &&
            is_same_method(local->frame, seen->raw->poll_frame)) {
            is_only_one &= in_loop == NULL || in_loop == object;
            in_loop = object;
        }
    }
    return in_loop != NULL && is_only_one && is_traceable(reading->places, in_loop) ? in_loop
                                                                                    : NULL;
}
