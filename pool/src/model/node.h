/* A vertex of the wait graph.
 *
 * The library's locks, in the order in which they are taken:
 *
 *   1. the graph lock, one for the process: who is parked, and on what
 *   2. a pool's take_lock, then its lock; or a set of permits' lock
 *   3. a pool's fiber lock; or a worker's stash lock, then a group's lock
 *
 * Nothing parks or is woken without the graph lock, so the detector sees a graph that stands
 * still. Paths that neither block nor wake anyone never take it. */
#pragma once

#include "system/list.h"

#include <stdint.h>

enum node_kind {
    NODE_ACTOR,
    NODE_POOL,
    NODE_PERMITS,
    NODE_SOURCES,
};

/* The search keeps its state here, so that it needs neither memory nor recursion. */
struct node {
    enum node_kind kind; /* fixed; the graph lock guards the rest */
    uint64_t visit;      /* the search that last reached it */
    struct node *parent;
    struct node *next_visited;
    union {
        size_t index;      /* the next one to follow */
        struct link *link; /* the last one followed */
    } edge;
    struct link suspect; /* listed while it waits to be examined */
};
