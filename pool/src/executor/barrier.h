/* Calls to a task's code, which must return. One that throws or exits its thread would leave its
 * future pending and the pool's frames half done, so the process stops and names it instead. */
#pragma once

#include "lifeguard/task.h"
#include "system/internal.h"

INTERNAL lg_result barrier_run(lg_task_fn run, void *arg);
INTERNAL void barrier_clean_up(void (*cleanup)(void *arg), void *arg);
