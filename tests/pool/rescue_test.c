/* The policy that lends threads. */
#include "fixture.h"

#define RESCUING .on_deadlock = LG_ON_DEADLOCK_RESCUE

static lg_result descend(void *depth)
{
    if (depth == NULL) {
        return status_value(LG_OK);
    }
    lg_future *child = submit(fx.pool, descend, number((intptr_t)depth - 1));
    lg_status status = lg_future_wait(child, LG_FOREVER);
    return status == LG_OK ? lg_future_result(child) : status_value(status);
}

POOL_TEST(lent_threads_see_a_whole_burst_through_and_retire)
{
    make_pool((lg_pool_options){.sizes.threads = 5, .clock = fx.clock, RESCUING});
    lg_future *requests[50];
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        requests[i] = schedule(fx.pool, descend, number(1), (lg_schedule){.delay_ns = 1});
    }
    lg_clock_advance(fx.clock, 1);
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        assert_ok(value_of(requests[i]));
    }
    settle();
    assert_int_equal(stats_of(fx.pool).threads, 5);
    assert_int_equal(stats_of(fx.pool).peak_threads, 6);
    assert_int_equal(fx.report.remedy, LG_REMEDY_LENT_THREAD);
}

POOL_TEST(past_the_bound_the_wait_fails)
{
    make_pool((lg_pool_options){.sizes.threads = 1, .rescue_threads = 2, RESCUING});
    assert_ok(value_of(submit(fx.pool, descend, number(2))));
    settle();
    assert_int_equal(value_of(submit(fx.pool, descend, number(3))), LG_DEADLOCK);
    assert_int_equal(stats_of(fx.pool).peak_threads, 3);
}

static lg_result take_the_lock_twice(void *arg)
{
    (void)arg;
    lg_status status = lg_permits_acquire(fx.permits, LG_FOREVER);
    status = status == LG_OK ? lg_permits_acquire(fx.permits, LG_FOREVER) : status;
    lg_permits_release(fx.permits);
    return status_value(status);
}

POOL_TEST(where_a_thread_cannot_help_the_wait_fails)
{
    make_pool((lg_pool_options){.sizes.threads = 1, RESCUING});
    make_permits("lock", 1);
    assert_int_equal(value_of(submit(fx.pool, take_the_lock_twice, NULL)), LG_DEADLOCK);
    assert_int_equal(stats_of(fx.pool).peak_threads, 1);
}

POOL_TEST(blocked_submit_gets_a_lent_thread)
{
    make_pool((lg_pool_options){
        .sizes = {.threads = 1, .queue = LG_HAND_OFF}, .when_full = LG_WHEN_FULL_BLOCK, RESCUING});
    assert_ok(value_of(submit(fx.pool, descend, number(1))));
}

static lg_result wait_for_delayed_child(void *arg)
{
    return wait_for_argument(schedule(fx.pool, do_nothing, arg, (lg_schedule){.delay_ns = 10}));
}

POOL_TEST(delayed_task_is_rescued_when_it_is_due)
{
    make_pool((lg_pool_options){.sizes.threads = 1, .clock = fx.clock, RESCUING});
    lg_future *request = submit(fx.pool, wait_for_delayed_child, NULL);
    settle();
    assert_int_equal(stats_of(fx.pool).peak_threads, 1);
    lg_clock_advance(fx.clock, 10);
    assert_ok(value_of(request));
}

static lg_result use_lock(void *pinned)
{
    if (pinned != NULL) {
        lg_thread_pin();
    }
    lg_status status = lg_permits_acquire(fx.permits, LG_FOREVER);
    lg_permits_release(fx.permits);
    return status_value(status);
}

POOL_TEST(virtual_thread_gets_a_lent_carrier)
{
    make_pool((lg_pool_options){.sizes.threads = 1, .on_wait = LG_ON_WAIT_SUSPEND, RESCUING});
    assert_ok(lg_permits_acquire(make_permits("lock", 1), LG_FOREVER));
    lg_future *plain = submit(fx.pool, use_lock, NULL);
    lg_future *pinned = submit(fx.pool, use_lock, number(1));
    settle();
    assert_ok(lg_permits_release(fx.permits));
    assert_ok(value_of(plain));
    assert_ok(value_of(pinned));
}

static lg_result nest_waits(void *depth)
{
    if (depth == NULL) {
        return status_value(LG_OK);
    }
    lg_future *child = submit(fx.pool, nest_waits, number((intptr_t)depth - 1));
    lg_status status = lg_future_wait(child, LG_FOREVER);
    return status == LG_OK ? lg_future_result(child) : status_value(status);
}

POOL_TEST(pool_with_headroom_deadlocks_only_at_its_upper_bound)
{
    lg_headroom *headroom = NULL;
    assert_ok(lg_headroom_create("web", 4, &headroom));
    make_pool((lg_pool_options){.name = "web", .sizes.threads = 1});
    assert_ok(value_of(submit(fx.pool, nest_waits, number(3))));
    assert_no_report();
    assert_int_equal(value_of(submit(fx.pool, nest_waits, number(4))), LG_DEADLOCK);
    assert_int_equal(stats_of(fx.pool).sizes.threads, 4);
    lg_headroom_destroy(headroom);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(lent_threads_see_a_whole_burst_through_and_retire),
        pool_test(past_the_bound_the_wait_fails),
        pool_test(where_a_thread_cannot_help_the_wait_fails),
        pool_test(blocked_submit_gets_a_lent_thread),
        pool_test(delayed_task_is_rescued_when_it_is_due),
        pool_test(virtual_thread_gets_a_lent_carrier),
        pool_test(pool_with_headroom_deadlocks_only_at_its_upper_bound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
