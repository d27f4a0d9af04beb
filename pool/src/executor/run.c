/* Running one task, and counting and timing it. */
#include "run.h"

#include "barrier.h"
#include "future.h"
#include "reports/events.h"
#include "reports/trace.h"
#include "schedule.h"
#include "waiting/permits.h"

#define FAST_TASK_NS 2000
#define FAST_STREAK 16
#define SKIPS 63

void run_record_untimed(struct worker *worker, int64_t now_ns)
{
    struct sampler *sampler = &worker->sampler;
    if (sampler->skipped > 0) {
        int64_t mean_ns = (now_ns - sampler->last_end_ns) / sampler->skipped;
        times_record(&worker->counters.run_time, mean_ns, sampler->skipped);
        times_record(&worker->counters.queue_time, sampler->last_queued_ns, sampler->skipped);
        sampler->skipped = 0;
    }
    sampler->skips_left = 0;
}

static void plan_sampling(struct worker *worker, int64_t run_ns)
{
    struct sampler *sampler = &worker->sampler;
    const lg_pool *pool = worker->pool;
    bool is_fast = run_ns < FAST_TASK_NS && pool->options.clock == NULL && !pool_is_observed(pool);
    sampler->fast_streak = is_fast ? sampler->fast_streak + 1 : 0;
    sampler->skips_left = sampler->fast_streak >= FAST_STREAK ? SKIPS : 0;
}

static NOT_INLINED lg_result call_timed(struct actor *actor, const struct slot *task)
{
    bool is_outermost = actor->frame == &actor->root;
    int64_t start_ns = pool_now_ns(actor->pool);
    run_record_untimed(actor->worker, start_ns);
    if (is_outermost) {
        atomic_store_explicit(&actor->worker->started_ns, start_ns, memory_order_relaxed);
    }
    lg_result result = barrier_run(task->run, task->arg);

    struct worker *worker = actor->worker;
    int64_t end_ns = pool_now_ns(actor->pool);
    run_record_untimed(worker, end_ns);
    if (is_outermost) {
        atomic_store_explicit(&worker->started_ns, NOT_TIMED, memory_order_relaxed);
    }
    times_record(&worker->counters.queue_time, start_ns - task->queued_ns, 1);
    times_record(&worker->counters.run_time, end_ns - start_ns, 1);
    worker->sampler.last_end_ns = end_ns;
    worker->sampler.last_queued_ns = start_ns - task->queued_ns;
    plan_sampling(worker, end_ns - start_ns);
    return result;
}

static lg_result call_sampled(struct actor *actor, const struct slot *task)
{
    struct sampler *sampler = &actor->worker->sampler;
    if (sampler->skips_left == 0) {
        return call_timed(actor, task);
    }
    sampler->skips_left--;
    sampler->skipped++;
    return barrier_run(task->run, task->arg);
}

static void collect_permits(struct actor *actor)
{
    if (actor->frame->holds != NULL || actor->frame->forfeits != NULL) {
        permits_collect(actor);
    }
}

static void count_run(struct actor *actor, lg_result result)
{
    struct counters *counters = &actor->worker->counters;
    bool frees_thread = actor->frame == &actor->root;
    counter_raise(&counters->progress, PROGRESS_COMPLETED - (frees_thread ? PROGRESS_BUSY : 0));
    if (result.error != 0) {
        counter_raise(&counters->failed, 1);
    }
}

/* The next task must not inherit what the outermost one left on the actor. */
static void leave_task_behind(struct actor *actor)
{
    actor->pins = 0;
    actor->run_id = 0;
    atomic_store_explicit(&actor->has_cancelled_frame, false, memory_order_relaxed);
}

void run_slot(struct actor *actor, const struct slot *slot)
{
    actor->root.site = slot->site;
    actor->root.number = 0;
    lg_result result = call_sampled(actor, slot);
    if (result.error != 0) {
        events_report_failure(&actor->root, result.error);
    }
    collect_permits(actor);
    leave_task_behind(actor);
    count_run(actor, result);
}

static lg_status status_of(lg_result result)
{
    return result.error == 0 ? LG_OK : LG_FAILED;
}

/* Everything that happens while the task still holds its thread. */
static lg_result perform(struct actor *actor, lg_future *future, bool is_counted)
{
    struct frame *frame = actor->frame;
    frame->site = future->site;
    frame->future = future;
    frame->arg = future->arg;
    frame->number = future->number;
    struct slot task = {future->run, future->arg, future->site, future->job.time_ns};
    future->job.runner = actor;
    job_set_phase(&future->job, PHASE_RUNNING);
    if (future_has(future, FUTURE_HANDS_OVER)) {
        permits_adopt(actor, future);
    }
    trace_task(LG_TRACE_START, future, LG_OK);

    lg_result result = is_counted ? call_sampled(actor, &task) : barrier_run(task.run, task.arg);

    if (result.error != 0 && future_has(future, FUTURE_IS_DETACHED | FUTURE_IS_PERIODIC)) {
        events_report_failure(frame, result.error);
    }
    /* The observer comes first, while `arg` is still good. */
    trace_task(LG_TRACE_END, future, status_of(result));
    if (!future_has(future, FUTURE_IS_PERIODIC)) {
        future_clean_up(future);
    }
    collect_permits(actor);
    frame->future = NULL;
    return result;
}

static void repeat_or_end(struct actor *actor, lg_future *future, lg_result result)
{
    bool stops_here = result.error != 0 && future_extra(future)->schedule.stop_on_failure;
    lg_status status = stops_here ? LG_FAILED : LG_CANCELLED;
    trace_task(LG_TRACE_SUBMIT, future, LG_OK);
    if (schedule_repeat(future, result.error != 0)) {
        count_run(actor, result);
        return;
    }
    trace_task(LG_TRACE_END, future, status);
    future_clean_up(future);
    collect_permits(actor);
    count_run(actor, result);
    future_end(future, status, stops_here ? result : (lg_result){0});
}

NOT_INLINED void run_future(struct actor *actor, lg_future *future)
{
    lg_result result = perform(actor, future, true);
    leave_task_behind(actor);
    if (future_has(future, FUTURE_IS_PERIODIC)) {
        repeat_or_end(actor, future, result);
        return;
    }
    /* The thread is free before the future ends, so whoever waited can submit again at once. */
    count_run(actor, result);
    future_end(future, status_of(result), result);
}

void run_nested(struct actor *actor, lg_future *future, bool is_helped)
{
    struct frame frame = {.caller = actor->frame, .site = future->site, .is_awaited = is_helped};
    actor->frame = &frame;
    lg_result result = perform(actor, future, is_helped);
    if (is_helped) {
        count_run(actor, result);
    }
    actor->frame = frame.caller;
    future_end(future, status_of(result), result);
}

lg_status lg_task_call(const lg_task *task, lg_result *result)
{
    if (task->run == NULL || task->hand_over != NULL) {
        return LG_INVALID;
    }
    struct actor *actor = actor_current();
    struct frame frame =
        frame_for(actor->frame, site_or_default(task->site), task->arg, task->number);
    actor->frame = &frame;
    lg_result returned = barrier_run(task->run, task->arg);
    if (task->cleanup != NULL) {
        barrier_clean_up(task->cleanup, task->arg);
    }
    collect_permits(actor);
    actor->frame = frame.caller;
    if (result != NULL) {
        *result = returned;
    }
    return status_of(returned);
}
