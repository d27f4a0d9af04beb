// oneTBB: an arena with a slot for each worker and one for the caller, which may help in a wait.
extern "C" {
#include "measure.h"
#include "peer.h"
}

#include <future>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>
#include <vector>

static tbb::task_arena *arena;
static int64_t busy_ns;

static void work()
{
    stay_busy(busy_ns);
}

void peer_start(int workers, int bound, int64_t task_ns)
{
    require(bound == 0, "oneTBB has no bounded queue");
    busy_ns = task_ns;
    // Without this it starts no more workers than there are processors.
    new tbb::global_control(tbb::global_control::max_allowed_parallelism, workers + 1);
    arena = new tbb::task_arena(workers + 1, 1);
}

void peer_produce(long count)
{
    tbb::task_group group;
    for (long i = 0; i < count; i++) {
        arena->enqueue(group.defer([] { work(); }));
    }
    arena->execute([&] { group.wait(); });
}

// Each producer has already waited for its group.
void peer_await(long)
{
}

// A group has no future for each task, and its wait runs tasks on the caller.
[[maybe_unused]] static void batch_in_group(int count)
{
    arena->execute([count] {
        tbb::task_group group;
        for (int i = 0; i < count; i++) {
            group.run([] { work(); });
        }
        group.wait();
    });
}

static void batch_of_futures(int count)
{
    std::vector<std::future<void>> futures;
    futures.reserve(count);
    for (int i = 0; i < count; i++) {
        auto task = std::make_shared<std::packaged_task<void()>>(work);
        futures.push_back(task->get_future());
        arena->enqueue([task] { (*task)(); });
    }
    for (auto &future : futures) {
        future.wait();
    }
}

void peer_batch(int count)
{
    BATCH(count);
}

void peer_round_trip()
{
    batch_of_futures(1);
}
