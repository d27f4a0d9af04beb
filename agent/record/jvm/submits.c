/* The hooks on making pools, submitting tasks, starting threads, and running either. */
#include "jvm/jvm.h"

#include <string.h>

static void pool_made(const struct event *event)
{
    bool suspends = is_a(event->env, event->self, CLASS_FORK_JOIN_POOL);
    resource_made(event->env, event->thread, event->self,
                  suspends ? RESOURCE_SUSPENDING_POOL : RESOURCE_POOL, event->number);
}

static void shut_down(const struct event *event)
{
    pool_shut_down(event->thread, event->self);
}

/* Whether the task belongs to a future that a stage asked for earlier, and if so its ticket. */
static bool follow_future(const struct event *event, jobject future, struct submission submission,
                          struct ticket *ticket)
{
    if (future == NULL) {
        return false;
    }
    uint64_t key = object_key(future);
    facts_lock();
    const struct object *object = object_find(event->env, future, key);
    bool is_continuation = object != NULL && object->asker != 0;
    if (is_continuation) {
        submission.place = (struct place){.site = object->asker_site, .path = object->asker_path};
        submission.flags |= STAGE_CONTINUATION;
        *ticket = ticket_for_continuation(object->asker, &submission);
    }
    facts_unlock();
    return is_continuation;
}

static void submit(const struct event *event, jobject task, struct submission submission)
{
    JNIEnv *env = event->env;
    struct thread *thread = event->thread;
    struct ticket ticket;
    struct task_type type = task_type(env, task);
    submission.type = type.hash;
    jobject future = future_of_task(env, task);
    if (future == NULL && (is_a(env, task, CLASS_FUTURE) || is_a(env, task, CLASS_THREAD))) {
        future = task;
    }
    bool has_ticket = follow_future(event, future, submission, &ticket);
    if (!has_ticket) {
        if (thread_task(thread) == NULL) {
            return;
        }
        submission.place = usual_place(
            env, thread, type.is_specific ? hash_mix(type.hash, (uint64_t)submission.pool) : 0);
    }
    uint64_t key = ticket_key(env, task, event->call->hook == HOOK_START ? 0 : submission.pool);
    uint64_t future_key = future != NULL ? object_key(future) : 0;
    facts_lock();
    if (!has_ticket) {
        ticket = task_submit(thread->task, &submission);
    }
    if (has_ticket && thread->task != NULL) {
        ticket.heard = thread->task->ticket.heard;
    }
    note_hand_off(thread, &ticket);
    object_add(env, task, key)->ticket = ticket;
    if (future != NULL) {
        ticket_promise(&ticket, object_add(env, future, future_key));
    }
    facts_unlock();
}

static void execute(const struct event *event)
{
    int pool = event->first != NULL ? pool_used(event->env, event->thread, event->self) : 0;
    if (pool != 0) {
        submit(event, event->first, (struct submission){.pool = pool});
    }
}

static void delay(const struct event *event)
{
    event->thread->delay_ns = unit_to_ns(event->env, event->first, event->amount);
}

static void schedule(const struct event *event)
{
    int pool = pool_used(event->env, event->thread, event->self);
    if (pool != 0) {
        bool repeats = long_field(event->env, event->first, "period") != 0;
        submit(event, event->first,
               (struct submission){.pool = pool,
                                   .flags = repeats ? STAGE_PERIODIC : 0,
                                   .delay_ns = event->thread->delay_ns});
    }
}

static void start(const struct event *event)
{
    char name[CLASS_NAME_BYTES];
    object_class_name(event->env, event->self, name);
    struct text class = {name, strlen(name)};
    if (!text_is(class, "java/util/concurrent/ForkJoinWorkerThread") &&
        !text_is(class, "java/util/concurrent/DelayScheduler") &&
        !text_is(class, "jdk/internal/misc/CarrierThread")) {
        bool is_virtual = text_is(class, "java/lang/VirtualThread");
        int pool = !is_virtual && is_started_by_library(event->env)
                       ? unknown_pool_of(event->env, event->self)
                       : 0;
        submit(event, event->self,
               (struct submission){.pool = pool, .flags = is_virtual ? STAGE_VIRTUAL : 0});
    }
}

static void fork_task(const struct event *event)
{
    struct task *task = thread_task(event->thread);
    if (task == NULL) {
        return;
    }
    if ((task_has_entries(task) || event->thread->may_be_initializing) && !task->ticket.is_fork) {
        struct place place = thread_place(event->env, event->thread);
        facts_lock();
        task_arrive(task, &place);
        if (task->initializer != 0) {
            task_step(task, (struct log_step){.action = ACTION_FORK,
                                              .site = place.site,
                                              .timeout_ns = LOG_NO_TIMEOUT});
        }
        facts_unlock();
    }
    uint64_t key = object_key(event->self);
    facts_lock();
    object_add(event->env, event->self, key)->ticket = task_fork(task);
    facts_unlock();
}

static void name_pool(const struct thread *thread)
{
    if (!thread->task->ticket.is_fork && thread->task->host == NULL) {
        pool_name_after_thread((int)facts.stages[thread->task->ticket.stage].log.pool);
    }
}

static void end_tasks(const struct event *event)
{
    while (event->thread->task != NULL) {
        thread_end_task(event->thread);
    }
}

static void worker_run(const struct event *event)
{
    end_tasks(event);
    event->thread->is_worker = true;
    int pool = event->thread->pool != 0 ? event->thread->pool : resource_of(event->self);
    event->thread->pool = pool;
    if (pool != 0 && thread_begin_task(event->env, event->thread, event->first, pool)) {
        name_pool(event->thread);
    }
}

static void run_job(const struct event *event)
{
    worker_run(event);
    event->call->began_task = true;
}

static void run_fork_join_task(const struct event *event)
{
    event->call->began_task = thread_begin_task(event->env, event->thread, event->self, 0);
    if (event->call->began_task) {
        name_pool(event->thread);
    }
}

static void run_rejected(const struct event *event)
{
    event->call->began_task =
        thread_begin_task(event->env, event->thread, event->first, resource_of(event->second));
}

static void end_task(const struct event *event)
{
    if (event->call->began_task && event->thread->task != NULL) {
        thread_end_task(event->thread);
    }
}

const struct handler submit_handlers[HOOK_COUNT] = {
    [HOOK_POOL_MADE] = {pool_made, NULL},
    [HOOK_SHUTDOWN] = {shut_down, NULL},
    [HOOK_EXECUTE] = {execute, NULL},
    [HOOK_DELAY] = {delay, NULL},
    [HOOK_SCHEDULE] = {schedule, NULL},
    [HOOK_START] = {start, NULL},
    [HOOK_FORK] = {fork_task, NULL},
    [HOOK_WORKER_RUN] = {worker_run, end_tasks},
    [HOOK_RUN_JOB] = {run_job, end_tasks},
    [HOOK_RUN] = {run_fork_join_task, end_task},
    [HOOK_RUN_REJECTED] = {run_rejected, end_task},
};
