/* A cheap way to tell that a few milliseconds have passed. */
#include "ticker.h"

#include "platform.h"

#include <stdalign.h>

/* It has a cache line to itself. Accesses are relaxed, because the value is the whole message. */
static struct {
    alignas(CACHE_LINE_BYTES) _Atomic int64_t began_ns; /* 0 while it rests */
} ticker;

int64_t ticker_read(void)
{
    int64_t began_ns = atomic_load_explicit(&ticker.began_ns, memory_order_relaxed);
    return began_ns != 0 ? began_ns : platform_tick_ns();
}

void ticker_advance(void)
{
    atomic_store_explicit(&ticker.began_ns, platform_now_ns(), memory_order_relaxed);
}

void ticker_rest(void)
{
    atomic_store_explicit(&ticker.began_ns, 0, memory_order_relaxed);
}
