/* The search for something that can move. docs/detector.md argues why it is exact. */
#pragma once

#include "graph.h"

enum finding {
    FOUND_MOVEMENT,
    FOUND_STUCK,
    FOUND_FROZEN, /* it reached a wait that a report has covered, and looked no further */
};

struct search {
    bool ignores_timeouts; /* to tell a stall: timed waits do not count as able to move */
    bool stops_at_frozen;
    bool names_mover;
    struct node *mover;   /* out: with that, what can move, or NULL for something unseen */
    uint64_t known_stuck; /* nodes with this `visit` are dead ends; 0 for none */
    struct node *visited; /* out: on FOUND_STUCK, the stuck set through `next_visited` */
};

INTERNAL enum finding detector_search_locked(struct search *search, struct node *start);

/* Whether a parked wait's search would end at its first step, as most do: it is for a task that an
 * active actor runs, or that is queued in a pool with a thread that is not parked. */
INTERNAL bool detector_sees_movement_ahead_locked(const struct wait *wait);

/* Where a future is, as far as can be said without its pool's lock. While the answer is QUEUED,
 * DELAYED, AFTER or LOST and the graph stays locked, its pool is alive. LEAVING stands for every
 * case in which some thread is dealing with it. */
INTERNAL enum phase detector_phase_locked(const lg_future *future);

/* Whether a helping actor awaits a task that is in this phase in its own pool. */
INTERNAL bool detector_awaits_own_locked(const struct actor *helper, enum phase phase);

static inline struct actor *actor_of_node(struct node *node)
{
    return node->kind == NODE_ACTOR ? CONTAINER(node, struct actor, node) : NULL;
}
