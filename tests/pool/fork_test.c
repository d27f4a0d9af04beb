/* What a child of fork can do with the library. */
#include "child.h"
#include "fixture.h"

#include <glob.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>

/* ThreadSanitizer would otherwise end a child that starts a thread. */
// NOLINTBEGIN(bugprone-reserved-identifier): the sanitizer's name
__attribute__((visibility("default"))) const char *__tsan_default_options(void);
const char *__tsan_default_options(void)
{
    return "die_after_fork=0";
}
// NOLINTEND(bugprone-reserved-identifier)

static int use_pool(lg_pool *pool)
{
    lg_future *future = NULL;
    lg_status status = lg_submit(pool, do_nothing, NULL, &future);
    status = status == LG_OK ? lg_future_wait(future, LG_FOREVER) : status;
    lg_pool_destroy(pool);
    return (int)status;
}

/* A larger stack is not taken over from a thread of the parent, which ThreadSanitizer would mistake
 * for that thread. */
static void enlarge_default_stack(void)
{
    pthread_attr_t attributes;
    size_t bytes = 0;
    pthread_getattr_default_np(&attributes);
    pthread_attr_getstacksize(&attributes, &bytes);
    pthread_attr_setstacksize(&attributes, 2 * bytes);
    pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
}

static int use_new_pool(void)
{
    lg_pool *pool = NULL;
    enlarge_default_stack();
    return lg_pool_create(NULL, &pool) == LG_OK ? use_pool(pool) : -1;
}

static bool has_thread_called(const char *name)
{
    glob_t found = {0};
    bool has_it = false;
    // NOLINTNEXTLINE(concurrency-mt-unsafe): only this thread calls it
    assert_int_equal(glob("/proc/self/task/*/comm", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char line[32] = "";
        FILE *file = fopen(found.gl_pathv[i], "re");
        if (file != NULL) {
            has_it |= fgets(line, sizeof line, file) != NULL && strstr(line, name) != NULL;
            fclose(file);
        }
    }
    globfree(&found);
    return has_it;
}

/* Unlike libc's, the sanitizers' allocator stays locked in a child if a thread was using it at the
 * fork, as one that is starting does. The watch thread takes its name once it has started. */
static void await_watch_thread(void)
{
    while (!has_thread_called("lifeguard-watch")) {
        sched_yield();
    }
}

static lg_result keep_taking_locks(void *arg)
{
    stop_at_gate();
    while (!lg_task_is_cancelled()) {
        stats_of(fx.pool);
    }
    return lg_value(arg);
}

POOL_TEST(child_can_use_a_new_pool_whatever_locks_were_held)
{
    submit(make_pool((lg_pool_options){0}), keep_taking_locks, NULL);
    await_arrivals(1);
    await_watch_thread();
    open_gate_for(1);
    for (int i = 0; i < 20; i++) {
        assert_int_equal(run_in_child(use_new_pool).exit_status, LG_OK);
    }
}

static int use_first_pool(void)
{
    return use_pool(fx.pool);
}

POOL_TEST(child_can_use_a_pool_that_never_had_a_task)
{
    make_pool((lg_pool_options){0});
    assert_int_equal(run_in_child(use_first_pool).exit_status, LG_OK);
}

static lg_result wait_with_permit(void *promise)
{
    lg_status status = lg_permits_acquire(fx.permits, LG_FOREVER);
    wait_for_argument(promise);
    lg_permits_release(fx.permits);
    return status_value(status);
}

static int use_what_was_left_behind(void)
{
    lg_future *promise = fx.futures[0];
    lg_future *task = fx.futures[1];
    bool is_right = lg_promise_complete(promise, lg_value(NULL)) == LG_OK &&
                    lg_future_wait(task, LG_FOREVER) == LG_SHUT_DOWN &&
                    lg_future_cancel(task) == LG_TOO_LATE &&
                    lg_permits_acquire(fx.permits, LG_FOREVER) == LG_DEADLOCK &&
                    lg_pool_shutdown(fx.pool, LG_FOREVER) == LG_SHUT_DOWN;
    return is_right ? use_first_pool() : -1;
}

POOL_TEST(inherited_pool_gives_a_status_and_goes_on_in_the_parent)
{
    make_permits("db", 1);
    lg_future *promise = make_promise();
    lg_future *task = submit(make_pool((lg_pool_options){0}), wait_with_permit, promise);
    settle();
    await_watch_thread();
    assert_int_equal(run_in_child(use_what_was_left_behind).exit_status, LG_SHUT_DOWN);
    assert_ok(lg_promise_complete(promise, lg_value(NULL)));
    assert_ok(value_of(task));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(child_can_use_a_new_pool_whatever_locks_were_held),
        pool_test(child_can_use_a_pool_that_never_had_a_task),
        pool_test(inherited_pool_gives_a_status_and_goes_on_in_the_parent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
