/* Running one task, and counting it. */
#include "run.h"

#include "barrier.h"
#include "future.h"
#include "group.h"
#include "reports/events.h"
#include "reports/trace.h"
#include "sampler.h"
#include "schedule.h"
#include "stash.h"
#include "waiting/permits.h"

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
    actor->has_overtime_frame = false;
    actor->run_id = 0;
    atomic_store_explicit(&actor->has_cancelled_frame, false, memory_order_relaxed);
}

void run_slot(struct actor *actor, const struct slot *slot)
{
    actor->root.site = slot->site;
    actor->root.number = 0;
    lg_result result = sampler_call(actor, slot);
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
    frame->group = future_has(future, FUTURE_IN_GROUP) ? future_extra(future)->group : NULL;
    actor->has_overtime_frame |= future_has(future, FUTURE_IS_OVERTIME);
    frame->arg = future->arg;
    frame->number = future->number;
    struct slot task = {future->run, future->arg, future->site, future->job.time_ns};
    future->job.runner = actor;
    job_set_phase(&future->job, PHASE_RUNNING);
    if (future_has(future, FUTURE_HANDS_OVER)) {
        permits_adopt(actor, future);
    }
    trace_task(LG_TRACE_START, future, LG_OK);

    lg_result result = is_counted ? sampler_call(actor, &task) : barrier_run(task.run, task.arg);

    if (result.error != 0 && future_has(future, FUTURE_IS_DETACHED | FUTURE_IS_PERIODIC)) {
        events_report_failure(frame, result.error);
    }
    /* The observer comes first, while `arg` is still good. */
    trace_task(LG_TRACE_END, future, status_of(result));
    if (!future_has(future, FUTURE_IS_PERIODIC)) {
        future_clean_up(future);
    }
    collect_permits(actor);
    if (frame->group != NULL) {
        group_finish_child(actor, frame->group, result);
    }
    if (is_counted && (future->cleanup != NULL || frame->group != NULL)) {
        sampler_check_tick(actor->worker);
    }
    frame->future = NULL;
    frame->group = NULL;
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
    if (is_helped) {
        sampler_check_tick(actor->worker);
    }
    lg_result result = perform(actor, future, is_helped);
    if (is_helped) {
        count_run(actor, result);
    }
    actor->frame = frame.caller;
    future_end(future, status_of(result), result);
}

lg_result run_stashed(struct actor *actor, const struct stashed *child)
{
    struct frame frame = frame_for(actor->frame, child->site, child->arg, 0);
    frame.group = child->group;
    frame.is_awaited = true;
    actor->frame = &frame;
    lg_result result = barrier_run(child->run, child->arg);
    collect_permits(actor);
    count_run(actor, result);
    actor->frame = frame.caller;
    return result;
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
