/* A task's life, and the one function that turns what it does into facts. */
#include "core/task.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static struct task *running;
static _Atomic uint64_t serials;
static _Atomic int64_t warmed_up_ns;

struct task *tasks_running(void)
{
    return running;
}

int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

uint64_t next_serial(void)
{
    return ++serials;
}

void note_warming_up(void)
{
    warmed_up_ns = now_ns();
}

static void count_start(int id)
{
    fact_write_counted(LOG_STAGE, id, ++facts.stages[id].log.started);
}

static int outside_stage(void)
{
    bool is_new = false;
    int id = fact_find(LOG_STAGE, 0, &is_new);
    if (is_new) {
        facts.stages[id] = (struct stage){.log.id = id, .has_entries = true};
    }
    return id;
}

struct task *task_begin(const struct ticket *ticket, struct task *host)
{
    struct task *task = calloc(1, sizeof *task);
    if (task == NULL) {
        fact_gap("The recorder ran out of memory.");
        return NULL;
    }
    task->ticket =
        ticket != NULL ? *ticket : (struct ticket){outside_stage(), .serial = next_serial()};
    task->stage = task->ticket.stage;
    task->held = task->ticket.held;
    task->host = host;
    task->since_ns = now_ns();
    task->next = running;
    if (running != NULL) {
        running->previous = task;
    }
    running = task;
    if (!task->ticket.is_fork) {
        count_start(task->stage);
    }
    return task;
}

static void count_end(int id)
{
    fact_write_counted(LOG_STAGE, id, ++facts.stages[id].log.ended);
}

struct task *task_end(struct task *task)
{
    if (!task->ticket.is_fork) {
        task_step(task, (struct log_step){.action = ACTION_END, .timeout_ns = LOG_NO_TIMEOUT});
        count_end(task->stage);
    }
    *(task->previous != NULL ? &task->previous->next : &running) = task->next;
    if (task->next != NULL) {
        task->next->previous = task->previous;
    }
    struct task *host = task->host;
    free(task);
    return host;
}

/* The stage whose entries the task's steps belong to, or 0. A fork may begin in one of them. */
static int entries_owner(const struct task *task)
{
    const struct stage *stage = &facts.stages[task->stage];
    if ((stage->log.flags & STAGE_ENTRY) != 0) {
        return (int)stage->log.parent;
    }
    return stage->has_entries ? task->stage : 0;
}

bool task_has_entries(const struct task *task)
{
    return entries_owner(task) != 0;
}

void task_arrive(struct task *task, const struct place *place)
{
    int owner = entries_owner(task);
    const struct log_stage *now = &facts.stages[task->stage].log;
    bool is_entry = (now->flags & STAGE_ENTRY) != 0;
    /* A fork that another thread has taken shows only the inner part of its stack. */
    bool is_stolen = task->ticket.is_fork && is_entry && !place->is_harness &&
                     facts.sites[now->title].log.origin == ORIGIN_APPLICATION;
    if (owner == 0 || place->entry == 0 || is_stolen || (is_entry && now->title == place->entry)) {
        return;
    }
    bool is_new = false;
    int id = fact_find(LOG_STAGE, HASH_OF(owner, place->entry), &is_new);
    if (is_new) {
        facts.stages[id].log = (struct log_stage){
            .id = id,
            .parent = owner,
            .pool = place->is_harness ? 0 : facts.stages[owner].log.pool,
            .title = place->entry,
            .flags = STAGE_ENTRY | (place->is_harness ? STAGE_HARNESS : 0),
        };
    }
    if (is_entry) {
        count_end(task->stage);
    }
    task->stage = id;
    task->last_step = 0;
    task->child_count = 0;
    count_start(id);
}

static void charge_time(struct task *task, struct log_step *step)
{
    int64_t now = now_ns();
    int64_t until = task->blockage.since_ns != 0 ? task->blockage.since_ns : now;
    int64_t spent_ns = until - task->since_ns;
    /* The forker's clock covers its forks, and main() does much that is no part of a request. */
    if (!task->ticket.is_fork && (facts.stages[task->stage].log.flags & STAGE_HARNESS) == 0) {
        int64_t slept_ns = task->slept_ns < spent_ns ? task->slept_ns : spent_ns;
        step->slept_ns += slept_ns;
        step->worked_ns += warmed_up_ns < task->since_ns ? spent_ns - slept_ns : 0;
    }
    task->since_ns = until;
    task->slept_ns = 0;
}

int task_step(struct task *task, struct log_step step)
{
    bool is_new = false;
    uint64_t key = HASH_OF(task->stage, step.action, step.site, step.target, task->held, step.upto,
                           step.timeout_ns == LOG_NO_TIMEOUT, step.flags);
    int id = fact_find(LOG_STEP, key, &is_new);
    struct log_step *known = &facts.steps[id];
    if (is_new) {
        *known = step;
        known->id = id;
        known->stage = task->stage;
        known->held = task->held;
        known->after = task->last_step;
    }
    known->timeout_ns = step.timeout_ns > known->timeout_ns ? step.timeout_ns : known->timeout_ns;
    bool may_block =
        step.action == ACTION_WAIT || step.action == ACTION_ACQUIRE || step.action == ACTION_FORK;
    if (may_block && task->initializer != 0 && known->initializer == 0) {
        known->initializer = task->initializer;
        fact_write(LOG_STEP, id);
    }
    known->runs += task->seen[id % SEEN_STEPS] != id;
    task->seen[id % SEEN_STEPS] = id;
    charge_time(task, known);
    fact_write_counted(LOG_STEP, id, ++known->times);
    task->last_step = facts.stages[task->stage].last_step = id;
    return id;
}

void task_block(struct task *task, int resource, const struct object *object,
                const struct wait *wait)
{
    task_arrive(task, &wait->place);
    for (int64_t id = task->held; id != 0 && resource == 0; id = facts.holds[id].outer) {
        facts.resources[facts.holds[id].resource].is_held_in_wait = true;
    }
    /* A task that comes back to one place for items that others made is a worker in a loop. */
    if ((wait->flags & STEP_QUEUE) != 0 && task->queue_site == wait->place.site) {
        stage_add_flag(task->stage, STAGE_SERVES);
    }
    const struct object *server = object != NULL ? object_at(object->server) : NULL;
    task->blockage = (struct blockage){
        now_ns(), resource, object_handle(server != NULL ? server : object), *wait, false};
    if (task->ticket.is_callback) {
        task->host->blockage = task->blockage;
    }
}

void task_resume(struct task *task)
{
    if (task->ticket.is_callback) {
        task_resume(task->host);
    }
    if (task->blockage.since_ns != 0) {
        task->since_ns += now_ns() - task->blockage.since_ns;
        task->blockage.since_ns = 0;
    }
}
