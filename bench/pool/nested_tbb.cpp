// Nested work in oneTBB's task groups. The caller is one of the workers.
extern "C" {
#include "measure.h"
#include "sorting.h"
}

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

using task_result = int;

struct scope {
    tbb::task_group group;
};

#include "nested_workloads.h"

static tbb::task_arena *arena;
static tbb::task_group *detached;

static task_result task_done()
{
    return 0;
}

static void peer_start(int workers)
{
    // Without this it starts no more workers than there are processors.
    new tbb::global_control(tbb::global_control::max_allowed_parallelism, workers);
    arena = new tbb::task_arena(workers);
    detached = new tbb::task_group;
}

static void scope_begin(struct scope *)
{
}

static void scope_fork(struct scope *scope, task_fn run, void *arg)
{
    scope->group.run([=] { run(arg); });
}

static void scope_join(struct scope *scope)
{
    scope->group.wait();
}

static void peer_run(task_fn run, void *arg)
{
    arena->execute([=] { run(arg); });
}

static void peer_run_detached(task_fn start, void *arg)
{
    arena->execute([=] {
        start(arg);
        detached->wait();
    });
}

static void peer_detach(task_fn run, void *arg)
{
    detached->run([=] { run(arg); });
}

int main(int argc, char **argv)
{
    return run_nested_workload(argc, argv);
}
