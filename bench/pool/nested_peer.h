/* What nested_workloads.h asks of each pool. Its file first defines `task_result` and
 * `struct scope`, which holds the children of one task. */
#pragma once

typedef task_result (*task_fn)(void *arg);
static task_result task_done(void);

static void peer_start(int workers);

static void scope_begin(struct scope *scope);
static void scope_fork(struct scope *scope, task_fn run, void *arg);
static void scope_join(struct scope *scope);

/* Runs the task in the pool, and waits for it. */
static void peer_run(task_fn run, void *arg);

/* Calls `start`, and waits for every detached task that stems from it. */
static void peer_run_detached(task_fn start, void *arg);
static void peer_detach(task_fn run, void *arg);
