/* A CPU quota that compute steps share equally, none of them using more than one core. */
#pragma once

#include "timers.h"

/* Starts zeroed but for `cores`. */
struct processor {
    double cores;
    /* All steps advance at one pace, so each is done when `progress_ns` reaches its mark. */
    struct timers marks;
    double progress_ns;
    int64_t updated_ns;
    double used_ns; /* of all cores together */
};

void processor_start(struct processor *processor, int64_t now_ns, int32_t task, int64_t work_ns);

/* When the next step will be done if no other starts, or INT64_MAX if there is none. */
int64_t processor_next_ns(const struct processor *processor);

/* Call it at that time. Returns the task. */
int32_t processor_finish(struct processor *processor, int64_t now_ns);
