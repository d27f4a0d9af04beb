/* Recorded steps, and their form as Chrome trace events. */
#pragma once

#include <lifeguard/trace.h>
#include <stdio.h>

/* An index into a recording's names. 0 is the empty name. */
typedef uint16_t name_id;

struct step {
    int64_t time_ns;
    uintptr_t task_id; /* a called task has none, so its argument stands in */
    uint32_t number;
    int32_t line;
    uint32_t thread; /* its number in `thread_pool`, or the kernel's id outside a pool */
    uint32_t target_number;
    name_id label;
    name_id file;
    name_id pool;
    name_id thread_pool;
    name_id target;
    name_id resource;
    uint8_t kind;   /* lg_trace_kind */
    uint8_t need;   /* lg_need */
    uint8_t status; /* lg_status */
    bool suspends;  /* the wait gives up its carrier */
};

struct recording {
    const struct step *steps; /* oldest first */
    size_t step_count;
    uint64_t dropped;
    const char *const *names;
    size_t name_count;
};

/* Slices that are still open run to `now_ns`. Stops early if the stream fails. */
void chrome_trace_write(const struct recording *recording, int64_t now_ns, FILE *stream);
