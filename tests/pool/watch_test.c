/* Hangs that the detector cannot see. The watch runs in real time, so one test holds them all. */
#include "fixture.h"

#include <unistd.h>

static lg_result sleep_long(void *arg)
{
    (void)arg;
    return status_value(lg_sleep(10 * PATIENCE));
}

static lg_future *block_with_work_queued(const char *name, lg_task_fn run, void *arg)
{
    lg_pool *pool = make_pool((lg_pool_options){.name = name, .sizes.threads = 1});
    lg_future *blocker = submit(pool, run, arg);
    submit(pool, do_nothing, NULL);
    return blocker;
}

POOL_TEST(pool_that_waits_on_the_unseen_says_so_once_and_fails_nothing)
{
    block_with_work_queued("asleep", sleep_long, NULL);
    block_with_work_queued("locked", log_then_stop_at_gate, NULL);
    lg_future *promise = make_promise();
    lg_future *waiter = block_with_work_queued("promised", wait_for_argument, promise);
    int64_t deadline_ns = lg_clock_now(NULL) + PATIENCE;
    while (event_count(LG_EVENT_NO_PROGRESS) < 2 && lg_clock_now(NULL) < deadline_ns) {
        usleep(20000);
    }
    assert_int_equal(event_count(LG_EVENT_NO_PROGRESS), 2);
    assert_contains(fx.texts[LG_EVENT_NO_PROGRESS], "pool promised");
    assert_contains(fx.texts[LG_EVENT_NO_PROGRESS], "1 in its queue; one thread is in run (");
    assert_ok(lg_promise_complete(promise, lg_value(NULL)));
    assert_ok(value_of(waiter));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(pool_that_waits_on_the_unseen_says_so_once_and_fails_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
