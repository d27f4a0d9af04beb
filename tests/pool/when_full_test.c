/* What a full pool does with one more task. */
#include "fixture.h"

/* One thread, held, and one task in a queue of one. */
static lg_future *fill(lg_pool_options options)
{
    options.name = "full";
    options.sizes = (lg_pool_sizes){.threads = 1, .queue = 1};
    make_pool(options);
    hold_threads(fx.pool, 1);
    return submit_task(fx.pool, (lg_task){log_argument, number(1), .cleanup = log_clean_up});
}

static lg_future *submit_second(void)
{
    return submit_task(fx.pool, (lg_task){log_argument, number(2), .cleanup = log_clean_up});
}

static void drain(void)
{
    open_gate_for(1);
    settle();
}

POOL_TEST(abort_takes_ownership_of_nothing)
{
    fill((lg_pool_options){0});
    assert_null(submit_second());
    drain();
    assert_log(1, -1);
    assert_int_equal(stats_of(fx.pool).rejected, 1);
}

POOL_TEST(caller_runs_ahead_of_the_queue_and_is_not_counted)
{
    fill((lg_pool_options){.when_full = LG_WHEN_FULL_CALLER_RUNS});
    assert_ok(lg_future_status(submit_second()));
    drain();
    assert_log(2, -2, 1, -1);
    assert_int_equal(stats_of(fx.pool).completed, 2);
}

POOL_TEST(discard_ends_the_new_future)
{
    fill((lg_pool_options){.when_full = LG_WHEN_FULL_DISCARD});
    assert_int_equal(lg_future_wait(submit_second(), LG_FOREVER), LG_DISCARDED);
    drain();
    assert_log(-2, 1, -1);
}

POOL_TEST(discard_oldest_ends_the_oldest_future)
{
    lg_future *oldest = fill((lg_pool_options){.when_full = LG_WHEN_FULL_DISCARD_OLDEST});
    submit_second();
    assert_int_equal(lg_future_wait(oldest, LG_FOREVER), LG_DISCARDED);
    drain();
    assert_log(-1, 2, -2);
}

POOL_TEST(discard_oldest_never_drops_a_task_that_an_idle_thread_was_given)
{
    make_pool((lg_pool_options){.sizes = {.threads = 1, .queue = 1},
                                .when_full = LG_WHEN_FULL_DISCARD_OLDEST});
    for (int round = 0; round < 100; round++) {
        lg_future *first = submit(fx.pool, log_then_stop_at_gate, NULL);
        lg_future *second = submit(fx.pool, do_nothing, NULL);
        lg_future *third = submit(fx.pool, do_nothing, NULL);
        assert_int_equal(lg_future_status(second), LG_DISCARDED);
        open_gate_for(1);
        value_of(first);
        value_of(third);
    }
}

static lg_result submit_to_full_pool(void *arg)
{
    return status_value(lg_submit(fx.pool, log_argument, arg, NULL));
}

static lg_future *block_a_submitter(lg_pool *submitters, int value)
{
    lg_future *future = submit(submitters, submit_to_full_pool, number(value));
    assert_ok(lg_pool_settle(submitters, PATIENCE));
    return future;
}

POOL_TEST(blocked_submitters_get_in_by_turn)
{
    fill((lg_pool_options){.when_full = LG_WHEN_FULL_BLOCK});
    lg_pool *submitters = make_pool((lg_pool_options){.sizes.threads = 3});
    for (int i = 2; i <= 4; i++) {
        block_a_submitter(submitters, i);
    }
    assert_int_equal(stats_of(fx.pool).blocked, 3);
    drain();
    assert_log(1, -1, 2, 3, 4);
}

POOL_TEST(cancel_frees_the_room_at_once_and_has_its_own_counter)
{
    lg_future *queued = fill((lg_pool_options){.when_full = LG_WHEN_FULL_BLOCK});
    lg_future *submitter = block_a_submitter(make_pool((lg_pool_options){0}), 2);
    assert_ok(lg_future_cancel(queued));
    assert_ok(value_of(submitter));
    drain();
    assert_log(-1, 2);
    assert_int_equal(stats_of(fx.pool).cancelled, 1);
    assert_int_equal(stats_of(fx.pool).completed, 2);
}

POOL_TEST(a_wider_queue_lets_blocked_submitters_in)
{
    fill((lg_pool_options){.when_full = LG_WHEN_FULL_BLOCK});
    lg_future *submitter = block_a_submitter(make_pool((lg_pool_options){0}), 2);
    assert_ok(lg_pool_resize(fx.pool, &(lg_pool_sizes){.threads = 1, .queue = 2}));
    assert_ok(value_of(submitter));
}

POOL_TEST(blocked_submit_ends_at_its_time_limit_or_at_shutdown)
{
    fill((lg_pool_options){.when_full = LG_WHEN_FULL_BLOCK, .block_timeout_ns = LG_MS(5)});
    lg_pool *submitters = make_pool((lg_pool_options){.clock = fx.clock});
    lg_future *submitter = block_a_submitter(submitters, 2);
    lg_clock_advance(fx.clock, LG_MS(5));
    assert_int_equal(value_of(submitter), LG_TIMED_OUT);

    submitter = block_a_submitter(submitters, 3);
    assert_int_equal(lg_pool_shutdown(fx.pool, 0), LG_TIMED_OUT);
    assert_int_equal(value_of(submitter), LG_SHUT_DOWN);
    drain();
    assert_log(1, -1);
}

static lg_when_full choose_by_argument(const lg_task *task, void *context)
{
    log_value((intptr_t)context);
    return task->arg == number(2) ? LG_WHEN_FULL_DISCARD : LG_WHEN_FULL_ABORT;
}

POOL_TEST(callback_picks_the_policy_for_each_task)
{
    fill((lg_pool_options){.on_full = choose_by_argument, .on_full_context = number(9)});
    assert_int_equal(lg_future_status(submit_second()), LG_DISCARDED);
    assert_int_equal(lg_submit(fx.pool, do_nothing, NULL, NULL), LG_REJECTED);
    assert_log(9, -2, 9);
}

POOL_TEST(serial_submits_to_a_hand_off_pool_are_never_rejected)
{
    make_pool((lg_pool_options){.sizes = {.threads = 1, .queue = LG_HAND_OFF}});
    for (int i = 0; i < 2000; i++) {
        lg_future *future = NULL;
        assert_ok(lg_submit(fx.pool, do_nothing, NULL, &future));
        assert_ok(lg_future_wait(future, LG_FOREVER));
        lg_future_release(future);
    }
}

static void submit_from_handler(const lg_event *event, void *pool)
{
    (void)event;
    log_value(lg_submit(pool, wait_for_argument, fx.futures[0], NULL));
}

POOL_TEST(handler_that_finds_a_pool_full_neither_blocks_nor_runs_the_task)
{
    make_promise();
    lg_pool *source = make_pool((lg_pool_options){0});
    const lg_when_full policies[] = {LG_WHEN_FULL_BLOCK, LG_WHEN_FULL_CALLER_RUNS};
    for (size_t i = 0; i < COUNT_OF(policies); i++) {
        lg_pool *full = make_pool(
            (lg_pool_options){.sizes = {.threads = 1, .max_threads = 1, .queue = LG_HAND_OFF},
                              .when_full = policies[i]});
        hold_threads(full, 1);
        lg_events_set_handler((lg_event_handler){submit_from_handler, full});
        assert_ok(lg_submit(source, fail_with_argument, number(1), NULL));
        assert_ok(lg_pool_settle(source, PATIENCE));
    }
    assert_log(LG_REJECTED, LG_REJECTED);
}

POOL_TEST(wait_for_what_follows_a_hanging_dropped_task_is_reported)
{
    make_pool((lg_pool_options){.sizes = {.threads = 1, .max_threads = 1, .queue = 1},
                                .when_full = LG_WHEN_FULL_DISCARD_OLDEST,
                                .dropped_tasks_hang = true});
    lg_pool *other = make_pool((lg_pool_options){0});
    hold_threads(fx.pool, 1);
    lg_future *next = NULL;
    assert_ok(lg_future_then(submit(fx.pool, do_nothing, NULL), other,
                             &(lg_task){.run = do_nothing}, &next));
    lg_future *waiter = submit(other, wait_for_argument, track(next));
    assert_ok(lg_pool_settle(other, PATIENCE));

    assert_non_null(submit(fx.pool, do_nothing, NULL));

    assert_int_equal(event_count(LG_EVENT_DEADLOCK), 1);
    assert_int_equal(value_of(waiter), LG_DEADLOCK);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(abort_takes_ownership_of_nothing),
        pool_test(caller_runs_ahead_of_the_queue_and_is_not_counted),
        pool_test(discard_ends_the_new_future),
        pool_test(discard_oldest_ends_the_oldest_future),
        pool_test(discard_oldest_never_drops_a_task_that_an_idle_thread_was_given),
        pool_test(blocked_submitters_get_in_by_turn),
        pool_test(cancel_frees_the_room_at_once_and_has_its_own_counter),
        pool_test(a_wider_queue_lets_blocked_submitters_in),
        pool_test(blocked_submit_ends_at_its_time_limit_or_at_shutdown),
        pool_test(callback_picks_the_policy_for_each_task),
        pool_test(serial_submits_to_a_hand_off_pool_are_never_rejected),
        pool_test(handler_that_finds_a_pool_full_neither_blocks_nor_runs_the_task),
        pool_test(wait_for_what_follows_a_hanging_dropped_task_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
