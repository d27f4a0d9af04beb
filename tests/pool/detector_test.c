/* The detector: each way that a set can close, and the near misses that it must not report. */
#include "fixture.h"

static lg_result fetch(void *arg)
{
    return lg_value(arg);
}

static lg_result handle(void *pool)
{
    return status_value(lg_future_wait(submit(pool, fetch, NULL), LG_FOREVER));
}

/* They are all due at once, so each thread takes one before any fetch is submitted. */
static void send_burst(lg_pool *pool, lg_pool *fetchers, int count, lg_future **futures)
{
    for (int i = 0; i < count; i++) {
        lg_future *future = schedule(pool, handle, fetchers, (lg_schedule){.delay_ns = 1});
        if (futures != NULL) {
            futures[i] = future;
        }
    }
}

static void freeze_five_threads(int requests)
{
    make_pool(
        (lg_pool_options){.name = "shared", .sizes.threads = 5, .clock = fx.clock, REPORTING});
    send_burst(fx.pool, fx.pool, requests, NULL);
    lg_clock_advance(fx.clock, 1);
}

POOL_TEST(starved_pool_is_reported_with_each_thread_and_its_wait)
{
    freeze_five_threads(5);
    assert_frozen_by(LG_CAUSE_STARVED_POOL);
    assert_int_equal(fx.report.wait_count, 5);
    for (uint32_t i = 0; i < 5; i++) {
        assert_int_equal(fx.report.waits[i].thread, i + 1);
        assert_int_equal(fx.report.waits[i].need, LG_NEED_QUEUED_TASK);
        assert_string_equal(fx.report.waits[i].target.label, "fetch");
        assert_string_equal(fx.report.waits[i].resource, "shared");
    }
    lg_pool_stats stats = stats_of(fx.pool);
    assert_int_equal(stats.active, 5);
    assert_int_equal(stats.waiting, 5);
    assert_int_equal(stats.completed, 0);
    assert_int_equal(stats.ready, 5);
    assert_int_equal(stats.deadlocks, 1);
}

POOL_TEST(one_request_fewer_finishes)
{
    freeze_five_threads(4);
    settle();
    assert_int_equal(stats_of(fx.pool).completed, 8);
    assert_no_report();
}

POOL_TEST(with_six_frozen_one_more_thread_does_not_help_and_two_do)
{
    freeze_five_threads(6);
    assert_frozen_by(LG_CAUSE_STARVED_POOL);
    assert_ok(lg_pool_resize(fx.pool, &(lg_pool_sizes){.threads = 6}));
    settle();
    assert_true(lg_deadlock_find(NULL));
    assert_ok(lg_pool_resize(fx.pool, &(lg_pool_sizes){.threads = 7}));
    settle();
    assert_false(lg_deadlock_find(NULL));
    assert_int_equal(stats_of(fx.pool).completed, 12);
    assert_int_equal(event_count(LG_EVENT_DEADLOCK), 2);
}

POOL_TEST(default_policy_fails_one_wait_and_the_rest_finish)
{
    make_pool((lg_pool_options){.sizes.threads = 5, .clock = fx.clock});
    lg_future *requests[5];
    send_burst(fx.pool, fx.pool, 5, requests);
    lg_clock_advance(fx.clock, 1);
    int failed = 0;
    for (int i = 0; i < 5; i++) {
        failed += value_of(requests[i]) == LG_DEADLOCK;
    }
    assert_int_equal(failed, 1);
    assert_int_equal(fx.report.remedy, LG_REMEDY_FAILED_WAIT);
}

POOL_TEST(ignore_policy_freezes_in_silence)
{
    make_pool((lg_pool_options){.sizes.threads = 1, .on_deadlock = LG_ON_DEADLOCK_IGNORE});
    lg_future *request = submit(fx.pool, handle, fx.pool);
    settle();
    assert_int_equal(lg_future_status(request), LG_PENDING);
    assert_no_report();
}

POOL_TEST(a_cycle_with_a_way_out_is_no_deadlock)
{
    make_pool((lg_pool_options){.sizes.threads = 2, REPORTING});
    lg_future *promise = make_promise();
    submit(fx.pool, wait_for_argument, promise);
    settle();
    lg_future *request = submit(fx.pool, handle, fx.pool);
    settle();
    assert_int_equal(stats_of(fx.pool).waiting, 2);
    assert_no_report();
    assert_ok(lg_promise_complete(promise, lg_value(NULL)));
    assert_ok(value_of(request));
}

POOL_TEST(two_pools_that_call_each_other)
{
    lg_pool *east = make_pool((lg_pool_options){.sizes.threads = 1, .clock = fx.clock, REPORTING});
    lg_pool *west = make_pool((lg_pool_options){.sizes.threads = 1, .clock = fx.clock, REPORTING});
    hold_threads(east, 1);
    hold_threads(west, 1);
    submit(east, handle, west);
    submit(west, handle, east);
    open_gate_for(2);
    assert_frozen_by(LG_CAUSE_STARVED_POOL);
    assert_int_equal(fx.report.resource_count, 2);
}

static lg_future *pair[2];

static lg_result wait_for_partner(void *index)
{
    return wait_for_argument(pair[1 - (intptr_t)index]);
}

POOL_TEST(tasks_that_wait_for_each_other)
{
    make_pool((lg_pool_options){.sizes.threads = 4, REPORTING});
    for (int i = 0; i < 2; i++) {
        assert_ok(
            lg_future_prepare(&(lg_task){.run = wait_for_partner, .arg = number(i)}, &pair[i]));
    }
    for (int i = 0; i < 2; i++) {
        assert_ok(lg_pool_start(fx.pool, track(pair[i]), NULL));
    }
    assert_frozen_by(LG_CAUSE_WAIT_CYCLE);
}

POOL_TEST(starting_an_awaited_task_can_close_the_set)
{
    make_pool((lg_pool_options){.sizes.threads = 1, REPORTING});
    assert_ok(lg_future_prepare(&(lg_task){.run = fetch}, &pair[0]));
    submit(fx.pool, wait_for_argument, track(pair[0]));
    settle();
    assert_no_report();
    assert_ok(lg_pool_start(fx.pool, pair[0], NULL));
    assert_frozen_by(LG_CAUSE_STARVED_POOL);
}

POOL_TEST(releasing_a_continuation_can_close_the_set)
{
    make_pool((lg_pool_options){.sizes.threads = 1, REPORTING});
    lg_future *promise = make_promise();
    assert_ok(lg_future_then(promise, fx.pool, &(lg_task){.run = fetch}, &pair[0]));
    submit(fx.pool, wait_for_argument, track(pair[0]));
    settle();
    assert_no_report();
    assert_ok(lg_promise_complete(promise, lg_value(NULL)));
    assert_frozen_by(LG_CAUSE_STARVED_POOL);
}

static lg_result wait_for_child_and_promise(void *all)
{
    pair[0] = submit(fx.pool, fetch, NULL);
    size_t index = 0;
    return status_value(all != NULL ? lg_future_wait_all(pair, 2, LG_FOREVER)
                                    : lg_future_wait_any(pair, 2, LG_FOREVER, &index));
}

static lg_future *wait_on_one_thread(bool for_all)
{
    make_pool((lg_pool_options){.sizes.threads = 1, REPORTING});
    pair[1] = make_promise();
    lg_future *waiter = submit(fx.pool, wait_for_child_and_promise, number(for_all));
    settle();
    assert_no_report();
    assert_ok(lg_promise_complete(pair[1], lg_value(NULL)));
    return waiter;
}

POOL_TEST(wait_for_any_needs_only_one_way_out)
{
    assert_ok(value_of(wait_on_one_thread(false)));
}

POOL_TEST(wait_for_all_is_stuck_once_only_the_stuck_task_is_left)
{
    wait_on_one_thread(true);
    assert_frozen_by(LG_CAUSE_STARVED_POOL);
}

POOL_TEST(shrinking_a_pool_can_close_the_set)
{
    make_pool((lg_pool_options){.sizes.threads = 2, REPORTING});
    hold_threads(fx.pool, 1);
    submit(fx.pool, handle, fx.pool);
    while (stats_of(fx.pool).waiting == 0) {
        sched_yield();
    }
    assert_no_report();
    assert_ok(lg_pool_resize(fx.pool, &(lg_pool_sizes){.threads = 1}));
    open_gate_for(1);
    while (!lg_deadlock_find(NULL)) {
        sched_yield();
    }
    assert_frozen_by(LG_CAUSE_STARVED_POOL);
}

static lg_result submit_to_own_pool(void *arg)
{
    return status_value(lg_submit(fx.pool, fetch, arg, NULL));
}

POOL_TEST(blocked_submit_to_the_own_full_pool)
{
    make_pool((lg_pool_options){
        .sizes = {.threads = 1, .queue = LG_HAND_OFF}, .when_full = LG_WHEN_FULL_BLOCK, REPORTING});
    submit(fx.pool, submit_to_own_pool, NULL);
    assert_frozen_by(LG_CAUSE_FULL_QUEUE);
}

POOL_TEST(wait_on_a_dropped_task_hangs_only_when_asked_to)
{
    make_pool((lg_pool_options){.sizes = {.threads = 1, .queue = LG_HAND_OFF},
                                .when_full = LG_WHEN_FULL_DISCARD,
                                .dropped_tasks_hang = true,
                                REPORTING});
    lg_future *request = submit(fx.pool, handle, fx.pool);
    assert_frozen_by(LG_CAUSE_DROPPED_TASK);
    assert_ok(lg_pool_shutdown(fx.pool, PATIENCE));
    assert_int_equal(value_of(request), LG_CANCELLED);
}

static lg_result take_two(void *arg)
{
    lg_status status = lg_permits_acquire(fx.permits, LG_FOREVER);
    stop_at_gate();
    status = status == LG_OK ? lg_permits_acquire(fx.permits, LG_FOREVER) : status;
    while (lg_permits_release(fx.permits) == LG_OK) {
    }
    return lg_value(status == LG_OK ? arg : NULL);
}

static void two_tasks_take_two(size_t permits)
{
    make_pool((lg_pool_options){.sizes.threads = 2, REPORTING});
    make_permits("db", permits);
    submit(fx.pool, take_two, NULL);
    submit(fx.pool, take_two, NULL);
    await_arrivals(2);
    open_gate_for(2);
}

POOL_TEST(each_holds_one_permit_and_wants_another)
{
    two_tasks_take_two(2);
    assert_frozen_by(LG_CAUSE_PERMITS_HELD);
    assert_int_equal(fx.report.waits[0].holds_count, 1);
}

POOL_TEST(one_spare_permit_lets_both_finish)
{
    two_tasks_take_two(3);
    settle();
    assert_int_equal(stats_of(fx.pool).completed, 2);
    assert_no_report();
}

static lg_result take_one(void *pinned)
{
    if (pinned != NULL) {
        lg_thread_pin();
    }
    lg_status status = lg_permits_acquire(fx.permits, LG_FOREVER);
    lg_permits_release(fx.permits);
    return status_value(status);
}

static void hold_lock_against(lg_pool_options options)
{
    options.sizes.threads = options.sizes.threads == 0 ? 1 : options.sizes.threads;
    make_pool(options);
    assert_ok(lg_permits_acquire(make_permits("lock", 1), LG_FOREVER));
    submit(fx.pool, take_one, NULL);
    settle();
    assert_no_report();
}

POOL_TEST(outside_thread_takes_part_when_it_holds_and_waits)
{
    hold_lock_against((lg_pool_options){0});
    assert_int_equal(lg_future_wait(fx.futures[0], LG_FOREVER), LG_DEADLOCK);
    assert_contains(fx.texts[LG_EVENT_DEADLOCK], "an outside thread holds 1 of lock");
    assert_ok(lg_permits_release(fx.permits));
    assert_ok(value_of(fx.futures[0]));
}

POOL_TEST(losing_the_last_permit_closes_the_set)
{
    hold_lock_against((lg_pool_options){REPORTING});
    assert_ok(lg_permits_forfeit(fx.permits));
    assert_frozen_by(LG_CAUSE_LEAK);
}

POOL_TEST(every_waiter_for_lost_permits_is_failed)
{
    hold_lock_against((lg_pool_options){.sizes.threads = 2});
    lg_future *second = submit(fx.pool, take_one, NULL);
    settle();
    assert_ok(lg_permits_forfeit(fx.permits));
    assert_int_equal(value_of(fx.futures[0]), LG_DEADLOCK);
    assert_int_equal(value_of(second), LG_DEADLOCK);
}

POOL_TEST(handing_a_permit_to_a_queued_task_closes_the_set)
{
    hold_lock_against((lg_pool_options){REPORTING});
    submit_task(fx.pool,
                (lg_task){.run = fetch, .site = LG_SITE("commit"), .hand_over = fx.permits});
    assert_frozen_by(LG_CAUSE_PERMITS_HELD);
    assert_contains(fx.texts[LG_EVENT_DEADLOCK], "commit holds 1 of lock and waits for a thread");
}

POOL_TEST(granting_a_permit_to_a_task_without_a_carrier_closes_the_set)
{
    hold_lock_against((lg_pool_options){.on_wait = LG_ON_WAIT_SUSPEND, REPORTING});
    submit(fx.pool, take_one, number(1));
    settle();
    assert_no_report();
    assert_ok(lg_permits_release(fx.permits));
    assert_frozen_by(LG_CAUSE_PINNED_CARRIERS);
}

POOL_TEST(failing_a_pinned_wait_frees_its_carrier)
{
    hold_lock_against((lg_pool_options){.on_wait = LG_ON_WAIT_SUSPEND});
    lg_future *pinned = submit(fx.pool, take_one, number(1));
    settle();
    assert_ok(lg_permits_release(fx.permits));
    assert_int_equal(value_of(pinned), LG_DEADLOCK);
    assert_ok(value_of(fx.futures[0]));
}

static lg_result handle_with_limit(void *pool)
{
    return status_value(lg_future_wait(submit(pool, fetch, NULL), 100));
}

POOL_TEST(timed_wait_is_a_stall_and_no_deadlock)
{
    make_pool((lg_pool_options){.sizes.threads = 1, .clock = fx.clock, REPORTING});
    lg_future *request = submit(fx.pool, handle_with_limit, fx.pool);
    settle();
    lg_clock_advance(fx.clock, 100);
    assert_int_equal(value_of(request), LG_TIMED_OUT);
    assert_no_report();
    assert_int_equal(event_count(LG_EVENT_STALL), 1);
    assert_contains(fx.texts[LG_EVENT_STALL], "STALL: starved pool");
}

POOL_TEST(later_waiters_on_a_frozen_set_add_no_report)
{
    freeze_five_threads(5);
    assert_frozen_by(LG_CAUSE_STARVED_POOL);
    lg_pool *others = make_pool((lg_pool_options){.on_wait = LG_ON_WAIT_SUSPEND, REPORTING});
    for (int i = 0; i < 20; i++) {
        submit(others, wait_for_argument, fx.futures[0]);
    }
    assert_frozen_by(LG_CAUSE_STARVED_POOL);
}

/* The waiter's pool has the default policy, and it is parked when this returns. */
static lg_future *wait_from_a_failing_pool(lg_future *awaited)
{
    lg_pool *pool = make_pool((lg_pool_options){.sizes.threads = 1});
    lg_future *waiter = submit(pool, wait_for_argument, awaited);
    assert_ok(lg_pool_settle(pool, PATIENCE));
    return waiter;
}

POOL_TEST(wait_that_may_fail_does_so_when_its_task_freezes_later)
{
    make_pool((lg_pool_options){.sizes.threads = 1, REPORTING});
    hold_threads(fx.pool, 1);
    lg_future *waiter = wait_from_a_failing_pool(submit(fx.pool, handle, fx.pool));
    open_gate_for(1);
    assert_int_equal(value_of(waiter), LG_DEADLOCK);
    assert_true(lg_deadlock_find(NULL));
}

POOL_TEST(wait_that_may_fail_does_so_when_its_task_joins_a_frozen_pool)
{
    freeze_five_threads(5);
    assert_frozen_by(LG_CAUSE_STARVED_POOL);
    assert_ok(lg_future_prepare(&(lg_task){.run = fetch}, &pair[0]));
    lg_future *waiter = wait_from_a_failing_pool(track(pair[0]));
    assert_ok(lg_pool_start(fx.pool, pair[0], NULL));
    assert_int_equal(value_of(waiter), LG_DEADLOCK);
}

POOL_TEST(wait_that_may_fail_does_so_when_its_task_waits_for_a_frozen_one)
{
    freeze_five_threads(5);
    assert_frozen_by(LG_CAUSE_STARVED_POOL);
    lg_pool *between = make_pool((lg_pool_options){.sizes.threads = 1, REPORTING});
    hold_threads(between, 1);
    lg_future *waiter = wait_from_a_failing_pool(submit(between, wait_for_argument, fx.futures[0]));
    open_gate_for(1);
    assert_int_equal(value_of(waiter), LG_DEADLOCK);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(starved_pool_is_reported_with_each_thread_and_its_wait),
        pool_test(one_request_fewer_finishes),
        pool_test(with_six_frozen_one_more_thread_does_not_help_and_two_do),
        pool_test(default_policy_fails_one_wait_and_the_rest_finish),
        pool_test(ignore_policy_freezes_in_silence),
        pool_test(a_cycle_with_a_way_out_is_no_deadlock),
        pool_test(two_pools_that_call_each_other),
        pool_test(tasks_that_wait_for_each_other),
        pool_test(starting_an_awaited_task_can_close_the_set),
        pool_test(releasing_a_continuation_can_close_the_set),
        pool_test(wait_for_any_needs_only_one_way_out),
        pool_test(wait_for_all_is_stuck_once_only_the_stuck_task_is_left),
        pool_test(shrinking_a_pool_can_close_the_set),
        pool_test(blocked_submit_to_the_own_full_pool),
        pool_test(wait_on_a_dropped_task_hangs_only_when_asked_to),
        pool_test(each_holds_one_permit_and_wants_another),
        pool_test(one_spare_permit_lets_both_finish),
        pool_test(outside_thread_takes_part_when_it_holds_and_waits),
        pool_test(losing_the_last_permit_closes_the_set),
        pool_test(every_waiter_for_lost_permits_is_failed),
        pool_test(handing_a_permit_to_a_queued_task_closes_the_set),
        pool_test(granting_a_permit_to_a_task_without_a_carrier_closes_the_set),
        pool_test(failing_a_pinned_wait_frees_its_carrier),
        pool_test(timed_wait_is_a_stall_and_no_deadlock),
        pool_test(later_waiters_on_a_frozen_set_add_no_report),
        pool_test(wait_that_may_fail_does_so_when_its_task_freezes_later),
        pool_test(wait_that_may_fail_does_so_when_its_task_joins_a_frozen_pool),
        pool_test(wait_that_may_fail_does_so_when_its_task_waits_for_a_frozen_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
