/* A frozen state of the model, as the report that the pool's detector would give. */
#pragma once

#include "model/model.h"

#include <lifeguard/deadlock.h>

/* For a state whose model_verdict is DEADLOCK or STALL. Threads are numbered in order of task. */
void model_report(const Model *model, lg_deadlock *report);
