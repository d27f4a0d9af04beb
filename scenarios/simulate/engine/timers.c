/* A binary heap. */
#include "timers.h"

#include <glib.h>
#include <string.h>

void timers_clear(struct timers *timers)
{
    g_free(timers->heap);
    g_free(timers->places);
}

static inline bool is_before(const struct timer *a, const struct timer *b)
{
    return a->due_ns != b->due_ns ? a->due_ns < b->due_ns : a->rank < b->rank;
}

static inline void put(struct timers *timers, int32_t place, struct timer timer)
{
    timers->heap[place] = timer;
    if (timers->can_cancel) {
        timers->places[timer.owner] = place + 1;
    }
}

/* Fills the hole at `place` with `timer`, or with one that must come there instead. */
static inline void rise(struct timers *timers, int32_t place, struct timer timer)
{
    while (place > 0 && is_before(&timer, &timers->heap[(place - 1) / 2])) {
        put(timers, place, timers->heap[(place - 1) / 2]);
        place = (place - 1) / 2;
    }
    put(timers, place, timer);
}

/* The hole sinks to a leaf first: the last timer, which fills it, nearly always belongs there. */
static int32_t remove_at(struct timers *timers, int32_t place)
{
    const struct timer *heap = timers->heap;
    int32_t owner = heap[place].owner;
    int32_t count = --timers->count;
    if (timers->can_cancel) {
        timers->places[owner] = 0;
    }
    if (place < count) {
        for (int32_t child = 2 * place + 1; child < count; place = child, child = 2 * place + 1) {
            child += child + 1 < count && is_before(&heap[child + 1], &heap[child]);
            put(timers, place, heap[child]);
        }
        rise(timers, place, heap[count]);
    }
    return owner;
}

void timers_add_ranked(struct timers *timers, int32_t owner, int64_t due_ns, uint32_t rank)
{
    if (timers->count == timers->capacity) {
        timers->capacity = 2 * timers->capacity + 16;
        timers->heap = g_renew(struct timer, timers->heap, timers->capacity);
    }
    if (timers->can_cancel && owner >= timers->owners) {
        int32_t owners = 2 * owner + 16;
        timers->places = g_renew(int32_t, timers->places, owners);
        memset(timers->places + timers->owners, 0, (owners - timers->owners) * sizeof(int32_t));
        timers->owners = owners;
    }
    rise(timers, timers->count++, (struct timer){due_ns, rank, owner});
}

void timers_cancel(struct timers *timers, int32_t owner)
{
    if (owner < timers->owners && timers->places[owner] > 0) {
        remove_at(timers, timers->places[owner] - 1);
    }
}

int32_t timers_pop(struct timers *timers)
{
    return remove_at(timers, 0);
}
