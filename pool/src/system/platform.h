/* The one seam to the system: time, sleeping, threads and memory. */
#pragma once

#include "internal.h"
#include "lifeguard/status.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

/* The guard under each stack. Code built with -fstack-clash-protection cannot step over it, nor can
 * other code's frames with a buffer or two. On 64-bit ARM that option counts on a wider one. */
#ifdef __aarch64__
#define GUARD_BYTES 65536
#else
#define GUARD_BYTES 16384
#endif

INTERNAL int64_t platform_now_ns(void);

/* Cheaper than platform_now_ns, but it moves only on each kernel tick. */
INTERNAL int64_t platform_tick_ns(void);

/* `time_ns` plus a duration, where a negative one is 0 and LG_FOREVER absorbs the rest. */
static inline int64_t time_after(int64_t time_ns, int64_t duration_ns)
{
    if (duration_ns <= 0) {
        return time_ns;
    }
    return time_ns > LG_FOREVER - duration_ns ? LG_FOREVER : time_ns + duration_ns;
}

/* Sleeps until `word` is not 0, and returns true, or until the deadline. */
INTERNAL bool platform_await(atomic_uint *word, int64_t deadline_ns);

/* Wakes the thread that awaits `word`. Its memory may be gone by now: only the address is used. */
INTERNAL void platform_wake(atomic_uint *word);

/* Stops the kernel from adding up to 50 us to this thread's sleeps, to merge wake-ups. */
INTERNAL void platform_wake_precisely(void);

/* The thread starts with every signal blocked but those that a fault raises. `stack_bytes` may be
 * 0 for the system's default. Returns LG_OK or LG_NO_THREADS. */
INTERNAL lg_status platform_start_thread(pthread_t *thread, size_t stack_bytes,
                                         void *(*run)(void *), void *arg);

/* The size of the stack that a thread gets for this `stack_bytes`. */
INTERNAL size_t platform_stack_bytes(size_t stack_bytes);

/* The processor time that a living thread has used. */
INTERNAL int64_t platform_cpu_ns(pthread_t thread);

/* Names the calling thread "NAME-SUFFIX", cutting the name to fit the kernel's limit. */
INTERNAL void platform_name_thread(const char *name, const char *suffix);

/* Something to call as a thread ends. It is static, and zeroed but for `call`. */
struct thread_exit {
    void (*call)(void *arg);
    pthread_key_t key;
    atomic_bool has_key;
};

/* Arranges that call for the calling thread. Returns false if the system cannot. */
INTERNAL bool platform_at_thread_exit(struct thread_exit *thread_exit, void *arg);

/* Keeps dlclose from unmapping the shared object that this code was linked into. */
INTERNAL void platform_stay_loaded(void);

/* Each returns NULL when memory is short. Lines and pages come zeroed. */
INTERNAL void *platform_allocate(size_t bytes);
INTERNAL void *platform_allocate_lines(size_t bytes);
INTERNAL void *platform_map_pages(size_t bytes);

/* Stops the process for a broken invariant or contract. */
INTERNAL _Noreturn void platform_abort(const char *sentence);
