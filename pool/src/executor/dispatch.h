/* Who gets a task: an idle thread, the queue or a new thread.
 *
 * Even a task for an idle thread passes through the queue. The rules are kept by counting: the
 * first few entries, one for each free thread, are already those threads' tasks and take no room.
 * A name that ends in _locked needs the locks that its comment gives. */
#pragma once

#include "model/pool.h"

/* With the lock. The time to note on a task that joins the queue. */
INTERNAL int64_t pool_stamp_locked(lg_pool *pool);

/* With the lock. Queues the job whatever the bound. */
INTERNAL void pool_enqueue_locked(lg_pool *pool, struct job *job);

/* With the lock and the graph lock. The same for a continuation or a virtual thread that the caller
 * has just freed to run, and it sees that a worker comes for it. */
INTERNAL void pool_enqueue_freed_locked(lg_pool *pool, struct job *job);

/* With the lock. Queues a new task for which there is room. False means no memory. */
INTERNAL bool pool_push_locked(lg_pool *pool, struct work *work);

/* With the lock. Unless a worker is already about to look at the queue, makes one do so, and
 * returns the word to wake once the lock is released. Otherwise returns NULL. */
INTERNAL atomic_uint *pool_rouse_locked(lg_pool *pool);
INTERNAL void pool_rouse_all_locked(lg_pool *pool);

/* With the lock. Makes this sleeper look at the queue, and returns the word to wake. */
INTERNAL atomic_uint *pool_rouse_sleeper_locked(lg_pool *pool, struct worker *worker);

/* With both pool locks. Call it after a change to the state, the sizes, the threads or the blocked.
 */
INTERNAL void pool_update_locked(lg_pool *pool);

/* With both pool locks. */
INTERNAL bool pool_has_room_locked(lg_pool *pool);
INTERNAL bool pool_accepts_locked(const lg_pool *pool, const struct actor *submitter);

/* With the lock. Marks the caller's new task as being in overtime, if the caller is. */
INTERNAL void pool_pass_on_overtime_locked(const lg_pool *pool, lg_future *future);

/* With both pool locks. Gives the work to a new thread or the queue, or returns LG_REJECTED if the
 * pool is full. On LG_OK, rouse a worker. */
INTERNAL lg_status pool_offer_locked(lg_pool *pool, struct work *work);

/* With both pool locks, for a pool without slots. The first job that no free thread will take, or
 * NULL. */
INTERNAL struct job *pool_first_waiting_locked(lg_pool *pool);

/* With the lock, and the take_lock too if the task is queued. Takes it out of wherever it waits.
 * It is then LEAVING, and keeps the pool from terminating until pool_settle_task, which needs no
 * lock. */
INTERNAL void pool_take_out_locked(lg_pool *pool, lg_future *future);
INTERNAL void pool_settle_task(lg_pool *pool);

/* With the graph lock. Lets in blocked submitters as far as there is room. */
INTERNAL void pool_admit_blocked_locked(lg_pool *pool);

/* With the graph lock. Has the detector look at the pool if none of its threads can move. */
INTERNAL void pool_suspect_locked(lg_pool *pool);

/* With the graph lock, after a task that others may already await has joined the queue. */
INTERNAL void pool_note_late_join_locked(lg_pool *pool);

static inline void wake_if_any(atomic_uint *word)
{
    if (word != NULL) {
        platform_wake(word);
    }
}
