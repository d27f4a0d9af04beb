/* The contended side of the lock. */
#include "lock.h"

#include "platform.h"

#include <sched.h>
#include <time.h>

#define PAUSING_ATTEMPTS 4
#define YIELDING_ATTEMPTS 64
#define ATTEMPTS_BEFORE_THE_LINE 16

static void pause_processor(void)
{
    /* Any instruction that the compiler must keep will do, and this one is portable. */
    for (int i = 0; i < 64; i++) {
        __asm__ volatile("");
    }
}

void back_off(unsigned attempt)
{
    if (attempt < PAUSING_ATTEMPTS) {
        pause_processor();
    } else if (attempt < YIELDING_ATTEMPTS) {
        sched_yield();
    } else {
        nanosleep(&(struct timespec){.tv_nsec = 50000}, NULL);
    }
}

static bool try_after(struct lock *lock, unsigned attempt)
{
    back_off(attempt);
    return !atomic_load_explicit(&lock->held, memory_order_relaxed) &&
           !atomic_exchange_explicit(&lock->held, true, memory_order_acquire);
}

/* Thousands of threads that all polled would leave the holder no processor to release it on. */
static void acquire_in_line(struct lock *lock)
{
    if (atomic_fetch_add(&lock->in_line, 1) > 0) {
        while (atomic_exchange(&lock->turn, 0) == 0) {
            platform_await(&lock->turn, LG_FOREVER);
        }
    }
    for (unsigned attempt = 0; !try_after(lock, attempt); attempt++) {
    }
    if (atomic_fetch_sub(&lock->in_line, 1) > 1) {
        atomic_store(&lock->turn, 1);
        platform_wake(&lock->turn);
    }
}

NOT_INLINED void lock_acquire_contended(struct lock *lock)
{
    for (unsigned attempt = 0; attempt < ATTEMPTS_BEFORE_THE_LINE; attempt++) {
        if (try_after(lock, attempt)) {
            return;
        }
    }
    acquire_in_line(lock);
}
