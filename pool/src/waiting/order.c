/* The graph behind hazards. If memory is short, an edge is left out until it is next seen. */
#include "order.h"

#include "system/list.h"
#include "system/platform.h"

#include <stdlib.h>

#define CHAINS 16384
#define WARNING_CHAINS 64
#define KNOWN_SLOTS 4096

/* The graph lock guards all of these. */
struct point {
    struct vertex vertex;
    struct point *next_in_chain;
    struct list out;
    struct list in;
    /* For a search, each twice: before and after it has passed a resource. */
    struct step {
        struct point *point;
        struct step *next;
        uint64_t search;
    } steps[2];
};

struct edge {
    struct point *from;
    struct point *to;
    const lg_site *place;
    struct link out;
    struct link in;
};

struct warning {
    uint64_t place; /* a hash of its text, since the site itself may be freed */
    uint32_t owner; /* the latest */
    struct warning *next;
};

static struct point *chains[CHAINS]; /* by id, which are given out in order */
static struct warning *warnings[WARNING_CHAINS];
static atomic_bool should_forget_warnings;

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

static struct point *find_or_add_point(struct vertex vertex)
{
    struct point **chain = &chains[vertex.id % CHAINS];
    for (struct point *point = *chain; point != NULL; point = point->next_in_chain) {
        if (point->vertex.id == vertex.id && point->vertex.site == vertex.site) {
            return point;
        }
    }
    struct point *point = platform_allocate(sizeof *point);
    if (point != NULL) {
        *point = (struct point){vertex, *chain, .steps = {{.point = point}, {.point = point}}};
        list_init(&point->out);
        list_init(&point->in);
        *chain = point;
    }
    return point;
}

/* It would be in both lists, so walking them in step costs only the shorter. */
static bool is_listed(const struct point *from, const struct point *to, const lg_site *place)
{
    struct link *out = list_first(&from->out);
    struct link *in = list_first(&to->in);
    for (; out != NULL && in != NULL;
         out = list_next(&from->out, out), in = list_next(&to->in, in)) {
        const struct edge *leaving = CONTAINER(out, struct edge, out);
        const struct edge *arriving = CONTAINER(in, struct edge, in);
        if ((leaving->to == to && leaving->place == place) ||
            (arriving->from == from && arriving->place == place)) {
            return true;
        }
    }
    return false;
}

/* Tasks that only wait for their own kind are recursion, so a cycle must pass a resource. */
static bool closes_cycle(const struct edge *newest)
{
    static uint64_t search;
    struct step *pending = &newest->to->steps[newest->to->vertex.site == NULL];
    pending->search = ++search;
    pending->next = NULL;
    while (pending != NULL && pending != &newest->from->steps[true]) {
        const struct point *at = pending->point;
        bool has_resource = pending == &at->steps[true];
        pending = pending->next;
        list_for_each (link, &at->out) {
            struct point *to = CONTAINER(link, struct edge, out)->to;
            struct step *step = &to->steps[has_resource || to->vertex.site == NULL];
            if (step->search != search) {
                *step = (struct step){to, pending, search};
                pending = step;
            }
        }
    }
    return pending != NULL;
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
    for (; text != NULL && *text != '\0'; text++) {
        hash = mix(hash, (unsigned char)*text);
    }
    return hash;
}

void order_forget_warnings(void)
{
    atomic_store(&should_forget_warnings, true);
}

static void free_warnings(void)
{
    for (size_t i = 0; i < WARNING_CHAINS; i++) {
        while (warnings[i] != NULL) {
            struct warning *warning = warnings[i];
            warnings[i] = warning->next;
            free(warning);
        }
    }
}

static enum closure judge(const struct edge *edge, uint32_t owner)
{
    if (atomic_exchange(&should_forget_warnings, false)) {
        free_warnings();
    }
    const lg_site *site = edge->place;
    uint64_t place =
        site == NULL ? 0 : hash_text(hash_text((uint64_t)site->line, site->file), site->label);
    struct warning **chain = &warnings[place % WARNING_CHAINS];
    struct warning *warning = *chain;
    while (warning != NULL && warning->place != place) {
        warning = warning->next;
    }
    if ((warning != NULL && warning->owner == owner) || list_is_empty(&edge->from->in) ||
        !closes_cycle(edge)) {
        return CLOSES_NOTHING;
    }
    if (warning != NULL) {
        warning->owner = owner;
        return CLOSES_AGAIN;
    }
    warning = platform_allocate(sizeof *warning);
    if (warning != NULL) {
        *warning = (struct warning){place, owner, *chain};
        *chain = warning;
    }
    return CLOSES_FIRST;
}

enum closure order_add_locked(const struct order *order, uint32_t owner)
{
    struct point *from = find_or_add_point(order->held);
    struct point *to = from == NULL ? NULL : find_or_add_point(order->needed);
    if (to != NULL && is_listed(from, to, order->place)) {
        order_dismiss(order);
        return CLOSES_NOTHING;
    }
    struct edge *edge = to == NULL ? NULL : platform_allocate(sizeof *edge);
    if (edge == NULL) {
        return CLOSES_NOTHING;
    }
    *edge = (struct edge){.from = from, .to = to, .place = order->place};
    list_append(&from->out, &edge->out);
    list_append(&to->in, &edge->in);
    order_dismiss(order);
    return judge(edge, owner);
}

static void free_point(struct point *point)
{
    for (struct link *link = list_pop(&point->out); link != NULL; link = list_pop(&point->out)) {
        link_remove(&CONTAINER(link, struct edge, out)->in);
        free(CONTAINER(link, struct edge, out));
    }
    for (struct link *link = list_pop(&point->in); link != NULL; link = list_pop(&point->in)) {
        link_remove(&CONTAINER(link, struct edge, in)->out);
        free(CONTAINER(link, struct edge, in));
    }
    free(point);
}

void order_forget_locked(uint32_t id)
{
    for (struct point **at = &chains[id % CHAINS]; *at != NULL;) {
        struct point *point = *at;
        if (point->vertex.id == id) {
            *at = point->next_in_chain;
            free_point(point);
        } else {
            at = &point->next_in_chain;
        }
    }
}
