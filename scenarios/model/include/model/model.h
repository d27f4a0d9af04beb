/* The rules of a scenario (docs/scenarios.md) as one step function over a state.
 *
 * The model has no clock and draws no lots: whoever drives it picks each move. It is
 * deterministic, so the same moves give the same state, task ids included. A move takes constant
 * time, plus that of the tasks it wakes, and memory follows the tasks that are alive.
 *
 * Read the structs freely, but change them only through model_apply. */
#pragma once

#include "model/freedoms.h"

/* An index into `tasks`. It is used again once its task has left. */
typedef int32_t TaskId;
#define NO_TASK (-1)

enum task_status {
    TASK_UNUSED,     /* an empty slot */
    TASK_DELAYED,    /* not yet due: MOVE_DUE */
    TASK_OFFERED,    /* its submit is blocked by a full pool */
    TASK_QUEUED,     /* needs a thread: to start or, if `suspended`, to go on */
    TASK_RUNNING,    /* can take its next step: MOVE_STEP */
    TASK_WORKING,    /* in a sleep, compute or probe: MOVE_FINISH */
    TASK_WAITING,    /* in a wait: MOVE_TIMEOUT if the step has a timeout */
    TASK_ACQUIRING,  /* in an acquire: the same */
    TASK_SUBMITTING, /* in a blocked submit of `guest` */
    TASK_HOSTING,    /* `guest` runs on its thread, by call, caller-runs or help */
    /* The observer sees a task in one of these last. Only a `once` task stays afterwards. */
    TASK_ENDED,
    TASK_DROPPED,
    TASK_REJECTED,
};

/* Whether such a task can move with no help from another, and with no timeout. */
static inline bool status_is_movable(enum task_status status)
{
    return status == TASK_DELAYED || status == TASK_RUNNING || status == TASK_WORKING;
}

/* Oldest first. Follow each task's `next`. */
struct task_list {
    TaskId first;
    TaskId last;
    int32_t length;
};

struct task {
    enum task_status status;
    int32_t stage;
    int32_t step;       /* the one that it is in or takes next; `step_count` while it ends */
    int32_t repetition; /* of that step, from 0 */
    int32_t pool;       /* whose thread it needs or is on, or SCENARIO_NONE */
    int32_t load;       /* the load whose request it is, or SCENARIO_NONE */
    bool failed;
    bool suspended;            /* it has given up its thread, for its hosts too */
    uint32_t number;           /* among the tasks of its stage, from 1, as in "handle #3" */
    uint64_t serial;           /* among all tasks, from 1, in order of creation */
    const struct step *origin; /* the submit or call that made it, or NULL for a request */
    TaskId host;               /* the task whose `guest` it is */
    TaskId guest;
    TaskId next;
    int32_t holding; /* its latest entry in `holdings`, or -1 */

    /* The model's own. */
    const struct step *current; /* see model_step */
    TaskId previous;
    TaskId previous_sibling; /* these two link its parent's queued children */
    TaskId next_sibling;
    int32_t family; /* where its parent counts it, or -1 */
    uint64_t parent_serial;
};

/* Permits of one kind that a task took in a row. */
struct holding {
    int32_t permit;
    int32_t count;
    int32_t earlier; /* the task's next entry, or -1 */
};

/* One task's children of one stage that it waits for. */
struct family {
    int32_t unfinished;
    uint32_t dropped; /* the number of the latest that was dropped, or 0 */
    bool failed;
    TaskId first_queued; /* kept only where the parent can help */
    TaskId last_queued;
};

struct pool_state {
    int32_t threads; /* core threads count from the start */
    int32_t busy;
    struct task_list queue;
    struct task_list offered;
    bool none_ready; /* after MOVE_LAG, until the next submit */

    /* Fixed: see model/freedoms.h. */
    bool wakes_late;
    bool has_no_order;
    bool takes_by_move;
};

struct permit_state {
    int32_t free;
    int32_t lost;
    struct task_list waiters;
};

struct stage_state {
    uint32_t made;
    TaskId once;              /* the task of a `once` stage, when it has been made */
    uint64_t maker;           /* the serial of the task that queued it at once, or 0 */
    struct task_list waiters; /* for that task */
};

struct load_state {
    int64_t arrived;

    /* These are for the load and its copies together, and are kept in the original alone. */
    int64_t sent;   /* what `limit` bounds */
    int64_t limit;  /* starts as the load's `requests`; a driver may set another */
    int32_t active; /* what `at_once` bounds */
};

enum event_kind {
    EVENT_STATUS,      /* from `before` to its `status`. A new task comes from TASK_UNUSED */
    EVENT_TOOK_THREAD, /* of the pool `resource`. A guest uses its host's, with no event */
    EVENT_LEFT_THREAD,
    EVENT_TOOK_PERMIT, /* one of `resource`. A hand-over moves one with no event */
    EVENT_GAVE_PERMIT,
    EVENT_LOST_PERMIT,
};

struct event {
    enum event_kind kind;
    TaskId task;
    enum task_status before;
    int32_t resource;
};

typedef struct model Model;

/* Called in the middle of a move: it may read the task, but must not apply another move. A step
 * that does not block leaves its task TASK_RUNNING with no event. */
typedef void (*ModelObserver)(void *context, const Model *model, const struct event *event);

struct model {
    const Scenario *scenario; /* must outlive the model */
    Freedoms freedoms;        /* fixed */
    struct task *tasks;       /* may move during model_apply */
    int32_t task_slots;       /* every id is under this */
    struct holding *holdings;
    struct pool_state *pools; /* these four are in the scenario's order */
    struct permit_state *permits;
    struct stage_state *stages;
    struct load_state *loads;
    int32_t unfinished; /* tasks that have not ended, nor been dropped or rejected */
    int32_t movable;    /* of those, the DELAYED, RUNNING and WORKING */
    int32_t timed;      /* and the ones in a wait or acquire with a timeout */
    uint64_t made;
    ModelObserver observer; /* set these two as you like */
    void *observer_context;

    /* The model's own. */
    struct layout *layout;
    struct family *families;
    int32_t task_capacity;
    TaskId unused_task;
    int32_t holding_slots;
    int32_t holding_capacity;
    int32_t unused_holding;
};

enum move_kind {
    MOVE_ARRIVE,  /* a request of the load `subject` is submitted */
    MOVE_STEP,    /* the task `subject` takes a step, gives back a permit as it ends, or ends */
    MOVE_SKIP,    /* it leaves out one repetition of a step that has a chance */
    MOVE_FINISH,  /* its sleep, compute or probe is over */
    MOVE_DUE,     /* its delay has elapsed */
    MOVE_TIMEOUT, /* its wait or acquire runs out of time */
    MOVE_RETIRE,  /* an idle thread above core leaves the pool `subject` */

    /* Only a model with freedoms allows these. */
    MOVE_LAG,  /* no idle thread of the hand-off pool `subject` will be ready for the next submit */
    MOVE_TAKE, /* an idle thread takes the queued or offered task `subject` */
    MOVE_STEAL,      /* the task `subject`, in its wait, runs the queued task `stolen` */
    MOVE_YIELD,      /* it gives up its carrier and joins the queue */
    MOVE_FAIL_EARLY, /* its wait fails for one failed child, while others are unfinished */
    MOVE_STOP_SHORT, /* it leaves out the remaining repetitions of its submit */
    MOVE_OVERLOOK,   /* it parks in its wait, and leaves an awaited task in the queue */
    MOVE_DRAW_SPARE, /* it parks in its wait, as the last of its pool to do so, and a thread is
                        added */
};

struct move {
    enum move_kind kind;
    int32_t subject;
    TaskId stolen;
};

/* Whether the subject is a task, and not a load or a pool. */
static inline bool move_is_of_task(struct move move)
{
    return move.kind != MOVE_ARRIVE && move.kind != MOVE_RETIRE && move.kind != MOVE_LAG;
}

/* The freedom that a move needs. None for our own pool's moves, and none for MOVE_LAG and
 * MOVE_TAKE, which come of how the pool wakes its threads. */
Freedoms move_freedom(struct move move);

/* By the rules of our own pool. */
Model *model_create(const Scenario *scenario);

/* By the same rules with these freedoms. */
Model *model_create_with(const Scenario *scenario, Freedoms freedoms);

void model_destroy(Model *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Model, model_destroy)

/* Gives `model` the state of `other`, a model of the same scenario and freedoms. It keeps its
 * observer. */
void model_assign(Model *model, const Model *other);

/* Whether the rules allow the move now. Any `move` is safe to ask about. */
bool model_allows(const Model *model, struct move move);

/* Replaces the contents of an array of struct move with every move that is allowed. */
void model_list_moves(const Model *model, GArray *moves);

/* The step function. The move must be allowed. */
void model_apply(Model *model, struct move move);

/* DEADLOCK or STALL if this state is one, and otherwise SAFE. */
enum verdict model_verdict(const Model *model);

/* The step that the task is in or takes next, or NULL while it ends. */
static inline const struct step *model_step(const Model *model, TaskId id)
{
    return model->tasks[id].current;
}

/* The task that submitted this one, if it is alive and has a wait for it still to finish. */
TaskId model_parent(const Model *model, TaskId id);

/* The children that one of the task's wait steps is for, or NULL if they are of a `once` stage. */
const struct family *model_family(const Model *model, TaskId id, int step);

/* Whether `waiter`, in its wait step, waits for the unfinished task `id`. */
bool model_waits_for(const Model *model, TaskId waiter, TaskId id);

/* Whether every task on this one's thread is of a stage that yields. */
bool model_yields_anywhere(const Model *model, TaskId id);

/* Whether the task may yield just here, because it is in a submit. */
bool model_yields_in_submit(const Model *model, TaskId id);

/* How many of these permits the task holds. */
int32_t model_held(const Model *model, TaskId id, int permit);

/* The memory that the state has had use for. Its arrays may have twice the room. */
size_t model_bytes(const Model *model);

/* What a step does on a thread of `pool`, which may be SCENARIO_NONE, when it has to wait. */
bool step_suspends(const Scenario *scenario, int pool, const struct step *step);
bool step_helps(const Scenario *scenario, int pool, const struct step *step);
