/* Plays one schedule, which priorities choose. */
#include "driver.h"

#define NO_LANE (-1)
#define MOVES_BETWEEN_CHECKS 4096

/* A stage's lanes lie together: one for tasks that are not yet due, then these for each step, and
 * then those for tasks that are ending. QUEUED_LANE exists only in a model with freedoms. */
enum {
    STEP_LANE,
    FINISH_LANE,
    TIMEOUT_LANE,
    QUEUED_LANE,
};

struct lane_state {
    TaskId first;
    TaskId last;
    int64_t moves;
    uint32_t priority;
    int position; /* in `open`, while it is there */
};

/* A task's place in the list of its lane. */
struct seat {
    int lane;
    TaskId previous;
    TaskId next;
    bool has_yielded; /* since its last step; one yield there is all that can matter */
};

struct driver {
    struct question question;
    Model *start;
    Model *model;
    GArray *lanes;
    int *first_lane; /* for each stage */
    int lanes_per_step;
    int fixed_lanes; /* those of loads and pools, which hold no tasks and are always open */
    struct lane_state *states;
    int *open; /* the lanes that may have a move */
    int open_count;
    GArray *seats;   /* for each task */
    GArray *touched; /* tasks whose status the latest move changed */
    GArray *schedule;
    int64_t requests; /* in the schedule */
};

static void add_lane(Driver *driver, enum move_kind kind, int owner, int step)
{
    const struct lane lane = {kind, owner, step};
    g_array_append_val(driver->lanes, lane);
}

static void add_pool_lanes(Driver *driver, const Scenario *scenario, int pool)
{
    const struct pool_spec *spec = &scenario->pools[pool].spec;
    const struct pool_state *state = &driver->start->pools[pool];
    if (spec->max_threads > spec->threads && spec->queue != LG_UNLIMITED) {
        add_lane(driver, MOVE_RETIRE, pool, NO_STEP);
    }
    if (state->takes_by_move) {
        add_lane(driver, MOVE_TAKE, pool, NO_STEP);
    }
    if (state->wakes_late && spec->queue == 0) {
        add_lane(driver, MOVE_LAG, pool, NO_STEP);
    }
}

static void add_stage_lanes(Driver *driver, const Scenario *scenario, int stage)
{
    static const enum move_kind kinds[] = {[STEP_LANE] = MOVE_STEP,
                                           [FINISH_LANE] = MOVE_FINISH,
                                           [TIMEOUT_LANE] = MOVE_TIMEOUT,
                                           [QUEUED_LANE] = MOVE_TAKE};
    add_lane(driver, MOVE_DUE, stage, 0);
    driver->first_lane[stage] = (int)driver->lanes->len;
    int steps = scenario->stages[stage].step_count;
    int ending_lanes = driver->question.freedoms != FREEDOMS_NONE ? driver->lanes_per_step : 1;
    for (int i = 0; i < steps * driver->lanes_per_step + ending_lanes; i++) {
        add_lane(driver, kinds[i % driver->lanes_per_step], stage, i / driver->lanes_per_step);
    }
}

static void lay_out_lanes(Driver *driver, const Scenario *scenario)
{
    for (int i = 0; i < scenario->load_count; i++) {
        add_lane(driver, MOVE_ARRIVE, i, NO_STEP);
    }
    for (int i = 0; i < scenario->pool_count; i++) {
        add_pool_lanes(driver, scenario, i);
    }
    driver->fixed_lanes = (int)driver->lanes->len;
    for (int s = 0; s < scenario->stage_count; s++) {
        int original = scenario->stages[s].lineage.original;
        if (original == s) {
            add_stage_lanes(driver, scenario, s);
        } else {
            driver->first_lane[s] = driver->first_lane[original];
        }
    }
}

static void note_change(void *context, const Model *model, const struct event *event)
{
    Driver *driver = context;
    if (event->kind != EVENT_STATUS) {
        return;
    }
    g_array_append_val(driver->touched, event->task);
    /* A parent that can now fail early goes to the back of its lane, where it will be seen. */
    const struct task *task = &model->tasks[event->task];
    if (task->status == TASK_ENDED && task->failed &&
        (model->freedoms & FREEDOM_EARLY_FAILURE) != 0) {
        TaskId parent = model_parent(model, event->task);
        g_array_append_vals(driver->touched, &parent, parent != NO_TASK);
    }
}

Driver *driver_create(const struct question *question)
{
    const Scenario *scenario = question->scenario;
    Driver *driver = g_new(Driver, 1);
    *driver = (Driver){
        .question = *question,
        .start = question_model(question),
        .model = question_model(question),
        .lanes_per_step = question->freedoms != FREEDOMS_NONE ? QUEUED_LANE + 1 : QUEUED_LANE,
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

static bool can_leave_wait(const Model *model, TaskId id)
{
    const struct step *step = model_step(model, id);
    return step->timeout.given || step_fails_early(model->freedoms, step) ||
           (step_awaits_children(step) &&
            pool_steals(model->scenario, model->freedoms, model->tasks[id].pool));
}

static int lane_of(const Driver *driver, TaskId id)
{
    const Model *model = driver->model;
    const struct task *task = &model->tasks[id];
    int lane = driver->first_lane[task->stage] + task->step * driver->lanes_per_step;
    switch (task->status) {
    case TASK_DELAYED:
        return driver->first_lane[task->stage] - 1;
    case TASK_RUNNING:
        return lane + STEP_LANE;
    case TASK_WORKING:
        return lane + FINISH_LANE;
    case TASK_WAITING:
    case TASK_ACQUIRING:
        return can_leave_wait(model, id) ? lane + TIMEOUT_LANE : NO_LANE;
    case TASK_QUEUED:
        return model->pools[task->pool].has_no_order ||
                       pool_steals(model->scenario, model->freedoms, task->pool)
                   ? lane + QUEUED_LANE
                   : NO_LANE;
    case TASK_UNUSED:
    case TASK_OFFERED:
    case TASK_SUBMITTING:
    case TASK_HOSTING:
    case TASK_ENDED:
    case TASK_DROPPED:
    case TASK_REJECTED:
        break;
    }
    return NO_LANE;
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
    driver->requests = 0;
    g_array_set_size(driver->seats, 0);
    g_array_set_size(driver->schedule, 0);
}

static bool try_move(const Driver *driver, struct move wanted, struct move *move)
{
    *move = wanted;
    return model_allows(driver->model, wanted);
}

static bool pick_steal(const Driver *driver, TaskId id, const struct habit *habit,
                       struct move *move)
{
    int pool = driver->model->tasks[id].pool;
    if (!pool_steals(driver->model->scenario, driver->model->freedoms, pool)) {
        return false;
    }
    bool has_victim = habit->victim != SCENARIO_NONE;
    TaskId stolen = has_victim
                        ? driver->states[driver->first_lane[habit->victim] + QUEUED_LANE].first
                        : driver->model->pools[pool].queue.first;
    return try_move(driver, (struct move){MOVE_STEAL, id, stolen}, move);
}

/* A move of the task's that only other runtimes make, if the lane's habit calls for one now. */
static bool pick_freedom(const Driver *driver, const struct lane_state *state,
                         const struct habit *habit, TaskId id, struct move *move)
{
    Freedoms wanted =
        (state->moves < habit->free_moves) == habit->frees_first ? habit->freedoms : 0;
    if (wanted == FREEDOMS_NONE) {
        return false;
    }
    bool may_yield = !g_array_index(driver->seats, struct seat, id).has_yielded;
    bool has_enough = driver->model->tasks[id].repetition >= habit->repetitions;
    return ((wanted & FREEDOM_YIELDING) != 0 && may_yield &&
            try_move(driver, (struct move){MOVE_YIELD, .subject = id}, move)) ||
           ((wanted & FREEDOM_FEWER) != 0 && has_enough &&
            try_move(driver, (struct move){MOVE_STOP_SHORT, .subject = id}, move)) ||
           ((wanted & FREEDOM_EARLY_FAILURE) != 0 &&
            (try_move(driver, (struct move){MOVE_FAIL_EARLY, .subject = id}, move) ||
             try_move(driver, (struct move){MOVE_FAIL_EARLY, .subject = state->last}, move))) ||
           ((wanted & FREEDOM_OVERLOOKING) != 0 &&
            try_move(driver, (struct move){MOVE_OVERLOOK, .subject = id}, move)) ||
           ((wanted & FREEDOM_SPARE_THREAD) != 0 &&
            try_move(driver, (struct move){MOVE_DRAW_SPARE, .subject = id}, move)) ||
           ((wanted & FREEDOM_STEALING) != 0 && pick_steal(driver, id, habit, move));
}

static bool pick_task_move(const Driver *driver, int index, const struct habit *habit,
                           struct move *move)
{
    enum move_kind kind = g_array_index(driver->lanes, struct lane, index).kind;
    const struct lane_state *state = &driver->states[index];
    TaskId id = habit->newest_first ? state->last : state->first;
    if (pick_freedom(driver, state, habit, id, move)) {
        return true;
    }
    const struct move usual = {kind, .subject = id};
    const struct move skip = {MOVE_SKIP, .subject = id};
    bool skips = kind == MOVE_STEP && (state->moves < habit->choices) == habit->skips_first;
    return (skips && try_move(driver, skip, move)) || try_move(driver, usual, move) ||
           (kind == MOVE_STEP && try_move(driver, skip, move));
}

/* Returns false if the lane has no move now. */
static bool pick_move(const Driver *driver, const struct run_setup *setup, int index,
                      struct move *move)
{
    if (index >= driver->fixed_lanes) {
        return pick_task_move(driver, index, &setup->habits[index], move);
    }
    const Model *model = driver->model;
    const struct lane *lane = &g_array_index(driver->lanes, struct lane, index);
    int32_t subject = lane->owner;
    if (lane->kind == MOVE_ARRIVE && (driver->requests >= setup->requests ||
                                      model->loads[subject].arrived >= setup->arrivals[subject])) {
        return false;
    }
    if (lane->kind == MOVE_LAG && driver->states[index].priority < ORDINARY * BAND) {
        return false;
    }
    if (lane->kind == MOVE_TAKE) {
        const struct pool_state *pool = &model->pools[lane->owner];
        subject = pool->queue.length > 0 ? pool->queue.first : pool->offered.first;
    }
    return try_move(driver, (struct move){lane->kind, .subject = subject}, move);
}

/* The lane of the highest priority that has a move, or NO_LANE. */
static int pick_lane(const Driver *driver, const struct run_setup *setup, struct move *move)
{
    int best = NO_LANE;
    for (int i = 0; i < driver->open_count; i++) {
        int index = driver->open[i];
        struct move offered;
        if ((best == NO_LANE || driver->states[index].priority > driver->states[best].priority) &&
            pick_move(driver, setup, index, &offered)) {
            best = index;
            *move = offered;
        }
    }
    return best;
}

static void make_move(Driver *driver, int lane, const struct habit *habit, struct move move)
{
    g_array_set_size(driver->touched, 0);
    model_apply(driver->model, move);
    g_array_append_val(driver->schedule, move);
    driver->requests += move.kind == MOVE_ARRIVE;
    if (lane >= driver->fixed_lanes) {
        reseat(driver, move.subject);
    }
    if (move.kind == MOVE_YIELD || move.kind == MOVE_STEP) {
        g_array_index(driver->seats, struct seat, move.subject).has_yielded =
            move.kind == MOVE_YIELD;
    }
    for (guint i = 0; i < driver->touched->len; i++) {
        reseat(driver, g_array_index(driver->touched, TaskId, i));
    }
    if (++driver->states[lane].moves == habit->quota) {
        driver->states[lane].priority = habit->later_priority;
    }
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
    for (int64_t moves = 1; moves <= setup->max_moves; moves++) {
        struct move move = {0};
        int lane = pick_lane(driver, setup, &move);
        bool must_stop = moves % MOVES_BETWEEN_CHECKS == 0 &&
                         (driver_is_out_of_memory(driver, budget) || budget_is_spent(budget));
        if (lane == NO_LANE || must_stop) {
            break;
        }
        make_move(driver, lane, &setup->habits[lane], move);
        if (model_verdict(driver->model) >= driver->question.goal) {
            return driver->requests;
        }
    }
    return CHECK_NEVER;
}
