/* Reports in words. */
#include "base/deadlock_text.h"

#include <glib.h>

char *deadlock_text(const lg_deadlock *report)
{
    size_t bytes = lg_deadlock_format(report, NULL, 0) + 1;
    char *text = g_malloc(bytes);
    lg_deadlock_format(report, text, bytes);
    return text;
}

char *wait_text(const lg_wait_info *wait)
{
    size_t bytes = lg_wait_format(wait, NULL, 0) + 1;
    char *text = g_malloc(bytes);
    lg_wait_format(wait, text, bytes);
    return text;
}

char *task_text(const lg_task_info *task)
{
    const char *label = task->label[0] != '\0' ? task->label : "a task";
    return task->number > 0 ? g_strdup_printf("%s #%u", label, task->number) : g_strdup(label);
}
