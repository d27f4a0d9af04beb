/* Deadlines in order. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct timer {
    int64_t due_ns;
    uint32_t rank;
    int32_t owner; /* from 0, and with one timer at most */
};

/* Starts zeroed but for `can_cancel`, which costs memory for every owner up to the highest. */
struct timers {
    bool can_cancel;
    struct timer *heap;
    int32_t count;
    int32_t capacity;
    uint32_t sequence;
    int32_t *slots; /* in `heap`, for each owner; from 1, or 0 for none */
    int32_t owners;
};

void timers_clear(struct timers *timers);

/* Among equal deadlines, the lower `rank` comes first. */
void timers_add_ranked(struct timers *timers, int32_t owner, int64_t due_ns, uint32_t rank);

/* Equal deadlines keep the order in which they were set, but for a wrap after 2^32 of them. */
static inline void timers_add(struct timers *timers, int32_t owner, int64_t due_ns)
{
    timers_add_ranked(timers, owner, due_ns, timers->sequence++);
}

/* Does nothing if the owner has no timer. */
void timers_cancel(struct timers *timers, int32_t owner);

/* Removes the earliest, and returns its owner. */
int32_t timers_pop(struct timers *timers);

/* INT64_MAX if there is none. */
static inline int64_t timers_next_ns(const struct timers *timers)
{
    return timers->count > 0 ? timers->heap[0].due_ns : INT64_MAX;
}
