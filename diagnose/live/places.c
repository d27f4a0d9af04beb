/* A future does not point to its task, so this works the other way: from queues and stacks to the
 * futures that they would end. */
#include "reading.h"

#include <string.h>

#define MAX_WRAPPERS 12

struct places {
    GHashTable *by_object;
};

static void place_free(void *data)
{
    struct place *place = data;
    g_clear_pointer(&place->queued_in, g_ptr_array_unref);
    g_clear_pointer(&place->producers, g_ptr_array_unref);
    g_clear_pointer(&place->held_in, g_ptr_array_unref);
    g_clear_pointer(&place->given_to, g_ptr_array_unref);
    g_clear_pointer(&place->on_stacks, g_ptr_array_unref);
    g_free(place);
}

static struct place *edit(struct places *places, const struct object *object)
{
    struct place *place = g_hash_table_lookup(places->by_object, object);
    if (place == NULL) {
        place = g_new0(struct place, 1);
        g_hash_table_insert(places->by_object, (void *)object, place);
    }
    return place;
}

const struct place *place_of(const struct places *places, const struct object *object)
{
    static const struct place nowhere;
    const struct place *place = g_hash_table_lookup(places->by_object, object);
    return place != NULL ? place : &nowhere;
}

/* Items come in runs, so a repeat is always of the last one. Returns whether it is new. */
static bool add_once(GPtrArray **array, const void *item)
{
    *array = *array != NULL ? *array : g_ptr_array_sized_new(1);
    bool is_new = (*array)->len == 0 || (*array)->pdata[(*array)->len - 1] != item;
    if (is_new) {
        g_ptr_array_add(*array, (void *)item);
    }
    return is_new;
}

/* A decorator keeps its task as a Runnable or a Callable. Code that keeps it as a Future may only
 * wait for it, or cancel it. */
static bool is_run(const struct field *field)
{
    static const char *const names[] = {
        "callable",
        "java.lang.Runnable",
        "java.util.concurrent.Callable",
        "java.util.concurrent.RunnableFuture",
        "java.util.concurrent.RunnableScheduledFuture",
        NULL,
    };
    return g_strv_contains(names, field->name) ||
           (g_str_equal(field->name, "fn") && field->kind == FIELD_REFERENCE);
}

static bool is_part_of_task(const struct field *field)
{
    return field->kind == FIELD_CAPTURED || is_run(field) || g_str_equal(field->name, "sync") ||
           g_str_equal(field->name, "task");
}

/* One task, which is queued in a pool or in a java.util.Timer, or was given to a thread. */
struct walk {
    struct places *places;
    const struct executor *executor;
    const struct object *timer_queue;
    const struct look_thread *thread;
    const struct object *task;
};

static bool mark(const struct walk *walk, const struct object *object, bool runs)
{
    struct place *place = edit(walk->places, object);
    if (walk->thread != NULL) {
        return add_once(&place->given_to, walk->thread);
    }
    if (walk->timer_queue != NULL) {
        bool is_new = place->timer_queue != walk->timer_queue;
        place->timer_queue = walk->timer_queue;
        place->has_timer = true;
        return is_new;
    }
    place->queued_as = runs ? walk->task : place->queued_as;
    return add_once(runs ? &place->queued_in : &place->held_in, walk->executor);
}

static void walk_task(const struct walk *walk, const struct object *object, bool runs, int depth)
{
    if (object == NULL || !mark(walk, object, runs && object->kind != OBJECT_THREAD) ||
        object->kind == OBJECT_THREAD || depth == MAX_WRAPPERS) {
        return;
    }
    for (size_t i = 0; i < object->field_count; i++) {
        const struct field *field = &object->fields[i];
        if (is_part_of_task(field)) {
            walk_task(walk, field->object, runs && is_run(field), depth + 1);
        }
    }
}

static void walk_tasks(struct walk walk, const GPtrArray *tasks)
{
    for (unsigned i = 0; i < tasks->len; i++) {
        walk.task = tasks->pdata[i];
        walk_task(&walk, walk.task, true, 0);
    }
}

static bool is_step(const struct object *object)
{
    return object->kind >= OBJECT_ASYNC_STEP && object->kind <= OBJECT_STEP_ON_ANY;
}

static bool has_canceller(const struct object *step)
{
    for (size_t i = 0; i < step->field_count; i++) {
        if (object_is(step->fields[i].object, OBJECT_CANCELLER)) {
            return true;
        }
    }
    return false;
}

/* A CompletableFuture keeps what depends on it in a list. A list that changed during the look could
 * seem to loop, so each entry is taken once. */
static void read_dependents(struct places *places, const struct object *future)
{
    for (const struct object *step = object_get(future, "stack");
         step != NULL && place_of(places, step)->signalled_by == NULL;
         step = object_get(step, "next")) {
        edit(places, step)->signalled_by = future;
        edit(places, future)->has_timer |= has_canceller(step);
    }
}

static void read_object(struct places *places, const struct object *object)
{
    if (is_step(object) && object_get(object, "dep") != NULL) {
        add_once(&edit(places, object_get(object, "dep"))->producers, object);
    } else if (object->kind == OBJECT_COMPLETABLE) {
        read_dependents(places, object);
    } else if (object->kind == OBJECT_TIMER_QUEUE) {
        g_autoptr(GPtrArray) tasks = g_ptr_array_new();
        object_add_elements(object_get(object, "queue"), tasks);
        walk_tasks((struct walk){places, .timer_queue = object}, tasks);
    }
}

static bool is_frame(const char *frame, const char *class_start, const char *method)
{
    return g_str_has_prefix(frame, class_start) && strstr(frame, method) != NULL;
}

/* The kinds of object that a frame can only be running, and not merely passing on. */
static bool frame_runs(const char *frame, enum object_kind kind)
{
    if (kind == OBJECT_COMPLETABLE) {
        return is_frame(frame, "java.util.concurrent.CompletableFuture$Async", ".run(");
    }
    if (kind == OBJECT_FORK_JOIN_TASK) {
        return is_frame(frame, "java.util.concurrent.ForkJoinTask", ".doExec(");
    }
    return (kind == OBJECT_STEP_ON_ALL || kind == OBJECT_STEP_ON_ANY) &&
           is_frame(frame, "java.util.concurrent.CompletableFuture$", ".tryFire(");
}

bool frame_runs_step(const char *frame)
{
    return frame_runs(frame, OBJECT_COMPLETABLE) || frame_runs(frame, OBJECT_FORK_JOIN_TASK) ||
           frame_runs(frame, OBJECT_STEP_ON_ALL);
}

static void read_locals(struct places *places, const Look *look, const struct look_thread *thread)
{
    for (unsigned i = 0; thread->locals != NULL && i < thread->locals->len; i++) {
        const struct local *local = &g_array_index(thread->locals, struct local, i);
        const struct object *object = look_object(look, local->id);
        if (object == NULL) {
            continue;
        }
        add_once(&edit(places, object)->on_stacks, thread);
        if (frame_runs(local->frame, object->kind)) {
            edit(places, object)->running_on = thread;
        }
        /* A latch is awaited through its inner object, and may be only a field of the task. */
        for (size_t k = 0; k < object->field_count; k++) {
            const struct object *held = object->fields[k].object;
            if (held != NULL && is_part_of_task(&object->fields[k])) {
                held = object_get(held, "sync") != NULL ? object_get(held, "sync") : held;
                add_once(&edit(places, held)->on_stacks, thread);
            }
        }
    }
}

static void read_runnable(struct places *places, const struct look_thread *thread)
{
    const char *field = object_has(thread->object, "holder") ? "holder" : "target";
    const struct walk walk = {places, .thread = thread};
    walk_task(&walk, object_get(thread->object, field), false, 0);
}

static void read_queues(struct places *places, const GPtrArray *executors)
{
    for (unsigned i = 0; i < executors->len; i++) {
        const struct executor *executor = executors->pdata[i];
        walk_tasks((struct walk){places, .executor = executor}, executor->tasks);
    }
}

struct places *places_find(const Reading *reading)
{
    const Look *look = reading->look;
    struct places *places = g_new(struct places, 1);
    places->by_object = g_hash_table_new_full(NULL, NULL, NULL, place_free);
    read_queues(places, reading->executors);
    read_queues(places, reading->other_executors);
    for (unsigned i = 0; i < look->objects->len; i++) {
        read_object(places, look->objects->pdata[i]);
    }
    for (unsigned i = 0; i < look->threads->len; i++) {
        read_runnable(places, look->threads->pdata[i]);
        read_locals(places, look, look->threads->pdata[i]);
    }
    return places;
}

void places_free(struct places *places)
{
    g_hash_table_unref(places->by_object);
    g_free(places);
}
