/* Nested work with lifeguard's plain futures, on a pool whose threads help. */
#include "lifeguard/lifeguard.h"
#include "must.h"

typedef lg_result task_result;

struct scope {
    size_t count;
    lg_future *futures[12];
};

#include "nested_workloads.h"

static lg_pool *pool;

static task_result task_done(void)
{
    return lg_value(NULL);
}

static void peer_start(int workers)
{
    lg_pool_options options = {.sizes.threads = workers, .on_wait = LG_ON_WAIT_HELP};
    must(lg_pool_create(&options, &pool));
}

static void scope_begin(struct scope *scope)
{
    scope->count = 0;
}

static void scope_fork(struct scope *scope, task_fn run, void *arg)
{
    must(lg_submit(pool, run, arg, &scope->futures[scope->count++]));
}

static void scope_join(struct scope *scope)
{
    must(lg_future_wait_all(scope->futures, scope->count, LG_FOREVER));
    for (size_t i = 0; i < scope->count; i++) {
        lg_future_release(scope->futures[i]);
    }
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
    start(arg);
    must(lg_pool_settle(pool, LG_FOREVER));
}

static void peer_detach(task_fn run, void *arg)
{
    must(lg_submit(pool, run, arg, NULL));
}

int main(int argc, char **argv)
{
    return run_nested_workload(argc, argv);
}
