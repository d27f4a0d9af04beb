/* Calls whose cost could grow with the size of the job. `growth NAME COUNT` prints the microseconds
 * for each of COUNT tasks. */
#include "lifeguard/lifeguard.h"
#include "measure.h"
#include "must.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_TASKS 1000000
#define THREAD_STACK_BYTES ((size_t)64 * 1024)

static lg_pool *pool;
static lg_permits *permits;
static lg_future *gate;
static lg_future *futures[MOST_TASKS];
static size_t count;

static lg_result wait_for(void *future)
{
    return lg_error(lg_future_wait(future, LG_FOREVER));
}

static void submit_all(lg_task_fn run)
{
    for (size_t i = 0; i < count; i++) {
        must(lg_submit(pool, run, gate, &futures[i]));
    }
}

static void open_gate_and_finish(void)
{
    must(lg_pool_settle(pool, LG_FOREVER));
    must(lg_promise_complete(gate, lg_value(NULL)));
    must(lg_future_wait_all(futures, count, LG_FOREVER));
}

static void block_threads(lg_pool_sizes sizes)
{
    must(lg_pool_create(&(lg_pool_options){.sizes = sizes, .stack_bytes = THREAD_STACK_BYTES},
                        &pool));
    submit_all(wait_for);
    open_gate_and_finish();
    lg_pool_destroy(pool);
}

static void fixed_threads(void)
{
    block_threads((lg_pool_sizes){.threads = (int32_t)count});
}

static void cached_threads(void)
{
    block_threads((lg_pool_sizes){.threads = 1, .max_threads = LG_UNLIMITED, .queue = LG_HAND_OFF});
}

static void chain_of_waits(void)
{
    must(lg_pool_create(&(lg_pool_options){.on_wait = LG_ON_WAIT_SUSPEND}, &pool));
    for (size_t i = 0; i < count; i++) {
        must(lg_submit(pool, wait_for, i == 0 ? gate : futures[i - 1], &futures[i]));
    }
    open_gate_and_finish();
}

/* The last to ask for its second permit is failed, which frees the rest. */
static lg_result take_two_permits(void *future)
{
    must(lg_permits_acquire(permits, LG_FOREVER));
    must(lg_future_wait(future, LG_FOREVER));
    if (lg_permits_acquire(permits, LG_FOREVER) == LG_OK) {
        lg_permits_release(permits);
    }
    return lg_error(lg_permits_release(permits));
}

static void second_permits(void)
{
    must(lg_pool_create(&(lg_pool_options){.on_wait = LG_ON_WAIT_SUSPEND}, &pool));
    must(lg_permits_create(&(lg_permits_options){.size = count}, &permits));
    submit_all(take_two_permits);
    open_gate_and_finish();
}

static void chain_of_continuations(void)
{
    must(lg_pool_create(NULL, &pool));
    const lg_task task = {.run = wait_for, .arg = gate};
    for (size_t i = 0; i < count; i++) {
        must(lg_future_then(i == 0 ? gate : futures[i - 1], pool, &task, &futures[i]));
    }
    open_gate_and_finish();
}

static void cancels_inside_a_queue(void)
{
    must(lg_pool_create(&(lg_pool_options){.sizes.threads = 1}, &pool));
    submit_all(wait_for);
    const size_t prime_stride = 7919;
    for (size_t i = 0; i < count; i++) {
        lg_future_cancel(futures[i * prime_stride % count]);
    }
}

static const struct workload {
    const char *name;
    void (*run)(void);
} workloads[] = {
    {"fixed-threads", fixed_threads},          {"cached-threads", cached_threads},
    {"chain-of-waits", chain_of_waits},        {"second-permits", second_permits},
    {"continuations", chain_of_continuations}, {"cancels", cancels_inside_a_queue},
};

int main(int argc, char **argv)
{
    count = argc == 3 ? strtoul(argv[2], NULL, 10) : 0;
    require(count >= 1 && count <= MOST_TASKS, "the count");
    lg_events_set_handler((lg_event_handler){0});
    must(lg_promise_create(NULL, &gate));
    for (size_t i = 0; i < sizeof workloads / sizeof workloads[0]; i++) {
        if (strcmp(argv[1], workloads[i].name) == 0) {
            int64_t start_ns = now_ns();
            workloads[i].run();
            printf("%g\n", (double)(now_ns() - start_ns) / 1e3 / (double)count);
            return 0;
        }
    }
    require(false, "the workload's name");
}
