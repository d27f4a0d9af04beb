/* Fills a reel from the moves of a model. */
#include "from_moves.h"

#include <string.h>

struct move_follower {
    Model *model;
    Reel *reel;
    GArray *touched; /* the tasks that this move has changed, in order */
    /* The model counts a pool's threads but does not tell them apart. */
    GByteArray *seat_of; /* for each task that took a thread */
    uint32_t *taken;     /* for each pool, a bit for each seat */
    int32_t *threads;    /* for each pool, as the reel has it */
};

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
        reel_change(follower->reel,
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
    g_byte_array_set_size(follower->seat_of, follower->model->task_slots);
    follower->seat_of->data[id] = seat;
    note_threads(follower, pool);
}

static void note_status(MoveFollower *follower, TaskId id)
{
    const struct task *task = &follower->model->tasks[id];
    if (task->status < TASK_ENDED) {
        g_array_append_val(follower->touched, id);
        return;
    }
    bool went_well = task->status == TASK_ENDED && !task->failed;
    reel_change(follower->reel,
                &(struct change){went_well ? CHANGE_END : CHANGE_FAIL, .card.id = task->serial});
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
            ~(1U << follower->seat_of->data[outermost(model, event->task)]);
        break;
    default:
        reel_change(follower->reel,
                    &(struct change){event->kind == EVENT_LOST_PERMIT ? CHANGE_LOST : CHANGE_HELD,
                                     .subject = resource,
                                     .amount = event->kind == EVENT_TOOK_PERMIT ? 1 : -1});
    }
}

static void set_activity(struct card *card, enum activity activity, const char *verb)
{
    card->activity = activity;
    card->doing.verb = verb;
}

static void describe_activity(const Model *model, TaskId id, struct card *card)
{
    const Scenario *scenario = model->scenario;
    const struct task *task = &model->tasks[id];
    const struct step *step = model_step(model, id);
    switch (task->status) {
    case TASK_RUNNING:
        set_activity(card, ACTIVITY_RUNNING, task->failed ? "has failed" : "runs");
        break;
    case TASK_WORKING:
        set_activity(card, step->verb == VERB_COMPUTE ? ACTIVITY_RUNNING : ACTIVITY_IO,
                     step->verb == VERB_COMPUTE ? "computes" : "does I/O");
        break;
    case TASK_HOSTING:
        set_activity(card, ACTIVITY_HOSTING, "is inside");
        card->doing.object = scenario->stages[model->tasks[task->guest].stage].name;
        break;
    case TASK_WAITING:
        card_await(card, scenario, ACTIVITY_AWAITS_TASK, step->stage);
        break;
    case TASK_ACQUIRING:
        card_await(card, scenario, ACTIVITY_AWAITS_PERMIT, step->permit);
        break;
    case TASK_SUBMITTING:
        card_await(card, scenario, ACTIVITY_AWAITS_ROOM, step->stage);
        break;
    default:
        set_activity(card, ACTIVITY_PENDING,
                     task->status == TASK_DELAYED   ? "not yet due"
                     : task->status == TASK_OFFERED ? "needs room"
                                                    : "needs a thread");
    }
}

static struct card describe_task(const Model *model, TaskId id)
{
    const struct task *task = &model->tasks[id];
    const struct step *step = model_step(model, id);
    bool is_offered = task->status == TASK_OFFERED && task->host != NO_TASK;
    struct card card = {
        .id = task->serial,
        .parent = is_offered ? model->tasks[task->host].serial : task->parent_serial,
        .stage = task->stage,
        .number = task->number,
        .line = step != NULL && (task->status > TASK_QUEUED || task->suspended) ? step->line : 0,
    };
    describe_activity(model, id, &card);
    if (step != NULL && (card.activity == ACTIVITY_IO || card.activity >= ACTIVITY_AWAITS_TASK)) {
        card.timed = step->timeout.given;
        card.pinned = step->pinned && task->pool != SCENARIO_NONE &&
                      model->scenario->pools[task->pool].spec.on_wait == LG_ON_WAIT_SUSPEND;
    }
    for (int32_t at = task->holding; at >= 0; at = model->holdings[at].earlier) {
        card_hold(&card, model->holdings[at].permit, model->holdings[at].count);
    }
    return card;
}

static struct spot locate(const MoveFollower *follower, TaskId outer)
{
    const struct task *task = &follower->model->tasks[innermost(follower->model, outer)];
    switch (task->status) {
    case TASK_DELAYED:
        return (struct spot){.place = PLACE_DELAYED};
    case TASK_OFFERED:
        return (struct spot){PLACE_DOOR, task->pool, 0};
    case TASK_QUEUED:
        return (struct spot){PLACE_QUEUE, task->pool, 0};
    default:
        if (task->suspended || task->pool == SCENARIO_NONE) {
            return (struct spot){.place = task->suspended ? PLACE_SUSPENDED : PLACE_OWN_THREAD};
        }
        return (struct spot){PLACE_SEAT, task->pool, follower->seat_of->data[outer]};
    }
}

/* Puts the task on the board with all that share its thread. Off a thread, the innermost stands
 * for them all, so that a queue has as many cards as the model counts. */
static void redraw(MoveFollower *follower, TaskId id)
{
    const Model *model = follower->model;
    if (model->tasks[id].status == TASK_UNUSED || model->tasks[id].status >= TASK_ENDED) {
        return;
    }
    id = outermost(model, id);
    struct spot spot = locate(follower, id);
    for (; model->tasks[id].status == TASK_HOSTING; id = model->tasks[id].guest) {
        struct spot hosts =
            spot.place == PLACE_QUEUE ? (struct spot){.place = PLACE_SUSPENDED} : spot;
        reel_change(follower->reel,
                    &(struct change){CHANGE_PUT, .spot = hosts, .card = describe_task(model, id)});
    }
    reel_change(follower->reel,
                &(struct change){CHANGE_PUT, .spot = spot, .card = describe_task(model, id)});
}

MoveFollower *move_follower_create(const Scenario *scenario, Reel *reel)
{
    MoveFollower *follower = g_new(MoveFollower, 1);
    *follower = (MoveFollower){
        .model = model_create(scenario),
        .reel = reel,
        .touched = g_array_new(FALSE, FALSE, sizeof(TaskId)),
        .seat_of = g_byte_array_new(),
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
    g_byte_array_unref(follower->seat_of);
    g_free(follower->taken);
    g_free(follower->threads);
    g_free(follower);
}

const Model *move_follower_model(const MoveFollower *follower)
{
    return follower->model;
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
            wait->thread = follower->seat_of->data[outermost(model, id)] + 1U;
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

void move_follower_hear(MoveFollower *follower, int64_t time_ns, struct move move)
{
    Model *model = follower->model;
    struct caption caption = {.phrase = move_words(model, move).report};
    bool moves_a_task = move.kind != MOVE_ARRIVE && move.kind != MOVE_RETIRE;
    if (moves_a_task) {
        caption.stage = model->scenario->stages[model->tasks[move.subject].stage].name;
        caption.number = model->tasks[move.subject].number;
    }
    model_apply(model, move);

    GArray *touched = follower->touched;
    for (guint i = 0; i < touched->len; i++) {
        moves_a_task &= g_array_index(touched, TaskId, i) != move.subject;
        redraw(follower, g_array_index(touched, TaskId, i));
    }
    g_array_set_size(touched, 0);
    if (moves_a_task) {
        /* A step that does not block has no event. */
        redraw(follower, move.subject);
    } else if (move.kind == MOVE_RETIRE) {
        note_threads(follower, move.subject);
    }
    reel_cut(follower->reel, time_ns, caption);
}
