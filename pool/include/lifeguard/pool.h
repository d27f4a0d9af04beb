/* The executor. Every call but lg_pool_destroy is safe from any thread. */
#pragma once

#include "lifeguard/clock.h"
#include "lifeguard/trace.h"

/* For `queue`: a task is accepted only if a thread can take it at once. */
#define LG_HAND_OFF (-1)

/* Zero means the default. */
typedef struct lg_pool_sizes {
    int32_t threads;       /* core threads; default lg_cpu_count() */
    int32_t max_threads;   /* reached only once the queue is full; default `threads` */
    int32_t queue;         /* a bound or LG_HAND_OFF; default LG_UNLIMITED */
    int64_t keep_alive_ns; /* idle time after which a thread above core retires; default 60 s */
} lg_pool_sizes;

typedef enum lg_when_full {
    LG_WHEN_FULL_ABORT = 0,      /* the submit returns LG_REJECTED */
    LG_WHEN_FULL_CALLER_RUNS,    /* the task runs inside the submit */
    LG_WHEN_FULL_BLOCK,          /* the submitter waits behind earlier ones */
    LG_WHEN_FULL_DISCARD,        /* the new task ends as LG_DISCARDED */
    LG_WHEN_FULL_DISCARD_OLDEST, /* the head of the queue does, and the new task joins the tail */
} lg_when_full;

/* What a thread does while its task waits. */
typedef enum lg_on_wait {
    LG_ON_WAIT_BLOCK = 0,
    /* In lg_future_wait and lg_future_wait_all with no time limit, it runs the awaited tasks that
     * are in this pool's queue, oldest first. A task that the pool's own task submits may be passed
     * by later ones. */
    LG_ON_WAIT_HELP,
    /* It takes another task: each is a virtual thread, and `threads` counts carriers. A task may
     * resume on another carrier, so it must not keep the address of a thread-local variable of its
     * own across a wait. The queue must be unlimited, and `max_threads` equal to `threads`. */
    LG_ON_WAIT_SUSPEND,
} lg_on_wait;

/* Zero means the default. */
typedef struct lg_pool_options {
    const char *name; /* copied; default "pool-N" */
    lg_pool_sizes sizes;
    bool core_threads_retire; /* core threads too retire after `keep_alive_ns` */

    lg_when_full when_full;
    /* Picks `when_full` anew for each task that finds the pool full. It runs on the submitter's
     * thread with no lock held. To send the task elsewhere, do so and answer ABORT. */
    lg_when_full (*on_full)(const lg_task *task, void *context);
    void *on_full_context;
    int64_t block_timeout_ns; /* the limit on a blocked submit; default none */
    /* To reproduce the JDK's fault: a dropped task's future stays pending until it is cancelled
     * or the pool shuts down, and a permit that was handed to it is lost. Also as in the JDK, a
     * delayed task never adds a thread. */
    bool dropped_tasks_hang;

    bool ignore_hazards; /* for its tasks' waits */

    lg_on_wait on_wait;
    size_t stack_bytes; /* default: the system's for a thread, 128 KiB for a virtual thread */

    lg_on_deadlock on_deadlock; /* for its tasks' waits, and for outside threads' waits on them */
    int32_t rescue_threads;     /* the most that are lent at once; default 8 */

    lg_clock *clock; /* default: the system's */
    lg_observer observer;
} lg_pool_options;

/* The processors that this process may use: its affinity mask, capped by its cgroup's quota. */
LG_API int32_t lg_cpu_count(void);

/* Makes a pool with no threads. Each task starts one until `threads` is reached. Its tasks run
 * with the caller's signal mask as it is now. `options` may be
 * NULL. Returns LG_OK, LG_NO_MEMORY, or LG_INVALID, which lg_pool_options_fault explains. */
LG_API LG_MUST_USE lg_status lg_pool_create(const lg_pool_options *options, lg_pool **pool);

/* What is wrong with the options, as a phrase, or NULL if nothing is. */
LG_API const char *lg_pool_options_fault(const lg_pool_options *options);

/* Shuts down gracefully, waits for the end with no limit, and frees the pool. Its futures stay
 * valid. Not from the pool's own task, nor while other threads use it. NULL does nothing.
 *
 * It waits for delayed tasks and continuations too, however far off, and on a manual clock that is
 * for ever. Call lg_pool_shutdown_now first to cancel them. If this wait is part of a
 * deadlock, another one fails. */
LG_API void lg_pool_destroy(lg_pool *pool);

/* Gives the task to an idle thread, else to the queue, else to a new thread, else to `when_full`.
 * `future` may be NULL, and is set only on LG_OK.
 *
 * LG_OK         Accepted. It will end exactly once, or has.
 * LG_REJECTED   The pool is full.
 * LG_SHUT_DOWN  The pool takes no more work from this caller.
 * LG_TIMED_OUT, LG_DEADLOCK, LG_CANCELLED  A blocked submit ended so.
 * LG_INVALID, LG_NO_MEMORY, LG_NO_THREADS, LG_NO_STACKS */
LG_API LG_MUST_USE lg_status lg_pool_submit(lg_pool *pool, const lg_task *task, lg_future **future);

/* The same for a function and its argument, labelled with the function's name and this line. */
#define lg_submit(pool, run, arg, future) lg_submit_at(pool, run, arg, future, LG_SITE(#run))
static inline LG_MUST_USE lg_status lg_submit_at(lg_pool *pool, lg_task_fn run, void *arg,
                                                 lg_future **future, const lg_site *site)
{
    lg_task task = {run, arg, site, NULL, NULL, 0};
    return lg_pool_submit(pool, &task, future);
}

typedef enum lg_repeat {
    LG_REPEAT_NEVER = 0,
    LG_REPEAT_FIXED_RATE,      /* starts are `period_ns` apart, and late runs catch up */
    LG_REPEAT_FIXED_RATE_SKIP, /* the same, but starts that were missed are skipped */
    LG_REPEAT_FIXED_DELAY,     /* `period_ns` from each end to the next start */
} lg_repeat;

typedef struct lg_schedule {
    int64_t delay_ns; /* a negative delay is 0 */
    int64_t at_ns;    /* if not 0, a time on the pool's clock that replaces the delay */
    lg_repeat repeat; /* runs never overlap */
    int64_t period_ns;
    bool stop_on_failure; /* otherwise a failed run is reported and the schedule goes on */
} lg_schedule;

/* Accepts a task for later. It takes no room until it is due, and then joins the queue whatever
 * the bound, growing a full pool as a submit would. Tasks with one deadline join together, in the
 * order of submission, and one whose deadline has passed joins before this call returns. A periodic
 * task's future ends only when the schedule does.
 *
 * LG_OK, LG_SHUT_DOWN, LG_INVALID, LG_NO_MEMORY, LG_NO_THREADS, LG_NO_STACKS */
LG_API LG_MUST_USE lg_status lg_pool_schedule(lg_pool *pool, const lg_task *task,
                                              const lg_schedule *when, lg_future **future);

/* Submits a task from lg_future_prepare, or schedules it once if `when` is not NULL. Returns as
 * those calls do, or LG_TOO_LATE if it has been started or cancelled. */
LG_API LG_MUST_USE lg_status lg_pool_start(lg_pool *pool, lg_future *prepared,
                                           const lg_schedule *when);

/* Sets all the sizes at once. More core threads start as far as there are tasks for them, and
 * surplus threads retire after their task. A queue over its new bound keeps its tasks.
 *
 * LG_OK, LG_SHUT_DOWN, LG_INVALID
 * LG_NO_THREADS, LG_NO_STACKS, LG_NO_MEMORY  The sizes are set, but not every thread started. */
LG_API LG_MUST_USE lg_status lg_pool_resize(lg_pool *pool, const lg_pool_sizes *sizes);

/* Stops taking work from outside, cancels periodic tasks, and waits for the rest. Queued and
 * delayed tasks still run, and the pool's own tasks may still submit. They may schedule too, but a
 * task that is scheduled from now on, and those that stem from it, may not. It may be called again.
 *
 * LG_OK         The pool has terminated.
 * LG_TIMED_OUT  It has not yet, and goes on draining.
 * LG_DEADLOCK   The caller is one of its tasks, so it did not wait, or the pool could never end.
 * LG_SHUT_DOWN  This is a child of fork, and the pool's threads stayed with the parent.
 * LG_CANCELLED, LG_NO_STACKS, LG_NO_THREADS, LG_NO_MEMORY  As for lg_future_wait. */
LG_API lg_status lg_pool_shutdown(lg_pool *pool, int64_t timeout_ns);

/* Returns true to take over the task and its `arg`, in which case its clean-up is not called. */
typedef bool (*lg_hand_back_fn)(const lg_task *task, void *context);

/* Stops the pool without waiting for it. Running tasks are cancelled, which frees a frozen pool.
 * Each task that has not started goes to `hand_back`, which may be NULL, unless it is in a group,
 * and ends as LG_CANCELLED. Returns how many those were. */
LG_API size_t lg_pool_shutdown_now(lg_pool *pool, lg_hand_back_fn hand_back, void *context);

/* For tests: polls until each of the pool's threads is idle or waiting, with nothing that it could
 * take, and each deadlock so far has been reported. The limit is in real time.
 * Returns LG_OK or LG_TIMED_OUT. */
LG_API lg_status lg_pool_settle(lg_pool *pool, int64_t timeout_ns);
