/* A binary heap. */
#include "timers.h"

#include <glib.h>
#include <string.h>

void timers_clear(struct timers *timers)
{
    g_free(timers->heap);
    g_free(timers->slots);
}

static inline bool is_before(const struct timer *a, const struct timer *b)
{
    return a->due_ns != b->due_ns ? a->due_ns < b->due_ns : a->rank < b->rank;
}

static inline void put(struct timers *timers, int32_t slot, struct timer timer)
{
    timers->heap[slot] = timer;
    if (timers->can_cancel) {
        timers->slots[timer.owner] = slot + 1;
    }
}

/* Fills the hole at `slot` with `timer`, or with one that must come there instead. */
static inline void rise(struct timers *timers, int32_t slot, struct timer timer)
{
    while (slot > 0 && is_before(&timer, &timers->heap[(slot - 1) / 2])) {
        put(timers, slot, timers->heap[(slot - 1) / 2]);
        slot = (slot - 1) / 2;
    }
    put(timers, slot, timer);
}

/* The hole sinks to a leaf first: the last timer, which fills it, nearly always belongs there. */
static int32_t remove_at(struct timers *timers, int32_t slot)
{
    const struct timer *heap = timers->heap;
    int32_t owner = heap[slot].owner;
    int32_t count = --timers->count;
    if (timers->can_cancel) {
        timers->slots[owner] = 0;
    }
    if (slot < count) {
        for (int32_t child = 2 * slot + 1; child < count; slot = child, child = 2 * slot + 1) {
            child += child + 1 < count && is_before(&heap[child + 1], &heap[child]);
            put(timers, slot, heap[child]);
        }
        rise(timers, slot, heap[count]);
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
        timers->slots = g_renew(int32_t, timers->slots, owners);
        memset(timers->slots + timers->owners, 0, (owners - timers->owners) * sizeof(int32_t));
        timers->owners = owners;
    }
    rise(timers, timers->count++, (struct timer){due_ns, rank, owner});
}

void timers_cancel(struct timers *timers, int32_t owner)
{
    if (owner < timers->owners && timers->slots[owner] > 0) {
        remove_at(timers, timers->slots[owner] - 1);
    }
}

int32_t timers_pop(struct timers *timers)
{
    return remove_at(timers, 0);
}
