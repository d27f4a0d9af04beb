/* Looks for locks that are taken in opposite orders, among those too many for a resource each.
 *
 * A scenario has one lock for all of these, so it cannot show their order. This graph has a node
 * for each object. Its size is fixed, and newer locks take the place of older ones. */
#include "core/task.h"

#include <stdio.h>

#define NODES 4096
#define EDGES 16
#define MAX_DEPTH 64

struct edge {
    uint64_t inner;
    int site;
    int gate;
    bool is_hidden; /* from the scenario */
};

struct node {
    uint64_t serial;
    uint64_t visited_in; /* the number of a search */
    unsigned added;
    struct edge edges[EDGES];
};

static struct node nodes[NODES];
static uint64_t searches;

/* The last edge of a way from `from` back to `goal` that closes a hidden circle, or NULL. Two edges
 * under one gate are never taken at the same time. */
static const struct edge *find_way_back(const struct edge *from, uint64_t goal, int gate,
                                        bool is_hidden, int depth)
{
    struct node *node = &nodes[from->inner % NODES];
    if (node->serial != from->inner || node->visited_in == searches || depth == MAX_DEPTH) {
        return NULL;
    }
    node->visited_in = searches;
    const struct edge *found = NULL;
    for (unsigned i = 0; i < EDGES && i < node->added && found == NULL; i++) {
        const struct edge *edge = &node->edges[i];
        if (gate != 0 && edge->gate == gate) {
            continue;
        }
        if (edge->inner != goal) {
            found = find_way_back(edge, goal, gate, is_hidden || edge->is_hidden, depth + 1);
        } else if (is_hidden || edge->is_hidden) {
            found = edge;
        }
    }
    return found;
}

static bool is_one_of_many(struct held_lock lock)
{
    return (facts.resources[lock.resource].log.flags & RESOURCE_MANY) != 0;
}

void lock_order_add(struct held_lock outer, struct held_lock inner, int gate)
{
    struct node *node = &nodes[outer.serial % NODES];
    if (node->serial != outer.serial) {
        *node = (struct node){.serial = outer.serial};
    }
    for (unsigned i = 0; i < EDGES; i++) {
        if (node->edges[i].inner == inner.serial && node->edges[i].gate == gate) {
            return;
        }
    }
    struct edge *edge = &node->edges[node->added++ % EDGES];
    *edge = (struct edge){inner.serial, inner.site, gate,
                          is_one_of_many(outer) || is_one_of_many(inner)};
    searches++;
    const struct edge *back = find_way_back(edge, outer.serial, gate, edge->is_hidden, 0);
    if (back != NULL) {
        char text[4 * NAME_BYTES];
        snprintf(text, sizeof text,
                 "Locks are taken in one order at %s and in the opposite order at %s. "
                 "They are too many for a scenario.",
                 facts.sites[back->site].place, facts.sites[edge->site].place);
        fact_gap(text);
    }
}
