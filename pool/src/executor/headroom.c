/* Growing a self-tuned pool at the moment that it would freeze, without waiting for its tuner. */
#include "dispatch.h"
#include "reports/text.h"
#include "waiting/executor_hooks.h"
#include "waiting/graph.h"
#include "worker.h"

#include <stdlib.h>
#include <string.h>

struct lg_headroom {
    char pool_name[LG_NAME_BYTES];
    int32_t max_threads;
    struct link link;
};

static struct list headrooms = LIST_INITIALIZER(headrooms); /* graph lock */

lg_status lg_headroom_create(const char *pool_name, int32_t max_threads, lg_headroom **headroom)
{
    lg_headroom *made = platform_allocate(sizeof *made);
    if (made == NULL) {
        return LG_NO_MEMORY;
    }
    name_copy(made->pool_name, pool_name);
    made->max_threads = max_threads;
    graph_lock();
    list_append(&headrooms, &made->link);
    graph_unlock();
    *headroom = made;
    return LG_OK;
}

void lg_headroom_destroy(lg_headroom *headroom)
{
    if (headroom != NULL) {
        graph_lock();
        link_remove(&headroom->link);
        graph_unlock();
        free(headroom);
    }
}

static bool has_headroom_locked(const lg_pool *pool)
{
    list_for_each (at, &headrooms) {
        const lg_headroom *headroom = CONTAINER(at, lg_headroom, link);
        if (pool->threads < headroom->max_threads && strcmp(pool->name, headroom->pool_name) == 0) {
            return true;
        }
    }
    return false;
}

static bool grow_locked(lg_pool *pool)
{
    lg_pool_sizes *sizes = &pool->options.sizes;
    pool_lock_both(pool);
    bool has_grown = has_headroom_locked(pool) && worker_start_locked(pool, NULL) == LG_OK;
    if (has_grown) {
        sizes->threads = sizes->threads > pool->threads ? sizes->threads : pool->threads;
        sizes->max_threads =
            sizes->max_threads > pool->threads ? sizes->max_threads : pool->threads;
        pool->surplus = 0;
        pool->lent = 0;
        pool_update_locked(pool);
    }
    pool_unlock_both(pool);
    return has_grown;
}

bool executor_grow_locked(struct node *stuck)
{
    for (struct node *node = stuck; node != NULL; node = node->next_visited) {
        if (node->kind == NODE_POOL && grow_locked(CONTAINER(node, lg_pool, node))) {
            return true;
        }
    }
    return false;
}
