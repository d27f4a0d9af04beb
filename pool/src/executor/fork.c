/* Every lock is held across the fork, so the child's copy is whole. The child then forgets the
 * other threads, whose stacks its own threads will reuse. */
#include "fork.h"

#include "model/permits.h"
#include "reports/events.h"
#include "waiting/permits.h"
#include "waiting/wait.h"
#include "watch.h"

#include <stdlib.h>

static void for_each_lock(void (*apply)(struct lock *lock))
{
    list_for_each (at, &the_graph()->pools) {
        apply(&CONTAINER(at, lg_pool, registered)->take_lock);
        apply(&CONTAINER(at, lg_pool, registered)->lock);
    }
    list_for_each (at, &the_graph()->permits) {
        apply(&CONTAINER(at, lg_permits, registered)->lock);
    }
    apply(events_lock());
}

void fork_prepare(void)
{
    graph_lock();
    for_each_lock(lock_acquire);
}

void fork_resume_parent(void)
{
    for_each_lock(lock_release);
    graph_unlock_without_examining();
}

/* The threads that were in line for it are gone too. */
static void reset_lock(struct lock *lock)
{
    *lock = (struct lock){0};
}

static void set_aside_locked(lg_pool *pool)
{
    pool->is_inherited = true;
    pool->state = POOL_STOPPING;
    pool->may_stash = false;
    pool->room = 0;
    pool->needs_attention = true;
    link_remove(&pool->registered);
    list_append(&the_graph()->inherited, &pool->registered);
}

void fork_resume_child(void)
{
    for_each_lock(reset_lock);
    /* A task that forks goes on as the child's main thread, in no pool. */
    if (actor_current()->pool != NULL) {
        actor_set_current(NULL);
    }
    struct graph *graph = the_graph();
    waits_forget_locked();
    free(watch_detach_locked());
    for (struct link *next = list_first(&graph->pools); next != NULL;) {
        lg_pool *pool = CONTAINER(next, lg_pool, registered);
        next = list_next(&graph->pools, next);
        if (pool->threads_started > 0) {
            set_aside_locked(pool);
        }
    }
    list_for_each (at, &graph->permits) {
        permits_lose_others_locked(CONTAINER(at, lg_permits, registered), actor_current());
    }
    graph_unlock_without_examining();
}
