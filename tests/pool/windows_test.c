/* The moments between two locks, held open by stopping a thread on its way to the graph lock. */
#include "fixture.h"

static _Thread_local bool stops_at_next_lock;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
int __real_pthread_mutex_trylock(pthread_mutex_t *mutex);
int __wrap_pthread_mutex_trylock(pthread_mutex_t *mutex);

int __wrap_pthread_mutex_trylock(pthread_mutex_t *mutex)
{
    if (stops_at_next_lock) {
        stops_at_next_lock = false;
        stop_at_gate();
    }
    return __real_pthread_mutex_trylock(mutex);
}
// NOLINTEND(bugprone-reserved-identifier)

static lg_result stop_now_and_at_next_lock(void *arg)
{
    stop_at_gate();
    stops_at_next_lock = true;
    return lg_value(arg);
}

static lg_result submit_to_first_pool(void *arg)
{
    return status_value(lg_submit(fx.pool, do_nothing, arg, NULL));
}

static void await_blocked_submit(lg_pool *pool)
{
    while (stats_of(pool).blocked == 0) {
        sched_yield();
    }
}

POOL_TEST(pool_whose_retiring_thread_makes_way_for_a_blocked_submit_is_not_stuck)
{
    make_pool((lg_pool_options){.sizes = {.threads = 2, .max_threads = 2, .queue = LG_HAND_OFF},
                                .when_full = LG_WHEN_FULL_BLOCK});
    lg_pool *other = make_pool((lg_pool_options){0});
    assert_ok(lg_submit(fx.pool, stop_now_and_at_next_lock, NULL, NULL));
    await_arrivals(1);
    lg_future *submitter = submit(fx.pool, submit_to_first_pool, NULL);
    await_blocked_submit(fx.pool);
    assert_ok(lg_pool_resize(fx.pool, &(lg_pool_sizes){1, 2, LG_HAND_OFF, 0}));
    open_gate_for(1);
    await_arrivals(1);

    lg_future *waiter = submit(other, wait_for_argument, submitter);
    assert_ok(lg_pool_settle(other, PATIENCE));
    open_gate_for(1);

    assert_ok(value_of(waiter));
    assert_ok(value_of(submitter));
    assert_int_equal(event_count(LG_EVENT_DEADLOCK), 0);
}

static void stop_submitter(const lg_trace_event *event, void *context)
{
    (void)context;
    stops_at_next_lock = event->kind == LG_TRACE_SUBMIT;
}

static lg_result use_up_permits(void *permits)
{
    lg_permits_release(permits);
    lg_permits_destroy(permits);
    sem_post(&fx.arrivals);
    return lg_value(NULL);
}

static lg_result hand_to_last_user(void *permits)
{
    lg_task task = {.run = use_up_permits, .arg = permits, .hand_over = permits};
    lg_status status = lg_permits_acquire(permits, 0);
    return status_value(status == LG_OK ? lg_pool_submit(fx.pool, &task, NULL) : status);
}

/* AddressSanitizer is the judge. */
POOL_TEST(task_may_destroy_the_permits_that_it_was_handed_before_its_submit_returns)
{
    make_pool((lg_pool_options){.observer = {stop_submitter, NULL}});
    lg_permits *permits = NULL;
    assert_ok(lg_permits_create(&(lg_permits_options){.size = 1}, &permits));
    lg_future *submitter = submit(make_pool((lg_pool_options){0}), hand_to_last_user, permits);
    await_arrivals(2);
    open_gate_for(1);
    assert_ok(value_of(submitter));
}

static lg_result fail_and_stop_at_next_lock(void *arg)
{
    stop_now_and_at_next_lock(arg);
    return lg_error(1);
}

POOL_TEST(last_periodic_run_is_counted_before_its_future_ends)
{
    make_pool((lg_pool_options){0});
    lg_events_set_handler((lg_event_handler){NULL, NULL});
    lg_schedule when = {.repeat = LG_REPEAT_FIXED_DELAY, .period_ns = 1, .stop_on_failure = true};
    lg_future *periodic = schedule(fx.pool, fail_and_stop_at_next_lock, NULL, when);
    await_arrivals(1);
    /* Once it has been waited for, its end takes the lock. */
    assert_int_equal(lg_future_wait(periodic, 1), LG_TIMED_OUT);
    open_gate_for(1);
    await_arrivals(1);

    assert_int_equal(lg_future_status(periodic), LG_FAILED);
    assert_int_equal(stats_of(fx.pool).failed, 1);
    assert_int_equal(stats_of(fx.pool).active, 0);
}

static void stop_in_deadlock_report(const lg_event *event, void *context)
{
    (void)context;
    if (event->kind == LG_EVENT_DEADLOCK) {
        stop_at_gate();
    }
}

static lg_result wait_for_child(void *arg)
{
    return wait_for_argument(submit(fx.pool, do_nothing, arg));
}

POOL_TEST(frozen_pool_has_not_settled_until_it_has_been_reported)
{
    make_pool((lg_pool_options){.sizes.threads = 1, .on_deadlock = LG_ON_DEADLOCK_REPORT});
    lg_events_set_handler((lg_event_handler){stop_in_deadlock_report, NULL});
    assert_non_null(submit(fx.pool, wait_for_child, NULL));
    await_arrivals(1);
    assert_int_equal(lg_pool_settle(fx.pool, 0), LG_TIMED_OUT);
    open_gate_for(1);
    assert_ok(lg_pool_settle(fx.pool, PATIENCE));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(pool_whose_retiring_thread_makes_way_for_a_blocked_submit_is_not_stuck),
        pool_test(task_may_destroy_the_permits_that_it_was_handed_before_its_submit_returns),
        pool_test(last_periodic_run_is_counted_before_its_future_ends),
        pool_test(frozen_pool_has_not_settled_until_it_has_been_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
