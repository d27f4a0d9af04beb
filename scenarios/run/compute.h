/* The compute step: real use of the processor, throttled by the scenario's CPU quota. */
#pragma once

#include "runner.h"

/* Keeps the calling thread busy until it has had this much processor time, or the run stops. */
void compute_for(Run *run, const struct stage *stage, int64_t duration_ns);
