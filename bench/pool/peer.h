/* What executor_workloads.c asks of each pool. Each call covers many tasks, so that the pool's own
 * submit is called directly. */
#pragma once

#include <stdint.h>

/* `bound` is 0 for an unlimited queue. A submit to a full one blocks. Each task takes `task_ns`. */
void peer_start(int workers, int bound, int64_t task_ns);

/* Submits tasks with no result. Several threads call this at once. */
void peer_produce(long count);

/* Returns once `total` tasks have run since the start. */
void peer_await(long total);

/* Submits the tasks so that their ends can be waited for, and waits for all. */
void peer_batch(int count);

/* Has a pool thread run one task, and waits for it. */
void peer_round_trip(void);
