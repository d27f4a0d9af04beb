/* Tells `new CountDownLatch(1).await()`, which keeps a program alive, from a wait for work. */
#pragma once

#include "bytecode/body.h"

/* Whether the call at `offset` is on an object of java.util.concurrent that the method has made
 * and given to nobody. */
bool keeps_alive_at(const struct body *body, size_t offset);
