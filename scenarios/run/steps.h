/* What each step of a stage does, in calls to the pool library. */
#pragma once

#include "task.h"

/* Takes the task's steps until one fails, and then gives back the permits that it still holds. */
void steps_take_all(struct task *task);
