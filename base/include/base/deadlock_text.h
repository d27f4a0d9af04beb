/* Reports in words, as strings to free with g_free. */
#pragma once

#include <lifeguard/deadlock.h>

/* What lg_deadlock_format writes. */
char *deadlock_text(const lg_deadlock *report);

/* What lg_wait_format writes. */
char *wait_text(const lg_wait_info *wait);

/* "handle #3", "handle" for a task with no number, or "a task" for one with no label. */
char *task_text(const lg_task_info *task);
