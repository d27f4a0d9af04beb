/* Tasks that a thread keeps for itself, and each way in which they reach other threads. */
#include "fixture.h"

#include <fenv.h>

#define ONE_HELPER .sizes.threads = 1, .on_wait = LG_ON_WAIT_HELP

/* Tasks are kept only once a pool has all its threads. */
static void make_full_pool(lg_pool_options options)
{
    hold_threads(make_pool(options), options.sizes.threads);
    open_gate_for(options.sizes.threads);
    settle();
}

/* The first child after a thread was idle goes to the queue. This spends that turn. */
static void start_keeping(void)
{
    lg_group group;
    lg_group_begin(&group, fx.pool);
    lg_group_spawn(&group, do_nothing, NULL);
    if (lg_group_join(&group, NULL) != LG_OK) {
        log_value(-1);
    }
}

/* Leaves its child with its own thread, and stops at the gate. */
static lg_result submit_then_stop(void *child)
{
    start_keeping();
    *(lg_future **)child = submit(fx.pool, log_argument, number(1));
    stop_at_gate();
    return lg_value(NULL);
}

static lg_future *keep_a_child(void)
{
    static lg_future *child;
    submit(fx.pool, submit_then_stop, (void *)&child);
    await_arrivals(1);
    return child;
}

POOL_TEST(kept_task_goes_to_a_sleeping_thread)
{
    make_full_pool((lg_pool_options){.sizes.threads = 2, .on_wait = LG_ON_WAIT_HELP});
    assert_int_equal(value_of(keep_a_child()), 1);
}

POOL_TEST(kept_task_goes_to_a_thread_that_is_added)
{
    make_pool((lg_pool_options){ONE_HELPER});
    lg_future *child = keep_a_child();
    assert_ok(lg_pool_resize(fx.pool, &(lg_pool_sizes){.threads = 2}));
    assert_int_equal(value_of(child), 1);
}

/* It keeps the queue from ever being empty when its thread looks. */
static lg_result resubmit_until_ended(void *future)
{
    bool is_pending = lg_future_status(future) == LG_PENDING;
    return status_value(is_pending ? lg_submit(fx.pool, resubmit_until_ended, future, NULL)
                                   : LG_OK);
}

POOL_TEST(kept_task_of_a_blocked_thread_is_not_starved_by_a_busy_queue)
{
    make_pool((lg_pool_options){.sizes.threads = 2, .on_wait = LG_ON_WAIT_HELP});
    lg_future *end = make_promise();
    submit(fx.pool, resubmit_until_ended, end);
    assert_int_equal(value_of(keep_a_child()), 1);
    assert_ok(lg_promise_complete(end, lg_value(NULL)));
}

POOL_TEST(kept_task_runs_after_its_parent_ends)
{
    make_pool((lg_pool_options){ONE_HELPER});
    lg_future *child = keep_a_child();
    open_gate_for(1);
    assert_int_equal(value_of(child), 1);
}

POOL_TEST(kept_task_shows_in_a_snapshot)
{
    make_pool((lg_pool_options){ONE_HELPER});
    keep_a_child();
    assert_int_equal(stats_of(fx.pool).ready, 1);
}

POOL_TEST(kept_task_can_be_cancelled)
{
    make_pool((lg_pool_options){ONE_HELPER});
    assert_ok(lg_future_cancel(keep_a_child()));
    open_gate_for(1);
    settle();
    assert_int_equal(fx.log_length, 0);
    assert_int_equal(stats_of(fx.pool).cancelled, 1);
}

POOL_TEST(kept_task_is_ended_by_a_stop)
{
    make_pool((lg_pool_options){ONE_HELPER});
    lg_future *child = keep_a_child();
    assert_int_equal(lg_pool_shutdown_now(fx.pool, NULL, NULL), 1);
    assert_int_equal(lg_future_status(child), LG_CANCELLED);
}

static lg_result wait_for_any_child(void *arg)
{
    start_keeping();
    lg_future *child = submit(fx.pool, do_nothing, arg);
    size_t index = 0;
    return status_value(lg_future_wait_any(&child, 1, LG_FOREVER, &index));
}

POOL_TEST(kept_task_that_starves_is_rescued)
{
    make_pool((lg_pool_options){ONE_HELPER, .on_deadlock = LG_ON_DEADLOCK_RESCUE});
    assert_ok(value_of(submit(fx.pool, wait_for_any_child, NULL)));
    assert_int_equal(stats_of(fx.pool).peak_threads, 2);
}

static lg_result wait_in_another_order(void *arg)
{
    lg_future *children[3];
    start_keeping();
    for (int i = 0; i < 3; i++) {
        children[(i + 1) % 3] = submit(fx.pool, log_argument, number(i));
    }
    submit(fx.pool, log_argument, number(9));
    log_value(lg_future_wait(children[2], LG_FOREVER));
    log_value(lg_future_wait(children[0], LG_FOREVER));
    return lg_value(arg);
}

POOL_TEST(helper_takes_back_only_what_it_awaits)
{
    make_pool((lg_pool_options){ONE_HELPER});
    value_of(submit(fx.pool, wait_in_another_order, NULL));
    settle();
    assert_log(1, LG_OK, 2, LG_OK, 0, 9);
}

struct call {
    lg_task_fn run;
    void *arg;
};

/* Its value is the join's status. */
static lg_result join_one_child(void *arg)
{
    const struct call *call = arg;
    lg_group group;
    lg_group_begin(&group, fx.pool);
    lg_group_spawn(&group, call->run, call->arg);
    return status_value(lg_group_join(&group, NULL));
}

static lg_result take_permit(void *arg)
{
    lg_status status = lg_permits_acquire(fx.permits, LG_FOREVER);
    log_value(status);
    lg_permits_release(fx.permits);
    return lg_value(arg);
}

static lg_result join_under_permit(void *arg)
{
    start_keeping();
    lg_status status = lg_permits_acquire(fx.permits, LG_FOREVER);
    join_one_child(arg);
    lg_permits_release(fx.permits);
    return status_value(status);
}

POOL_TEST(kept_child_that_needs_its_joiners_permit_is_a_deadlock)
{
    make_pool((lg_pool_options){.sizes.threads = 1});
    make_permits("lock", 1);
    assert_ok(value_of(submit(fx.pool, join_under_permit, (&(struct call){take_permit, NULL}))));
    assert_log(LG_DEADLOCK);
}

POOL_TEST(with_a_permit_to_spare_it_is_a_hazard)
{
    make_pool((lg_pool_options){.sizes.threads = 1});
    make_permits("connections", 2);
    assert_ok(value_of(submit(fx.pool, join_under_permit, (&(struct call){take_permit, NULL}))));
    assert_log(LG_OK);
    assert_int_equal(event_count(LG_EVENT_HAZARD), 1);
}

static lg_result arrive_and_sleep(void *arg)
{
    sem_post(&fx.arrivals);
    log_value(lg_sleep(10 * PATIENCE));
    return lg_value(arg);
}

static lg_result fail_after_gate(void *arg)
{
    stop_at_gate();
    return fail_with_argument(arg);
}

static lg_result join_a_failure_and_a_sleeper(void *sleeper)
{
    lg_group group;
    lg_group_begin(&group, fx.pool);
    lg_group_spawn(&group, fail_after_gate, number(7));
    lg_group_spawn(&group, join_one_child, sleeper);
    return status_value(lg_group_join(&group, NULL));
}

POOL_TEST(failure_elsewhere_wakes_a_grandchild_on_the_joiners_stack)
{
    make_full_pool((lg_pool_options){.sizes.threads = 2});
    struct call sleeper = {arrive_and_sleep, NULL};
    lg_future *parent = submit(fx.pool, join_a_failure_and_a_sleeper, &sleeper);
    await_arrivals(2);
    open_gate_for(1);
    assert_int_equal(value_of(parent), LG_FAILED);
    assert_log(LG_CANCELLED);
}

static sem_t child_has_started;

/* It holds its thread until the gate opens, so only its own joiner can run the grandchild. */
static lg_result spawn_then_stop(void *arg)
{
    sem_post(&child_has_started);
    while (stats_of(fx.pool).waiting == 0) {
        sched_yield();
    }
    lg_group group;
    lg_group_begin(&group, fx.pool);
    lg_group_spawn(&group, arrive_and_sleep, arg);
    stop_at_gate();
    log_value(lg_group_join(&group, NULL));
    return lg_value(NULL);
}

static lg_result join_a_started_child(void *arg)
{
    lg_group group;
    lg_group_begin(&group, fx.pool);
    lg_group_spawn(&group, spawn_then_stop, arg);
    sem_wait(&child_has_started);
    return status_value(lg_group_join(&group, NULL));
}

POOL_TEST(parked_joiner_runs_a_grandchild_and_passes_on_its_cancel)
{
    sem_init(&child_has_started, 0, 0);
    make_full_pool((lg_pool_options){.sizes.threads = 2});
    lg_future *parent = submit(fx.pool, join_a_started_child, NULL);
    await_arrivals(2);
    lg_future_cancel(parent);
    open_gate_for(1);
    assert_int_equal(value_of(parent), LG_CANCELLED);
    assert_log(LG_CANCELLED, LG_CANCELLED);
}

#define WIDE 1000

static lg_result count_one(void *count)
{
    ++*(int *)count;
    return lg_value(NULL);
}

static lg_result spawn_into_two_groups(void *counts)
{
    lg_group groups[2];
    lg_group_begin(&groups[0], fx.pool);
    lg_group_begin(&groups[1], fx.pool);
    for (int i = 0; i < 2 * WIDE; i++) {
        lg_group_spawn(&groups[i % 2], count_one, (int *)counts + i % 2);
    }
    for (int i = 0; i < 2; i++) {
        log_value(lg_group_join(&groups[i], NULL));
        log_value(((int *)counts)[0] + ((int *)counts)[1]);
    }
    return lg_value(NULL);
}

POOL_TEST(join_runs_only_its_own_children_however_many)
{
    int counts[2] = {0, 0};
    value_of(
        submit(make_pool((lg_pool_options){.sizes.threads = 1}), spawn_into_two_groups, counts));
    assert_log(LG_OK, WIDE, LG_OK, (int64_t)2 * WIDE);
    assert_int_equal(stats_of(fx.pool).completed, 2 * WIDE + 1);
}

static lg_result round_and_wait(void *promise)
{
    fesetround(FE_UPWARD);
    lg_status status = lg_future_wait(promise, LG_FOREVER);
    log_value(fegetround());
    fesetround(FE_TONEAREST);
    return status_value(status);
}

static lg_result round_again_and_complete(void *promise)
{
    fesetround(FE_TONEAREST);
    return status_value(lg_promise_complete(promise, lg_value(NULL)));
}

POOL_TEST(virtual_thread_keeps_its_rounding_mode)
{
    make_pool((lg_pool_options){.sizes.threads = 1, .on_wait = LG_ON_WAIT_SUSPEND});
    lg_future *promise = make_promise();
    lg_future *waiter = submit(fx.pool, round_and_wait, promise);
    submit(fx.pool, round_again_and_complete, promise);
    assert_ok(value_of(waiter));
    assert_log(FE_UPWARD);
}

static lg_result complete_then_stop(void *promise)
{
    lg_promise_complete(promise, lg_value(NULL));
    stop_at_gate();
    return lg_value(NULL);
}

POOL_TEST(woken_virtual_thread_does_not_wait_for_its_wakers_carrier)
{
    make_full_pool((lg_pool_options){.sizes.threads = 2, .on_wait = LG_ON_WAIT_SUSPEND});
    lg_future *promise = make_promise();
    lg_future *waiter = submit(fx.pool, wait_for_argument, promise);
    settle();
    submit(fx.pool, complete_then_stop, promise);
    assert_ok(value_of(waiter));
}

POOL_TEST(continuations_of_one_task_run_side_by_side)
{
    make_full_pool((lg_pool_options){.sizes.threads = 3});
    lg_future *first = submit(fx.pool, log_then_stop_at_gate, NULL);
    await_arrivals(1);
    for (int i = 0; i < 3; i++) {
        assert_ok(lg_future_then(first, fx.pool, &(lg_task){.run = log_then_stop_at_gate}, NULL));
    }
    open_gate_for(1);
    await_arrivals(3);
    assert_int_equal(stats_of(fx.pool).active, 3);
}

#define LINKS 3000

/* Enough that their memory passes from the worker back to this thread, and is used again. */
POOL_TEST(long_chains_run_each_link_once)
{
    int count = 0;
    make_pool((lg_pool_options){.sizes.threads = 2});
    for (int chain = 1; chain <= 3; chain++) {
        lg_future *head = make_promise();
        lg_future *last = lg_future_retain(head);
        for (int i = 0; i < LINKS; i++) {
            lg_future *before = last;
            assert_ok(lg_future_then(before, fx.pool, &(lg_task){.run = count_one, .arg = &count},
                                     &last));
            lg_future_release(before);
        }
        assert_ok(lg_promise_complete(head, lg_value(NULL)));
        value_of(track(last));
        assert_int_equal(count, chain * LINKS);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(kept_task_goes_to_a_sleeping_thread),
        pool_test(kept_task_goes_to_a_thread_that_is_added),
        pool_test(kept_task_of_a_blocked_thread_is_not_starved_by_a_busy_queue),
        pool_test(kept_task_runs_after_its_parent_ends),
        pool_test(kept_task_shows_in_a_snapshot),
        pool_test(kept_task_can_be_cancelled),
        pool_test(kept_task_is_ended_by_a_stop),
        pool_test(kept_task_that_starves_is_rescued),
        pool_test(helper_takes_back_only_what_it_awaits),
        pool_test(kept_child_that_needs_its_joiners_permit_is_a_deadlock),
        pool_test(with_a_permit_to_spare_it_is_a_hazard),
        pool_test(failure_elsewhere_wakes_a_grandchild_on_the_joiners_stack),
        pool_test(parked_joiner_runs_a_grandchild_and_passes_on_its_cancel),
        pool_test(join_runs_only_its_own_children_however_many),
        pool_test(virtual_thread_keeps_its_rounding_mode),
        pool_test(woken_virtual_thread_does_not_wait_for_its_wakers_carrier),
        pool_test(continuations_of_one_task_run_side_by_side),
        pool_test(long_chains_run_each_link_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
