/* A scenario's task on a real pool. */
#include "task.h"

#include "arrivals.h"
#include "steer/steering.h"
#include "steps.h"

/* A request on its way into a pool, from a thread of its own. */
struct courier {
    struct task sender; /* names the request in the events of a blocked submit */
    lg_future *request;
};

void task_record(const struct task *task, struct run_event event)
{
    Run *run = task->run;
    event.thread = lg_thread_number(NULL);
    if (event.thread != 0) {
        int pool = run_present_pool(run);
        event.pool = pool != SCENARIO_NONE ? run->scenario->pools[pool].name : RUN_OWN_THREADS;
    }
    event.is_senders = task->is_sender;
    event.task = task->id;
    event.parent = task->origin.parent;
    event.stage = &run->scenario->stages[task->origin.stage];
    event.request = task->origin.request;
    ledger_record(&run->ledger, event, ledger_now(&run->ledger) - task->made_ns);
}

void task_record_permit(const struct task *task, int permit, int change, bool lost)
{
    task_record(task,
                (struct run_event){
                    .kind = RUN_EVENT_PERMIT, .permit = permit, .change = change, .lost = lost});
}

/* Records the last event of a task. `future` is NULL unless it ran. */
static void record_last(const struct task *task, struct run_event event, lg_future *future)
{
    if (event.kind != RUN_EVENT_END && task->origin.hand_over != SCENARIO_NONE) {
        task_record_permit(task, task->origin.hand_over, -1, event.kind == RUN_EVENT_DROP);
    }
    task_record(task, event);
    if (task->origin.load != SCENARIO_NONE) {
        arrivals_note_departure(task->run->arrivals, task->origin.load, future);
    }
}

void task_wait_at_gate(struct task *task, lg_future *gate)
{
    if (lg_future_status(gate) != LG_PENDING) {
        return;
    }
    task->is_at_gate = true;
    lg_thread_pin();
    lg_status status = lg_future_wait(gate, LG_FOREVER);
    lg_thread_unpin();
    task->is_at_gate = false;
    if (status != LG_OK) {
        ledger_fail(&task->run->ledger, "cannot hold a task back: %s", lg_status_text(status));
    }
}

static lg_result run_task(void *arg)
{
    struct task *task = arg;
    task->run->ledger.activity++;
    task_wait_at_gate(task, task->run->start_gate);
    task_record(task, (struct run_event){.kind = RUN_EVENT_START});
    steps_take_all(task);
    record_last(task, (struct run_event){.kind = RUN_EVENT_END, .failure = task->failure},
                task->future);
    return task->failure != NULL ? lg_error(1) : lg_value(NULL);
}

static void task_destroy(void *arg)
{
    struct task *task = arg;
    g_clear_pointer(&task->held, g_array_unref);
    g_clear_pointer(&task->children, g_array_unref);
    g_free(task->failure);
    g_free(task);
}

static struct task *task_create(Run *run, const struct origin *origin)
{
    struct ledger *ledger = &run->ledger;
    struct task *task = g_new(struct task, 1);
    *task = (struct task){
        .run = run,
        .id = ++ledger->tasks_made,
        .origin = *origin,
        .made_ns = ledger_now(ledger),
    };
    if (++ledger->unfinished > RUN_MAX_TASKS) {
        ledger_fail(ledger,
                    "more than %d tasks are unfinished at once; lower the load, or try "
                    "'lifeguard simulate'",
                    RUN_MAX_TASKS);
    }
    bool is_due_in_real_time = origin->due_ns != 0 && run->clock == NULL;
    int64_t due_ns = is_due_in_real_time ? origin->due_ns - ledger->start_ns : 0;
    task_record(task, (struct run_event){.kind = RUN_EVENT_SUBMIT, .due_ns = due_ns});
    if (origin->hand_over != SCENARIO_NONE) {
        task_record_permit(task, origin->hand_over, 1, false);
    }
    return task;
}

static lg_task describe(struct task *task)
{
    const struct origin *origin = &task->origin;
    bool is_handed = origin->hand_over != SCENARIO_NONE;
    return (lg_task){
        .run = run_task,
        .arg = task,
        .site = origin->site,
        .hand_over = is_handed ? task->run->permits[origin->hand_over] : NULL,
        .number = origin->request,
    };
}

/* Returns the task's future, which now owns it, or NULL after failing the run. */
static lg_future *prepare(struct task *task)
{
    lg_task description = describe(task);
    description.cleanup = task_destroy;
    lg_status status = lg_future_prepare(&description, &task->future);
    if (status != LG_OK) {
        ledger_fail(&task->run->ledger, "cannot make a task: %s", lg_status_text(status));
        task_destroy(task);
        return NULL;
    }
    steering_note_future(task->run->steering, task->id, task->future);
    return task->future;
}

/* Fails the run unless the scenario's rules explain the status. */
static void check_submit(const struct task *task, lg_status status)
{
    if (status != LG_OK && status != LG_REJECTED && status != LG_DEADLOCK) {
        ledger_fail(&task->run->ledger, "cannot submit %s: %s",
                    task->run->scenario->stages[task->origin.stage].name, lg_status_text(status));
    }
}

/* `task` is a copy, since the task itself may have run and gone by the time the pool answers. */
static lg_status start(const struct task *task, lg_future *future)
{
    const struct origin *origin = &task->origin;
    lg_schedule when = {.at_ns = origin->due_ns};
    lg_status status = lg_pool_start(task->run->stages[origin->stage].pool, future,
                                     origin->due_ns != 0 ? &when : NULL);
    check_submit(task, status);
    if (status != LG_OK) {
        /* Others may already wait for it, if it is a `once` task. */
        lg_future_cancel(future);
        record_last(task, (struct run_event){.kind = RUN_EVENT_REJECT}, NULL);
    }
    return status;
}

static lg_result run_courier(void *arg)
{
    struct courier *courier = arg;
    start(&courier->sender, courier->request);
    return lg_value(NULL);
}

static void courier_destroy(void *arg)
{
    struct courier *courier = arg;
    lg_future_release(courier->request);
    g_free(courier);
}

static lg_status start_by_courier(const struct task *task, lg_future *future)
{
    struct courier *courier = g_new(struct courier, 1);
    *courier = (struct courier){*task, lg_future_retain(future)};
    courier->sender.is_sender = true;
    lg_task description = {
        .run = run_courier,
        .arg = courier,
        .site = LG_SITE("request"),
        .cleanup = courier_destroy,
        .number = task->origin.request,
    };
    lg_status status = lg_pool_submit(task->run->own_threads, &description, NULL);
    check_submit(task, status);
    if (status != LG_OK) {
        courier_destroy(courier);
    }
    return status;
}

static lg_status send_off(struct task *task)
{
    struct task copy = *task;
    const struct origin *origin = &copy.origin;
    bool needs_courier = origin->parent == 0 && origin->due_ns == 0 &&
                         copy.run->stages[origin->stage].may_hold_submitter;
    return needs_courier ? start_by_courier(&copy, copy.future) : start(&copy, copy.future);
}

static lg_status submit_plain(Run *run, const struct origin *origin, lg_future **future)
{
    struct task *task = task_create(run, origin);
    *future = prepare(task);
    return *future != NULL ? send_off(task) : LG_NO_MEMORY;
}

/* The first submit that is not rejected makes the task. A submit that may be rejected never
 * waits, so it can keep the lock. Any other publishes the task first, for others to wait on. */
static lg_status submit_once(Run *run, const struct origin *origin, lg_future **future)
{
    struct stage_state *stage = &run->stages[origin->stage];
    pthread_mutex_lock(&stage->once_lock);
    if (stage->once != NULL) {
        pthread_mutex_unlock(&stage->once_lock);
        return LG_TOO_LATE;
    }
    if (stage->may_reject) {
        lg_status status = submit_plain(run, origin, future);
        stage->once = status == LG_OK ? lg_future_retain(*future) : NULL;
        pthread_mutex_unlock(&stage->once_lock);
        return status;
    }
    struct task *task = task_create(run, origin);
    *future = prepare(task);
    stage->once = *future != NULL ? lg_future_retain(*future) : NULL;
    pthread_mutex_unlock(&stage->once_lock);
    return *future != NULL ? send_off(task) : LG_NO_MEMORY;
}

int64_t task_deadline(const Run *run, struct draws *draws, const struct span *after)
{
    if (!after->given) {
        return 0;
    }
    return lg_clock_now(run->clock) + steering_duration(run->steering, draw_duration(draws, after));
}

lg_status task_submit(Run *run, const struct origin *origin, lg_future **future)
{
    lg_future *made = NULL;
    lg_status status = run->scenario->stages[origin->stage].once ? submit_once(run, origin, &made)
                                                                 : submit_plain(run, origin, &made);
    if (status == LG_OK && future != NULL) {
        *future = made;
    } else {
        lg_future_release(made);
    }
    return status;
}

lg_status task_call(Run *run, const struct origin *origin)
{
    struct task *task = task_create(run, origin);
    lg_task description = describe(task);
    lg_status status = lg_task_call(&description, NULL);
    task_destroy(task);
    return status;
}

lg_future *task_of_once_stage(Run *run, int stage)
{
    struct stage_state *state = &run->stages[stage];
    pthread_mutex_lock(&state->once_lock);
    lg_future *once = state->once;
    pthread_mutex_unlock(&state->once_lock);
    return once;
}

static void pass_on(const Run *run, lg_trace_event event)
{
    const lg_observer *observer = &run->options.observer;
    if (observer->observe != NULL) {
        event.time_ns = lg_clock_now(NULL);
        observer->observe(&event, observer->context);
    }
}

void task_observe(const lg_trace_event *event, void *context)
{
    Run *run = context;
    const struct task *task = event->arg;
    if (event->kind == LG_TRACE_END && event->status == LG_DISCARDED) {
        record_last(task, (struct run_event){.kind = RUN_EVENT_DROP}, NULL);
    }
    if (event->kind != LG_TRACE_WAIT && event->kind != LG_TRACE_RESUME) {
        pass_on(run, *event);
        return;
    }
    bool parks = event->kind == LG_TRACE_WAIT;
    if (!task->is_at_gate) {
        pass_on(run, *event);
        task_record(task, (struct run_event){.kind = parks ? RUN_EVENT_WAIT : RUN_EVENT_RESUME,
                                             .wait = parks ? event->wait : NULL});
    }
    run->waits_told += parks ? 1 : -1;
}
