/* Graceful shutdown, and stopping at once. */
#include "fixture.h"

POOL_TEST(shutdown_runs_queued_and_delayed_tasks_and_cancels_periodic_ones)
{
    make_pool((lg_pool_options){.sizes.threads = 1, .clock = fx.clock});
    hold_threads(fx.pool, 1);
    submit(fx.pool, log_argument, number(1));
    schedule(fx.pool, log_argument, number(2), (lg_schedule){.delay_ns = 10});
    lg_schedule often = {.delay_ns = 5, .repeat = LG_REPEAT_FIXED_RATE, .period_ns = 5};
    lg_future *periodic = schedule(fx.pool, log_argument, number(3), often);

    assert_int_equal(lg_pool_shutdown(fx.pool, 1000), LG_TIMED_OUT);
    assert_int_equal(lg_future_status(periodic), LG_CANCELLED);
    open_gate_for(1);
    settle();
    assert_true(stats_of(fx.pool).shutdown);
    assert_false(stats_of(fx.pool).terminated);
    lg_clock_advance(fx.clock, 10);
    assert_ok(lg_pool_shutdown(fx.pool, PATIENCE));
    assert_true(stats_of(fx.pool).terminated);
    assert_log(1, 2);
}

POOL_TEST(submit_after_shutdown_is_refused_whatever_the_policy)
{
    make_pool((lg_pool_options){.sizes.queue = 1, .when_full = LG_WHEN_FULL_CALLER_RUNS});
    assert_ok(lg_pool_shutdown(fx.pool, 0));
    assert_int_equal(lg_submit(fx.pool, log_argument, NULL, NULL), LG_SHUT_DOWN);
    assert_null(schedule(fx.pool, log_argument, NULL, (lg_schedule){0}));
    assert_int_equal(fx.log_length, 0);
}

static lg_result chain(void *arg)
{
    intptr_t left = (intptr_t)arg;
    log_value(left);
    return status_value(left == 0 ? LG_OK : lg_submit(fx.pool, chain, number(left - 1), NULL));
}

POOL_TEST(own_tasks_finish_their_chains_after_shutdown)
{
    make_pool((lg_pool_options){.sizes.threads = 1});
    hold_threads(fx.pool, 1);
    submit(fx.pool, chain, number(2));
    assert_int_equal(lg_pool_shutdown(fx.pool, 0), LG_TIMED_OUT);
    open_gate_for(1);
    assert_ok(lg_pool_shutdown(fx.pool, PATIENCE));
    assert_log(2, 1, 0);
}

POOL_TEST(cancelling_the_last_delayed_task_ends_the_drain)
{
    make_pool((lg_pool_options){.clock = fx.clock});
    lg_future *late = schedule(fx.pool, do_nothing, NULL, (lg_schedule){.delay_ns = 10});
    assert_int_equal(lg_pool_shutdown(fx.pool, 0), LG_TIMED_OUT);
    settle();
    assert_ok(lg_future_cancel(late));
    assert_ok(lg_pool_shutdown(fx.pool, PATIENCE));
}

/* As a clean-up, it logs whether the pool could end before the clean-up has. */
static void let_pool_drain(void *pool)
{
    open_gate_for(1);
    lg_pool_shutdown(pool, 0);
    log_value(lg_pool_settle(pool, PATIENCE));
    log_value(stats_of(pool).terminated);
}

static lg_future *submit_behind_a_held_thread(lg_pool_options options)
{
    hold_threads(make_pool(options), 1);
    return submit_task(fx.pool, (lg_task){do_nothing, fx.pool, .cleanup = let_pool_drain});
}

POOL_TEST(pool_ends_only_after_the_clean_up_of_a_task_that_another_thread_cancels)
{
    assert_ok(lg_future_cancel(submit_behind_a_held_thread((lg_pool_options){.sizes.threads = 1})));
    assert_log(LG_OK, false);
    assert_ok(lg_pool_shutdown(fx.pool, PATIENCE));
}

POOL_TEST(pool_ends_only_after_the_clean_up_of_a_task_that_it_drops)
{
    submit_behind_a_held_thread((lg_pool_options){.sizes = {.threads = 1, .queue = LG_HAND_OFF},
                                                  .when_full = LG_WHEN_FULL_DISCARD});
    assert_log(LG_OK, false);
    assert_ok(lg_pool_shutdown(fx.pool, PATIENCE));
}

static lg_result shut_own_pool_down(void *pool)
{
    return status_value(lg_pool_shutdown(pool, LG_FOREVER));
}

POOL_TEST(task_cannot_wait_for_its_own_pool_to_end)
{
    make_pool((lg_pool_options){0});
    assert_int_equal(value_of(submit(fx.pool, shut_own_pool_down, fx.pool)), LG_DEADLOCK);
    assert_ok(lg_pool_shutdown(fx.pool, PATIENCE));
}

static bool keep_even_tasks(const lg_task *task, void *context)
{
    (void)context;
    log_value((intptr_t)task->arg);
    return (intptr_t)task->arg % 2 == 0;
}

POOL_TEST(shutdown_now_hands_back_what_did_not_run_and_ends_its_futures)
{
    make_pool((lg_pool_options){.sizes.threads = 1, .clock = fx.clock});
    hold_threads(fx.pool, 1);
    lg_future *delayed = schedule(fx.pool, do_nothing, number(4), (lg_schedule){.delay_ns = 10});
    lg_future *queued =
        submit_task(fx.pool, (lg_task){do_nothing, number(1), .cleanup = log_clean_up});
    submit_task(fx.pool, (lg_task){do_nothing, number(2), .cleanup = log_clean_up});
    assert_ok(lg_submit(fx.pool, do_nothing, number(3), NULL));
    assert_ok(lg_future_then(make_promise(), fx.pool,
                             &(lg_task){.run = do_nothing, .arg = number(5)}, NULL));

    assert_int_equal(lg_pool_shutdown_now(fx.pool, keep_even_tasks, NULL), 5);
    assert_log(1, -1, 2, 3, 4, 5);
    assert_int_equal(lg_future_status(queued), LG_CANCELLED);
    assert_int_equal(lg_future_status(delayed), LG_CANCELLED);
    assert_int_equal(stats_of(fx.pool).cancelled, 5);
}

static lg_result wait_for_own_child(void *pool)
{
    return wait_for_argument(submit(pool, do_nothing, NULL));
}

POOL_TEST(shutdown_now_frees_a_frozen_pool)
{
    make_pool((lg_pool_options){.sizes.threads = 1, .on_deadlock = LG_ON_DEADLOCK_REPORT});
    lg_future *frozen = submit(fx.pool, wait_for_own_child, fx.pool);
    settle();
    assert_true(lg_deadlock_find(NULL));
    assert_int_equal(lg_pool_shutdown_now(fx.pool, NULL, NULL), 1);
    assert_ok(lg_pool_shutdown(fx.pool, PATIENCE));
    assert_int_equal(value_of(frozen), LG_CANCELLED);
    assert_false(lg_deadlock_find(NULL));
}

POOL_TEST(shutdown_now_lets_suspended_tasks_end)
{
    make_pool((lg_pool_options){.sizes.threads = 1, .on_wait = LG_ON_WAIT_SUSPEND});
    lg_future *suspended = submit(fx.pool, wait_for_argument, make_promise());
    settle();
    assert_int_equal(lg_pool_shutdown_now(fx.pool, NULL, NULL), 0);
    assert_int_equal(value_of(suspended), LG_CANCELLED);
}

static void log_end(const lg_trace_event *event, void *context)
{
    (void)context;
    if (event->kind == LG_TRACE_END && event->status == LG_CANCELLED) {
        log_value(1);
    }
}

static bool log_and_keep(const lg_task *task, void *context)
{
    (void)task;
    (void)context;
    log_value(2);
    return true;
}

/* Whoever takes a task over may free its argument, which the observer is shown. */
POOL_TEST(observer_sees_a_task_end_before_it_is_handed_back)
{
    make_pool((lg_pool_options){.sizes.threads = 1, .observer = {log_end, NULL}});
    hold_threads(fx.pool, 1);
    assert_non_null(submit(fx.pool, do_nothing, NULL));
    assert_int_equal(lg_pool_shutdown_now(fx.pool, log_and_keep, NULL), 1);
    assert_log(1, 2);
}

static lg_result destroy_private_pool_that_needs_this_one(void *mode)
{
    lg_pool *mine = NULL;
    lg_pool_options options = {.name = "private", .on_wait = (lg_on_wait)(intptr_t)mode};
    if (lg_pool_create(&options, &mine) != LG_OK) {
        return lg_error(1);
    }
    lg_future *inner = submit(mine, wait_for_own_child, fx.pool);
    lg_pool_destroy(mine);
    return lg_future_result(inner);
}

POOL_TEST(detector_sees_through_a_wait_for_a_pool_to_end)
{
    make_pool((lg_pool_options){.sizes.threads = 1});
    for (lg_on_wait mode = LG_ON_WAIT_BLOCK; mode <= LG_ON_WAIT_SUSPEND; mode++) {
        lg_future *outer = submit(fx.pool, destroy_private_pool_that_needs_this_one, number(mode));
        assert_int_equal(value_of(outer), LG_DEADLOCK);
        settle();
        assert_contains(fx.texts[LG_EVENT_DEADLOCK], "private");
    }
    assert_int_equal(event_count(LG_EVENT_DEADLOCK), 3);
}

static lg_result shut_down_after_gate(void *pool)
{
    stop_at_gate();
    return shut_own_pool_down(pool);
}

POOL_TEST(pool_cannot_end_before_a_continuation_of_the_task_that_waits_for_that)
{
    lg_pool *other = make_pool((lg_pool_options){0});
    lg_future *waiter = submit(make_pool((lg_pool_options){0}), shut_down_after_gate, other);
    assert_ok(lg_future_then(waiter, other, &(lg_task){.run = do_nothing}, NULL));
    open_gate_for(1);
    assert_int_equal(value_of(waiter), LG_DEADLOCK);
}

static lg_result retry(void *arg);

static lg_result submit_retry(void *arg)
{
    return status_value(lg_submit(fx.pool, retry, arg, NULL));
}

static lg_result retry(void *is_indirect)
{
    lg_task again = {.run = is_indirect != NULL ? submit_retry : retry, .arg = is_indirect};
    log_value(lg_pool_schedule(fx.pool, &again, &(lg_schedule){.delay_ns = 1}, NULL));
    return lg_value(NULL);
}

POOL_TEST(retry_gets_one_more_turn_after_shutdown)
{
    hold_threads(make_pool((lg_pool_options){.sizes.threads = 1, .clock = fx.clock}), 1);
    submit(fx.pool, retry, NULL);
    submit(fx.pool, retry, number(1));
    assert_int_equal(lg_pool_shutdown(fx.pool, 0), LG_TIMED_OUT);
    open_gate_for(1);
    settle();
    lg_clock_advance(fx.clock, 1);
    assert_ok(lg_pool_shutdown(fx.pool, PATIENCE));
    assert_log(LG_OK, LG_OK, LG_SHUT_DOWN, LG_SHUT_DOWN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(shutdown_runs_queued_and_delayed_tasks_and_cancels_periodic_ones),
        pool_test(submit_after_shutdown_is_refused_whatever_the_policy),
        pool_test(own_tasks_finish_their_chains_after_shutdown),
        pool_test(cancelling_the_last_delayed_task_ends_the_drain),
        pool_test(pool_ends_only_after_the_clean_up_of_a_task_that_another_thread_cancels),
        pool_test(pool_ends_only_after_the_clean_up_of_a_task_that_it_drops),
        pool_test(task_cannot_wait_for_its_own_pool_to_end),
        pool_test(shutdown_now_hands_back_what_did_not_run_and_ends_its_futures),
        pool_test(shutdown_now_frees_a_frozen_pool),
        pool_test(shutdown_now_lets_suspended_tasks_end),
        pool_test(observer_sees_a_task_end_before_it_is_handed_back),
        pool_test(detector_sees_through_a_wait_for_a_pool_to_end),
        pool_test(pool_cannot_end_before_a_continuation_of_the_task_that_waits_for_that),
        pool_test(retry_gets_one_more_turn_after_shutdown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
