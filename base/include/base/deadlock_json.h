/* The JSON form of deadlock reports. Each call returns a new reference. */
#pragma once

#include <jansson.h>
#include <lifeguard/deadlock.h>

/* cause, text, waits[], omitted_waits, resources[] and remedy. NULL gives null. */
json_t *deadlock_json(const lg_deadlock *report);

/* What one task waits for, and where. */
json_t *wait_json(const lg_wait_info *wait);

/* label, number, file and line, or null for a task with neither label nor file. */
json_t *task_json(const lg_task_info *task);
