/* Waits for futures, promises and groups, and the links between futures. */
#include "native/native.h"

/* `awaited` may be NULL. */
static struct wait begin_wait(const void *awaited, int64_t timeout_ns, const lg_site *site,
                              int flags)
{
    struct wait wait = {.timeout_ns = timeout_ns == LG_FOREVER ? LOG_NO_TIMEOUT
                                      : timeout_ns > 0         ? timeout_ns
                                                               : 0};
    struct task *task = wait.timeout_ns != 0 ? begin_step() : NULL;
    if (task != NULL) {
        wait.place = place_of(task, site);
        wait.flags = flags | (task->pins == 0 ? STEP_YIELDS : 0);
        task_block(task, 0, awaited != NULL ? object_for(awaited) : NULL, &wait);
        facts_unlock();
    }
    return wait;
}

static void end_wait(const void *awaited, const struct wait *wait)
{
    struct task *task = wait->timeout_ns != 0 ? begin_step() : NULL;
    if (task != NULL) {
        task_resume(task);
        task_waited(task, object_for(awaited), wait);
        facts_unlock();
    }
}

static void note_sources(const void *derived, lg_future *const *futures, size_t count,
                         bool needs_any)
{
    if (begin_note()) {
        struct object *object = new_object((uintptr_t)derived);
        object->needs_any = needs_any;
        for (size_t i = 0; i < count; i++) {
            object_add_cause(object, (struct cause){.source = object_handle(object_find(
                                                        NULL, NULL, (uintptr_t)futures[i]))});
        }
        facts_unlock();
    }
}

lg_status lg_future_all_at(lg_future *const *futures, size_t count, lg_future **all,
                           const lg_site *site)
{
    lg_status status = REAL(lg_future_all_at)(futures, count, all, site);
    if (status == LG_OK) {
        note_sources(*all, futures, count, false);
    }
    return status;
}

lg_status lg_future_any_at(lg_future *const *futures, size_t count, lg_future **any,
                           const lg_site *site)
{
    lg_status status = REAL(lg_future_any_at)(futures, count, any, site);
    if (status == LG_OK) {
        note_sources(*any, futures, count, true);
    }
    return status;
}

lg_status lg_future_then(lg_future *before, lg_pool *pool, const lg_task *task, lg_future **future)
{
    lg_status status = REAL(lg_future_then)(before, pool, task, future);
    if (status == LG_OK && future != NULL && begin_note()) {
        object_add_cause(object_for(*future),
                         (struct cause){.source = object_handle(object_for(before))});
        facts_unlock();
    }
    return status;
}

lg_status lg_promise_create(const lg_site *site, lg_future **promise)
{
    lg_status status = REAL(lg_promise_create)(site, promise);
    if (status == LG_OK) {
        note_sources(*promise, NULL, 0, false);
    }
    return status;
}

lg_status lg_promise_complete(lg_future *promise, lg_result result)
{
    struct task *task = begin_step();
    if (task != NULL) {
        task_signal(task, object_for(promise), false);
        facts_unlock();
    }
    return REAL(lg_promise_complete)(promise, result);
}

lg_status lg_future_wait_at(lg_future *future, int64_t timeout_ns, const lg_site *site)
{
    struct wait wait = begin_wait(future, timeout_ns, site, 0);
    lg_status status = REAL(lg_future_wait_at)(future, timeout_ns, site);
    end_wait(future, &wait);
    return status;
}

lg_status lg_future_wait_all_at(lg_future *const *futures, size_t count, int64_t timeout_ns,
                                const lg_site *site)
{
    struct wait wait = begin_wait(NULL, timeout_ns, site, STEP_ALL);
    lg_status status = REAL(lg_future_wait_all_at)(futures, count, timeout_ns, site);
    for (size_t i = 0; futures != NULL && i < count; i++) {
        end_wait(futures[i], &wait);
    }
    if (futures == NULL || count == 0) {
        end_wait(NULL, &wait);
    }
    return status;
}

lg_status lg_future_wait_any_at(lg_future *const *futures, size_t count, int64_t timeout_ns,
                                size_t *index, const lg_site *site)
{
    char any = 0; /* its address stands for the set */
    note_sources(&any, futures, futures != NULL ? count : 0, true);
    struct wait wait = begin_wait(&any, timeout_ns, site, 0);
    lg_status status = REAL(lg_future_wait_any_at)(futures, count, timeout_ns, index, site);
    end_wait(&any, &wait);
    return status;
}

/* A pool's task runs the unstarted children itself, so the watchdog must not take it for stuck. */
static struct wait begin_join(const lg_site *site)
{
    const struct task *task = current_task();
    bool helps = task != NULL && task->address != 0;
    struct wait wait =
        begin_wait(NULL, helps ? 1 : LG_FOREVER, site, STEP_ALL | (helps ? STEP_HELPS : 0));
    wait.timeout_ns = LOG_NO_TIMEOUT;
    return wait;
}

void lg_group_begin_at(lg_group *group, lg_pool *pool, const lg_site *site)
{
    if (begin_note()) {
        new_object((uintptr_t)group)->group_site = site;
        facts_unlock();
    }
    REAL(lg_group_begin_at)(group, pool, site);
}

lg_status lg_group_join(lg_group *group, lg_result *failure)
{
    const lg_site *site = NULL;
    bool is_empty = false;
    if (begin_note()) {
        site = object_for(group)->group_site;
        is_empty = object_for(group)->cause_count == 0;
        facts_unlock();
    }
    if (is_empty) {
        return REAL(lg_group_join)(group, failure);
    }
    struct wait wait = begin_join(site);
    lg_status status = REAL(lg_group_join)(group, failure);
    end_wait(group, &wait);
    if (begin_note()) {
        new_object((uintptr_t)group)->group_site = site;
        facts_unlock();
    }
    return status;
}

lg_status lg_parallel_for_at(lg_pool *pool, size_t count, size_t grain, lg_range_fn run, void *arg,
                             lg_result *failure, const lg_site *site)
{
    uint64_t since = next_serial();
    struct wait wait = begin_join(site);
    lg_status status = REAL(lg_parallel_for_at)(pool, count, grain, run, arg, failure, site);
    struct task *task = begin_step();
    if (task != NULL) {
        task_resume(task);
        task_waited_for_children(task, since, -1, &wait);
        facts_unlock();
    }
    return status;
}

lg_status lg_sleep(int64_t duration_ns)
{
    struct task *task = current_task();
    if (task != NULL && duration_ns > 0 && duration_ns != LG_FOREVER) {
        task->slept_ns += duration_ns;
    }
    return REAL(lg_sleep)(duration_ns);
}

void lg_thread_pin(void)
{
    struct task *task = current_task();
    if (task != NULL) {
        task->pins++;
    }
    REAL(lg_thread_pin)();
}

void lg_thread_unpin(void)
{
    struct task *task = current_task();
    if (task != NULL && task->pins > 0) {
        task->pins--;
    }
    REAL(lg_thread_unpin)();
}
