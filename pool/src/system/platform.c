/* The one seam to the system. */
#include "platform.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <linux/futex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static int64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return LG_SECONDS(now.tv_sec) + now.tv_nsec;
}

int64_t platform_now_ns(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

NOT_INLINED int64_t platform_tick_ns(void)
{
    return read_clock(CLOCK_MONOTONIC_COARSE);
}

int64_t platform_cpu_ns(pthread_t thread)
{
    clockid_t clock = 0;
    return pthread_getcpuclockid(thread, &clock) == 0 ? read_clock(clock) : 0;
}

bool platform_await(atomic_uint *word, int64_t deadline_ns)
{
    struct timespec deadline = {deadline_ns / LG_SECONDS(1), deadline_ns % LG_SECONDS(1)};
    const struct timespec *limit = deadline_ns == LG_FOREVER ? NULL : &deadline;
    int callers_error = errno;
    bool is_in_time = true;
    while (is_in_time && atomic_load(word) == 0) {
        /* Only the bitset form takes an absolute time. */
        long result = syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, 0, limit, NULL,
                              FUTEX_BITSET_MATCH_ANY);
        is_in_time = result == 0 || errno != ETIMEDOUT;
    }
    errno = callers_error;
    return is_in_time;
}

void platform_wake(atomic_uint *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, 1);
}

void platform_wake_precisely(void)
{
    prctl(PR_SET_TIMERSLACK, 1UL, 0UL, 0UL, 0UL);
}

static void fill_but_for_faults(sigset_t *signals)
{
    static const int faults[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP};
    sigfillset(signals);
    for (size_t i = 0; i < sizeof faults / sizeof faults[0]; i++) {
        sigdelset(signals, faults[i]);
    }
}

lg_status platform_start_thread(pthread_t *thread, size_t stack_bytes, void *(*run)(void *),
                                void *arg)
{
    sigset_t blocked;
    sigset_t previous;
    fill_but_for_faults(&blocked);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setguardsize(&attributes, GUARD_BYTES);
    if (stack_bytes != 0) {
        pthread_attr_setstacksize(&attributes, stack_bytes);
    }

    /* The new thread inherits the mask, so there is no instant at which it could take a signal. */
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    int error = pthread_create(thread, &attributes, run, arg);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    pthread_attr_destroy(&attributes);
    return error == 0 ? LG_OK : LG_NO_THREADS;
}

size_t platform_stack_bytes(size_t stack_bytes)
{
    if (stack_bytes == 0) {
        pthread_attr_t attributes;
        pthread_attr_init(&attributes);
        pthread_attr_getstacksize(&attributes, &stack_bytes);
        pthread_attr_destroy(&attributes);
    }
    return stack_bytes;
}

void platform_name_thread(const char *name, const char *suffix)
{
    char text[16];
    int room = (int)(sizeof text - sizeof "-" - strlen(suffix));
    if (snprintf(text, sizeof text, "%.*s-%s", room, name, suffix) > 0) {
        pthread_setname_np(pthread_self(), text);
    }
}

bool platform_at_thread_exit(struct thread_exit *thread_exit, void *arg)
{
    static pthread_mutex_t first_use = PTHREAD_MUTEX_INITIALIZER;
    if (!thread_exit->has_key) {
        pthread_mutex_lock(&first_use);
        thread_exit->has_key =
            thread_exit->has_key || pthread_key_create(&thread_exit->key, thread_exit->call) == 0;
        pthread_mutex_unlock(&first_use);
    }
    return thread_exit->has_key && pthread_setspecific(thread_exit->key, arg) == 0;
}

void platform_stay_loaded(void)
{
    static const char landmark = 0;
    Dl_info info;
    struct link_map *object = NULL;
    /* The main program has no name here. */
    if (dladdr1(&landmark, &info, (void **)&object, RTLD_DL_LINKMAP) != 0 &&
        object->l_name[0] != '\0') {
        dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    }
}

void *platform_allocate(size_t bytes)
{
    return malloc(bytes);
}

void *platform_allocate_lines(size_t bytes)
{
    size_t rounded = (bytes + CACHE_LINE_BYTES - 1) / CACHE_LINE_BYTES * CACHE_LINE_BYTES;
    void *memory = aligned_alloc(CACHE_LINE_BYTES, rounded);
    return memory == NULL ? NULL : memset(memory, 0, rounded);
}

void *platform_map_pages(size_t bytes)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, flags, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

void platform_abort(const char *sentence)
{
    fprintf(stderr, "lifeguard: %s\n", sentence);
    abort();
}
