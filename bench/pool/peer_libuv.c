/* libuv's thread pool. Work is queued from a loop's own thread, so each producer has a loop. */
#include "measure.h"
#include "peer.h"

#include <stdio.h>
#include <stdlib.h>
#include <uv.h>

static int64_t busy_ns;

static void work(uv_work_t *request)
{
    (void)request;
    stay_busy(busy_ns);
}

void peer_start(int workers, int bound, int64_t task_ns)
{
    require(bound == 0, "libuv has no bounded queue");
    busy_ns = task_ns;
    char size[16];
    snprintf(size, sizeof size, "%d", workers);
    uv_os_setenv("UV_THREADPOOL_SIZE", size);
}

static void run_on(uv_loop_t *loop, long count)
{
    uv_work_t *requests = malloc((size_t)count * sizeof *requests);
    require(requests != NULL, "memory");
    for (long i = 0; i < count; i++) {
        uv_queue_work(loop, &requests[i], work, NULL);
    }
    uv_run(loop, UV_RUN_DEFAULT);
    free(requests);
}

void peer_produce(long count)
{
    uv_loop_t loop;
    require(uv_loop_init(&loop) == 0, "making a loop");
    run_on(&loop, count);
    uv_loop_close(&loop);
}

/* Each producer's loop has already seen its tasks end. */
void peer_await(long total)
{
    (void)total;
}

void peer_batch(int count)
{
    run_on(uv_default_loop(), count);
}

void peer_round_trip(void)
{
    peer_batch(1);
}
