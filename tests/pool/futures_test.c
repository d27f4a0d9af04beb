/* Futures, promises, continuations and cancelling. */
#include "fixture.h"

POOL_TEST(future_carries_a_value_or_an_error)
{
    make_pool((lg_pool_options){0});
    assert_int_equal(value_of(submit(fx.pool, do_nothing, number(5))), 5);
    lg_future *failing = submit(fx.pool, fail_with_argument, number(9));
    assert_int_equal(lg_future_wait(failing, LG_FOREVER), LG_FAILED);
    assert_int_equal(lg_future_result(failing).error, 9);
    assert_int_equal(stats_of(fx.pool).completed, 2);
    assert_int_equal(event_count(LG_EVENT_TASK_FAILED), 0);
}

POOL_TEST(failure_that_nobody_can_see_is_reported)
{
    make_pool((lg_pool_options){0});
    assert_ok(lg_submit(fx.pool, fail_with_argument, number(9), NULL));
    settle();
    assert_contains(fx.texts[LG_EVENT_TASK_FAILED], "fail_with_argument (");
    assert_contains(fx.texts[LG_EVENT_TASK_FAILED], "futures_test.c:");
}

POOL_TEST(future_outlives_its_pool)
{
    lg_pool *pool = NULL;
    assert_ok(lg_pool_create(NULL, &pool));
    lg_future *future = submit(pool, do_nothing, number(3));
    lg_pool_destroy(pool);
    assert_int_equal(lg_future_cancel(future), LG_TOO_LATE);
    assert_ok(value_of(submit(make_pool((lg_pool_options){0}), wait_for_argument, future)));
}

POOL_TEST(promise_completes_once)
{
    lg_future *promise = make_promise();
    assert_int_equal(lg_future_wait(promise, 0), LG_TIMED_OUT);
    assert_int_equal(lg_future_wait(promise, 1000), LG_TIMED_OUT);
    assert_ok(lg_promise_complete(promise, lg_value(number(4))));
    assert_int_equal(lg_promise_complete(promise, lg_error(1)), LG_TOO_LATE);
    assert_int_equal(value_of(promise), 4);

    lg_future *task = submit(make_pool((lg_pool_options){0}), do_nothing, NULL);
    assert_int_equal(lg_promise_complete(task, lg_error(1)), LG_INVALID);
}

static lg_future *promises[20];

static void make_promises(void)
{
    make_pool((lg_pool_options){.sizes.threads = 1});
    for (size_t i = 0; i < COUNT_OF(promises); i++) {
        promises[i] = make_promise();
    }
}

static lg_result wait_for_all_promises(void *count)
{
    return status_value(lg_future_wait_all(promises, (size_t)count, LG_FOREVER));
}

POOL_TEST(wait_for_all_outlasts_a_failure_and_returns_the_first)
{
    make_promises();
    lg_future *waiter = submit(fx.pool, wait_for_all_promises, number(3));
    settle();
    assert_ok(lg_future_cancel(promises[2]));
    assert_ok(lg_promise_complete(promises[1], lg_error(1)));
    settle();
    assert_int_equal(lg_future_status(waiter), LG_PENDING);
    assert_ok(lg_promise_complete(promises[0], lg_value(NULL)));
    assert_int_equal(value_of(waiter), LG_FAILED);
    assert_ok(lg_future_wait_all(NULL, 0, LG_FOREVER));
}

static lg_result wait_for_any_promise(void *count)
{
    size_t index = 0;
    lg_status status = lg_future_wait_any(promises, (size_t)count, LG_FOREVER, &index);
    return status == LG_OK ? lg_value(number((intptr_t)index)) : lg_error(status);
}

POOL_TEST(wait_for_any_names_the_first_to_end)
{
    make_promises();
    const int counts[] = {20, 3};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        lg_future *waiter = submit(fx.pool, wait_for_any_promise, number(counts[i]));
        settle();
        assert_ok(lg_promise_complete(promises[counts[i] - 2], lg_value(NULL)));
        assert_int_equal(value_of(waiter), counts[i] - 2);
    }
    size_t index = 0;
    assert_int_equal(lg_future_wait_any(&promises[4], 2, 1000, &index), LG_TIMED_OUT);
    assert_int_equal(index, 2);
}

static lg_future *then_log(lg_future *before, int value)
{
    lg_future *future = NULL;
    lg_task task = {.run = log_argument, .arg = number(value), .cleanup = log_clean_up};
    assert_ok(lg_future_then(before, fx.pool, &task, &future));
    return track(future);
}

POOL_TEST(continuations_hold_no_thread_and_run_in_order)
{
    make_promises();
    lg_future *last = then_log(then_log(promises[0], 1), 3);
    then_log(promises[0], 2);
    value_of(submit(fx.pool, log_argument, number(9)));
    hold_threads(fx.pool, 1);
    assert_ok(lg_promise_complete(promises[0], lg_error(1)));
    open_gate_for(1);
    value_of(then_log(last, 4));
    value_of(then_log(last, 5));
    assert_log(9, 1, -1, 2, -2, 3, -3, 4, -4, 5, -5);
}

POOL_TEST(cancelled_continuation_never_runs)
{
    make_promises();
    assert_ok(lg_future_cancel(then_log(promises[0], 1)));
    assert_ok(lg_promise_complete(promises[0], lg_value(NULL)));
    assert_ok(lg_pool_shutdown(fx.pool, PATIENCE));
    assert_log(-1);
}

static lg_result report_cancellation(void *arg)
{
    log_value(lg_task_is_cancelled());
    log_value(lg_future_wait(arg, LG_FOREVER));
    log_value(lg_task_is_cancelled());
    log_value(lg_sleep(LG_FOREVER));
    return lg_value(NULL);
}

static lg_result call_report_cancellation(void *arg)
{
    return status_value(lg_task_call(&(lg_task){.run = report_cancellation, .arg = arg}, NULL));
}

POOL_TEST(cancel_raises_a_flag_and_wakes_the_wait_inside_a_call)
{
    make_promises();
    lg_future *running = submit(fx.pool, call_report_cancellation, promises[0]);
    settle();
    assert_int_equal(lg_future_cancel(running), LG_TOO_LATE);
    assert_ok(value_of(running));
    assert_log(false, LG_CANCELLED, true, LG_CANCELLED);
    assert_int_equal(lg_future_status(promises[0]), LG_PENDING);
}

POOL_TEST(prepared_task_can_be_awaited_before_it_is_started)
{
    make_pool((lg_pool_options){.sizes.threads = 2});
    lg_future *prepared = NULL;
    assert_ok(
        lg_future_prepare(&(lg_task){log_argument, number(1), .cleanup = log_clean_up}, &prepared));
    lg_future *waiter = submit(fx.pool, wait_for_argument, track(prepared));
    settle();
    assert_ok(lg_pool_start(fx.pool, prepared, NULL));
    assert_int_equal(lg_pool_start(fx.pool, prepared, NULL), LG_TOO_LATE);
    assert_ok(value_of(waiter));

    assert_ok(
        lg_future_prepare(&(lg_task){log_argument, number(2), .cleanup = log_clean_up}, &prepared));
    lg_future_release(prepared);
    assert_log(1, -1, -2);
}

static lg_result start_in_first_pool(void *prepared)
{
    return status_value(lg_pool_start(fx.pool, prepared, NULL));
}

POOL_TEST(cancel_ends_a_prepared_task_whose_start_is_blocked)
{
    make_pool((lg_pool_options){.sizes = {.threads = 1, .max_threads = 1, .queue = LG_HAND_OFF},
                                .when_full = LG_WHEN_FULL_BLOCK});
    lg_pool *starters = make_pool((lg_pool_options){0});
    hold_threads(fx.pool, 1);
    lg_future *prepared = NULL;
    lg_task task = {.run = log_argument, .arg = number(1), .cleanup = log_clean_up};
    assert_ok(lg_future_prepare(&task, &prepared));
    lg_future *starter = submit(starters, start_in_first_pool, track(prepared));
    assert_ok(lg_pool_settle(starters, PATIENCE));

    lg_future_cancel(prepared);

    assert_int_equal(value_of(starter), LG_CANCELLED);
    assert_int_equal(lg_future_status(prepared), LG_CANCELLED);
    assert_log(-1);
}

POOL_TEST(continuation_grows_a_full_pool_as_a_submit_would)
{
    make_pool((lg_pool_options){
        .sizes = {.threads = 1, .max_threads = LG_UNLIMITED, .queue = LG_HAND_OFF}});
    lg_future *promise = make_promise();
    lg_future *next = NULL;
    assert_ok(lg_future_then(promise, fx.pool, &(lg_task){.run = do_nothing}, &next));
    lg_future *waiter = submit(fx.pool, wait_for_argument, track(next));
    settle();
    assert_int_equal(stats_of(fx.pool).threads, 1);

    assert_ok(lg_promise_complete(promise, lg_value(NULL)));

    assert_ok(value_of(waiter));
    assert_int_equal(stats_of(fx.pool).threads, 2);
}

static lg_result write_after_gate(void *out)
{
    stop_at_gate();
    *(int *)out = 42;
    return lg_value(NULL);
}

static lg_result lend_frame_to_child(void *child_pool)
{
    int out = 0;
    lg_future *child = submit(child_pool, write_after_gate, &out);
    log_value(lg_future_wait(child, LG_FOREVER));
    log_value(lg_future_cancel_and_wait(child));
    return lg_value(number(out));
}

POOL_TEST(cancelled_parent_can_outlast_its_running_child)
{
    lg_pool *children = make_pool((lg_pool_options){.sizes.threads = 1});
    for (lg_on_wait mode = LG_ON_WAIT_BLOCK; mode <= LG_ON_WAIT_SUSPEND; mode++) {
        lg_pool *parents = make_pool((lg_pool_options){.on_wait = mode});
        lg_future *parent = submit(parents, lend_frame_to_child, children);
        await_arrivals(1);
        assert_int_equal(lg_future_cancel(parent), LG_TOO_LATE);
        assert_ok(lg_pool_settle(parents, PATIENCE));
        lg_future_cancel(parent);
        lg_pool_shutdown_now(parents, NULL, NULL);
        assert_ok(lg_pool_settle(parents, PATIENCE));
        assert_int_equal(lg_future_status(parent), LG_PENDING);
        open_gate_for(1);
        assert_int_equal(value_of(parent), 42);
    }
    assert_log(LG_CANCELLED, LG_OK, LG_CANCELLED, LG_OK, LG_CANCELLED, LG_OK);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(future_carries_a_value_or_an_error),
        pool_test(failure_that_nobody_can_see_is_reported),
        pool_test(future_outlives_its_pool),
        pool_test(promise_completes_once),
        pool_test(wait_for_all_outlasts_a_failure_and_returns_the_first),
        pool_test(wait_for_any_names_the_first_to_end),
        pool_test(continuations_hold_no_thread_and_run_in_order),
        pool_test(cancelled_continuation_never_runs),
        pool_test(cancel_raises_a_flag_and_wakes_the_wait_inside_a_call),
        pool_test(prepared_task_can_be_awaited_before_it_is_started),
        pool_test(cancel_ends_a_prepared_task_whose_start_is_blocked),
        pool_test(continuation_grows_a_full_pool_as_a_submit_would),
        pool_test(cancelled_parent_can_outlast_its_running_child),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
