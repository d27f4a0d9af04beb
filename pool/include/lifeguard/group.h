/* Task groups: the safe way to nest work, on any pool. */
#pragma once

#include "lifeguard/task.h"

/* It lives in the caller's memory, and must not move from lg_group_begin until it is joined. */
typedef struct lg_group {
    uint64_t opaque[16];
} lg_group;

/* Makes an empty group. The calling task or thread is its maker, and must join it before it ends.
 * The pool must not be destroyed before that. */
#define lg_group_begin(group, pool) lg_group_begin_at(group, pool, LG_SITE("a group"))
LG_API void lg_group_begin_at(lg_group *group, lg_pool *pool, const lg_site *site);

/* Adds a child, from the group's maker or from one of its children. Children run in no set order,
 * so none may wait for another. If the pool has no room or memory is short, the child runs inside
 * this call, whatever `when_full` says. A cancelled group takes no more. */
#define lg_group_spawn(group, run, arg) lg_group_spawn_at(group, run, arg, LG_SITE(#run))
LG_API void lg_group_spawn_at(lg_group *group, lg_task_fn run, void *arg, const lg_site *site);

/* From the group's maker or a child. Children that have not started never will, and the others see
 * lg_task_is_cancelled. A child's failure does the same. */
LG_API void lg_group_cancel(lg_group *group);

/* From the group's maker. Returns only when every child has ended, whatever happens. A task of any
 * pool runs the unstarted ones itself meanwhile, and may run the children of groups that they
 * began. The group is then empty, and needs no freeing. `failure` may be NULL. The status is that
 * of the first thing to go wrong:
 *
 * LG_OK         Every child succeeded.
 * LG_FAILED     `failure` holds what the first child to fail returned.
 * LG_CANCELLED  The group or the calling task was cancelled, or the pool was stopped.
 * LG_DISCARDED  A pool that discards its oldest task dropped a child.
 * LG_SHUT_DOWN  The pool refused a child.
 *
 * With the last three `failure` holds the error ECANCELED, so a task can always return it. */
LG_API LG_MUST_USE lg_status lg_group_join(lg_group *group, lg_result *failure);

typedef lg_result (*lg_range_fn)(size_t begin, size_t end, void *arg);

/* Calls `run` on pieces that cover 0 to `count` once, as one group, and returns as its join does.
 * No piece is longer than `grain`, where 0 picks a length from the pool's size. */
#define lg_parallel_for(pool, count, grain, run, arg, failure)                                     \
    lg_parallel_for_at(pool, count, grain, run, arg, failure, LG_SITE(#run))
LG_API LG_MUST_USE lg_status lg_parallel_for_at(lg_pool *pool, size_t count, size_t grain,
                                                lg_range_fn run, void *arg, lg_result *failure,
                                                const lg_site *site);
