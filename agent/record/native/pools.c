/* Pools, and the tasks and groups that go into them. */
#include "native/native.h"

#include <stdlib.h>

/* In `pools`, which cannot forget a key. */
#define DESTROYED 1

struct watched_pool {
    lg_observer observer; /* the program's */
    int resource;
};

/* What the observer cannot see of a submit. Its event comes first, on the same thread. */
struct pending {
    const lg_schedule *when;
    const lg_permits *hand_over;
    const lg_group *group;
};

static struct map
    pools; /* under the facts' lock: each struct watched_pool, by its pool's address */
static _Thread_local struct pending pending;

/* A call, since the caller may be on another thread than it began on. */
__attribute__((noinline)) static struct pending swap_pending(struct pending next)
{
    struct pending last = pending;
    pending = next;
    return last;
}

/* A periodic task is offered to its pool again after each run. */
static bool is_next_run(const lg_trace_event *event, const struct place *place)
{
    const struct object *object = object_find(NULL, NULL, event->task_id);
    const struct log_stage *stage = &facts.stages[object != NULL ? object->ticket.stage : 0].log;
    return (stage->flags & STAGE_PERIODIC) != 0 && stage->site == place->site;
}

static void note_submit(struct task *task, const lg_trace_event *event, int pool)
{
    struct pending how = swap_pending((struct pending){0});
    struct submission submission = {.place = place_of(task, event->site), .pool = pool};
    if (how.when != NULL) {
        submission.flags = how.when->repeat != LG_REPEAT_NEVER ? STAGE_PERIODIC : 0;
        submission.delay_ns = how.when->delay_ns > 0 ? how.when->delay_ns : 0;
    } else if (is_next_run(event, &submission.place)) {
        return;
    }
    struct ticket ticket = task_submit(task, &submission);
    facts.stages[ticket.stage].log.title = submission.place.site;
    int permits = resource_of_permits(how.hand_over);
    if (permits != 0 && task_permits_held(task, permits) > 0) {
        task_release(task, permits, 1);
        ticket.handed = permits;
    }
    struct object *object = new_object(event->task_id);
    object->ticket = ticket;
    ticket_promise(&ticket, object);
    if (how.group != NULL) {
        ticket_promise(&ticket, object_for(how.group));
    }
}

static void note_start(const lg_trace_event *event)
{
    struct object *object = object_find(NULL, NULL, event->task_id);
    struct task *task = object != NULL && object->ticket.stage != 0
                            ? task_begin(&object->ticket, current_task())
                            : NULL;
    if (task == NULL) {
        return;
    }
    object->ticket.is_started = true;
    task->address = event->task_id;
    task->pins = task->host != NULL ? task->host->pins : 0;
    set_current_task(task);
    /* The log knows a handed permit by its being given back. */
    if (task->ticket.handed != 0) {
        task_release(task, task->ticket.handed, 1);
    }
}

/* A virtual thread leaves its carrier to wait, and may come back on another. */
static void note_switch(const lg_trace_event *event)
{
    if (event->kind == LG_TRACE_WAIT && event->wait->thread == 0) {
        set_current_task(NULL);
    }
    if (event->kind != LG_TRACE_RESUME || current_task() != NULL) {
        return;
    }
    struct task *task = tasks_running();
    while (task != NULL && (task->address != event->task_id || task->address == 0)) {
        task = task->next;
    }
    if (event->task_id == 0) {
        fact_gap("A wait inside lg_task_call on a virtual thread is not recorded.");
    }
    set_current_task(task);
}

static void observe(const lg_trace_event *event, void *context)
{
    const struct watched_pool *pool = context;
    struct task *task = event->kind == LG_TRACE_SUBMIT ? begin_step() : current_task();
    if (event->kind == LG_TRACE_SUBMIT && task != NULL) {
        note_submit(task, event, pool->resource);
        facts_unlock();
    } else if (begin_note()) {
        if (event->kind == LG_TRACE_START) {
            note_start(event);
        } else if (event->kind != LG_TRACE_END) {
            note_switch(event);
        } else if (task != NULL && task->address == event->task_id && task->address != 0) {
            set_current_task(task_end(task));
        }
        facts_unlock();
    }
    if (pool->observer.observe != NULL) {
        pool->observer.observe(event, pool->observer.context);
    }
}

static struct log_resource describe_pool(const lg_pool_options *options)
{
    const lg_pool_sizes *sizes = &options->sizes;
    int64_t threads = sizes->threads != 0 ? sizes->threads : REAL(lg_cpu_count)();
    bool has_bound = sizes->queue != 0 && sizes->queue != LG_UNLIMITED;
    return (struct log_resource){
        .type = options->on_wait == LG_ON_WAIT_SUSPEND ? RESOURCE_SUSPENDING_POOL : RESOURCE_POOL,
        .size = threads,
        .max_threads = sizes->max_threads == LG_UNLIMITED ? LOG_UNLIMITED
                       : sizes->max_threads != 0          ? sizes->max_threads
                                                          : threads,
        .queue = sizes->queue == LG_HAND_OFF ? 0
                 : has_bound                 ? sizes->queue
                                             : LOG_UNLIMITED,
        .when_full = options->on_full != NULL ? FULL_UNKNOWN : (int64_t)options->when_full,
        .flags = RESOURCE_INSTANT_WAKE | (options->on_wait == LG_ON_WAIT_HELP ? RESOURCE_HELPS : 0),
    };
}

lg_status lg_pool_create(const lg_pool_options *options, lg_pool **pool)
{
    lg_pool_options observed = options != NULL ? *options : (lg_pool_options){0};
    struct watched_pool *watched = NULL;
    if (REAL(lg_pool_options_fault)(&observed) == NULL && begin_note()) {
        watched = malloc(sizeof *watched);
        if (watched != NULL) {
            const char *name = observed.name != NULL ? observed.name : "pool";
            *watched = (struct watched_pool){observed.observer,
                                             add_resource(name, describe_pool(&observed))};
            observed.observer = (lg_observer){observe, watched};
        }
        facts_unlock();
    }
    lg_status status = REAL(lg_pool_create)(&observed, pool);
    if (status == LG_OK && begin_note()) {
        map_put(&pools, (uintptr_t)*pool, watched != NULL ? (uintptr_t)watched : DESTROYED);
        facts_unlock();
    } else {
        free(watched);
    }
    return status;
}

void lg_pool_destroy(lg_pool *pool)
{
    uintptr_t address = (uintptr_t)pool;
    struct watched_pool *watched = NULL;
    if (begin_note()) {
        uint64_t known = map_get(&pools, address);
        watched = known != DESTROYED ? (struct watched_pool *)known : NULL;
        map_put(&pools, address, DESTROYED);
        facts_unlock();
    }
    REAL(lg_pool_destroy)(pool);
    if (watched != NULL && begin_note()) {
        facts.resources[watched->resource].is_closed = true;
        facts_unlock();
        free(watched);
    }
}

lg_status lg_pool_submit(lg_pool *pool, const lg_task *task, lg_future **future)
{
    swap_pending((struct pending){.hand_over = task != NULL ? task->hand_over : NULL});
    lg_status status = REAL(lg_pool_submit)(pool, task, future);
    swap_pending((struct pending){0});
    return status;
}

lg_status lg_pool_schedule(lg_pool *pool, const lg_task *task, const lg_schedule *when,
                           lg_future **future)
{
    swap_pending((struct pending){when, .hand_over = task != NULL ? task->hand_over : NULL});
    lg_status status = REAL(lg_pool_schedule)(pool, task, when, future);
    swap_pending((struct pending){0});
    return status;
}

void lg_group_spawn_at(lg_group *group, lg_task_fn run, void *arg, const lg_site *site)
{
    swap_pending((struct pending){.group = group});
    REAL(lg_group_spawn_at)(group, run, arg, site);
    swap_pending((struct pending){0});
}
