/* Delayed and periodic tasks, on the manual clock. */
#include "fixture.h"

static void make_timed_pool(int32_t threads)
{
    make_pool((lg_pool_options){.sizes.threads = threads, .clock = fx.clock});
}

static void pass_ms(int count)
{
    settle();
    for (int i = 0; i < count; i += 10) {
        lg_clock_advance(fx.clock, LG_MS(10));
        settle();
    }
}

POOL_TEST(equal_deadlines_keep_their_order_and_a_negative_delay_is_zero)
{
    make_timed_pool(1);
    const int delays_ms[] = {20, 10, 20, -5, 10, 20};
    for (int i = 0; i < 6; i++) {
        schedule(fx.pool, log_argument, number(i), (lg_schedule){.delay_ns = LG_MS(delays_ms[i])});
    }
    settle();
    assert_log(3);
    assert_int_equal(stats_of(fx.pool).delayed, 5);
    lg_clock_advance(fx.clock, LG_MS(20));
    settle();
    assert_log(3, 1, 4, 0, 2, 5);
}

POOL_TEST(due_task_grows_a_full_pool_and_then_joins_the_queue_whatever_its_bound)
{
    make_pool((lg_pool_options){.sizes = {.threads = 1, .max_threads = 2, .queue = LG_HAND_OFF},
                                .clock = fx.clock});
    hold_threads(fx.pool, 1);
    schedule(fx.pool, log_then_stop_at_gate, NULL, (lg_schedule){0});
    await_arrivals(1);
    schedule(fx.pool, do_nothing, NULL, (lg_schedule){.at_ns = LG_MS(1)});
    lg_clock_advance(fx.clock, LG_MS(3));
    lg_pool_stats stats = stats_of(fx.pool);
    assert_int_equal(stats.threads, 2);
    assert_int_equal(stats.ready, 1);
    assert_int_equal(stats.oldest_queued_ns, LG_MS(2));
}

static lg_result slow_at_first(void *arg)
{
    int64_t now_ms = lg_clock_now(fx.clock) / LG_MS(1);
    log_value(now_ms);
    lg_sleep(LG_MS(now_ms == 0 ? 350 : 10));
    return lg_value(arg);
}

static void repeat_for_ms(lg_repeat repeat, int ms)
{
    make_timed_pool(2);
    schedule(fx.pool, slow_at_first, NULL,
             (lg_schedule){.repeat = repeat, .period_ns = LG_MS(100)});
    pass_ms(ms);
}

POOL_TEST(fixed_rate_catches_up_and_never_overlaps)
{
    repeat_for_ms(LG_REPEAT_FIXED_RATE, 450);
    assert_log(0, 350, 360, 370, 400);
    assert_int_equal(stats_of(fx.pool).completed, 5);
}

POOL_TEST(fixed_rate_can_skip_missed_runs)
{
    repeat_for_ms(LG_REPEAT_FIXED_RATE_SKIP, 550);
    assert_log(0, 400, 500);
}

POOL_TEST(fixed_delay_counts_from_each_end)
{
    repeat_for_ms(LG_REPEAT_FIXED_DELAY, 700);
    assert_log(0, 450, 560, 670);
}

static lg_future *fail_every_10_ms(bool stop_on_failure)
{
    make_timed_pool(1);
    lg_schedule when = {
        .repeat = LG_REPEAT_FIXED_RATE, .period_ns = LG_MS(10), .stop_on_failure = stop_on_failure};
    lg_future *future = schedule(fx.pool, fail_with_argument, number(7), when);
    pass_ms(20);
    return future;
}

POOL_TEST(periodic_failure_is_reported_and_the_schedule_goes_on)
{
    assert_int_equal(lg_future_status(fail_every_10_ms(false)), LG_PENDING);
    assert_int_equal(event_count(LG_EVENT_TASK_FAILED), 3);
    assert_contains(fx.texts[LG_EVENT_TASK_FAILED], "failed with error 7");
    assert_int_equal(stats_of(fx.pool).completed, 3);
    assert_int_equal(stats_of(fx.pool).failed, 3);
}

POOL_TEST(periodic_failure_can_end_the_schedule)
{
    lg_future *future = fail_every_10_ms(true);
    assert_int_equal(lg_future_status(future), LG_FAILED);
    assert_int_equal(lg_future_result(future).error, 7);
    assert_int_equal(stats_of(fx.pool).completed, 1);
}

POOL_TEST(periodic_task_cancelled_while_it_runs_does_not_run_again)
{
    make_timed_pool(1);
    lg_schedule when = {.repeat = LG_REPEAT_FIXED_DELAY, .period_ns = LG_MS(10)};
    lg_future *future = schedule(fx.pool, log_then_stop_at_gate, number(1), when);
    await_arrivals(1);
    assert_int_equal(lg_future_cancel(future), LG_TOO_LATE);
    open_gate_for(5);
    pass_ms(30);
    assert_int_equal(lg_future_status(future), LG_CANCELLED);
    assert_log(1);
}

POOL_TEST(endless_delay_saturates_and_can_be_cancelled)
{
    make_timed_pool(1);
    lg_clock_advance(fx.clock, 5);
    lg_future *future =
        schedule(fx.pool, log_argument, NULL, (lg_schedule){.delay_ns = LG_FOREVER});
    pass_ms(10);
    assert_ok(lg_future_cancel(future));
    assert_int_equal(stats_of(fx.pool).delayed, 0);
    assert_null(schedule(fx.pool, do_nothing, NULL, (lg_schedule){.repeat = LG_REPEAT_FIXED_RATE}));
}

static lg_result read_real_clock(void *arg)
{
    *(int64_t *)arg = lg_clock_now(NULL);
    return lg_value(NULL);
}

POOL_TEST(real_timers_are_never_early)
{
    make_pool((lg_pool_options){0});
    int64_t first_ns = lg_clock_now(NULL);
    int64_t ran_ns[40];
    lg_future *futures[COUNT_OF(ran_ns)];
    for (int64_t i = COUNT_OF(ran_ns) - 1; i >= 0; i--) {
        futures[i] = schedule(fx.pool, read_real_clock, &ran_ns[i],
                              (lg_schedule){.at_ns = first_ns + i * 100000});
    }
    assert_ok(lg_future_wait_all(futures, COUNT_OF(futures), PATIENCE));
    for (size_t i = 0; i < COUNT_OF(ran_ns); i++) {
        assert_true(ran_ns[i] >= first_ns + (int64_t)i * 100000);
    }
}

static lg_result wait_for_own_timer(void *arg)
{
    return wait_for_argument(schedule(fx.pool, do_nothing, arg, (lg_schedule){.delay_ns = 10}));
}

POOL_TEST(cached_pool_adds_a_thread_for_a_timer)
{
    lg_pool_sizes sizes = {.threads = 1, .max_threads = LG_UNLIMITED, .queue = LG_HAND_OFF};
    make_pool((lg_pool_options){.sizes = sizes, .core_threads_retire = true, .clock = fx.clock});
    lg_future *waiter = submit(fx.pool, wait_for_own_timer, NULL);
    settle();
    lg_clock_advance(fx.clock, 10);
    assert_ok(value_of(waiter));
    assert_int_equal(event_count(LG_EVENT_HAZARD), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(equal_deadlines_keep_their_order_and_a_negative_delay_is_zero),
        pool_test(due_task_grows_a_full_pool_and_then_joins_the_queue_whatever_its_bound),
        pool_test(fixed_rate_catches_up_and_never_overlaps),
        pool_test(fixed_rate_can_skip_missed_runs),
        pool_test(fixed_delay_counts_from_each_end),
        pool_test(periodic_failure_is_reported_and_the_schedule_goes_on),
        pool_test(periodic_failure_can_end_the_schedule),
        pool_test(periodic_task_cancelled_while_it_runs_does_not_run_again),
        pool_test(endless_delay_saturates_and_can_be_cancelled),
        pool_test(real_timers_are_never_early),
        pool_test(cached_pool_adds_a_thread_for_a_timer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
