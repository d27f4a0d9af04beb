/* Submitting tasks, and waiting for them. */
#include "core/task.h"

/* Deeper than this, a task that submits its own kind stays in the stage that it has got to. */
#define MAX_RECURSIONS 8
#define MAX_COUNTED 1000

static bool is_application(int64_t site)
{
    return site != 0 && facts.sites[site].log.origin == ORIGIN_APPLICATION;
}

static int find_recursion(int parent, uint64_t origin)
{
    while (parent != 0 && facts.stages[parent].origin != origin) {
        parent = (int)facts.stages[parent].log.parent;
    }
    return parent;
}

static int find_stage(int parent, const struct submission *submission)
{
    const struct place *place = &submission->place;
    const struct stage *above = &facts.stages[parent];
    uint64_t origin = HASH_OF((int64_t)place->path, (int64_t)submission->type, submission->pool,
                              submission->flags);
    int same = find_recursion(parent, origin);
    if (same != 0 && above->recursions == MAX_RECURSIONS) {
        return same;
    }
    bool is_new = false;
    int id = fact_find(LOG_STAGE, hash_mix(origin, (uint64_t)parent), &is_new);
    if (is_new) {
        bool is_above_ours = is_application(above->log.title);
        facts.stages[id] = (struct stage){
            .log = {id, parent, submission->pool, place->site, .delay_ns = submission->delay_ns,
                    .flags = submission->flags | (place->is_driver ? STAGE_DRIVEN : 0)},
            .origin = origin,
            .recursions = above->recursions + (same != 0),
            /* A server starts its threads under main(), and they run all kinds of request. */
            .has_entries = (!is_application(place->site) && !is_above_ours) ||
                           facts.resources[submission->pool].log.type == RESOURCE_UNKNOWN_POOL,
        };
        fact_write(LOG_STAGE, id);
    }
    return id;
}

static struct child_stage *find_child(struct task *task, int stage)
{
    for (int i = 0; i < task->child_count; i++) {
        if (task->children[i].stage == stage) {
            return &task->children[i];
        }
    }
    return NULL;
}

static struct child_stage *add_child(struct task *task, int stage)
{
    struct child_stage *child = find_child(task, stage);
    if (child != NULL) {
        return child;
    }
    child = task->children;
    if (task->child_count < MAX_CHILD_STAGES) {
        child += task->child_count++;
    } else {
        for (int i = 1; i < MAX_CHILD_STAGES; i++) {
            child = task->children[i].serial < child->serial ? &task->children[i] : child;
        }
    }
    *child = (struct child_stage){.stage = stage};
    return child;
}

struct ticket task_submit(struct task *task, const struct submission *submission)
{
    task_arrive(task, &submission->place);
    struct ticket ticket = {.stage = find_stage(task->stage, submission),
                            .serial = next_serial(),
                            .parent = task->ticket.serial,
                            .heard = task->ticket.heard};
    int id = task_step(task, (struct log_step){.action = ACTION_SUBMIT,
                                               .site = submission->place.site,
                                               .target = ticket.stage,
                                               .timeout_ns = LOG_NO_TIMEOUT});
    struct resource *pool = &facts.resources[submission->pool];
    pool->first_task = pool->first_task != 0 ? pool->first_task : ticket.serial;
    struct child_stage *child = add_child(task, ticket.stage);
    child->serial = ticket.serial;
    child->unawaited += child->unawaited < MAX_COUNTED;
    if (child->unawaited > facts.steps[id].most) {
        facts.steps[id].most = child->unawaited;
        fact_write_counted(LOG_STEP, id, child->unawaited < 32 ? 1 : child->unawaited);
    }
    return ticket;
}

struct ticket ticket_for_continuation(int asker, const struct submission *submission)
{
    return (struct ticket){.stage = find_stage(asker, submission), .serial = next_serial()};
}

struct ticket task_fork(const struct task *task)
{
    return (struct ticket){task->stage, task->held, .is_fork = true, .serial = task->ticket.serial,
                           .parent = task->ticket.parent};
}

struct task *task_begin_callback(struct task *task, const struct object *source)
{
    struct causes causes;
    causes.count = 0;
    object_gather(source, &causes);
    struct cause last = {0};
    for (int i = 0; i < causes.count; i++) {
        last = causes.of[i].serial > last.serial ? causes.of[i] : last;
    }
    const struct stage *stage = &facts.stages[last.stage];
    if (last.serial <= task->ticket.serial || last.serial <= task->last_awaited ||
        last.upto != LOG_WHOLE_TASK || stage->has_entries ||
        source->seen_done_by == task->ticket.serial) {
        return NULL;
    }
    struct task *callback =
        task_begin(&(struct ticket){last.stage, .is_fork = true, .is_callback = true,
                                    .serial = last.serial, .parent = task->ticket.serial},
                   task);
    if (callback != NULL) {
        callback->last_step = stage->last_step;
    }
    return callback;
}

void ticket_promise(const struct ticket *ticket, struct object *object)
{
    object_add_cause(object,
                     (struct cause){ticket->stage, LOG_WHOLE_TASK, .serial = ticket->serial});
}

struct cause cause_of_answer(struct answer answer)
{
    return (struct cause){answer.stage, answer.upto, .has_signalled = true, .is_answer = true,
                          .serial = answer.serial};
}

void task_signal(struct task *task, struct object *object, bool is_last_act)
{
    task->signalled = object_handle(object);
    if (task->ticket.heard.stage != 0) {
        object_add_cause(object, cause_of_answer(task->ticket.heard));
    }
    for (int i = 0; i < object->cause_count; i++) {
        /* It was promised under the ticket's stage, and may since have moved to an entry. */
        if (object->causes[i].serial == task->ticket.serial) {
            object->causes[i].stage = task->stage;
            is_last_act |= object->causes[i].upto == LOG_WHOLE_TASK;
        }
    }
    object_add_cause(object,
                     (struct cause){task->stage, is_last_act ? LOG_WHOLE_TASK : task->last_step,
                                    true, .serial = task->ticket.serial});
}

static int relation(const struct task *task, const struct cause *cause)
{
    int forked = task->ticket.is_fork && !task->ticket.is_callback ? STEP_FORKED : 0;
    if (cause->is_answer) {
        return forked | STEP_ANSWER;
    }
    return forked | (cause->serial < task->ticket.serial ? STEP_EARLIER : 0) |
           (cause->serial == task->ticket.parent ? STEP_PARENT : 0);
}

void task_waited_for(struct task *task, const struct causes *causes, const struct wait *wait)
{
    task_arrive(task, &wait->place);
    struct log_step step = {.action = wait->is_guess ? ACTION_MAY_WAIT : ACTION_WAIT,
                            .site = wait->place.site,
                            .timeout_ns = wait->timeout_ns,
                            .flags = wait->flags};
    bool is_for_child = false;
    if (causes->count == 0 && wait->ignore_before == 0) {
        task_step(task, step);
    }
    for (const struct cause *cause = causes->of; cause < causes->of + causes->count; cause++) {
        if (cause->serial == task->ticket.serial || cause->serial < wait->ignore_before) {
            continue;
        }
        step.target = cause->stage;
        step.upto = cause->upto;
        step.flags = wait->flags | relation(task, cause);
        task_step(task, step);
        if (wait->is_guess) {
            continue;
        }
        task->waits++;
        task->last_awaited =
            cause->serial > task->last_awaited ? cause->serial : task->last_awaited;
        if (task->ticket.is_callback) {
            struct log_step in_host = step;
            in_host.action = ACTION_MAY_WAIT;
            task_step(task->host, in_host);
        }
        struct child_stage *child = find_child(task, cause->stage);
        if (child != NULL) {
            child->unawaited = 0;
            is_for_child = true;
        }
    }
    if ((wait->flags & STEP_QUEUE) != 0 && !is_for_child) {
        task->queue_site = wait->place.site;
    }
}

void task_waited(struct task *task, const struct object *object, const struct wait *wait)
{
    struct causes causes;
    causes.count = 0;
    struct wait bounded = *wait;
    int64_t timer_ns = object_gather(object, &causes);
    if (timer_ns > 0 && wait->timeout_ns == LOG_NO_TIMEOUT) {
        bounded.timeout_ns = timer_ns;
    }
    if (object != NULL && object_at(task->signalled) == object &&
        (wait->flags & (STEP_CONDITION | STEP_QUEUE)) == 0) {
        bounded.flags |= STEP_MEETS;
    }
    task_waited_for(task, &causes, &bounded);
}

void task_waited_for_children(struct task *task, uint64_t since, int pool, const struct wait *wait)
{
    struct causes causes;
    causes.count = 0;
    for (int i = 0; i < task->child_count; i++) {
        const struct child_stage *child = &task->children[i];
        if (child->serial > since && child->unawaited > 0 &&
            (pool < 0 || facts.stages[child->stage].log.pool == pool)) {
            causes.of[causes.count++] =
                (struct cause){child->stage, LOG_WHOLE_TASK, .serial = child->serial};
        }
    }
    if (causes.count > 0) {
        task_waited_for(task, &causes, wait);
    }
}
