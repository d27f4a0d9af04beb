/* A task: how to describe one, and what it can do while it runs. */
#pragma once

#include "lifeguard/status.h"
#include "lifeguard/task_errno.h"

typedef struct lg_pool lg_pool;
typedef struct lg_future lg_future;
typedef struct lg_permits lg_permits;

/* A label and a place in the source, for reports. The library keeps the pointer, so a site and
 * its strings must outlive every pool, future and permit that has seen it. */
typedef struct lg_site {
    const char *label;
    const char *file;
    int line;
} lg_site;

/* The site of this line, inside a function. `text` is a string literal. */
#define LG_SITE(text)                                                                              \
    __extension__({                                                                                \
        static const lg_site lg_site_here = {text, __FILE__, __LINE__};                            \
        &lg_site_here;                                                                             \
    })

/* A task has failed if `error` is not 0. The library only passes both on. */
typedef struct lg_result {
    void *value;
    int error;
} lg_result;

static inline lg_result lg_value(void *value)
{
    lg_result result = {value, 0};
    return result;
}

static inline lg_result lg_error(int error)
{
    lg_result result = {NULL, error};
    return result;
}

/* It must return. If it throws or exits its thread, the process stops with a line that names it. */
typedef lg_result (*lg_task_fn)(void *arg);

/* Only `run` is required. The library copies this struct. */
typedef struct lg_task {
    lg_task_fn run;
    void *arg;
    const lg_site *site;
    /* Called once with `arg` when an accepted task ends, whether it ran or not, and before its
     * future ends. If it did not run, whoever cancelled or dropped it makes the call. It holds the
     * permit that the task was handed, unless the call is made from an event handler. The pool
     * does not terminate before it returns, so it must not wait for that. */
    void (*cleanup)(void *arg);
    /* One of these permits moves from the submitter to the task, if the submitter holds one. */
    lg_permits *hand_over;
    /* Tells like tasks apart in reports, as in "handle #3". */
    uint32_t number;
} lg_task;

/* Runs the task now on the caller's thread, under its own label and with its own permits.
 *
 * LG_OK, LG_FAILED  It ran, and `result`, which may be NULL, holds what it returned.
 * LG_INVALID        It has no `run`, or has a `hand_over`. */
LG_API lg_status lg_task_call(const lg_task *task, lg_result *result);

/* Whether the calling task has been asked to stop, by lg_future_cancel or lg_pool_shutdown_now.
 * From then on, each of its waits that cannot finish at once returns LG_CANCELLED. To outlast a
 * child that uses its memory, it calls lg_future_cancel_and_wait. */
LG_API bool lg_task_is_cancelled(void);

/* The number of the pool thread under the caller, from 1, or 0 outside a pool. `pool`, which may
 * be NULL, receives that pool. A virtual thread may get another answer after each wait. */
LG_API uint32_t lg_thread_number(lg_pool **pool);

/* Sleeps on the clock of the caller's pool. A virtual thread gives up its carrier.
 *
 * LG_OK         The time passed.
 * LG_CANCELLED  The calling task was cancelled.
 * LG_NO_STACKS, LG_NO_THREADS, LG_NO_MEMORY  As for lg_future_wait. */
LG_API lg_status lg_sleep(int64_t duration_ns);

/* Waits until the descriptor is ready for `events`, such as POLLIN or POLLOUT, or has an error or
 * has hung up. A virtual thread gives up its carrier. Make the descriptor non-blocking, and call
 * this on EAGAIN. Do not close it during the wait: cancel the task, or shut the socket down.
 *
 * LG_OK         Try the read or write again.
 * LG_TIMED_OUT  The time passed.
 * LG_CANCELLED  The calling task was cancelled.
 * LG_INVALID    The descriptor is not open.
 * LG_NO_DESCRIPTORS, LG_NO_STACKS, LG_NO_THREADS, LG_NO_MEMORY */
#define lg_fd_wait(fd, events, timeout_ns) lg_fd_wait_at(fd, events, timeout_ns, LG_SITE("wait"))
LG_API LG_MUST_USE lg_status lg_fd_wait_at(int fd, short events, int64_t timeout_ns,
                                           const lg_site *site);

/* Between these a virtual thread keeps its carrier while it waits, as it must while it holds a
 * pthread mutex. They nest, cover tasks that run inside the caller, and do nothing elsewhere. */
LG_API void lg_thread_pin(void);
LG_API void lg_thread_unpin(void);
