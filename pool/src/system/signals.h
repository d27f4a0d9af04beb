/* The library's signal handlers. Each passes on whatever is not about a pool's thread. */
#pragma once

#include "internal.h"

#include <stdbool.h>

#define SIGNAL_STACK_BYTES 65536

/* Has each later segmentation fault call `explain` with its address, and then take the course that
 * it would have taken. Call it once. */
INTERNAL void signals_explain_faults(void (*explain)(const void *address));

/* If SIGPIPE would end the process, it no longer does where `is_spared` is true of the thread that
 * wrote. Unlike a blocked or ignored signal, this does not outlast exec. Call it once. */
INTERNAL void signals_survive_broken_pipes(bool (*is_spared)(void));

/* Gives the calling thread a stack for handlers, unless it has one. It must outlive the thread. */
INTERNAL void signals_use_stack(void *stack);
