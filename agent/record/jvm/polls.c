/* The hooks on waits of the application's own making: loops that poll, and bare parks. */
#include "jvm/jvm.h"

#include "bytecode/loops.h"

#define LOOP_METHOD(number) ((number) >> LOOP_MARK_BITS)

bool thread_is_in_loop(const struct thread *thread, int mark)
{
    return thread->task != NULL && thread->loop.task == thread->task->ticket.serial &&
           (thread->loop.marks & mark) != 0;
}

static void next_turn(struct poll_loop *loop)
{
    if (!loop->has_gone_round && loop->look_count > 0) {
        facts_lock();
        flags_hold_up(loop);
        facts_unlock();
    }
    loop->has_gone_round = true;
    loop->look_count = 0;
}

/* It runs on each turn. */
static void loop_head(const struct event *event)
{
    struct thread *thread = event->thread;
    if (thread_is_in_loop(thread, LOOP_HEAD) && thread->loop.marks == event->number) {
        next_turn(&thread->loop);
        return;
    }
    struct task *task = thread_task(thread);
    if (task == NULL) {
        return;
    }
    bool may_wait = !thread_repeats_itself(event);
    struct wait wait = {.timeout_ns = LOG_NO_TIMEOUT};
    if (may_wait) {
        initializer_refresh(event->env, thread);
        wait.place = place_here(event->env, task_has_entries(task));
        facts_lock();
        task_arrive(task, &wait.place);
        if ((event->number & LOOP_READS) != 0) {
            task_block(task, 0, NULL, &wait);
        }
        facts_unlock();
    }
    thread->loop = (struct poll_loop){task->ticket.serial,
                                      event->number,
                                      wait.place.site,
                                      task->last_step,
                                      task->slept_ns,
                                      !may_wait,
                                      .began = may_wait ? next_serial() : 0};
}

static void note_poll(struct thread *thread)
{
    int marks = thread->loop.marks;
    int flags = flags_explain(thread) | ((marks & LOOP_READS) != 0 ? STEP_READS : 0) |
                ((marks & LOOP_PARKS) != 0 ? STEP_PARKS : 0);
    task_step(thread->task, (struct log_step){.action = ACTION_POLL,
                                              .site = thread->loop.site,
                                              .upto = thread->loop.step_before,
                                              .timeout_ns = LOG_NO_TIMEOUT,
                                              .flags = flags});
    flags_remember_poll(thread);
}

static void loop_exit(const struct event *event)
{
    struct task *task = event->thread->task;
    struct poll_loop *loop = &event->thread->loop;
    if (!thread_is_in_loop(event->thread, LOOP_HEAD) ||
        LOOP_METHOD(loop->marks) != LOOP_METHOD(event->number)) {
        return;
    }
    facts_lock();
    task_resume(task);
    /* How often it paused depends on the task that it waited for. */
    task->slept_ns = (loop->marks & LOOP_ASKS) != 0 ? loop->slept_ns : task->slept_ns;
    if (!loop->is_explained) {
        note_poll(event->thread);
    }
    facts_unlock();
    loop->marks = 0;
    if ((event->number & LOOP_SPINS) != 0) {
        spin_succeeded(event->thread);
    }
}

static void is_done_enter(const struct event *event)
{
    uint64_t key = object_key(event->self);
    facts_lock();
    event->call->object = object_handle(object_find(event->env, event->self, key));
    facts_unlock();
}

/* So that the watchdog knows what a loop that never ends is waiting for. */
static void block_on(const struct event *event, struct handle asked)
{
    struct wait wait = {thread_place(event->env, event->thread), .timeout_ns = LOG_NO_TIMEOUT};
    facts_lock();
    task_resume(event->thread->task);
    task_block(event->thread->task, 0, object_at(asked), &wait);
    facts_unlock();
}

/* To ask once and then get() is not to wait. To ask until the answer changes is. */
static void is_done_leave(const struct event *event)
{
    struct thread *thread = event->thread;
    struct handle asked = event->call->object;
    if (asked.generation == 0) {
        return;
    }
    bool is_asking = thread_is_in_loop(thread, LOOP_ASKS);
    bool is_again =
        asked.row == thread->polled.row && asked.generation == thread->polled.generation;
    thread->polls = is_again ? thread->polls + 1 : 0;
    thread->polled = event->number == 0 ? asked : (struct handle){0};
    if (event->number != 1) {
        if (is_asking && !is_again) {
            block_on(event, asked);
        }
        return;
    }
    bool has_waited = is_asking || thread->polls > 1;
    struct wait wait = {.timeout_ns = LOG_NO_TIMEOUT};
    if (has_waited) {
        wait.place = thread_place(event->env, thread);
    }
    facts_lock();
    struct object *object = object_at(asked);
    if (object != NULL) {
        object->seen_done_by = thread->task->ticket.serial;
    }
    if (has_waited) {
        task_waited(thread->task, object, &wait);
        thread->loop.is_explained = true;
    }
    facts_unlock();
}

/* A thread's own row is for those who join it, so its permit to run has another. */
static struct object *permit_of(JNIEnv *env, jthread thread, uint64_t key)
{
    return object_add(env, thread, key | UINT64_C(1) << 62);
}

static void unpark(const struct event *event)
{
    struct task *task = thread_task(event->thread);
    if (task == NULL || event->first == NULL) {
        return;
    }
    uint64_t key = object_key(event->first);
    facts_lock();
    stage_add_flag(task->stage, STAGE_UNPARKS);
    thread_signal(event->thread, permit_of(event->env, event->first, key));
    facts_unlock();
}

static void park(const struct event *event)
{
    wait_begin(event, NULL, LOG_NO_TIMEOUT, STEP_CONDITION);
}

static void parked(const struct event *event)
{
    jthread current = NULL;
    (*jvmti)->GetCurrentThread(jvmti, &current);
    uint64_t key = object_key(current);
    facts_lock();
    struct object *permit = permit_of(event->env, current, key);
    task_resume(event->thread->task);
    /* A park may return for no reason, and its loop then parks again. */
    if (permit->cause_count > 0 || !thread_is_in_loop(event->thread, LOOP_PARKS)) {
        task_waited(event->thread->task, permit, &event->call->wait);
    }
    object_reset(permit);
    facts_unlock();
}

const struct handler poll_handlers[HOOK_COUNT] = {
    [HOOK_LOOP_HEAD] = {loop_head, NULL},
    [HOOK_LOOP_EXIT] = {loop_exit, NULL},
    [HOOK_IS_DONE] = {is_done_enter, is_done_leave},
    [HOOK_UNPARK] = {unpark, NULL},
    [HOOK_PARK] = {park, parked},
};
