/* A lock for sections of a few instructions. It costs one atomic operation where a mutex costs
 * two, and its release touches nothing afterwards, so the next holder may free it. */
#pragma once

#include "internal.h"

#include <stdatomic.h>
#include <stdbool.h>

struct lock {
    atomic_bool held;
    atomic_uint in_line; /* threads that have waited long. One polls, and the others sleep */
    atomic_uint turn;    /* 1 while the right to poll passes to the next of those */
};

/* One step of waiting for another thread: a pause, then yields, then short sleeps. Sleeping lets
 * that thread run even if its priority is lower. */
INTERNAL void back_off(unsigned attempt);

INTERNAL void lock_acquire_contended(struct lock *lock);

/* This acquire and the release below are each other's partners. */
static inline void lock_acquire(struct lock *lock)
{
    if (atomic_exchange_explicit(&lock->held, true, memory_order_acquire)) {
        lock_acquire_contended(lock);
    }
}

static inline void lock_release(struct lock *lock)
{
    atomic_store_explicit(&lock->held, false, memory_order_release);
}
