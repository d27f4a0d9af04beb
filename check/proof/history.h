/* What a frozen state implies about earlier moments of its run.
 *
 * A census ignores order. Each call here adds a fact about order, by taking a second census of a
 * moment that the run must have passed through, and tying it to the frozen one. */
#pragma once

#include "census.h"

/* If the pool ever rejected, dropped or handed back a task, there was a first time. */
void history_first_overflow(const struct census *frozen, int pool);

/* The pool's busy threads less its core, which may be below zero. */
Sum threads_above_core(const struct census *frozen, int pool);

/* If more threads are busy than its core, there was a first time that its queue was full. */
void history_first_growth(const struct census *frozen, int pool);

/* Whether tasks start in the pool in the order in which it accepted them. */
bool pool_keeps_order(const struct census *frozen, int pool);

/* For such a pool. If tasks are queued in the end, the one at the head joined at some moment. All
 * that the pool had accepted by then went on to start, and no later task did. */
void history_last_start(const struct census *frozen, int pool);
