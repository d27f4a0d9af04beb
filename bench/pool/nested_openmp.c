/* Nested work in OpenMP's tasks. The caller is one of the workers. */
#include "measure.h"

typedef int task_result;

struct scope {
    char unused;
};

#include "nested_workloads.h"

static int threads;

static task_result task_done(void)
{
    return 0;
}

static void peer_start(int workers)
{
    threads = workers;
}

static void scope_begin(struct scope *scope)
{
    (void)scope;
}

static void scope_fork(struct scope *scope, task_fn run, void *arg)
{
    (void)scope;
    peer_detach(run, arg);
}

static void scope_join(struct scope *scope)
{
    (void)scope;
#pragma omp taskwait
}

static void peer_run(task_fn run, void *arg)
{
#pragma omp parallel num_threads(threads)
#pragma omp single
    run(arg);
}

static void peer_run_detached(task_fn start, void *arg)
{
    peer_run(start, arg);
}

static void peer_detach(task_fn run, void *arg)
{
#pragma omp task
    run(arg);
}

int main(int argc, char **argv)
{
    return run_nested_workload(argc, argv);
}
