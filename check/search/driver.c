/* Plays one schedule, which priorities choose. */
#include "driver.h"

#define NO_LANE (-1)
#define MOVES_BETWEEN_CHECKS 4096

/* Each step has three lanes, and the stage has two more: one to end and one to fall due. */
enum {
    STEP_LANE,
    FINISH_LANE,
    TIMEOUT_LANE,
    LANES_PER_STEP
};

struct lane_state {
    TaskId first;
    TaskId last;
    int64_t moves;
    uint32_t priority;
    int position; /* in `open`, while it is there */
};

struct seat {
    int lane;
    TaskId previous;
    TaskId next;
};

struct driver {
    struct question question;
    Model *start;
    Model *model;
    GArray *lanes;
    int *first_lane; /* for each stage */
    int fixed_lanes; /* those of loads and pools, which hold no tasks and are always open */
    struct lane_state *states;
    int *open; /* the lanes that may have a move */
    int open_count;
    GArray *seats;   /* for each task */
    GArray *touched; /* tasks whose status the latest move changed */
    GArray *schedule;
};

static void add_lane(Driver *driver, enum move_kind kind, int owner, int step)
{
    const struct lane lane = {kind, owner, step};
    g_array_append_val(driver->lanes, lane);
}

static void lay_out_lanes(Driver *driver, const Scenario *scenario)
{
    for (int i = 0; i < scenario->load_count; i++) {
        add_lane(driver, MOVE_ARRIVE, i, 0);
    }
    for (int i = 0; i < scenario->pool_count; i++) {
        const struct pool_spec *spec = &scenario->pools[i].spec;
        if (spec->max_threads > spec->threads && spec->queue != LG_UNLIMITED) {
            add_lane(driver, MOVE_RETIRE, i, 0);
        }
    }
    driver->fixed_lanes = (int)driver->lanes->len;
    for (int s = 0; s < scenario->stage_count; s++) {
        int original = scenario->stages[s].lineage.original;
        if (original != s) {
            driver->first_lane[s] = driver->first_lane[original];
            continue;
        }
        add_lane(driver, MOVE_DUE, s, 0);
        driver->first_lane[s] = (int)driver->lanes->len;
        for (int i = 0; i < scenario->stages[s].step_count; i++) {
            add_lane(driver, MOVE_STEP, s, i);
            add_lane(driver, MOVE_FINISH, s, i);
            add_lane(driver, MOVE_TIMEOUT, s, i);
        }
        add_lane(driver, MOVE_STEP, s, scenario->stages[s].step_count);
    }
}

static void note_change(void *context, const Model *model, const struct event *event)
{
    (void)model;
    if (event->kind == EVENT_STATUS) {
        g_array_append_val(((Driver *)context)->touched, event->task);
    }
}

Driver *driver_create(const struct question *question)
{
    const Scenario *scenario = question->scenario;
    Driver *driver = g_new(Driver, 1);
    *driver = (Driver){
        .question = *question,
        .start = question_model(question),
        .model = model_create(scenario),
        .lanes = g_array_new(FALSE, FALSE, sizeof(struct lane)),
        .first_lane = g_new(int, scenario->stage_count),
        .seats = g_array_new(FALSE, FALSE, sizeof(struct seat)),
        .touched = g_array_new(FALSE, FALSE, sizeof(TaskId)),
        .schedule = g_array_new(FALSE, FALSE, sizeof(struct move)),
    };
    lay_out_lanes(driver, scenario);
    driver->states = g_new(struct lane_state, driver->lanes->len);
    driver->open = g_new(int, driver->lanes->len);
    driver->model->observer = note_change;
    driver->model->observer_context = driver;
    return driver;
}

void driver_destroy(Driver *driver)
{
    model_destroy(driver->start);
    model_destroy(driver->model);
    g_array_unref(driver->lanes);
    g_free(driver->first_lane);
    g_free(driver->states);
    g_free(driver->open);
    g_array_unref(driver->seats);
    g_array_unref(driver->touched);
    g_array_unref(driver->schedule);
    g_free(driver);
}

const GArray *driver_lanes(const Driver *driver)
{
    return driver->lanes;
}

GArray *driver_schedule(const Driver *driver)
{
    return driver->schedule;
}

static int lane_of(const Driver *driver, TaskId id)
{
    const struct task *task = &driver->model->tasks[id];
    int lane = driver->first_lane[task->stage] + task->step * LANES_PER_STEP;
    switch (task->status) {
    case TASK_DELAYED:
        return driver->first_lane[task->stage] - 1;
    case TASK_RUNNING:
        return lane + STEP_LANE;
    case TASK_WORKING:
        return lane + FINISH_LANE;
    case TASK_UNUSED:
    case TASK_OFFERED:
    case TASK_QUEUED:
    case TASK_WAITING:
    case TASK_ACQUIRING:
    case TASK_SUBMITTING:
    case TASK_HOSTING:
    case TASK_ENDED:
    case TASK_DROPPED:
    case TASK_REJECTED:
        break;
    }
    return model_allows(driver->model, (struct move){MOVE_TIMEOUT, id}) ? lane + TIMEOUT_LANE
                                                                        : NO_LANE;
}

static void leave_lane(Driver *driver, struct seat *seats, TaskId id)
{
    const struct seat *seat = &seats[id];
    struct lane_state *lane = &driver->states[seat->lane];
    *(seat->previous != NO_TASK ? &seats[seat->previous].next : &lane->first) = seat->next;
    *(seat->next != NO_TASK ? &seats[seat->next].previous : &lane->last) = seat->previous;
    if (lane->first == NO_TASK) {
        int moved = driver->open[--driver->open_count];
        driver->open[lane->position] = moved;
        driver->states[moved].position = lane->position;
    }
}

static void join_lane(Driver *driver, struct seat *seats, TaskId id)
{
    struct lane_state *lane = &driver->states[seats[id].lane];
    if (lane->first == NO_TASK) {
        lane->position = driver->open_count;
        driver->open[driver->open_count++] = seats[id].lane;
    }
    seats[id].previous = lane->last;
    seats[id].next = NO_TASK;
    *(lane->last != NO_TASK ? &seats[lane->last].next : &lane->first) = id;
    lane->last = id;
}

/* A task that stays in its lane goes to the back, so that repetitions of a step can interleave. */
static void reseat(Driver *driver, TaskId id)
{
    while (driver->seats->len <= (guint)id) {
        const struct seat unused = {.lane = NO_LANE};
        g_array_append_val(driver->seats, unused);
    }
    struct seat *seats = &g_array_index(driver->seats, struct seat, 0);
    if (seats[id].lane != NO_LANE) {
        leave_lane(driver, seats, id);
    }
    seats[id].lane = lane_of(driver, id);
    if (seats[id].lane != NO_LANE) {
        join_lane(driver, seats, id);
    }
}

static void reset(Driver *driver, const struct run_setup *setup)
{
    model_assign(driver->model, driver->start);
    for (guint i = 0; i < driver->lanes->len; i++) {
        const struct habit *habit = &setup->habits[i];
        driver->states[i] = (struct lane_state){
            NO_TASK, NO_TASK,
            .priority = habit->quota > 0 ? habit->priority : habit->later_priority};
        driver->open[i] = (int)i;
    }
    driver->open_count = driver->fixed_lanes;
    g_array_set_size(driver->seats, 0);
    g_array_set_size(driver->schedule, 0);
}

static int pick_lane(const Driver *driver, const struct run_setup *setup, int64_t requests)
{
    int best = NO_LANE;
    for (int i = 0; i < driver->open_count; i++) {
        int index = driver->open[i];
        if (best != NO_LANE && driver->states[index].priority <= driver->states[best].priority) {
            continue;
        }
        const struct lane *lane = &g_array_index(driver->lanes, struct lane, index);
        bool is_spent = lane->kind == MOVE_ARRIVE &&
                        (requests >= setup->requests ||
                         driver->model->loads[lane->owner].arrived >= setup->arrivals[lane->owner]);
        if (index >= driver->fixed_lanes ||
            (!is_spent && model_allows(driver->model, (struct move){lane->kind, lane->owner}))) {
            best = index;
        }
    }
    return best;
}

static struct move pick_move(const Driver *driver, int index, const struct habit *habit)
{
    const struct lane *lane = &g_array_index(driver->lanes, struct lane, index);
    const struct lane_state *state = &driver->states[index];
    if (index < driver->fixed_lanes) {
        return (struct move){lane->kind, lane->owner};
    }
    const struct move move = {lane->kind, habit->newest_first ? state->last : state->first};
    const struct move skip = {MOVE_SKIP, move.subject};
    if (lane->kind != MOVE_STEP || !model_allows(driver->model, skip)) {
        return move;
    }
    bool skips = (state->moves < habit->choices) == habit->skips_first;
    return skips || !model_allows(driver->model, move) ? skip : move;
}

static struct move make_move(Driver *driver, int lane, const struct habit *habit)
{
    struct move move = pick_move(driver, lane, habit);
    g_array_set_size(driver->touched, 0);
    model_apply(driver->model, move);
    g_array_append_val(driver->schedule, move);
    if (lane >= driver->fixed_lanes) {
        reseat(driver, move.subject);
    }
    for (guint i = 0; i < driver->touched->len; i++) {
        reseat(driver, g_array_index(driver->touched, TaskId, i));
    }
    if (++driver->states[lane].moves == habit->quota) {
        driver->states[lane].priority = habit->later_priority;
    }
    return move;
}

bool driver_is_out_of_memory(const Driver *driver, const struct budget *budget)
{
    /* Either array may be about to double, and the best schedule is kept as well. */
    size_t bytes = model_bytes(driver->model) + driver->seats->len * sizeof(struct seat);
    return 2 * bytes + 3 * sizeof(struct move) * driver->schedule->len > budget->memory_bytes;
}

int64_t driver_play(Driver *driver, const struct run_setup *setup, const struct budget *budget)
{
    reset(driver, setup);
    int64_t requests = 0;
    for (int64_t moves = 1; moves <= setup->max_moves; moves++) {
        int lane = pick_lane(driver, setup, requests);
        bool must_stop = moves % MOVES_BETWEEN_CHECKS == 0 &&
                         (driver_is_out_of_memory(driver, budget) || budget_is_spent(budget));
        if (lane == NO_LANE || must_stop) {
            break;
        }
        requests += make_move(driver, lane, &setup->habits[lane]).kind == MOVE_ARRIVE;
        if (model_verdict(driver->model) >= driver->question.goal) {
            return requests;
        }
    }
    return CHECK_NEVER;
}
