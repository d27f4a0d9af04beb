/* The JSON form of deadlock reports. */
#include "base/deadlock_json.h"

#include "base/deadlock_text.h"
#include "base/json_text.h"

#include <glib.h>

json_t *task_json(const lg_task_info *task)
{
    if (task->label[0] == '\0' && task->file[0] == '\0') {
        return json_null();
    }
    json_t *object = json_object();
    json_set_text(object, "label", task->label);
    json_set_count(object, "number", task->number);
    json_set_text(object, "file", task->file);
    json_set_count(object, "line", task->line);
    return object;
}

json_t *wait_json(const lg_wait_info *wait)
{
    static const char *const needs[] = {
        [LG_NEED_NOTHING] = "nothing",
        [LG_NEED_QUEUED_TASK] = "queued_task",
        [LG_NEED_DELAYED_TASK] = "delayed_task",
        [LG_NEED_STARTED_TASK] = "started_task",
        [LG_NEED_DROPPED_TASK] = "dropped_task",
        [LG_NEED_PROMISE] = "promise",
        [LG_NEED_PERMIT] = "permit",
        [LG_NEED_ROOM] = "room",
        [LG_NEED_THREAD] = "thread",
        [LG_NEED_TIME] = "time",
        [LG_NEED_DESCRIPTOR] = "descriptor",
    };
    g_autofree char *text = wait_text(wait);
    json_t *object = json_object();
    json_set_text(object, "text", text);
    json_set_text(object, "need", needs[wait->need]);
    json_object_set_new(object, "target", task_json(&wait->target));
    json_set_text(object, "resource", wait->resource);
    json_object_set_new(object, "place", task_json(&wait->place));
    json_set_flag(object, "timed", wait->timed);
    json_set_flag(object, "pinned", wait->pinned);
    json_set_text(object, "holds", wait->holds);
    json_set_count(object, "holds_count", wait->holds_count);
    return object;
}

static json_t *stuck_task_json(const lg_wait_info *wait)
{
    json_t *object = json_object();
    json_object_set_new(object, "task", task_json(&wait->task));
    json_set_text(object, "pool", wait->pool);
    json_set_count(object, "thread", wait->thread);
    json_set_count(object, "count", wait->count);
    json_object_update_new(object, wait_json(wait));
    return object;
}

static json_t *resource_json(const lg_resource_info *resource)
{
    json_t *object = json_object();
    json_set_text(object, "name", resource->name);
    json_set_text(object, "kind", resource->is_permits ? "permits" : "pool");
    json_set_count(object, "size", resource->size);
    json_set_count(object, "queued", resource->queued);
    json_set_count(object, "lost", resource->lost);
    json_set_flag(object, "more_work_could_free", resource->more_work_could_free);
    return object;
}

json_t *deadlock_json(const lg_deadlock *report)
{
    static const char *const remedies[] = {
        [LG_REMEDY_NONE] = "none",
        [LG_REMEDY_FAILED_WAIT] = "failed_wait",
        [LG_REMEDY_LENT_THREAD] = "lent_thread",
        [LG_REMEDY_TIMEOUT] = "timeout",
    };
    if (report == NULL) {
        return json_null();
    }
    json_t *waits = json_array();
    for (size_t i = 0; i < report->wait_count; i++) {
        json_array_append_new(waits, stuck_task_json(&report->waits[i]));
    }
    json_t *resources = json_array();
    for (size_t i = 0; i < report->resource_count; i++) {
        json_array_append_new(resources, resource_json(&report->resources[i]));
    }
    g_autofree char *text = deadlock_text(report);
    json_t *object = json_object();
    json_set_text(object, "cause", lg_cause_text(lg_deadlock_cause(report)));
    json_set_text(object, "text", text);
    json_object_set_new(object, "waits", waits);
    json_set_count(object, "omitted_waits", report->omitted_waits);
    json_object_set_new(object, "resources", resources);
    json_set_text(object, "remedy", remedies[report->remedy]);
    json_object_set_new(object, "remedied", task_json(&report->remedied));
    return object;
}
