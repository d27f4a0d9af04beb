/* The delayed queue: jobs in order of deadline, exact to the nanosecond.
 *
 * It is a radix heap. A job's bucket is named by the highest digit in which its deadline differs
 * from the base, a time that no deadline precedes. Adding and removing are one list operation.
 * When the earliest bucket may hold something due, the base moves into it and its jobs spread over
 * lower levels. Equal deadlines always share a bucket, so they keep their order. */
#pragma once

#include "job.h"
#include "system/internal.h"

#define WHEEL_DIGIT_BITS 6
#define WHEEL_DIGITS (1 << WHEEL_DIGIT_BITS)
#define WHEEL_LEVELS 11

struct bucket {
    struct list jobs;
    int64_t earliest_ns; /* too early if that job was removed, which costs one idle look */
};

/* Zeroed, it is empty. A job leaves early by link_remove. */
struct wheel {
    int64_t base_ns;
    uint64_t in_use[WHEEL_LEVELS]; /* a bit for each bucket that may hold jobs */
    struct bucket buckets[WHEEL_LEVELS][WHEEL_DIGITS];
};

INTERNAL void wheel_add(struct wheel *wheel, struct job *job);

/* No job is due before this. LG_FOREVER if there are none. */
INTERNAL int64_t wheel_earliest_ns(struct wheel *wheel);

/* Removes the earliest job if it is due, or returns NULL. */
INTERNAL struct job *wheel_pop_due(struct wheel *wheel, int64_t now_ns);
