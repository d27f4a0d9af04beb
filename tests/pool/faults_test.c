/* Makes each allocation, mapping and thread start of the library fail in turn. The linker sends
 * the library's calls here. */
#include "fixture.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>

enum resource {
    MEMORY,
    LINES,
    PAGES,
    GUARDS,
    THREADS,
    RESOURCES,
};

static atomic_int countdown;    /* the call that fails when this passes 1 */
static atomic_bool stays_short; /* all later ones fail too */
static atomic_int refusals[RESOURCES];
static atomic_int all_refusals;
static atomic_bool lacks_light_guards;
static atomic_bool lacks_threads;

static bool refuses(enum resource resource)
{
    int left = countdown;
    while (left > 0 && !(left == 1 && stays_short) &&
           !atomic_compare_exchange_weak(&countdown, &left, left - 1)) {
    }
    refusals[resource] += left == 1;
    all_refusals += left == 1;
    return left == 1;
}

#define GUARD_INSTALL 102
// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
#define DECLARE_WRAPPED(name) __typeof__(name) __real_##name, __wrap_##name
DECLARE_WRAPPED(malloc);
DECLARE_WRAPPED(aligned_alloc);
DECLARE_WRAPPED(mmap);
DECLARE_WRAPPED(madvise);
DECLARE_WRAPPED(pthread_create);

void *__wrap_malloc(size_t bytes)
{
    return refuses(MEMORY) ? NULL : __real_malloc(bytes);
}

void *__wrap_aligned_alloc(size_t alignment, size_t bytes)
{
    return refuses(LINES) ? NULL : __real_aligned_alloc(alignment, bytes);
}

void *__wrap_mmap(void *at, size_t bytes, int access, int flags, int file, off_t offset)
{
    return refuses(PAGES) ? MAP_FAILED : __real_mmap(at, bytes, access, flags, file, offset);
}

int __wrap_madvise(void *at, size_t bytes, int advice)
{
    if (advice == GUARD_INSTALL && (lacks_light_guards || refuses(GUARDS))) {
        errno = lacks_light_guards ? EINVAL : ENOMEM;
        return -1;
    }
    return __real_madvise(at, bytes, advice);
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *arg)
{
    return lacks_threads || refuses(THREADS) ? EAGAIN
                                             : __real_pthread_create(thread, attributes, run, arg);
}
// NOLINTEND(bugprone-reserved-identifier)

static atomic_int accepted;
static atomic_int ended;
static atomic_int wrong_statuses;

static bool succeeds(lg_status status)
{
    wrong_statuses += status != LG_OK && status != LG_NO_MEMORY && status != LG_NO_THREADS &&
                      status != LG_NO_STACKS;
    return status == LG_OK;
}

static void count_end(void *arg)
{
    (void)arg;
    ended++;
}

static lg_result end_here(void *arg)
{
    count_end(arg);
    return lg_value(NULL);
}

static lg_result wait_in_every_way(void *permits)
{
    if (succeeds(lg_permits_acquire(permits, LG_FOREVER))) {
        succeeds(lg_sleep(1000));
        lg_permits_release(permits);
    }
    return lg_value(NULL);
}

static void use_futures(lg_pool *pool, const lg_task *task)
{
    lg_future *futures[12] = {NULL};
    size_t count = 0;
    if (succeeds(lg_future_prepare(task, &futures[0]))) {
        accepted++;
        count += succeeds(lg_pool_start(pool, futures[0], &(lg_schedule){.delay_ns = LG_MS(1)}));
        lg_future_release(count == 0 ? futures[0] : NULL);
    }
    for (int i = 0; i < 10; i++) {
        lg_status status = count > 0 && i > 0
                               ? lg_future_then(futures[0], pool, task, &futures[count])
                               : lg_pool_submit(pool, task, &futures[count]);
        accepted += status == LG_OK;
        count += succeeds(status);
    }
    size_t index = 0;
    if (count > 2) {
        succeeds(lg_future_wait_any(futures + 2, count - 2, LG_FOREVER, &index));
    }
    while (count > 0) {
        lg_future_release(futures[--count]);
    }
}

static void use_pool(lg_pool *pool, lg_permits *permits)
{
    for (int i = 0; i < 4; i++) {
        accepted += succeeds(lg_submit(pool, end_here, NULL, NULL));
    }
    use_futures(pool, &(lg_task){.run = wait_in_every_way, .arg = permits, .cleanup = count_end});
    succeeds(lg_pool_resize(pool, &(lg_pool_sizes){.threads = 3}));
    lg_snapshot *snapshot = NULL;
    succeeds(lg_snapshot_create(&snapshot));
    lg_snapshot_destroy(snapshot);
}

static void use_everything(lg_on_wait mode)
{
    lg_clock *clock = NULL;
    lg_permits *permits = NULL;
    lg_pool *pool = NULL;
    succeeds(lg_clock_create(&clock));
    if (succeeds(lg_permits_create(&(lg_permits_options){.size = 1}, &permits)) &&
        succeeds(lg_pool_create(&(lg_pool_options){.sizes.threads = 2, .on_wait = mode}, &pool))) {
        use_pool(pool, permits);
    }
    lg_pool_destroy(pool);
    lg_permits_destroy(permits);
    lg_clock_destroy(clock);
}

static void *use_everything_with(void *mode)
{
    use_everything(*(lg_on_wait *)mode);
    return NULL;
}

/* A new thread has no cached futures to reuse, so each future is an allocation. */
static void use_everything_afresh(lg_on_wait mode)
{
    pthread_t thread;
    assert_int_equal(__real_pthread_create(&thread, NULL, use_everything_with, &mode), 0);
    pthread_join(thread, NULL);
}

static void fail_each_call(lg_on_wait mode, bool for_good)
{
    stays_short = for_good;
    for (int position = 1;; position++) {
        int before = all_refusals;
        countdown = position;
        use_everything_afresh(mode);
        countdown = 0;
        assert_int_equal(ended, accepted);
        assert_int_equal(wrong_statuses, 0);
        if (all_refusals == before) {
            return;
        }
    }
}

POOL_TEST(each_failure_is_a_status_and_no_task_is_lost)
{
    for (int for_good = 0; for_good < 2; for_good++) {
        fail_each_call(LG_ON_WAIT_BLOCK, for_good);
        fail_each_call(LG_ON_WAIT_SUSPEND, for_good);
    }
    for (int i = 0; i < RESOURCES; i++) {
        assert_true(refusals[i] > 0);
    }
}

static lg_result wait_for_child_without_memory(void *arg)
{
    lg_future *child = submit(fx.pool, do_nothing, arg);
    stays_short = true;
    countdown = 1;
    lg_status status = lg_future_wait(child, LG_FOREVER);
    lg_status cancelled = lg_future_cancel(child);
    countdown = 0;
    return status_value(cancelled == LG_OK ? status : cancelled);
}

POOL_TEST(detection_and_cancelling_need_no_memory_and_a_failed_rescue_fails_the_wait)
{
    make_pool((lg_pool_options){.sizes.threads = 1, .on_deadlock = LG_ON_DEADLOCK_RESCUE});
    assert_int_equal(value_of(submit(fx.pool, wait_for_child_without_memory, NULL)), LG_DEADLOCK);
    assert_contains(fx.texts[LG_EVENT_DEADLOCK], "starved pool");
}

POOL_TEST(kernel_without_light_guards_still_runs_virtual_threads)
{
    lacks_light_guards = true;
    use_everything(LG_ON_WAIT_SUSPEND);
    lacks_light_guards = false;
    assert_int_equal(ended, accepted);
    assert_int_equal(wrong_statuses, 0);
}

POOL_TEST(pool_that_is_refused_a_thread_uses_those_that_it_has)
{
    make_pool((lg_pool_options){.sizes.threads = 8});
    lacks_threads = true;
    assert_int_equal(lg_submit(fx.pool, do_nothing, NULL, NULL), LG_NO_THREADS);
    lacks_threads = false;
    lg_future *first = submit(fx.pool, do_nothing, NULL);

    lacks_threads = true;
    assert_int_equal(value_of(submit(fx.pool, do_nothing, number(1))), 1);
    assert_ok(lg_future_then(first, fx.pool, &(lg_task){.run = do_nothing}, NULL));
    assert_int_equal(stats_of(fx.pool).threads, 1);
    lacks_threads = false;
    value_of(submit(fx.pool, do_nothing, NULL));
    assert_int_equal(stats_of(fx.pool).threads, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(each_failure_is_a_status_and_no_task_is_lost),
        pool_test(detection_and_cancelling_need_no_memory_and_a_failed_rescue_fails_the_wait),
        pool_test(kernel_without_light_guards_still_runs_virtual_threads),
        pool_test(pool_that_is_refused_a_thread_uses_those_that_it_has),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
