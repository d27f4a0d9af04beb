/* Finds the loops that wait for a lock which is built from an atomic. */
#pragma once

#include "bytecode/body.h"

/* What a call does to an atomic, through its own class, a field updater or a VarHandle. */
enum atomic_use {
    ATOMIC_NONE,
    ATOMIC_GET,
    ATOMIC_SET,
    ATOMIC_EXCHANGE, /* getAndSet */
    ATOMIC_COMPARE,  /* compareAndSet and its like */
    ATOMIC_ADD,      /* the amount that it is given */
    ATOMIC_INCREMENT,
    ATOMIC_DECREMENT,
};

enum atomic_use atomic_use_of(const struct member *callee);

/* Adds to the marks of the loops that poll, and replaces those that are part of a spin. */
void spins_mark(const struct body *body, struct loop_marks *marks);
