/* Promises with owners, broken promises, and futures for all or any of several. */
#include "fixture.h"

static lg_result fetch(void *promise)
{
    return status_value(lg_promise_complete(promise, lg_value(NULL)));
}

static lg_result ask_by_promise(void *names_owner)
{
    lg_future *reply = make_promise();
    lg_future *child = submit(fx.pool, fetch, reply);
    if (names_owner != NULL) {
        lg_promise_set_owner(reply, child);
    }
    return status_value(lg_future_wait(reply, LG_FOREVER));
}

POOL_TEST(detector_sees_through_an_owned_promise)
{
    make_pool((lg_pool_options){.name = "shared", .sizes.threads = 1});
    assert_int_equal(value_of(submit(fx.pool, ask_by_promise, number(1))), LG_DEADLOCK);
    assert_contains(fx.texts[LG_EVENT_DEADLOCK], "waits for fetch, which is queued in shared");
}

POOL_TEST(rescue_runs_the_owner)
{
    make_pool((lg_pool_options){.sizes.threads = 1, .on_deadlock = LG_ON_DEADLOCK_RESCUE});
    assert_ok(value_of(submit(fx.pool, ask_by_promise, number(1))));
}

POOL_TEST(naming_the_owner_can_close_the_set)
{
    lg_future *reply = make_promise();
    submit(make_pool((lg_pool_options){.sizes.threads = 1, REPORTING}), wait_for_argument, reply);
    lg_future *child = submit(fx.pool, fetch, reply);
    settle();
    assert_no_report();
    assert_ok(lg_promise_set_owner(reply, child));
    assert_frozen_by(LG_CAUSE_STARVED_POOL);
}

POOL_TEST(promise_with_no_owner_still_gives_the_hazard)
{
    make_pool((lg_pool_options){.name = "shared", .sizes.threads = 2});
    assert_ok(value_of(submit(fx.pool, ask_by_promise, NULL)));
    assert_contains(fx.texts[LG_EVENT_HAZARD], "waits for fetch in its own pool shared");
}

static lg_result answer_own_promise(void *arg)
{
    (void)arg;
    lg_future *promise = make_promise();
    fetch(promise);
    wait_for_argument(promise);
    return lg_value(promise);
}

POOL_TEST(promise_that_its_maker_completes_is_no_hazard)
{
    make_pool((lg_pool_options){.sizes.threads = 2});
    void *cached = number(value_of(submit(fx.pool, answer_own_promise, NULL)));
    assert_ok(value_of(submit(fx.pool, wait_for_argument, cached)));
    assert_int_equal(event_count(LG_EVENT_HAZARD), 0);
}

POOL_TEST(end_of_the_latest_owner_breaks_a_promise)
{
    hold_threads(make_pool((lg_pool_options){.sizes.threads = 1}), 1);
    lg_future *promise = make_promise();
    lg_future *first = submit(fx.pool, do_nothing, NULL);
    assert_ok(lg_promise_set_owner(promise, first));
    assert_ok(lg_promise_set_owner(promise, submit(fx.pool, do_nothing, NULL)));
    assert_ok(lg_future_cancel(first));
    assert_int_equal(lg_future_status(promise), LG_PENDING);
    open_gate_for(1);
    assert_int_equal(lg_future_wait(promise, PATIENCE), LG_BROKEN);
    assert_int_equal(lg_promise_set_owner(promise, first), LG_TOO_LATE);

    lg_future *late = make_promise();
    assert_int_equal(lg_promise_set_owner(late, promise), LG_INVALID);
    assert_ok(lg_promise_set_owner(late, first));
    assert_int_equal(lg_future_status(late), LG_BROKEN);
}

static lg_future *then_log(lg_future *before, intptr_t value)
{
    lg_future *after = NULL;
    lg_task task = {.run = log_argument, .arg = number(value)};
    assert_ok(lg_future_then(before, fx.pool, &task, &after));
    return track(after);
}

POOL_TEST(releasing_what_nobody_can_complete_frees_its_continuations)
{
    make_pool((lg_pool_options){0});
    lg_future *unfinished[2];
    assert_ok(lg_promise_create(LG_SITE("reply"), &unfinished[0]));
    assert_ok(lg_future_prepare(&(lg_task){.run = do_nothing}, &unfinished[1]));
    for (int i = 0; i < 2; i++) {
        lg_future *after = then_log(unfinished[i], i);
        lg_future_release(unfinished[i]);
        value_of(after);
    }
    assert_log(0, 1);
    assert_int_equal(event_count(LG_EVENT_ABANDONED), 2);
}

POOL_TEST(all_ends_last_with_the_first_failure_in_the_array)
{
    make_pool((lg_pool_options){0});
    lg_future *parts[] = {make_promise(), make_promise(), make_promise()};
    lg_future *all = NULL;
    assert_ok(lg_promise_complete(parts[2], lg_error(2)));
    assert_ok(lg_future_all(parts, 3, &all));
    assert_int_equal(lg_promise_complete(track(all), lg_value(NULL)), LG_INVALID);
    lg_future *after = then_log(all, 1);
    assert_ok(lg_promise_complete(parts[1], lg_error(1)));
    assert_int_equal(lg_future_status(all), LG_PENDING);
    assert_ok(lg_promise_complete(parts[0], lg_value(NULL)));
    assert_int_equal(lg_future_status(all), LG_FAILED);
    assert_int_equal(lg_future_result(all).error, 1);
    value_of(after);

    assert_ok(lg_future_all(NULL, 0, &all));
    assert_ok(lg_future_status(track(all)));
}

POOL_TEST(any_takes_the_first_to_end_and_cancelling_it_spares_the_rest)
{
    lg_future *parts[] = {make_promise(), make_promise()};
    lg_future *any = NULL;
    assert_int_equal(lg_future_any(parts, 0, &any), LG_INVALID);
    assert_ok(lg_future_any(parts, 2, &any));
    assert_ok(lg_future_cancel(track(any)));
    assert_ok(lg_future_any(parts, 2, &any));
    assert_ok(lg_promise_complete(parts[1], lg_value(number(7))));
    assert_ok(lg_promise_complete(parts[0], lg_value(number(8))));
    assert_int_equal(value_of(track(any)), 7);
}

POOL_TEST(long_chain_of_released_futures_ends_without_recursion)
{
    lg_future *first = make_promise();
    lg_future *last = lg_future_retain(first);
    for (int i = 0; i < 100000; i++) {
        lg_future *before = last;
        assert_ok(lg_future_all(&before, 1, &last));
        lg_future_release(before);
    }
    assert_ok(lg_promise_complete(first, lg_value(NULL)));
    assert_ok(lg_future_status(track(last)));
}

POOL_TEST(detector_sees_through_all_and_any)
{
    hold_threads(make_pool((lg_pool_options){.sizes.threads = 1, REPORTING}), 1);
    lg_future *parts[] = {NULL, make_promise()};
    assert_ok(lg_future_prepare(&(lg_task){.run = do_nothing}, &parts[0]));
    lg_future *any = NULL;
    lg_future *all = NULL;
    assert_ok(lg_future_any(parts, 2, &any));
    assert_ok(lg_future_all(parts, 2, &all));
    submit(fx.pool, wait_for_argument, track(any));
    submit(fx.pool, wait_for_argument, track(all));
    assert_ok(lg_pool_start(fx.pool, track(parts[0]), NULL));
    open_gate_for(1);
    settle();
    assert_no_report();
    assert_ok(lg_promise_complete(parts[1], lg_value(NULL)));
    assert_frozen_by(LG_CAUSE_STARVED_POOL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(detector_sees_through_an_owned_promise),
        pool_test(rescue_runs_the_owner),
        pool_test(naming_the_owner_can_close_the_set),
        pool_test(promise_with_no_owner_still_gives_the_hazard),
        pool_test(promise_that_its_maker_completes_is_no_hazard),
        pool_test(end_of_the_latest_owner_breaks_a_promise),
        pool_test(releasing_what_nobody_can_complete_frees_its_continuations),
        pool_test(all_ends_last_with_the_first_failure_in_the_array),
        pool_test(any_takes_the_first_to_end_and_cancelling_it_spares_the_rest),
        pool_test(long_chain_of_released_futures_ends_without_recursion),
        pool_test(detector_sees_through_all_and_any),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
