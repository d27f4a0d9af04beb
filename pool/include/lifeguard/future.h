/* Futures and promises. Every call here is safe from any thread that holds a reference. */
#pragma once

#include "lifeguard/task.h"

/* Each future that a call hands out carries one reference, which the caller must release.
 * Releasing does not cancel. Releasing NULL does nothing. If the last reference to a pending
 * promise or an unstarted task goes, that ends as LG_BROKEN, and its continuations run. */
LG_API lg_future *lg_future_retain(lg_future *future);
LG_API void lg_future_release(lg_future *future);

/* How the future ended: LG_OK, LG_FAILED, LG_CANCELLED, LG_DISCARDED or LG_BROKEN. LG_PENDING
 * before then. */
LG_API lg_status lg_future_status(const lg_future *future);

/* What the task returned or the promise was given. Zero if it has not ended or never ran. */
LG_API lg_result lg_future_result(const lg_future *future);

/* Waits until the future has ended.
 *
 * LG_OK, LG_FAILED, LG_DISCARDED, LG_BROKEN  It ended so.
 * LG_CANCELLED  It was cancelled, or the calling task was. lg_future_status tells which.
 * LG_TIMED_OUT  The time passed. The task goes on.
 * LG_DEADLOCK   The wait could never end. The task is still pending.
 * LG_SHUT_DOWN  This is a child of fork, and the task stayed with the parent.
 * LG_NO_STACKS, LG_NO_THREADS, LG_NO_MEMORY  The caller's pool lacks the means to suspend it or
 *               to time the wait. */
#define lg_future_wait(future, timeout_ns) lg_future_wait_at(future, timeout_ns, LG_SITE("wait"))
LG_API LG_MUST_USE lg_status lg_future_wait_at(lg_future *future, int64_t timeout_ns,
                                               const lg_site *site);

/* Waits until all have ended, whether they fail or not. Returns LG_OK, or the status of the first
 * in the array that did not succeed, or what ended the wait as above. */
#define lg_future_wait_all(futures, count, timeout_ns)                                             \
    lg_future_wait_all_at(futures, count, timeout_ns, LG_SITE("wait"))
LG_API LG_MUST_USE lg_status lg_future_wait_all_at(lg_future *const *futures, size_t count,
                                                   int64_t timeout_ns, const lg_site *site);

/* Waits until one has ended, stores its index and returns its status. Otherwise stores `count`
 * and returns what ended the wait as above, or LG_INVALID if there are none. */
#define lg_future_wait_any(futures, count, timeout_ns, index)                                      \
    lg_future_wait_any_at(futures, count, timeout_ns, index, LG_SITE("wait"))
LG_API LG_MUST_USE lg_status lg_future_wait_any_at(lg_future *const *futures, size_t count,
                                                   int64_t timeout_ns, size_t *index,
                                                   const lg_site *site);

/* Cancels a task or a promise.
 *
 * LG_OK        It will not run, its room in the queue is free, and it has ended as LG_CANCELLED.
 * LG_TOO_LATE  It has ended, or it is running. A running task sees lg_task_is_cancelled, its wait
 *              is woken, and its future ends with whatever it returns. A periodic task ends as
 *              LG_CANCELLED after this run. One that is inside lg_pool_start counts as running,
 *              and ends as LG_CANCELLED if that call fails. */
LG_API lg_status lg_future_cancel(lg_future *future);

/* Cancels it, and returns only once it has ended, even if the calling task is cancelled too. After
 * that the task can no longer use the caller's memory. To break a deadlock, another wait fails and
 * never this one. Returns how the future ended. */
#define lg_future_cancel_and_wait(future) lg_future_cancel_and_wait_at(future, LG_SITE("wait"))
LG_API lg_status lg_future_cancel_and_wait_at(lg_future *future, const lg_site *site);

/* Submits `task` to `pool` once `before` has ended, however it ended. No thread waits meanwhile.
 * It then joins the queue whatever the bound, and if that is full the pool grows as far as
 * `max_threads` allows. `future` may be NULL.
 *
 * LG_OK, LG_SHUT_DOWN, LG_INVALID, LG_NO_MEMORY, LG_NO_THREADS, LG_NO_STACKS */
LG_API LG_MUST_USE lg_status lg_future_then(lg_future *before, lg_pool *pool, const lg_task *task,
                                            lg_future **future);

/* A future that ends once all of these have, with no thread waiting meanwhile. It is LG_OK, or has
 * the status and result of the first in the array that did not succeed. Neither the array nor the
 * references in it need be kept. Cancelling it leaves them alone. Returns LG_OK or LG_NO_MEMORY. */
#define lg_future_all(futures, count, all)                                                         \
    lg_future_all_at(futures, count, all, LG_SITE("all of several"))
LG_API LG_MUST_USE lg_status lg_future_all_at(lg_future *const *futures, size_t count,
                                              lg_future **all, const lg_site *site);

/* The same for the first to end, whose status and result it takes. LG_INVALID if there are none. */
#define lg_future_any(futures, count, any)                                                         \
    lg_future_any_at(futures, count, any, LG_SITE("any of several"))
LG_API LG_MUST_USE lg_status lg_future_any_at(lg_future *const *futures, size_t count,
                                              lg_future **any, const lg_site *site);

/* A future that your code completes. Unless it has an owner, the detector takes it that someone
 * will. `site` may be NULL. Returns LG_OK or LG_NO_MEMORY. */
LG_API LG_MUST_USE lg_status lg_promise_create(const lg_site *site, lg_future **promise);

/* Says that `task`, and nothing else, will complete the promise. The detector then takes a wait for
 * the promise as a wait for that task, and if the task ends first, however it ends, the promise
 * ends as LG_BROKEN. The promise stays valid until it ends. To pass the duty on, call this again.
 *
 * LG_OK        The task owns the promise, or has ended and so broken it.
 * LG_TOO_LATE  The promise had ended.
 * LG_INVALID   `promise` is not from lg_promise_create, or `task` is not a task's future.
 * LG_NO_MEMORY */
LG_API lg_status lg_promise_set_owner(lg_future *promise, lg_future *task);

/* LG_OK        The promise has ended with `result`.
 * LG_TOO_LATE  It had been completed or cancelled.
 * LG_INVALID   It is not from lg_promise_create. */
LG_API lg_status lg_promise_complete(lg_future *promise, lg_result result);

/* Makes a task's future without submitting it, so that others can hold it and wait for it before
 * lg_pool_start is called. If it is never started, releasing it runs the task's clean-up.
 * Returns LG_OK, LG_INVALID or LG_NO_MEMORY. */
LG_API LG_MUST_USE lg_status lg_future_prepare(const lg_task *task, lg_future **future);
