/* A loop such as `while (!future.isDone()) Thread.sleep(10)` is a wait too. Its thread is parked on
 * nothing, so only the objects on its stack show what it is for. */
#include "reading.h"

static bool pauses(const struct seen_thread *seen)
{
    const struct thread *thread = seen->thread;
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

bool polling_may_starve_a_pool(const Reading *reading, const Look *earlier)
{
    for (unsigned i = 0; i < reading->executors->len; i++) {
        const struct executor *pool = reading->executors->pdata[i];
        if (pool->sizes.queued > pool->delayed && !pool->adds_thread &&
            may_starve(reading, pool, earlier)) {
            return true;
        }
    }
    return false;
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

const struct object *polling_find_future(const Reading *reading, const struct seen_thread *seen)
{
    const GArray *locals = seen->raw->locals;
    if (locals == NULL || seen->raw->executor == NULL || !pauses(seen)) {
        return NULL;
    }
    /* The JVM lists only the variables that the code will use again. */
    for (unsigned i = 0; i < locals->len; i++) {
        const struct object *object =
            look_object(reading->look, g_array_index(locals, struct local, i).id);
        if (object != NULL && object->kind >= OBJECT_FUTURE_TASK &&
            has_queued_task(reading->places, object)) {
            return object;
        }
    }
    return NULL;
}
