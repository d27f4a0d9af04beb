/* The manual clock. */
#include "take.h"
#include "timers.h"
#include "waiting/graph.h"

#include <stdlib.h>

struct lg_clock {
    _Atomic int64_t now_ns; /* raised under the graph lock */
};

int64_t lg_clock_now(const lg_clock *clock)
{
    return clock == NULL ? platform_now_ns() : atomic_load(&clock->now_ns);
}

lg_status lg_clock_create(lg_clock **clock)
{
    lg_clock *made = platform_allocate_lines(sizeof *made);
    if (made == NULL) {
        return LG_NO_MEMORY;
    }
    *clock = made;
    return LG_OK;
}

void lg_clock_destroy(lg_clock *clock)
{
    free(clock);
}

void lg_clock_advance(lg_clock *clock, int64_t duration_ns)
{
    graph_lock();
    atomic_store(&clock->now_ns, time_after(lg_clock_now(clock), duration_ns));
    list_for_each (at, &the_graph()->pools) {
        lg_pool *pool = CONTAINER(at, lg_pool, registered);
        if (pool->options.clock == clock) {
            timers_fire_locked(pool);
            take_rouse_expired(pool);
        }
    }
    graph_unlock();
}
