/* Corrects what the stacks suggest about a pool with what a look into the JVM found. */
#include "analysis.h"

/* Workers that wait for a promise or a latch hold nothing up while no task is queued. A thread
 * outside a pool whose wait was followed is judged where that wait leads. */
static bool is_harmless(const struct jvm_pool *pool, const struct thread *worker)
{
    if (worker->outlook != OUTLOOK_IN_DOUBT) {
        return worker->outlook == OUTLOOK_MOVES;
    }
    if (!pool->has_sizes) {
        return worker->is_wait_followed;
    }
    return pool->sizes.queued == 0 &&
           (worker->activity == JVM_ON_FUTURE || worker->activity == JVM_ON_LATCH);
}

void looked_judge(struct jvm_pool *pool, const struct group *group)
{
    bool are_all_harmless = true;
    for (unsigned i = 0; i < group->workers->len; i++) {
        const struct thread *worker = group->workers->pdata[i];
        if (worker->sizes != NULL) {
            pool->has_sizes = true;
            pool->sizes = *worker->sizes;
        }
        pool->frozen += worker->outlook == OUTLOOK_FROZEN;
        pool->polling += worker->is_polling;
        pool->fault = pool->fault != JVM_FAULT_UNNAMED ? pool->fault : worker->fault;
        are_all_harmless &= is_harmless(pool, worker);
    }
    /* Threads were read one after another, so a cycle of their locks is no proof by itself. */
    pool->is_behind_cycle = false;
    if (pool->frozen > 0) {
        pool->state = JVM_POOL_DEADLOCKED;
    } else if (are_all_harmless && pool->stuck > 0 && pool->state >= JVM_POOL_TIMED_WAITS) {
        pool->state = JVM_POOL_SATURATED;
    }
}
