/* A frozen state of the model, as the report that the pool's detector would give. */
#pragma once

#include "model/model.h"

#include <lifeguard/deadlock.h>

/* For a state whose model_verdict is DEADLOCK or STALL. Threads are numbered in order of task. */
void model_report(const Model *model, lg_deadlock *report);

/* The same for a part that is frozen while the rest goes on. `is_stuck` has a flag for each task,
 * and must take in all that those tasks need. NULL stands for the whole. */
void model_report_part(const Model *model, const bool *is_stuck, lg_deadlock *report);
