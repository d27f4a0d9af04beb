/* Saving one stack's registers and loading another's. */
#pragma once

#include "internal.h"

#include <signal.h>
#include <stddef.h>

/* swapcontext makes a system call at each switch. It is kept for other processors, and for builds
 * that may run with a shadow stack, which only the C library can switch. */
#if defined(__x86_64__) && defined(__LP64__) && !(defined(__CET__) && (__CET__ & 2))
#define SWITCHES_IN_ASSEMBLY
struct registers {
    void *stack_pointer; /* the others are saved there */
};
#else
#include <ucontext.h>
struct registers {
    ucontext_t all;
};
#endif

/* The first switch to these calls `entry`, which must not return. `mask` is the signal mask of the
 * threads that will run it, which swapcontext sets anew. */
INTERNAL void registers_init(struct registers *registers, void *stack, size_t stack_bytes,
                             const sigset_t *mask, void (*entry)(void));

INTERNAL void registers_switch(struct registers *from, struct registers *to);
