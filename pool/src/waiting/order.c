/* The graph behind hazards. Its memory is static, so noting a wait cannot fail: once it is full,
 * further edges are left out. */
#include "order.h"

#include <stdatomic.h>
#include <string.h>

#define MAX_EDGES 4096
#define CHAINS 1024
#define KNOWN_SLOTS 4096

/* Chains hold an edge's index plus one, so that 0 ends them. */
struct edge {
    struct order order;
    uint16_t next_from_vertex;
    uint8_t reached; /* a bit each for "before" and "after passing a resource" */
    bool has_warned;
};

static struct edge edges[MAX_EDGES]; /* graph lock, like the two below */
static size_t edge_count;
static uint16_t chains[CHAINS];

/* Hashes of noted edges. Ids are never used again, so an entry never goes stale. */
static _Atomic uint64_t known[KNOWN_SLOTS];

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ (hash >> 32);
}

static uint64_t hash_vertex(uint64_t hash, struct vertex vertex)
{
    return mix(mix(hash, vertex.id), (uintptr_t)vertex.site);
}

static uint64_t hash_order(const struct order *order)
{
    return hash_vertex(hash_vertex((uintptr_t)order->place + order->way_in, order->held),
                       order->needed);
}

/* Relaxed, because the hash is the whole message. */
bool order_is_known(const struct order *order)
{
    uint64_t hash = hash_order(order);
    return atomic_load_explicit(&known[hash % KNOWN_SLOTS], memory_order_relaxed) == hash;
}

void order_dismiss(const struct order *order)
{
    uint64_t hash = hash_order(order);
    atomic_store_explicit(&known[hash % KNOWN_SLOTS], hash, memory_order_relaxed);
}

static bool is_same_vertex(struct vertex a, struct vertex b)
{
    return a.id == b.id && a.site == b.site;
}

static uint16_t *chain_of(struct vertex vertex)
{
    return &chains[hash_vertex(0, vertex) % CHAINS];
}

static void append_edge(struct edge edge)
{
    uint16_t *chain = chain_of(edge.order.held);
    edge.next_from_vertex = *chain;
    edges[edge_count++] = edge;
    *chain = (uint16_t)edge_count;
}

/* Tasks that only wait for their own kind are recursion, so a cycle must pass a resource. */
static bool closes_cycle(size_t newest)
{
    static struct step {
        uint16_t edge;
        bool has_resource;
    } pending[2 * MAX_EDGES + 1];

    for (size_t i = 0; i < edge_count; i++) {
        edges[i].reached = 0;
    }
    size_t count = 0;
    pending[count++] = (struct step){(uint16_t)newest, false};
    while (count > 0) {
        struct step step = pending[--count];
        struct vertex at = edges[step.edge].order.needed;
        bool has_resource = step.has_resource || at.site == NULL;
        if (has_resource && is_same_vertex(at, edges[newest].order.held)) {
            return true;
        }
        uint8_t mark = has_resource ? 2 : 1;
        for (uint16_t i = *chain_of(at); i != 0; i = edges[i - 1].next_from_vertex) {
            struct edge *edge = &edges[i - 1];
            if ((edge->reached & mark) == 0 && is_same_vertex(edge->order.held, at)) {
                edge->reached |= mark;
                pending[count++] = (struct step){(uint16_t)(i - 1), has_resource};
            }
        }
    }
    return false;
}

static bool is_listed(const struct order *order)
{
    for (uint16_t i = *chain_of(order->held); i != 0; i = edges[i - 1].next_from_vertex) {
        const struct order *other = &edges[i - 1].order;
        if (other->place == order->place && is_same_vertex(other->held, order->held) &&
            is_same_vertex(other->needed, order->needed)) {
            return true;
        }
    }
    return false;
}

static bool has_warned_at(const lg_site *place)
{
    for (size_t i = 0; i < edge_count; i++) {
        if (edges[i].has_warned && edges[i].order.place == place) {
            return true;
        }
    }
    return false;
}

bool order_add_locked(const struct order *order)
{
    order_dismiss(order);
    if (edge_count == MAX_EDGES || is_listed(order)) {
        return false;
    }
    append_edge((struct edge){.order = *order});
    size_t newest = edge_count - 1;
    edges[newest].has_warned = !has_warned_at(order->place) && closes_cycle(newest);
    return edges[newest].has_warned;
}

void order_forget_locked(uint32_t id)
{
    size_t old_count = edge_count;
    if (old_count > 0) {
        memset(chains, 0, sizeof chains);
    }
    edge_count = 0;
    for (size_t i = 0; i < old_count; i++) {
        if (edges[i].order.held.id != id && edges[i].order.needed.id != id) {
            append_edge(edges[i]);
        }
    }
    bool has_made_room = old_count == MAX_EDGES && edge_count < MAX_EDGES;
    /* Forget which edges were seen. Those that did not fit are among them, and may fit now. */
    for (size_t i = 0; has_made_room && i < KNOWN_SLOTS; i++) {
        atomic_store_explicit(&known[i], 0, memory_order_relaxed);
    }
}
