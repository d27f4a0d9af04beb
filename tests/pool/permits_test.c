/* Permits: fairness, owners, hand-over and resizing. */
#include "fixture.h"

static lg_result log_under_permit(void *arg)
{
    lg_status status = lg_permits_acquire(fx.permits, LG_FOREVER);
    log_value((intptr_t)arg);
    lg_permits_release(fx.permits);
    return status_value(status);
}

static void hold_the_only_permit(void)
{
    make_pool((lg_pool_options){.sizes.threads = 4, .clock = fx.clock});
    assert_ok(lg_permits_acquire(make_permits("db", 1), LG_FOREVER));
}

POOL_TEST(waiters_are_served_in_order_and_nobody_barges)
{
    hold_the_only_permit();
    for (int i = 1; i <= 3; i++) {
        submit(fx.pool, log_under_permit, number(i));
        settle();
    }
    assert_int_equal(permits_stats_of(fx.permits).waiters, 3);
    assert_ok(lg_permits_release(fx.permits));
    log_under_permit(number(4));
    assert_log(1, 2, 3, 4);
    assert_int_equal(permits_stats_of(fx.permits).peak_in_use, 1);
}

static lg_result acquire_within(void *limit_ns)
{
    return status_value(lg_permits_acquire(fx.permits, (intptr_t)limit_ns));
}

POOL_TEST(try_and_timed_acquire_hold_nothing_when_they_fail)
{
    hold_the_only_permit();
    assert_int_equal(value_of(submit(fx.pool, acquire_within, number(0))), LG_TIMED_OUT);
    lg_future *timed = submit(fx.pool, acquire_within, number(50));
    settle();
    lg_clock_advance(fx.clock, 50);
    assert_int_equal(value_of(timed), LG_TIMED_OUT);
    assert_ok(lg_permits_release(fx.permits));
    assert_int_equal(permits_stats_of(fx.permits).in_use, 0);
    assert_int_equal(event_count(LG_EVENT_STALL), 0);
}

static lg_result release_one(void *arg)
{
    (void)arg;
    return status_value(lg_permits_release(fx.permits));
}

POOL_TEST(only_the_owner_can_release)
{
    hold_the_only_permit();
    assert_int_equal(value_of(submit(fx.pool, release_one, NULL)), LG_NOT_HELD);
    lg_result result;
    assert_ok(lg_task_call(&(lg_task){.run = release_one}, &result));
    assert_int_equal(result.value, LG_NOT_HELD);
    assert_ok(lg_permits_release(fx.permits));
    assert_int_equal(lg_permits_release(fx.permits), LG_NOT_HELD);
}

POOL_TEST(handed_permit_belongs_to_the_child)
{
    hold_the_only_permit();
    lg_future *child = submit_task(fx.pool, (lg_task){release_one, .hand_over = fx.permits});
    assert_int_equal(lg_permits_release(fx.permits), LG_NOT_HELD);
    assert_ok(value_of(child));
    assert_int_equal(permits_stats_of(fx.permits).in_use, 0);
}

POOL_TEST(refused_submit_keeps_the_permit_and_a_cancelled_one_returns_it)
{
    make_pool((lg_pool_options){.sizes = {.threads = 1, .queue = 1}});
    make_permits("db", 2);
    hold_threads(fx.pool, 1);
    lg_task task = {release_one, .hand_over = fx.permits};
    assert_ok(lg_permits_acquire(fx.permits, 0));
    assert_ok(lg_permits_acquire(fx.permits, 0));
    lg_future *queued = submit_task(fx.pool, task);
    assert_null(submit_task(fx.pool, task));
    assert_ok(lg_permits_release(fx.permits));
    assert_ok(lg_future_cancel(queued));
    assert_int_equal(permits_stats_of(fx.permits).in_use, 0);
}

POOL_TEST(task_that_ends_holding_one_is_reported_and_the_permit_comes_back)
{
    make_pool((lg_pool_options){0});
    make_permits("db", 1);
    assert_ok(value_of(submit(fx.pool, acquire_within, number(0))));
    assert_int_equal(permits_stats_of(fx.permits).in_use, 0);
    assert_contains(fx.texts[LG_EVENT_PERMIT_LEFT], "held a permit of db, taken at ");
    assert_contains(fx.texts[LG_EVENT_PERMIT_LEFT], "permits_test.c:");
}

static void *acquire_and_exit(void *arg)
{
    return acquire_within(arg).value;
}

POOL_TEST(thread_that_exits_holding_one_gives_it_back)
{
    make_permits("db", 1);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, acquire_and_exit, NULL), 0);
    pthread_join(thread, NULL);
    assert_int_equal(permits_stats_of(fx.permits).in_use, 0);
    assert_int_equal(event_count(LG_EVENT_PERMIT_LEFT), 1);
}

POOL_TEST(growing_serves_waiters_and_shrinking_waits_for_holders)
{
    hold_the_only_permit();
    lg_future *waiter = submit(fx.pool, log_under_permit, NULL);
    settle();
    assert_ok(lg_permits_resize(fx.permits, 2));
    assert_ok(value_of(waiter));

    assert_ok(lg_permits_acquire(fx.permits, 0));
    assert_ok(lg_permits_resize(fx.permits, 1));
    assert_ok(lg_permits_release(fx.permits));
    assert_int_equal(lg_permits_acquire(fx.permits, 0), LG_TIMED_OUT);
    assert_ok(lg_permits_release(fx.permits));
    assert_int_equal(lg_permits_resize(fx.permits, 0), LG_INVALID);
}

static void release_as_clean_up(void *permits)
{
    log_value((int64_t)permits_stats_of(permits).in_use);
    log_value(lg_permits_release(permits));
}

POOL_TEST(clean_up_of_a_cancelled_task_has_its_own_permit_and_not_the_cancellers)
{
    make_pool((lg_pool_options){.sizes.threads = 1});
    make_permits("connections", 2);
    hold_threads(fx.pool, 1);
    assert_ok(lg_permits_acquire(fx.permits, 0));
    assert_ok(lg_permits_acquire(fx.permits, 0));
    lg_task task = {do_nothing, fx.permits, NULL, release_as_clean_up, fx.permits, 0};

    assert_ok(lg_future_cancel(submit_task(fx.pool, task)));

    assert_ok(lg_permits_release(fx.permits));
    assert_log(2, LG_OK);
}

static lg_result forfeit_then_maybe_replace(void *replaces)
{
    lg_status status = lg_permits_acquire(fx.permits, LG_FOREVER);
    lg_permits_forfeit(fx.permits);
    stop_at_gate();
    return status_value(replaces != NULL ? lg_permits_resize(fx.permits, 1) : status);
}

POOL_TEST(forfeited_permit_is_lost_only_once_its_task_ends)
{
    make_pool((lg_pool_options){.sizes.threads = 1});
    lg_pool *queries = make_pool((lg_pool_options){.sizes.threads = 1});
    make_permits("db", 1);
    for (int replaces = 1; replaces >= 0; replaces--) {
        submit(fx.pool, forfeit_then_maybe_replace, number(replaces));
        await_arrivals(1);
        lg_future *query = submit(queries, log_under_permit, NULL);
        assert_ok(lg_pool_settle(queries, PATIENCE));
        assert_no_report();
        open_gate_for(1);
        assert_int_equal(value_of(query), replaces ? LG_OK : LG_DEADLOCK);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(waiters_are_served_in_order_and_nobody_barges),
        pool_test(try_and_timed_acquire_hold_nothing_when_they_fail),
        pool_test(only_the_owner_can_release),
        pool_test(handed_permit_belongs_to_the_child),
        pool_test(refused_submit_keeps_the_permit_and_a_cancelled_one_returns_it),
        pool_test(task_that_ends_holding_one_is_reported_and_the_permit_comes_back),
        pool_test(thread_that_exits_holding_one_gives_it_back),
        pool_test(growing_serves_waiters_and_shrinking_waits_for_holders),
        pool_test(clean_up_of_a_cancelled_task_has_its_own_permit_and_not_the_cancellers),
        pool_test(forfeited_permit_is_lost_only_once_its_task_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
