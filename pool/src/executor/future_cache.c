/* Each thread's cache of released futures.
 *
 * A continuation is mostly made on one thread and released on another, and it is large enough that
 * glibc takes a lock for both. So a full shelf of those goes to a depot, for any thread to take. */
#include "future_cache.h"

#include "system/platform.h"

#include <stdlib.h>

#define MOST_PLAIN 2048
#define MOST_WITH_EXTRA 128
#define DEPOT_SHELVES 8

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

struct shelf {
    struct cached *latest;
    size_t room; /* 0 until the cache is set up, and once its thread is ending */
};

struct future_cache {
    struct shelf plain;
    struct shelf with_extra;
    bool is_set_up;
};

static _Thread_local struct future_cache thread_cache;

/* Each is NULL, or a chain of MOST_WITH_EXTRA that belongs to whoever exchanges it for NULL. */
static struct cached *_Atomic depot[DEPOT_SHELVES];

static void *pop_cached(struct shelf *shelf, size_t bytes)
{
    struct cached *cached = shelf->latest;
    shelf->latest = cached->next;
    shelf->room++;
    if (__asan_unpoison_memory_region != NULL) {
        __asan_unpoison_memory_region(cached, bytes);
    }
    return cached;
}

static void push_cached(struct shelf *shelf, void *memory, size_t bytes)
{
    struct cached *cached = memory;
    cached->next = shelf->latest;
    shelf->latest = cached;
    shelf->room--;
    if (__asan_poison_memory_region != NULL) {
        __asan_poison_memory_region(cached + 1, bytes - sizeof *cached);
    }
}

static void empty_shelf(struct shelf *shelf, size_t bytes)
{
    while (shelf->latest != NULL) {
        free(pop_cached(shelf, bytes));
    }
    shelf->room = 0;
}

static void empty_cache(void *arg)
{
    struct future_cache *cache = arg;
    empty_shelf(&cache->plain, sizeof(lg_future));
    empty_shelf(&cache->with_extra, FUTURE_WITH_EXTRA_BYTES);
}

static NOT_INLINED void set_up_once(struct future_cache *cache)
{
    static struct thread_exit thread_exit = {.call = empty_cache};
    if (!cache->is_set_up && platform_at_thread_exit(&thread_exit, cache)) {
        cache->plain.room = MOST_PLAIN;
        cache->with_extra.room = MOST_WITH_EXTRA;
    }
    cache->is_set_up = true;
}

static void fetch_from_depot(struct shelf *empty)
{
    for (size_t i = 0; i < DEPOT_SHELVES && empty->room > 0; i++) {
        empty->latest = atomic_load(&depot[i]) != NULL ? atomic_exchange(&depot[i], NULL) : NULL;
        empty->room = empty->latest != NULL ? 0 : empty->room;
    }
}

static void give_to_depot(struct shelf *full)
{
    for (size_t i = 0; i < DEPOT_SHELVES && full->latest != NULL; i++) {
        struct cached *none = NULL;
        if (atomic_load(&depot[i]) == NULL &&
            atomic_compare_exchange_strong(&depot[i], &none, full->latest)) {
            *full = (struct shelf){.room = MOST_WITH_EXTRA};
        }
    }
}

static NOT_INLINED lg_future *take_slowly_from(struct future_cache *cache, bool has_extra)
{
    set_up_once(cache);
    if (!has_extra) {
        return platform_allocate(sizeof(lg_future));
    }
    fetch_from_depot(&cache->with_extra);
    return cache->with_extra.latest != NULL
               ? pop_cached(&cache->with_extra, FUTURE_WITH_EXTRA_BYTES)
               : platform_allocate(FUTURE_WITH_EXTRA_BYTES);
}

/* Neither is inlined: a virtual thread must not keep a thread-local address. */
NOT_INLINED lg_future *future_cache_take(bool has_extra)
{
    struct future_cache *cache = &thread_cache;
    struct shelf *shelf = has_extra ? &cache->with_extra : &cache->plain;
    if (shelf->latest == NULL) {
        return take_slowly_from(cache, has_extra);
    }
    if (has_extra && shelf->latest->next != NULL) {
        future_prefetch(shelf->latest->next);
    }
    return pop_cached(shelf, has_extra ? FUTURE_WITH_EXTRA_BYTES : sizeof(lg_future));
}

NOT_INLINED void future_cache_keep(lg_future *future)
{
    struct future_cache *cache = &thread_cache;
    bool has_extra = future_has(future, FUTURE_HAS_EXTRA);
    struct shelf *shelf = has_extra ? &cache->with_extra : &cache->plain;
    if (shelf->room == 0 && has_extra) {
        set_up_once(cache);
        give_to_depot(shelf);
    }
    if (shelf->room == 0) {
        free(future);
    } else {
        push_cached(shelf, future, has_extra ? FUTURE_WITH_EXTRA_BYTES : sizeof(lg_future));
    }
}
