/* Describes the frozen threads as our own detector would. */
#include "reading.h"

#include <string.h>

static bool is_frozen(const struct seen_thread *seen)
{
    return seen->thread->outlook == OUTLOOK_FROZEN;
}

/* Drops frozen threads that no remaining one waits for, until none is left to drop. */
GPtrArray *report_find_core(const Reading *reading)
{
    GPtrArray *core = g_ptr_array_new();
    for (unsigned i = 0; i < reading->look->threads->len; i++) {
        if (reading->threads[i].thread->outlook == OUTLOOK_FROZEN) {
            g_ptr_array_add(core, &reading->threads[i]);
        }
    }
    for (unsigned before = 0; before != core->len;) {
        before = core->len;
        g_autoptr(GHashTable) awaited = g_hash_table_new(NULL, NULL);
        for (unsigned i = 0; i < core->len; i++) {
            const struct wait *wait = &((struct seen_thread *)core->pdata[i])->wait;
            g_hash_table_add(awaited, wait->on_thread != NULL ? (void *)wait->on_thread
                                                              : (void *)wait->on_pool);
        }
        for (unsigned i = core->len; i > 0; i--) {
            const struct look_thread *raw = ((struct seen_thread *)core->pdata[i - 1])->raw;
            if (!g_hash_table_contains(awaited, raw) &&
                (raw->executor == NULL || !g_hash_table_contains(awaited, raw->executor))) {
                g_ptr_array_remove_index(core, i - 1);
            }
        }
    }
    return core;
}

GHashTable *report_name_locks(const Reading *reading)
{
    GHashTable *names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) copies = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < reading->look->threads->len; i++) {
        const struct wait *wait = &reading->threads[i].wait;
        if (!is_frozen(&reading->threads[i]) || !wait->is_for_lock ||
            g_hash_table_contains(names, wait->lock_id)) {
            continue;
        }
        const char *dot = strrchr(wait->lock_class, '.');
        char *name = g_strdup(dot != NULL ? dot + 1 : wait->lock_class);
        if (g_str_has_suffix(name, "Sync")) {
            name[strcspn(name, "$")] = '\0';
        }
        unsigned copy = GPOINTER_TO_UINT(g_hash_table_lookup(copies, name)) + 1;
        g_hash_table_insert(names, (void *)wait->lock_id,
                            copy == 1 ? g_strdup(name) : g_strdup_printf("%s-%u", name, copy));
        g_hash_table_insert(copies, name, GUINT_TO_POINTER(copy));
    }
    return names;
}

static lg_task_info task_of(const Reading *reading, const struct seen_thread *seen)
{
    lg_task_info task = label_thread(reading->dump, seen->thread);
    if (seen->raw->executor == NULL || task.label[0] == '\0') {
        g_autofree char *stem = thread_name_stem(seen->raw->name, &task.number);
        g_strlcpy(task.label, stem, sizeof task.label);
    }
    return task;
}

static void describe_need(const Reading *reading, const struct wait *wait, lg_wait_info *info)
{
    if (wait->on_thread != NULL) {
        info->need = LG_NEED_STARTED_TASK;
        info->target = task_of(reading, reading_thread(reading, wait->on_thread));
    } else if (wait->on_pool != NULL) {
        bool is_due = object_number(wait->task, "time") <= reading->look->jvm_now_ns;
        info->need = wait->task == NULL ? LG_NEED_ROOM
                     : is_due           ? LG_NEED_QUEUED_TASK
                                        : LG_NEED_DELAYED_TASK;
        info->target = label_task(wait->task);
        g_strlcpy(info->resource, wait->on_pool->name, sizeof info->resource);
    }
}

lg_wait_info report_wait(const Reading *reading, const struct seen_thread *seen)
{
    lg_wait_info info = {.task = task_of(reading, seen),
                         .timed = seen->thread->is_timed,
                         .place = label_place(seen->thread->site)};
    const struct executor *pool = seen->raw->executor;
    if (pool != NULL) {
        g_strlcpy(info.pool, pool->name, sizeof info.pool);
        g_free(thread_name_stem(seen->raw->name, &info.thread));
        info.thread = MAX(info.thread, 1);
    }
    describe_need(reading, &seen->wait, &info);
    return info;
}

static lg_resource_info *resource_called(lg_deadlock *report, const char *name, bool is_permits)
{
    lg_resource_info wanted = {.is_permits = is_permits};
    g_strlcpy(wanted.name, name, sizeof wanted.name);
    for (size_t i = 0; i < report->resource_count; i++) {
        lg_resource_info *resource = &report->resources[i];
        if (resource->is_permits == is_permits && g_str_equal(resource->name, wanted.name)) {
            return resource;
        }
    }
    if (report->resource_count == LG_DEADLOCK_RESOURCES) {
        return NULL;
    }
    report->resources[report->resource_count] = wanted;
    return &report->resources[report->resource_count++];
}

static void add_resource(lg_deadlock *report, const struct wait *wait, GHashTable *lock_names)
{
    lg_resource_info *resource = NULL;
    if (wait->is_for_lock) {
        resource = resource_called(report, g_hash_table_lookup(lock_names, wait->lock_id), true);
    } else if (wait->on_pool != NULL) {
        resource = resource_called(report, wait->on_pool->name, false);
    }
    if (resource != NULL && wait->is_for_lock) {
        resource->size = 1;
        resource->queued++;
    } else if (resource != NULL) {
        resource->size = (size_t)wait->on_pool->threads;
        resource->queued = (size_t)MAX(wait->on_pool->sizes.queued, 0);
        resource->more_work_could_free = wait->on_pool->could_grow;
    }
}

static void add_wait(lg_deadlock *report, const Reading *reading, const struct seen_thread *seen,
                     GHashTable *lock_names, const char *held)
{
    lg_wait_info info = report_wait(reading, seen);
    if (seen->wait.is_for_lock) {
        info.need = LG_NEED_PERMIT;
        info.target = (lg_task_info){0};
        g_strlcpy(info.resource, g_hash_table_lookup(lock_names, seen->wait.lock_id),
                  sizeof info.resource);
    }
    if (held != NULL) {
        g_strlcpy(info.holds, held, sizeof info.holds);
        info.holds_count = 1;
    }
    add_resource(report, &seen->wait, lock_names);
    lg_deadlock_add(report, &info);
}

lg_deadlock *report_create(const Reading *reading)
{
    lg_deadlock *report = g_new0(lg_deadlock, 1);
    g_autoptr(GPtrArray) core = report_find_core(reading);
    g_autoptr(GHashTable) lock_names = report_name_locks(reading);
    g_autoptr(GHashTable) held = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < core->len; i++) {
        const struct wait *wait = &((struct seen_thread *)core->pdata[i])->wait;
        if (wait->is_for_lock) {
            g_hash_table_insert(held, (void *)wait->on_thread,
                                g_hash_table_lookup(lock_names, wait->lock_id));
        }
    }
    for (unsigned i = 0; i < core->len; i++) {
        const struct seen_thread *seen = core->pdata[i];
        add_wait(report, reading, seen, lock_names, g_hash_table_lookup(held, seen->raw));
    }
    report->omitted_waits += reading->frozen - core->len;
    return report;
}
