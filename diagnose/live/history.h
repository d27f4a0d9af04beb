/* Turns readings into snapshots, and remembers what a JVM does not: how long things have lasted. */
#pragma once

#include "base/foreign_snapshot.h"
#include "reading.h"

typedef struct pool_history PoolHistory;

PoolHistory *pool_history_create(void);
void pool_history_destroy(PoolHistory *history);

/* `frozen` holds the ids of the threads that are in a deadlock. The snapshot has no report yet. */
ForeignSnapshot *pool_history_add(PoolHistory *history, const Reading *reading, GHashTable *frozen,
                                  int pid);

/* Whether a worker has been on one task for that long, and no stack has shown which it is. */
bool pool_history_lacks_label(const PoolHistory *history, int64_t after_ns);
