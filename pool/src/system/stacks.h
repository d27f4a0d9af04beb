/* Guarded stacks for virtual threads, cut from large mappings because the kernel allows a process
 * only about 65,000 mappings. The caller serialises these calls. */
#pragma once

#include "internal.h"

#include <stddef.h>

struct stacks {
    size_t stack_bytes; /* usable, in whole pages */
    size_t guard_bytes;
    struct slab *slabs; /* newest first */
    size_t uncut;       /* stacks that the newest slab has yet to give */
    void **vacant;      /* has room for every stack, so that giving one back cannot fail */
    size_t vacant_count;
    size_t vacant_room;
    size_t total;
};

INTERNAL void stacks_init(struct stacks *stacks, size_t stack_bytes);
INTERNAL void stacks_destroy(struct stacks *stacks);

/* The lowest address of a zeroed stack, or NULL if the system has no more. */
INTERNAL void *stacks_take(struct stacks *stacks);

/* Returns the stack's memory to the system and keeps its addresses for another use. */
INTERNAL void stacks_give_back(struct stacks *stacks, void *stack);
