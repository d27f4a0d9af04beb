/* All that waiting needs from the executor, which defines these functions.
 *
 * The executor builds on waiting, and includes its headers freely. Waiting includes none of the
 * executor's, and calls it only through this one. */
#pragma once

#include "model/pool.h"

/* Sets aside what the wait will need, so that parking cannot fail: the pool's timers if
 * `needs_timer`, and a spare fiber if the actor will suspend. */
INTERNAL lg_status executor_prepare_wait(struct actor *actor, bool needs_timer);

/* Before a wait. Moves the tasks that the actor's thread has stashed to its pool's queue. */
INTERNAL void executor_share_stash(struct actor *actor);

/* With both pool locks. The same for all the pool's threads, so that the queue can be read. */
INTERNAL void executor_share_stashes_locked(lg_pool *pool);

/* With the graph lock. Has the actor's pool expire its wait at `actor->job.time_ns`. */
INTERNAL void executor_time_wait_locked(struct actor *actor);

/* Gives up the virtual thread's carrier. Returns when one has resumed it. */
INTERNAL void executor_suspend(struct actor *actor);

/* With the graph lock. Queues a suspended actor, whose wait has ended, for a carrier. */
INTERNAL void executor_resume_locked(struct actor *actor);

/* With the graph lock. A submitter no longer waits for room in the pool. */
INTERNAL void executor_unblock_submit_locked(lg_pool *pool);

/* With the graph lock. Queues a continuation, now that the future before it has ended and has taken
 * it off its watchers. */
INTERNAL void executor_release_continuation_locked(lg_future *future);

/* The usual case of the next call. Runs the futures in turn for as long as the actor's own thread
 * has the rest stashed, and returns how many it ran. */
INTERNAL size_t executor_help_with_stashed(struct actor *actor, lg_future *const *futures,
                                           size_t count);

/* Runs those of the futures that wait in the queue of the actor's pool, oldest first, until none
 * is left there. `*from` marks how many at the start of the array are past helping. */
INTERNAL void executor_help(struct actor *actor, lg_future *const *futures, size_t count,
                            size_t *from);

/* With the graph lock. Adds a thread to a pool in the stuck set that has headroom, if one has. */
INTERNAL bool executor_grow_locked(struct node *stuck);

/* With the graph lock. Looks in the stuck set for a task that needs only a thread of a pool that
 * allows rescues, and starts one for it. Returns false if there is none, or no thread to spare. */
INTERNAL bool executor_rescue_locked(struct node *stuck, lg_task_info *rescued);
