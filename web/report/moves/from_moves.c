/* Feeds a frame sampler from the moves of a model. */
#include "from_moves.h"

#include "task_card.h"

#include <string.h>

/* The follower plays this many moves behind. Older ones cannot be in the run-up to a freeze or to
 * the end, so it draws only those that the sampler will sample. */
#define LAG_MOVES 512

struct timed_move {
    int64_t time_ns;
    struct move move;
};

/* What goes with each TaskId. */
struct slot {
    uint64_t touch; /* the latest, by `touches` */
    guint8 seat;    /* the model counts a pool's threads but does not tell them apart */
};

struct move_follower {
    Model *model;
    FrameSampler *sampler;
    struct timed_move backlog[LAG_MOVES]; /* a ring */
    uint64_t heard;
    uint64_t played;
    GArray *slots;
    GArray *touched; /* the tasks that have changed since the last drawing */
    uint64_t touches;
    uint64_t touches_drawn;
    bool has_skipped; /* since the last drawing */
    uint32_t *taken;  /* for each pool, a bit for each seat */
    int32_t *threads; /* for each pool, as the sampler has it */
};

static struct slot *slot_of(const MoveFollower *follower, TaskId id)
{
    if ((guint)id >= follower->slots->len) {
        g_array_set_size(follower->slots, follower->model->task_slots);
    }
    return &g_array_index(follower->slots, struct slot, id);
}

static void touch(MoveFollower *follower, TaskId id)
{
    struct slot *slot = slot_of(follower, id);
    if (slot->touch <= follower->touches_drawn) {
        g_array_append_val(follower->touched, id);
    }
    slot->touch = ++follower->touches;
}

/* The task at the bottom of the thread that this one runs on. */
static TaskId outermost(const Model *model, TaskId id)
{
    while (model->tasks[id].host != NO_TASK && model->tasks[id].status != TASK_OFFERED) {
        id = model->tasks[id].host;
    }
    return id;
}

static TaskId innermost(const Model *model, TaskId id)
{
    while (model->tasks[id].status == TASK_HOSTING) {
        id = model->tasks[id].guest;
    }
    return id;
}

static void note_threads(MoveFollower *follower, int pool)
{
    int32_t threads = follower->model->pools[pool].threads;
    if (follower->threads[pool] != threads) {
        follower->threads[pool] = threads;
        frame_sampler_change(follower->sampler,
                             &(struct change){CHANGE_THREADS, .subject = pool, .amount = threads});
    }
}

static void take_seat(MoveFollower *follower, TaskId id, int pool)
{
    guint8 seat = 0;
    while (seat < SHOWN_SEATS && (follower->taken[pool] & 1U << seat) != 0) {
        seat++;
    }
    follower->taken[pool] |= 1U << seat;
    slot_of(follower, id)->seat = seat;
    note_threads(follower, pool);
}

static void note_status(MoveFollower *follower, TaskId id)
{
    const struct task *task = &follower->model->tasks[id];
    if (task->status < TASK_ENDED) {
        touch(follower, id);
        return;
    }
    bool went_well = task->status == TASK_ENDED && !task->failed;
    frame_sampler_change(follower->sampler, &(struct change){went_well ? CHANGE_END : CHANGE_FAIL,
                                                             .card.id = task->serial});
}

static void observe(void *context, const Model *model, const struct event *event)
{
    MoveFollower *follower = context;
    int resource = event->resource;
    switch (event->kind) {
    case EVENT_STATUS:
        note_status(follower, event->task);
        break;
    case EVENT_TOOK_THREAD:
        take_seat(follower, outermost(model, event->task), resource);
        break;
    case EVENT_LEFT_THREAD:
        follower->taken[resource] &=
            ~(1U << slot_of(follower, outermost(model, event->task))->seat);
        break;
    case EVENT_TOOK_PERMIT:
    case EVENT_GAVE_PERMIT:
    case EVENT_LOST_PERMIT:
        frame_sampler_change(
            follower->sampler,
            &(struct change){event->kind == EVENT_LOST_PERMIT ? CHANGE_LOST : CHANGE_HELD,
                             .subject = resource,
                             .amount = event->kind == EVENT_TOOK_PERMIT ? 1 : -1});
    }
}

static struct spot locate(const MoveFollower *follower, TaskId outer)
{
    const struct task *task = &follower->model->tasks[innermost(follower->model, outer)];
    switch (task->status) {
    case TASK_DELAYED:
        return (struct spot){.zone = ZONE_DELAYED};
    case TASK_OFFERED:
        return (struct spot){ZONE_DOOR, task->pool, 0};
    case TASK_QUEUED:
        return (struct spot){ZONE_QUEUE, task->pool, 0};
    case TASK_UNUSED:
    case TASK_RUNNING:
    case TASK_WORKING:
    case TASK_WAITING:
    case TASK_ACQUIRING:
    case TASK_SUBMITTING:
    case TASK_HOSTING:
    case TASK_ENDED:
    case TASK_DROPPED:
    case TASK_REJECTED:
        break;
    }
    if (task->suspended || task->pool == SCENARIO_NONE) {
        return (struct spot){.zone = task->suspended ? ZONE_SUSPENDED : ZONE_OWN_THREAD};
    }
    return (struct spot){ZONE_SEAT, task->pool, slot_of(follower, outer)->seat};
}

/* Puts the task on the board with all that share its thread. Off a thread, the innermost stands
 * for them all, so that a queue has as many cards as the model counts. */
static void redraw(MoveFollower *follower, TaskId id)
{
    const Model *model = follower->model;
    id = outermost(model, id);
    struct spot spot = locate(follower, id);
    for (; model->tasks[id].status == TASK_HOSTING; id = model->tasks[id].guest) {
        struct spot hosts = spot.zone == ZONE_QUEUE ? (struct spot){.zone = ZONE_SUSPENDED} : spot;
        frame_sampler_change(follower->sampler, &(struct change){CHANGE_PUT, .spot = hosts,
                                                                 .card = task_card(model, id)});
    }
    frame_sampler_change(follower->sampler,
                         &(struct change){CHANGE_PUT, .spot = spot, .card = task_card(model, id)});
}

static int compare_touches(const void *a, const void *b, void *follower)
{
    uint64_t first = slot_of(follower, *(const TaskId *)a)->touch;
    uint64_t second = slot_of(follower, *(const TaskId *)b)->touch;
    return (first > second) - (first < second);
}

static bool is_alive(const struct task *task)
{
    return task->status != TASK_UNUSED && task->status < TASK_ENDED;
}

/* The tasks join their lines in the order of their last changes, as they did in the model. */
static void redraw_touched(MoveFollower *follower)
{
    GArray *touched = follower->touched;
    const struct task *tasks = follower->model->tasks;
    g_array_sort_with_data(touched, compare_touches, follower);
    for (guint i = 0; follower->has_skipped && i < touched->len; i++) {
        /* It may have left its line and come back. */
        const struct task *task = &tasks[g_array_index(touched, TaskId, i)];
        if (is_alive(task)) {
            frame_sampler_change(follower->sampler,
                                 &(struct change){CHANGE_LIFT, .card.id = task->serial});
        }
    }
    for (guint i = 0; i < touched->len; i++) {
        TaskId id = g_array_index(touched, TaskId, i);
        /* A host is drawn with its guest, which has changed since. */
        if (is_alive(&tasks[id]) && tasks[id].status != TASK_HOSTING) {
            redraw(follower, id);
        }
    }
    g_array_set_size(touched, 0);
    follower->touches_drawn = follower->touches;
    follower->has_skipped = false;
}

static void apply(MoveFollower *follower, struct move move)
{
    if (move_is_of_task(move)) {
        touch(follower, move.subject); /* a step that does not block has no event */
    }
    model_apply(follower->model, move);
    if (move.kind == MOVE_RETIRE) {
        note_threads(follower, move.subject);
    } else if (move.kind == MOVE_DRAW_SPARE) {
        note_threads(follower, follower->model->tasks[move.subject].pool);
    }
}

static void draw_oldest(MoveFollower *follower)
{
    const Model *model = follower->model;
    const struct timed_move *next = &follower->backlog[follower->played++ % LAG_MOVES];
    struct caption caption = {.phrase = move_words(model, next->move).report};
    if (move_is_of_task(next->move)) {
        const struct task *task = &model->tasks[next->move.subject];
        caption.stage = model->scenario->stages[task->stage].name;
        caption.number = task->number;
    }
    apply(follower, next->move);
    redraw_touched(follower);
    frame_sampler_cut(follower->sampler, next->time_ns, caption);
}

void move_follower_hear(MoveFollower *follower, int64_t time_ns, struct move move)
{
    bool is_full = follower->heard - follower->played == LAG_MOVES;
    if (is_full && frame_sampler_skip(follower->sampler)) {
        apply(follower, follower->backlog[follower->played++ % LAG_MOVES].move);
        follower->has_skipped = true;
    } else if (is_full) {
        draw_oldest(follower);
    }
    follower->backlog[follower->heard++ % LAG_MOVES] = (struct timed_move){time_ns, move};
}

const Model *move_follower_catch_up(MoveFollower *follower)
{
    while (follower->played < follower->heard) {
        draw_oldest(follower);
    }
    return follower->model;
}

MoveFollower *move_follower_create(const Scenario *scenario, Freedoms freedoms,
                                   FrameSampler *sampler)
{
    MoveFollower *follower = g_new(MoveFollower, 1);
    *follower = (MoveFollower){
        .model = model_create_with(scenario, freedoms),
        .sampler = sampler,
        .touched = g_array_new(FALSE, FALSE, sizeof(TaskId)),
        .slots = g_array_new(FALSE, TRUE, sizeof(struct slot)),
        .taken = g_new0(uint32_t, scenario->pool_count),
        .threads = g_new0(int32_t, scenario->pool_count),
    };
    follower->model->observer = observe;
    follower->model->observer_context = follower;
    return follower;
}

void move_follower_destroy(MoveFollower *follower)
{
    model_destroy(follower->model);
    g_array_unref(follower->touched);
    g_array_unref(follower->slots);
    g_free(follower->taken);
    g_free(follower->threads);
    g_free(follower);
}

static void number_by_seat(const MoveFollower *follower, lg_wait_info *wait)
{
    const Model *model = follower->model;
    for (TaskId id = 0; wait->thread > 0 && id < model->task_slots; id++) {
        const struct task *task = &model->tasks[id];
        if (task->status >= TASK_RUNNING && task->status < TASK_ENDED &&
            task->pool != SCENARIO_NONE && task->number == wait->task.number &&
            strcmp(model->scenario->stages[task->stage].name, wait->task.label) == 0 &&
            model->pools[task->pool].threads <= SHOWN_SEATS) {
            wait->thread = slot_of(follower, outermost(model, id))->seat + 1U;
        }
    }
}

/* A simulation's report is taken when all else has stopped, and by then the queues are longer. */
static void count_queue_now(const Model *model, lg_resource_info *resource)
{
    for (int i = 0; !resource->is_permits && i < model->scenario->pool_count; i++) {
        if (strcmp(model->scenario->pools[i].name, resource->name) == 0 &&
            model->pools[i].queue.length > 0) {
            resource->queued = (size_t)model->pools[i].queue.length;
        }
    }
}

static bool sits_later(const lg_wait_info *a, const lg_wait_info *b)
{
    return b->thread > 0 && a->thread > b->thread && strcmp(a->pool, b->pool) == 0;
}

void move_follower_align(const MoveFollower *follower, lg_deadlock *report)
{
    for (size_t i = 0; i < report->wait_count; i++) {
        lg_wait_info wait = report->waits[i];
        number_by_seat(follower, &wait);
        size_t at = i;
        for (; at > 0 && sits_later(&report->waits[at - 1], &wait); at--) {
            report->waits[at] = report->waits[at - 1];
        }
        report->waits[at] = wait;
    }
    for (size_t i = 0; i < report->resource_count; i++) {
        count_queue_now(follower->model, &report->resources[i]);
    }
}
