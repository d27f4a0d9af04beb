/* What the sizes file and the tuner share. */
#pragma once

#include <lifeguard/pool.h>

/* The time that a program gets to make a pool before its absence is mentioned. */
#define START_UP_NS LG_SECONDS(2)

/* The sizes with another number of core threads. A pool of fixed size stays fixed, and any other
 * keeps its maximum unless that is now too low. */
static inline lg_pool_sizes sizes_with_threads(lg_pool_sizes sizes, int32_t threads)
{
    if (sizes.max_threads == sizes.threads || sizes.max_threads < threads) {
        sizes.max_threads = threads;
    }
    sizes.threads = threads;
    return sizes;
}
