/* A running task, and the steps that it takes. A thread outside any pool is a task too. */
#pragma once

#include "core/objects.h"

#define MAX_HOLDS 16
#define MAX_CHILD_STAGES 32
#define SEEN_STEPS 64

/* Where in the program something happens. */
struct place {
    int site;
    uint64_t path;   /* a hash of the site and its nearest callers */
    int entry;       /* the site of the outermost function, or 0 if that was not looked for */
    bool is_harness; /* that function is main() or a test */
    bool is_driver;  /* and the site is in it, or in its class if it is a test */
};

struct wait {
    struct place place;
    int64_t timeout_ns;
    int flags;
    uint64_t ignore_before; /* tasks with a lower serial are known to have ended */
    bool is_guess;
};

/* What the watchdog needs of a task that waits with no time limit. */
struct blockage {
    int64_t since_ns;     /* 0 while it is not blocked */
    int resource;         /* either what it acquires, */
    struct handle object; /* or what it waits on, if that is known */
    struct wait wait;
    bool is_stuck; /* the watchdog's own */
};

struct child_stage {
    int stage;
    int unawaited;
    uint64_t serial; /* of the latest */
};

struct task {
    struct task *previous, *next; /* among all that are running */
    struct task *host;            /* beneath it on its thread */
    uintptr_t address;            /* what a C program knows it by */
    struct ticket ticket;
    int stage; /* the ticket's, or one of its entries */
    int last_step;
    uint64_t last_awaited; /* the highest serial of a task that it has waited for */
    unsigned waits;        /* how many it has made for other tasks */
    int held;
    int reentries[MAX_HOLDS]; /* by depth in `held` */
    struct child_stage children[MAX_CHILD_STAGES];
    int child_count;
    int seen[SEEN_STEPS];
    int queue_site;          /* where it last took an item that was not its own child's */
    struct handle signalled; /* the last thing that it did signal */
    int initializer;         /* the site of the static initializer that it is in, or 0 */
    int pins;                /* of a C task: calls of lg_thread_pin that are in force */
    int64_t since_ns;
    int64_t slept_ns;
    struct blockage blockage;
};

/* The first of the running tasks. */
struct task *tasks_running(void);

/* These two need no lock. */
int64_t now_ns(void);
uint64_t next_serial(void);

/* Says that code is being loaded, so that the work in progress is not timed. It needs no lock. */
void note_warming_up(void);

/* With no ticket, it is a thread that nobody was seen to start. NULL if memory ran out. */
struct task *task_begin(const struct ticket *ticket, struct task *host);

/* Frees the task, and returns its host. */
struct task *task_end(struct task *task);

/* Whether the places of its steps should have an `entry`. */
bool task_has_entries(const struct task *task);

/* Moves to the stage of the place's entry, if the task has such. */
void task_arrive(struct task *task, const struct place *place);

/* Notes a step, of which only the fields up to `flags` are read. Returns its id. */
int task_step(struct task *task, struct log_step step);

/* Charges the time since the last step to the next, and stops the clock until task_resume. */
void task_block(struct task *task, int resource, const struct object *object,
                const struct wait *wait);
void task_resume(struct task *task);

struct submission {
    struct place place;
    int pool;
    uint64_t type; /* tells apart tasks that come from one place */
    int flags;
    int64_t delay_ns;
};

struct ticket task_submit(struct task *task, const struct submission *submission);

/* For a task that `asker`, a stage, set up to follow a future. */
struct ticket ticket_for_continuation(int asker, const struct submission *submission);
struct ticket task_fork(const struct task *task);

/* A callback runs in the task that ends its future, or in the one that adds it if that comes later.
 * The first is what happens under load, so it is recorded either way. This begins a part of the
 * task that ends `source`, or returns NULL if `task` knew that it had ended. */
struct task *task_begin_callback(struct task *task, const struct object *source);

/* Says that the ticket's task will end the object. */
void ticket_promise(const struct ticket *ticket, struct object *object);
void task_signal(struct task *task, struct object *object, bool is_last_act);

/* The cause that stands for an answer. */
struct cause cause_of_answer(struct answer answer);

/* A wait that has ended. `object` may be NULL. */
void task_waited(struct task *task, const struct object *object, const struct wait *wait);
void task_waited_for(struct task *task, const struct causes *causes, const struct wait *wait);

/* A wait for the tasks that it has submitted since that serial, to `pool` unless that is -1. */
void task_waited_for_children(struct task *task, uint64_t since, int pool, const struct wait *wait);

/* Of `hold`, the fields from `resource` on are read. */
void task_acquired(struct task *task, struct log_hold hold);
void task_release(struct task *task, int resource, int permits);
int64_t task_permits_held(const struct task *task, int resource);

/* One lock object, as a task holds it. */
struct held_lock {
    uint64_t serial; /* which tells it from all others */
    int resource;
    int site;
};

/* Notes that `inner` was taken inside `outer`, and inside the resource `gate` unless that is 0.
 * Logs a gap if that closes a circle which the steps do not show. */
void lock_order_add(struct held_lock outer, struct held_lock inner, int gate);

/* Starts the thread that looks for a real freeze. It needs no lock. */
void watchdog_start(void);

/* For the end of the process: logs a gap for each task that still waits for another, and has long
 * done so. */
void watchdog_doubt_unfinished(void);
