/* What each kind of future needs in order to end. Where that is not certain, it is unknown. */
#include "reading.h"

static const struct needs nothing = {.kind = NEEDS_NOTHING};
static const struct needs unknown = {.kind = NEEDS_UNKNOWN};

/* A virtual thread is not among the look's threads. */
static struct needs needs_thread(const struct object *thread)
{
    return thread->thread != NULL ? (struct needs){.kind = NEEDS_ANY, .thread = thread->thread}
                                  : unknown;
}

/* For a task, which is on a stack or in a queue. */
static struct needs needs_running(const struct place *place, struct needs otherwise)
{
    if (place->running_on != NULL) {
        return needs_thread(place->running_on->object);
    }
    return place->queued_in != NULL ? (struct needs){.kind = NEEDS_ANY, .pools = place->queued_in}
                                    : otherwise;
}

/* Takes `futures` over. */
static struct needs needs_futures(bool needs_all, GPtrArray *futures)
{
    if (futures->len == 0) {
        g_ptr_array_unref(futures);
        return unknown;
    }
    return (struct needs){.kind = needs_all ? NEEDS_ALL : NEEDS_ANY, .futures = futures};
}

static struct needs needs_future(const struct object *future)
{
    GPtrArray *futures = g_ptr_array_new();
    if (future != NULL) {
        g_ptr_array_add(futures, (void *)future);
    }
    return needs_futures(true, futures);
}

static struct needs of_future_task(const struct place *place, const struct object *task)
{
    if (object_number(task, "state") != 0) {
        return nothing;
    }
    const struct object *runner = object_get(task, "runner");
    return runner != NULL ? needs_thread(runner) : needs_running(place, unknown);
}

static struct needs of_completable(const struct place *place, const struct object *future)
{
    if (object_has(future, "result")) {
        return nothing;
    }
    if (place->running_on != NULL || place->producers == NULL) {
        return place->running_on != NULL ? needs_thread(place->running_on->object) : unknown;
    }
    return needs_futures(false, g_ptr_array_copy(place->producers, NULL, NULL));
}

/* A step on two futures waits for both even if one has failed, and so does allOf. */
static struct needs of_step(const struct place *place, const struct object *step)
{
    if (place->running_on != NULL || place->queued_in != NULL) {
        return needs_running(place, unknown);
    }
    g_autoptr(GPtrArray) sources = g_ptr_array_new();
    object_add_elements(object_get(step, "srcs"), sources);
    static const char *const fields[] = {"src", "snd"};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        if (object_has(step, fields[i])) {
            g_ptr_array_add(sources, object_get(step, fields[i]));
        }
    }
    const bool needs_all = step->kind == OBJECT_STEP_ON_ALL;
    GPtrArray *pending = g_ptr_array_new();
    for (unsigned i = 0; i < sources->len; i++) {
        if (sources->pdata[i] != NULL && !object_has(sources->pdata[i], "result")) {
            g_ptr_array_add(pending, sources->pdata[i]);
        }
    }
    /* With its sources done it is on its way to a thread, or in a pool that was not found. */
    if (!needs_all && pending->len < sources->len) {
        g_ptr_array_set_size(pending, 0);
    }
    return needs_futures(needs_all, pending);
}

static const struct object *guava_value(const struct object *future)
{
    return object_get(future, object_has(future, "value") ? "value" : "valueField");
}

static bool is_guava_done(const struct object *future)
{
    return (object_has(future, "value") || object_has(future, "valueField")) &&
           !object_is(guava_value(future), OBJECT_GUAVA_RELAY);
}

/* allAsList ends as soon as one input fails, so any input that can move may end it. */
static struct needs of_guava_inputs(const struct object *list)
{
    g_autoptr(GPtrArray) inputs = g_ptr_array_new();
    object_add_elements(object_get(list, "array"), inputs);
    if (object_get(list, "element") != NULL) {
        g_ptr_array_add(inputs, object_get(list, "element"));
    }
    GPtrArray *pending = g_ptr_array_new();
    for (unsigned i = 0; i < inputs->len; i++) {
        if (!object_is(inputs->pdata[i], OBJECT_GUAVA_FUTURE) || !is_guava_done(inputs->pdata[i])) {
            g_ptr_array_add(pending, inputs->pdata[i]);
        }
    }
    return needs_futures(false, pending);
}

static struct needs of_guava_future(const struct place *place, const struct object *future)
{
    if (is_guava_done(future)) {
        return nothing;
    }
    if (guava_value(future) != NULL) {
        return needs_future(object_get(guava_value(future), "future"));
    }
    const struct object *runner = object_get(object_get(future, "task"), "value");
    if (object_is(runner, OBJECT_THREAD)) {
        return needs_thread(runner);
    }
    if (place->queued_in != NULL) {
        return needs_running(place, unknown);
    }
    if (object_has(future, "futures")) {
        return of_guava_inputs(object_get(future, "futures"));
    }
    return needs_future(
        object_get(future, object_has(future, "inputFuture") ? "inputFuture" : "delegateRef"));
}

struct needs future_needs(const struct places *places, const struct object *future)
{
    const struct place *place = place_of(places, future);
    const enum object_kind kind = future->kind;
    if (kind == OBJECT_FUTURE_TASK) {
        return of_future_task(place, future);
    }
    if (kind == OBJECT_FORK_JOIN_TASK) {
        return object_number(future, "status") < 0 ? nothing : needs_running(place, unknown);
    }
    if (kind == OBJECT_COMPLETABLE) {
        return of_completable(place, future);
    }
    if (kind == OBJECT_ASYNC_STEP) {
        return needs_running(place, unknown);
    }
    if (kind == OBJECT_STEP_ON_ALL || kind == OBJECT_STEP_ON_ANY) {
        return of_step(place, future);
    }
    return kind == OBJECT_GUAVA_FUTURE ? of_guava_future(place, future) : unknown;
}
