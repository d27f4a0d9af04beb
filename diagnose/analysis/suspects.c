/* Finds threads that are stuck although their pool is not starved. */
#include "analysis.h"

/* A dump names no holder of a connection, a permit or a read lock, and the waiter may be one. */
static bool awaits_unowned(const struct thread *thread)
{
    bool wants_unowned_lock = thread->may_await_readers && thread->activity == JVM_ON_LOCK &&
                              (thread->holder == NULL || thread_is_on_unseen_lock(thread));
    return thread->outlook != OUTLOOK_MOVES &&
           (thread->activity == JVM_ON_CONNECTION || thread->activity == JVM_ON_PERMIT ||
            wants_unowned_lock);
}

/* An event loop's tasks can run on no other thread, and a lock's holder may await its waiter. */
static bool is_sign_alone(const struct thread *thread)
{
    return thread_is_stuck(thread) &&
           (thread->pool_kind == JVM_EVENT_LOOPS || thread->last_holder != NULL ||
            thread->outlook == OUTLOOK_STALLED);
}

/* Whether several workers wait, and none is at work that would give something back. */
static bool only_waiters_are_left(const struct group *group)
{
    unsigned waiters = 0;
    for (unsigned i = 0; i < group->workers->len; i++) {
        const struct thread *worker = group->workers->pdata[i];
        bool waits = thread_is_stuck(worker) || thread_is_on_unseen_lock(worker);
        if (!waits && worker->activity != JVM_IDLE) {
            return false;
        }
        waiters += waits;
    }
    return waiters > 1;
}

static void count_suspects(struct jvm_pool *pool, const struct dump *dump,
                           const struct group *group, const struct trends *trends)
{
    bool none_works = only_waiters_are_left(group);
    enum jvm_trend worst = JVM_TREND_UNKNOWN;
    for (unsigned i = 0; i < group->workers->len; i++) {
        const struct thread *worker = group->workers->pdata[i];
        /* One thread of its own that rests on a semaphore is waiting for input. */
        bool rests = group->kind == JVM_NO_POOL && worker->activity == JVM_ON_PERMIT;
        if (!is_sign_alone(worker) && (!awaits_unowned(worker) || rests)) {
            continue;
        }
        enum jvm_trend trend = trends_of_thread(trends, worker);
        bool may_have_holder = worker->activity == JVM_ON_LOCK && !dump->lists_owners;
        if (trend != JVM_TREND_MOVED && (is_sign_alone(worker) || trend == JVM_TREND_STILL ||
                                         (none_works && !may_have_holder))) {
            pool->suspects++;
            worst = MAX(worst, trend);
        }
    }
    if (pool->suspects > 0) {
        pool->state = JVM_POOL_PARTLY_STUCK;
        pool->trend = worst;
    }
}

static bool can_grow_now(const struct thread *worker, const struct group *group)
{
    return worker->sizes != NULL && worker->sizes->queued == 0 &&
           group->workers->len < (unsigned)worker->sizes->max_threads;
}

/* Other pools rest in I/O for ever, but a request is meant to end. */
static bool is_motionless_server(const struct group *group, const struct trends *trends)
{
    for (unsigned i = 0; i < group->workers->len; i++) {
        const struct thread *worker = group->workers->pdata[i];
        /* A look can tell a wait for a slow neighbour, and a pool that may still grow. */
        bool is_excused = worker->outlook != OUTLOOK_UNSEEN &&
                          (worker->activity != JVM_IN_IO || can_grow_now(worker, group));
        if (!worker->serves_request || worker->activity == JVM_IDLE || is_excused ||
            trends_of_thread(trends, worker) != JVM_TREND_STILL) {
            return false;
        }
    }
    return group->workers->len > 1;
}

void suspects_judge(struct jvm_pool *pool, const struct dump *dump, const struct group *group,
                    const struct trends *trends)
{
    if (pool->state == JVM_POOL_PROGRESSING || pool->state > JVM_POOL_MOTIONLESS ||
        pool->kind == JVM_CARRIERS) {
        return;
    }
    if (pool->kind != JVM_VIRTUAL && is_motionless_server(group, trends)) {
        pool->state = JVM_POOL_MOTIONLESS;
        pool->trend = JVM_TREND_STILL;
    } else {
        count_suspects(pool, dump, group, trends);
    }
}
