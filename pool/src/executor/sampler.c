/* Timing tasks. */
#include "sampler.h"

#include "barrier.h"
#include "reports/trace.h"
#include "system/ticker.h"
#include "watch.h"

#define FAST_TASK_NS 2000
#define FAST_STREAK 16
#define SKIPS 63
/* With this many rounds of skips in one tick, waking a thread for each tick pays. */
#define BUSY_ROUNDS 32

static void record_times(struct worker *worker, int64_t queued_ns, int64_t run_ns, uint32_t weight)
{
    times_record(&worker->counters.queue_time, queued_ns, weight);
    times_record(&worker->counters.run_time, run_ns, weight);
}

/* They all ended within one tick. If they took too long for fast tasks, one slow one is likelier
 * than many, and if the tick has moved on, the time went on something after them. */
void sampler_record_untimed(struct worker *worker, int64_t now_ns)
{
    struct sampler *sampler = &worker->sampler;
    uint32_t count = sampler->skipped;
    int64_t total_ns = now_ns - sampler->last_end_ns;
    sampler->skipped = 0;
    sampler->skips_left = 0;
    if (count == 0) {
        return;
    }
    if (total_ns <= (int64_t)count * FAST_TASK_NS) {
        record_times(worker, sampler->last_queued_ns, total_ns / count, count);
        return;
    }
    if (ticker_read() == sampler->tick_ns) {
        count--;
        record_times(worker, sampler->last_queued_ns, total_ns - count * sampler->fast_run_ns, 1);
    }
    record_times(worker, sampler->last_queued_ns, sampler->fast_run_ns, count);
}

static void begin_skipping(struct sampler *sampler)
{
    int64_t tick_ns = ticker_read();
    sampler->rounds_this_tick = tick_ns == sampler->tick_ns ? sampler->rounds_this_tick + 1 : 0;
    sampler->tick_ns = tick_ns;
    sampler->skips_left = SKIPS;
    if (sampler->rounds_this_tick == BUSY_ROUNDS) {
        watch_ask_for_ticks();
    }
}

/* `runs` counts the task and those that ran inside it. */
static NOT_INLINED void record_timed(struct worker *worker, const struct slot *task,
                                     int64_t start_ns, uint64_t runs)
{
    struct sampler *sampler = &worker->sampler;
    const lg_pool *pool = worker->pool;
    int64_t end_ns = pool_now_ns(pool);
    sampler_record_untimed(worker, end_ns);
    record_times(worker, start_ns - task->queued_ns, end_ns - start_ns, 1);
    sampler->last_end_ns = end_ns;
    sampler->last_queued_ns = start_ns - task->queued_ns;

    bool is_fast = end_ns - start_ns < (int64_t)runs * FAST_TASK_NS &&
                   pool->options.clock == NULL && !pool_is_observed(pool);
    sampler->fast_streak = is_fast ? sampler->fast_streak + 1 : 0;
    if (is_fast && runs == 1) {
        sampler->fast_run_ns = end_ns - start_ns;
    }
    if (sampler->fast_streak >= FAST_STREAK) {
        begin_skipping(sampler);
    }
}

static uint64_t runs_of(const struct worker *worker)
{
    return atomic_load(&worker->counters.progress) / PROGRESS_COMPLETED;
}

static NOT_INLINED lg_result call_timed(struct actor *actor, const struct slot *task)
{
    struct worker *first = actor->worker;
    bool is_outermost = actor->frame == &actor->root;
    int64_t start_ns = pool_now_ns(actor->pool);
    uint64_t runs_before = runs_of(first);
    /* The tasks inside a helped one go on untimed, or all that a recursion starts with is timed. */
    uint32_t skips_left = !is_outermost && first->sampler.fast_streak >= FAST_STREAK ? SKIPS : 0;
    sampler_record_untimed(first, start_ns);
    first->sampler.last_end_ns = start_ns;
    first->sampler.skips_left = skips_left;
    if (is_outermost) {
        atomic_store_explicit(&first->started_ns, start_ns, memory_order_relaxed);
    }

    lg_result result = barrier_run(task->run, task->arg);

    struct worker *worker = actor->worker;
    if (is_outermost) {
        atomic_store_explicit(&worker->started_ns, NOT_TIMED, memory_order_relaxed);
    }
    bool counts_inner = !actor->is_virtual && !is_outermost;
    record_timed(worker, task, start_ns, counts_inner ? runs_of(worker) - runs_before + 1 : 1);
    return result;
}

void sampler_check_tick(struct worker *worker)
{
    struct sampler *sampler = &worker->sampler;
    if (sampler->skips_left > 0 && ticker_read() != sampler->tick_ns) {
        sampler->skips_left = 0;
    }
}

lg_result sampler_call(struct actor *actor, const struct slot *task)
{
    struct worker *worker = actor->worker;
    struct sampler *sampler = &worker->sampler;
    if (sampler->skips_left == 0) {
        return call_timed(actor, task);
    }
    sampler->skips_left--;
    int64_t tick_ns = sampler->tick_ns;
    int64_t about_start_ns = sampler->last_end_ns + sampler->skipped * sampler->fast_run_ns;
    lg_result result = barrier_run(task->run, task->arg);
    if (actor->worker == worker && ticker_read() == tick_ns) {
        sampler->skipped++;
    } else {
        record_timed(actor->worker, task, about_start_ns, 1);
    }
    return result;
}

int64_t sampler_stamp(struct worker *worker)
{
    sampler_check_tick(worker);
    return worker->sampler.skips_left > 0 ? worker->sampler.last_end_ns : platform_now_ns();
}
