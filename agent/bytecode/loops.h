/* Finds the loops in which a method polls, such as `while (!ready) Thread.sleep(10)`.
 *
 * They are found in the code and not as they run, because a loop whose answer is ready at once
 * never pauses, and is the same hazard. */
#pragma once

#include "bytecode/constants.h"

enum loop_mark {
    LOOP_HEAD = 1,
    LOOP_EXIT = 2, /* the first instruction on a way out */
    /* The rest describe the loop, at its head. */
    LOOP_ASKS = 4,  /* it goes on for as long as the futures that it asks are not done */
    LOOP_READS = 8, /* it only reads memory, or tries one lock, so another thread must end it */
    LOOP_PARKS = 16,
    LOOP_SPINS = 32,  /* it tries to take a lock that is built from an atomic */
    LOOP_SERVES = 64, /* it goes on until the program stops, as `while (running)` does */
    /* These describe any instruction. */
    LOOP_INSIDE = 128, /* what it reads may end a loop */
    LOOP_SWAPS = 256,  /* it swaps an atomic's value for another, and does not read it first */
    LOOP_TAKEN = 512,  /* the way out on which a spin has its lock */
};

/* Of those that describe a loop. */
#define LOOP_MARK_BITS 7
#define MAX_PAUSERS 16

/* A class's short methods that pause, such as a `sleepQuietly`. */
struct pausers {
    struct text names[MAX_PAUSERS];
    int count;
};

/* In both, `attribute` is the body of a method's Code attribute. */
void pausers_consider(struct pausers *pausers, const struct constants *constants, struct text name,
                      struct input attribute);

/* The marks by offset, for the caller to free, or NULL if the method has none. */
uint16_t *loops_mark(const struct pausers *pausers, const struct constants *constants,
                     struct input attribute, bool *failed);

/* The innermost loop around one instruction, for a thread that was seen there. */
struct loop_reading {
    bool is_loop;
    int marks; /* as at its head, or 0 if it does not poll */
    bool tries_lock;
    bool asks_future;
};

struct loop_reading loops_read_at(const struct pausers *pausers, const struct constants *constants,
                                  struct input attribute, size_t offset);
