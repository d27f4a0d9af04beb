/* The hooks on blocking queues. A take waits for whoever put that item. A put into a bounded queue
 * waits for whoever takes from it, which only the whole log can tell.
 *
 * A queue that is stocked beforehand may be lending its items, as a pool of connections does. So
 * such an item is held as a permit, and the permits count once an item has been put back. */
#include "jvm/jvm.h"

static void queue_made(const struct event *event)
{
    /* One constructor calls another. */
    if (event->number < INT32_MAX / 2 && resource_of(event->self) == 0) {
        resource_made(event->env, event->thread, event->self, RESOURCE_QUEUE, event->number);
    }
}

static void hand_off_made(const struct event *event)
{
    resource_made(event->env, event->thread, event->self, RESOURCE_QUEUE, 0);
}

/* The queue's resource, or 0 if it has no bound. */
static int bounded_queue(const struct event *event)
{
    int id = resource_of(event->self);
    return id != 0 && facts.resources[id].log.type == RESOURCE_QUEUE
               ? capacity_used(event->env, event->thread, event->self)
               : 0;
}

static uint64_t item_key(uint64_t queue_key, jobject item)
{
    return queue_key << 32 | object_key(item);
}

static void return_item(struct task *task, const struct object *queue)
{
    int stock = queue != NULL ? queue->stock : 0;
    if (stock == 0 || task_permits_held(task, stock) == 0) {
        return;
    }
    task_release(task, stock, 1);
    resource_prove(stock);
}

/* Returns whether the item needs room. One that this task took from the same queue, as from a pool
 * of connections, left its own room behind. */
static bool add_item(const struct event *event)
{
    struct task *task = thread_task(event->thread);
    if (task == NULL || event->first == NULL) {
        return false;
    }
    uint64_t queue_key = object_key(event->self);
    uint64_t key = item_key(queue_key, event->first);
    facts_lock();
    struct object *item = object_add(event->env, event->first, key);
    bool is_returned = item->taken_by == task->ticket.serial;
    object_reset(item);
    if (is_returned) {
        return_item(task, object_find(event->env, event->self, queue_key));
    } else {
        thread_signal(event->thread, item);
    }
    facts_unlock();
    return !is_returned;
}

static void offer(const struct event *event)
{
    add_item(event);
}

static void put_item(const struct event *event)
{
    struct wait *wait = &event->call->wait;
    wait->timeout_ns = event_timeout_ns(event);
    int queue = add_item(event) && wait->timeout_ns != 0 ? bounded_queue(event) : 0;
    event->call->is_muted = queue == 0;
    if (queue == 0) {
        return;
    }
    struct task *task = event->thread->task;
    wait->place = thread_place(event->env, event->thread);
    wait->flags = condition_yields();
    uint64_t key = object_key(event->self);
    facts_lock();
    bool overflows =
        ++object_add(event->env, event->self, key)->puts > facts.resources[queue].log.size;
    task_block(task, 0, NULL, wait);
    task_step(task, (struct log_step){.action = ACTION_PUT,
                                      .site = wait->place.site,
                                      .target = queue,
                                      .timeout_ns = wait->timeout_ns,
                                      .flags = wait->flags | (overflows ? STEP_OVERFLOWS : 0)});
    facts_unlock();
}

static void item_put(const struct event *event)
{
    facts_lock();
    task_resume(event->thread->task);
    facts_unlock();
}

static void make_room(const struct event *event)
{
    struct task *task = thread_task(event->thread);
    int queue = task != NULL ? bounded_queue(event) : 0;
    if (queue != 0) {
        struct place place = thread_place(event->env, event->thread);
        facts_lock();
        task_arrive(task, &place);
        task_step(task, (struct log_step){.action = ACTION_TAKE,
                                          .site = place.site,
                                          .target = queue,
                                          .timeout_ns = LOG_NO_TIMEOUT});
        facts_unlock();
    }
}

/* Looks at a queue when an item is first asked of it, and returns its `stock`. */
static int find_stock(const struct event *event)
{
    const struct call *call = event->call;
    facts_lock();
    const struct object *queue = object_add(event->env, event->self, call->key);
    int stock = queue->stock;
    bool is_first = queue->taken_by == 0;
    facts_unlock();
    bool is_ours = facts.sites[call->wait.place.site].log.origin == ORIGIN_APPLICATION;
    int64_t size = is_first && is_ours ? call_number(event->env, event->self, "size", "()I") : 0;
    facts_lock();
    struct object *again = object_add(event->env, event->self, call->key);
    if (again->taken_by == 0 && size > 0) {
        again->stock = stock_of_queue(call->wait.place.site, size);
    }
    again->taken_by = call->serial;
    stock = stock != 0 ? stock : again->stock;
    facts_unlock();
    return stock;
}

static void take_item(const struct event *event)
{
    if (event->thread->is_worker && event->thread->task == NULL) {
        event->call->is_muted = true;
        return;
    }
    make_room(event);
    event->call->key = object_key(event->self);
    wait_begin(event, NULL, event_timeout_ns(event), STEP_QUEUE | condition_yields());
    event->call->resource = event->call->is_muted ? 0 : find_stock(event);
}

/* An item that a task of the program's made is a message, not stock. */
static bool is_stock(const struct object *item)
{
    const struct stage *maker = &facts.stages[item->cause_count > 0 ? item->causes[0].stage : 0];
    return maker->log.parent == 0 || (maker->log.flags & STAGE_HARNESS) != 0;
}

static void borrow_item(struct thread *thread, const struct call *call)
{
    /* A worker that comes round for its next job has used up the last. */
    if (thread->borrowed_by == call->wait.place.path &&
        (facts.resources[call->resource].log.flags & RESOURCE_UNPROVED) != 0 &&
        task_permits_held(thread->task, call->resource) > 0) {
        return;
    }
    thread->borrowed_by = call->wait.place.path;
    task_acquired(thread->task, (struct log_hold){.resource = call->resource,
                                                  .site = call->wait.place.site,
                                                  .permits = 1,
                                                  .timeout_ns = call->wait.timeout_ns});
}

static void item_taken(const struct event *event)
{
    struct call *call = event->call;
    struct task *task = event->thread->task;
    uint64_t key = event->self != NULL ? item_key(call->key, event->self) : 0;
    facts_lock();
    struct object *item = event->self != NULL ? object_add(event->env, event->self, key) : NULL;
    bool is_borrowed = item != NULL && call->resource != 0 && is_stock(item);
    task_resume(task);
    if (!is_borrowed || item->cause_count > 0) {
        task_waited(task, item, &call->wait);
    }
    if (is_borrowed) {
        borrow_item(event->thread, call);
    }
    if (item != NULL) {
        item->taken_by = task->ticket.serial;
    }
    facts_unlock();
}

const struct handler queue_handlers[HOOK_COUNT] = {
    [HOOK_QUEUE_MADE] = {queue_made, NULL}, [HOOK_HAND_OFF_MADE] = {hand_off_made, NULL},
    [HOOK_QUEUE_OFFER] = {offer, NULL},     [HOOK_QUEUE_PUT] = {put_item, item_put},
    [HOOK_QUEUE_POLL] = {make_room, NULL},  [HOOK_QUEUE_TAKE] = {take_item, item_taken},
};
