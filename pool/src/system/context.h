/* Switching a thread between stacks, with the sanitizers told of each switch. */
#pragma once

#include "internal.h"
#include "registers.h"

#include <signal.h>
#include <stddef.h>

struct context {
    struct registers registers;
    void *stack;
    size_t stack_bytes;
    void *sanitizer_fiber;
};

/* A context that runs `entry`, which calls context_entered first and never returns. */
INTERNAL void context_create(struct context *context, void *stack, size_t stack_bytes,
                             const sigset_t *mask, void (*entry)(void));
INTERNAL void context_entered(void);
INTERNAL void context_destroy(struct context *context);

/* A context for the calling thread's own stack, to come back to. It needs no destroying. */
INTERNAL void context_adopt_thread(struct context *context);

/* Returns when something switches back to `from`, perhaps on another thread. errno and the C++
 * exceptions that are being handled come along. */
INTERNAL void context_switch(struct context *from, struct context *to);
