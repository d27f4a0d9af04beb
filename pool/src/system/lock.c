/* The contended side of the lock. */
#include "lock.h"

#include <sched.h>
#include <time.h>

#define PAUSING_ATTEMPTS 4
#define YIELDING_ATTEMPTS 64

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

NOT_INLINED void lock_acquire_contended(struct lock *lock)
{
    unsigned attempt = 0;
    do {
        back_off(attempt++);
    } while (atomic_load_explicit(&lock->held, memory_order_relaxed) ||
             atomic_exchange_explicit(&lock->held, true, memory_order_acquire));
}
