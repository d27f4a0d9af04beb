/* Each thread's cache of released futures. */
#include "future_cache.h"

#include "system/platform.h"

#include <stdlib.h>

#define MOST_CACHED 2048

/* These exist only under AddressSanitizer. A cached future is poisoned, so that a use after its
 * release is caught just as if it had been freed. */
// NOLINTBEGIN(bugprone-reserved-identifier)
extern __attribute__((weak, visibility("default"))) void
__asan_poison_memory_region(const volatile void *start, size_t bytes);
extern __attribute__((weak, visibility("default"))) void
__asan_unpoison_memory_region(const volatile void *start, size_t bytes);
// NOLINTEND(bugprone-reserved-identifier)

/* Lies at the start of a cached future's memory. It is not poisoned, since LeakSanitizer follows no
 * pointer that is. */
struct cached {
    struct cached *next;
};

struct future_cache {
    struct cached *latest;
    size_t room; /* 0 in a thread that has never submitted, or is ending */
    bool is_set_up;
};

static _Thread_local struct future_cache thread_cache;

static void *pop_cached(struct future_cache *cache)
{
    struct cached *cached = cache->latest;
    cache->latest = cached->next;
    if (__asan_unpoison_memory_region != NULL) {
        __asan_unpoison_memory_region(cached, sizeof(lg_future));
    }
    return cached;
}

static void empty_cache(void *arg)
{
    struct future_cache *cache = arg;
    cache->room = 0;
    while (cache->latest != NULL) {
        free(pop_cached(cache));
    }
}

/* Neither is inlined: a virtual thread must not keep a thread-local address. */
NOT_INLINED lg_future *future_cache_take(void)
{
    static struct thread_exit thread_exit = {.call = empty_cache};
    struct future_cache *cache = &thread_cache;
    if (cache->latest != NULL) {
        cache->room++;
        return pop_cached(cache);
    }
    if (!cache->is_set_up) {
        cache->is_set_up = true;
        cache->room = platform_at_thread_exit(&thread_exit, cache) ? MOST_CACHED : 0;
    }
    return platform_allocate(sizeof(lg_future));
}

NOT_INLINED void future_cache_keep(lg_future *future)
{
    struct future_cache *cache = &thread_cache;
    if (cache->room == 0) {
        free(future);
        return;
    }
    struct cached *cached = (struct cached *)(void *)future;
    cached->next = cache->latest;
    cache->latest = cached;
    cache->room--;
    if (__asan_poison_memory_region != NULL) {
        __asan_poison_memory_region(cached + 1, sizeof(lg_future) - sizeof *cached);
    }
}
