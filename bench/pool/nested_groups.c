/* Nested work in lifeguard's task groups, on a pool with default options. */
#include "lifeguard/lifeguard.h"
#include "must.h"

typedef lg_result task_result;

struct scope {
    lg_group group;
};

#include "nested_workloads.h"

static lg_pool *pool;
static lg_group *detached;

static task_result task_done(void)
{
    return lg_value(NULL);
}

static void peer_start(int workers)
{
    must(lg_pool_create(&(lg_pool_options){.sizes.threads = workers}, &pool));
}

static void scope_begin(struct scope *scope)
{
    lg_group_begin(&scope->group, pool);
}

static void scope_fork(struct scope *scope, task_fn run, void *arg)
{
    lg_group_spawn(&scope->group, run, arg);
}

static void scope_join(struct scope *scope)
{
    must(lg_group_join(&scope->group, NULL));
}

static void peer_run(task_fn run, void *arg)
{
    struct scope scope;
    scope_begin(&scope);
    scope_fork(&scope, run, arg);
    scope_join(&scope);
}

static void peer_run_detached(task_fn start, void *arg)
{
    struct scope scope;
    scope_begin(&scope);
    detached = &scope.group;
    start(arg);
    scope_join(&scope);
    detached = NULL;
}

static void peer_detach(task_fn run, void *arg)
{
    lg_group_spawn(detached, run, arg);
}

int main(int argc, char **argv)
{
    return run_nested_workload(argc, argv);
}
