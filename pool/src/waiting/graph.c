/* The process's wait graph. */
#include "graph.h"

#include "verdict.h"

#include <string.h>

#define POLLS_BEFORE_SLEEP 16

static struct graph wait_graph = {
    .lock = PTHREAD_MUTEX_INITIALIZER,
    .pools = LIST_INITIALIZER(wait_graph.pools),
    .inherited = LIST_INITIALIZER(wait_graph.inherited),
    .permits = LIST_INITIALIZER(wait_graph.permits),
    .waits = LIST_INITIALIZER(wait_graph.waits),
    .failable = LIST_INITIALIZER(wait_graph.failable),
    .suspects = LIST_INITIALIZER(wait_graph.suspects),
    .episode = 1,
};

struct graph *the_graph(void)
{
    return &wait_graph;
}

/* The lock is mostly held for less time than a sleep and a wake take. Even a thread that is
 * about to get it from pthread_mutex_lock would make the holder's release a system call. */
static NOT_INLINED void graph_lock_contended(void)
{
    for (unsigned attempt = 0; attempt < POLLS_BEFORE_SLEEP; attempt++) {
        back_off(attempt);
        if (!atomic_load_explicit(&wait_graph.is_held, memory_order_relaxed) &&
            pthread_mutex_trylock(&wait_graph.lock) == 0) {
            return;
        }
    }
    pthread_mutex_lock(&wait_graph.lock);
}

void graph_lock(void)
{
    if (pthread_mutex_trylock(&wait_graph.lock) != 0) {
        graph_lock_contended();
    }
    atomic_store_explicit(&wait_graph.is_held, true, memory_order_relaxed);
}

void graph_unlock(void)
{
    if (!list_is_empty(&wait_graph.suspects)) {
        verdict_examine_suspects_locked();
    }
    graph_unlock_without_examining();
}

void graph_unlock_without_examining(void)
{
    atomic_uint *wakes[DEFERRED_WAKES];
    size_t count = wait_graph.wake_count;
    if (count > 0) {
        memcpy(wakes, wait_graph.wakes, count * sizeof wakes[0]);
        wait_graph.wake_count = 0;
    }
    atomic_store_explicit(&wait_graph.is_held, false, memory_order_relaxed);
    pthread_mutex_unlock(&wait_graph.lock);
    for (size_t i = 0; i < count; i++) {
        platform_wake(wakes[i]);
    }
}

void graph_suspect_locked(struct node *node)
{
    if (!link_is_listed(&node->suspect)) {
        list_append(&wait_graph.suspects, &node->suspect);
    }
}

void graph_clear_suspect_locked(struct node *node)
{
    if (link_is_listed(&node->suspect)) {
        link_remove(&node->suspect);
    }
}

void graph_wake_later_locked(atomic_uint *word)
{
    if (word == NULL) {
        return;
    }
    if (wait_graph.wake_count == DEFERRED_WAKES) {
        platform_wake(word);
    } else {
        wait_graph.wakes[wait_graph.wake_count++] = word;
    }
}

lg_pool *graph_find_pool_locked(uint32_t id)
{
    list_for_each (at, &wait_graph.pools) {
        lg_pool *pool = CONTAINER(at, lg_pool, registered);
        if (pool->id == id) {
            return pool;
        }
    }
    return NULL;
}

bool graph_has_left_behind(const lg_future *future)
{
    const struct list *inherited = &wait_graph.inherited;
    if (list_is_empty(inherited) || job_phase(&future->job) == PHASE_NOWHERE) {
        return false;
    }
    list_for_each (at, inherited) {
        if (CONTAINER(at, lg_pool, registered)->id == future->pool_id) {
            return !future_has(future, FUTURE_ENDED);
        }
    }
    return false;
}

uint32_t graph_new_id(void)
{
    static atomic_uint last_id;
    return atomic_fetch_add(&last_id, 1) + 1;
}
