/* The graph behind hazards: an edge says that something was held while something was needed.
 * It outlasts the waits themselves, so it shows a cycle long before the waits coincide. */
#pragma once

#include "lifeguard/task.h"
#include "system/internal.h"

/* With no site, a resource: a pool's threads, or a set of permits. With one, the tasks that are
 * submitted there to that pool. */
struct vertex {
    uint32_t id;
    const lg_site *site;
};

struct order {
    struct vertex held;
    struct vertex needed;
    const lg_site *place; /* of the wait */
    unsigned way_in;      /* how the needed task enters its pool, which may make the edge moot */
};

/* Whether the edge has been noted. It needs no lock, and may say no to one that has. */
INTERNAL bool order_is_known(const struct order *order);

/* Marks the edge as noted without adding it. */
INTERNAL void order_dismiss(const struct order *order);

enum closure {
    CLOSES_NOTHING,
    CLOSES_AGAIN, /* a cycle, at a place that was warned of for another pool or permits */
    CLOSES_FIRST,
};

/* Adds the edge, and says whether it closes a new cycle through a resource. `owner` is the id of
 * what the hazard would count against. */
INTERNAL enum closure order_add_locked(const struct order *order, uint32_t owner);

/* Has each place warned of once more. */
INTERNAL void order_forget_warnings(void);

/* The pool or the permits with this id are being destroyed. */
INTERNAL void order_forget_locked(uint32_t id);
