/* Lists what a queue holds, and finds the executors that no rule names but that keep a queue. */
#include "reading.h"

#include <string.h>

bool queue_add_array(const struct object *array, GPtrArray *tasks)
{
    object_add_elements(array, tasks);
    return object_has(array, "cut");
}

bool queue_add_tasks(const Look *look, const struct object *queue, GPtrArray *tasks)
{
    static const char *const arrays[] = {"items", "queue", "elements", "_elements"};
    bool is_cut = false;
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++) {
        is_cut |= queue_add_array(object_get(queue, arrays[i]), tasks);
    }
    const struct object *node = object_get(queue, object_has(queue, "head") ? "head" : "first");
    /* A node that left the queue during the look points to itself. */
    for (unsigned steps = 0; node != NULL && steps < look->objects->len; steps++) {
        struct object *task = object_get(node, "item");
        if (task != NULL && task != node) {
            g_ptr_array_add(tasks, task);
        }
        is_cut |= object_has(node, "cut");
        node = object_get(node, "next") != node ? object_get(node, "next") : NULL;
    }
    return is_cut;
}

/* Such as "SerialExecutor$1.run" or "SerialExecutor.lambda$execute$0". A thread in any other of its
 * methods may only be handing it a task. */
static bool is_run_frame(const char *frame, const struct object *executor)
{
    if (!g_str_has_prefix(frame, executor->class_name)) {
        return false;
    }
    const char *rest = frame + strlen(executor->class_name);
    return (*rest == '.' || *rest == '$') &&
           (strstr(rest, ".run(") != NULL || strstr(rest, ".lambda$") != NULL);
}

static void add_worker(GHashTable *by_object, const struct object *object, const char *frame,
                       struct look_thread *thread)
{
    struct executor *executor = g_hash_table_lookup(by_object, object);
    if (executor != NULL && is_run_frame(frame, object) &&
        !g_ptr_array_find(executor->workers, thread, NULL)) {
        g_ptr_array_add(executor->workers, thread);
    }
}

/* `object` is the executor itself, or a worker or a lambda that refers to it. */
static void add_worker_through(GHashTable *by_object, const struct object *object,
                               const char *frame, struct look_thread *thread)
{
    add_worker(by_object, object, frame, thread);
    for (size_t i = 0; object != NULL && i < object->field_count; i++) {
        add_worker(by_object, object->fields[i].object, frame, thread);
    }
}

static void assign_worker(const Look *look, GHashTable *by_object, struct look_thread *thread)
{
    for (unsigned i = 0; thread->locals != NULL && i < thread->locals->len; i++) {
        const struct local *local = &g_array_index(thread->locals, struct local, i);
        add_worker_through(by_object, look_object(look, local->id), local->frame, thread);
    }
    const struct object *holder = object_get(thread->object, "holder");
    const struct object *own =
        holder != NULL ? object_get(holder, "task") : object_get(thread->object, "target");
    for (unsigned i = 0; thread->frames != NULL && i < thread->frames->len; i++) {
        add_worker_through(by_object, own != NULL ? own : thread->object, thread->frames->pdata[i],
                           thread);
    }
}

static struct executor *read_other_executor(const Look *look, const struct object *object)
{
    struct executor *executor = executor_create(object, JVM_NO_POOL);
    for (size_t i = 0; i < object->field_count; i++) {
        if (object_is(object->fields[i].object, OBJECT_QUEUE)) {
            executor->is_cut |= queue_add_tasks(look, object->fields[i].object, executor->tasks);
        }
    }
    executor->name = g_strdup(label_class(object).label);
    return executor;
}

GPtrArray *queues_find_other_executors(const Look *look)
{
    GPtrArray *executors = g_ptr_array_new_with_free_func(executor_free);
    g_autoptr(GHashTable) by_object = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < look->objects->len; i++) {
        struct object *object = look->objects->pdata[i];
        if (object->kind == OBJECT_OTHER_EXECUTOR) {
            struct executor *executor = read_other_executor(look, object);
            g_ptr_array_add(executors, executor);
            if (executor->tasks->len > 0) {
                g_hash_table_insert(by_object, object, executor);
            }
        }
    }
    for (unsigned i = 0; g_hash_table_size(by_object) > 0 && i < look->threads->len; i++) {
        assign_worker(look, by_object, look->threads->pdata[i]);
    }
    return executors;
}
