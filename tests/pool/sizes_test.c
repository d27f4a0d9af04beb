/* Threads: when they start, how the pool grows and shrinks, and resizing. */
#include "fixture.h"

#include <signal.h>

POOL_TEST(each_submit_starts_a_thread_until_core_even_if_one_is_idle)
{
    make_pool((lg_pool_options){.sizes.threads = 3});
    assert_int_equal(stats_of(fx.pool).threads, 0);
    for (int i = 1; i <= 4; i++) {
        value_of(submit(fx.pool, do_nothing, NULL));
        assert_int_equal(stats_of(fx.pool).threads, i < 3 ? i : 3);
    }
}

POOL_TEST(pool_grows_only_once_its_queue_is_full)
{
    make_pool((lg_pool_options){.sizes = {.threads = 2, .max_threads = 4, .queue = 2}});
    for (int i = 1; i <= 6; i++) {
        assert_non_null(submit(fx.pool, log_then_stop_at_gate, number(i)));
        await_arrivals(i == 3 || i == 4 ? 0 : 1);
    }
    assert_int_equal(lg_submit(fx.pool, do_nothing, NULL, NULL), LG_REJECTED);
    for (int i = 0; i < 2; i++) {
        open_gate_for(1);
        await_arrivals(1);
    }
    assert_log(1, 2, 5, 6, 3, 4);
}

POOL_TEST(tasks_with_and_without_futures_start_in_order)
{
    make_pool((lg_pool_options){.sizes.threads = 1});
    hold_threads(fx.pool, 1);
    for (int i = 0; i < 9; i++) {
        if (i % 4 < 2) {
            assert_ok(lg_submit(fx.pool, log_argument, number(i), NULL));
        } else {
            submit(fx.pool, log_argument, number(i));
        }
    }
    open_gate_for(1);
    settle();
    assert_log(0, 1, 2, 3, 4, 5, 6, 7, 8);
}

static void grow_to_three_and_idle(bool core_threads_retire)
{
    make_pool((lg_pool_options){
        .sizes =
            {.threads = 1, .max_threads = 3, .queue = LG_HAND_OFF, .keep_alive_ns = LG_MS(100)},
        .core_threads_retire = core_threads_retire,
        .clock = fx.clock,
    });
    hold_threads(fx.pool, 3);
    open_gate_for(3);
    settle();
    lg_clock_advance(fx.clock, LG_MS(99));
    settle();
    assert_int_equal(stats_of(fx.pool).threads, 3);
    lg_clock_advance(fx.clock, LG_MS(1));
    settle();
}

POOL_TEST(keep_alive_shrinks_the_pool_to_core)
{
    grow_to_three_and_idle(false);
    assert_int_equal(stats_of(fx.pool).threads, 1);
    assert_int_equal(stats_of(fx.pool).completed, 3);
}

POOL_TEST(keep_alive_empties_a_pool_whose_core_threads_retire)
{
    grow_to_three_and_idle(true);
    assert_int_equal(stats_of(fx.pool).threads, 0);
    assert_int_equal(value_of(submit(fx.pool, do_nothing, number(7))), 7);
}

POOL_TEST(last_thread_stays_for_a_delayed_task)
{
    make_pool(
        (lg_pool_options){.sizes.threads = 1, .core_threads_retire = true, .clock = fx.clock});
    lg_future *late =
        schedule(fx.pool, do_nothing, number(1), (lg_schedule){.delay_ns = LG_SECONDS(600)});
    for (int i = 0; i < 6; i++) {
        settle();
        lg_clock_advance(fx.clock, LG_SECONDS(100));
    }
    assert_int_equal(value_of(late), 1);
}

POOL_TEST(raising_core_starts_a_thread_for_each_queued_task)
{
    make_pool((lg_pool_options){.sizes.threads = 1});
    hold_threads(fx.pool, 1);
    submit(fx.pool, log_then_stop_at_gate, NULL);
    submit(fx.pool, log_then_stop_at_gate, NULL);
    assert_ok(lg_pool_resize(fx.pool, &(lg_pool_sizes){.threads = 8}));
    await_arrivals(2);
    assert_int_equal(stats_of(fx.pool).threads, 3);
    assert_int_equal(stats_of(fx.pool).sizes.max_threads, 8);
}

POOL_TEST(lowering_core_takes_effect_under_a_backlog)
{
    make_pool((lg_pool_options){.sizes = {.threads = 3, .max_threads = 9}});
    hold_threads(fx.pool, 3);
    for (int i = 0; i < 5; i++) {
        submit(fx.pool, log_then_stop_at_gate, NULL);
    }
    assert_ok(lg_pool_resize(fx.pool, &(lg_pool_sizes){.threads = 1, .max_threads = 9}));
    open_gate_for(3);
    await_arrivals(1);
    assert_int_equal(stats_of(fx.pool).threads, 1);
    assert_int_equal(stats_of(fx.pool).ready, 4);
}

POOL_TEST(resizing_sets_the_queue_bound_too)
{
    make_pool((lg_pool_options){.sizes.threads = 1});
    hold_threads(fx.pool, 1);
    submit(fx.pool, do_nothing, NULL);
    submit(fx.pool, do_nothing, NULL);
    assert_ok(lg_pool_resize(fx.pool, &(lg_pool_sizes){.threads = 1, .queue = 1}));
    assert_int_equal(lg_submit(fx.pool, do_nothing, NULL, NULL), LG_REJECTED);
    assert_int_equal(stats_of(fx.pool).ready, 2);
    assert_ok(lg_pool_resize(fx.pool, &(lg_pool_sizes){.threads = 1, .queue = 3}));
    assert_ok(lg_submit(fx.pool, do_nothing, NULL, NULL));
}

POOL_TEST(bad_options_are_refused_with_a_reason)
{
    const lg_pool_options bad[] = {
        {.sizes = {.threads = 2, .max_threads = 1}},
        {.sizes.threads = -1},
        {.sizes.queue = LG_HAND_OFF, .when_full = LG_WHEN_FULL_DISCARD_OLDEST},
        {.sizes.queue = 5, .on_wait = LG_ON_WAIT_SUSPEND},
        {.stack_bytes = 100},
    };
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        lg_pool *pool = NULL;
        assert_int_equal(lg_pool_create(&bad[i], &pool), LG_INVALID);
        assert_null(pool);
        assert_non_null(lg_pool_options_fault(&bad[i]));
    }
    make_pool((lg_pool_options){0});
    assert_int_equal(stats_of(fx.pool).sizes.threads, lg_cpu_count());
    assert_int_equal(lg_pool_resize(fx.pool, &bad[0].sizes), LG_INVALID);
    assert_int_equal(lg_pool_resize_by_id(0, &(lg_pool_sizes){0}), LG_SHUT_DOWN);
}

POOL_TEST(default_size_follows_the_affinity_mask)
{
    cpu_set_t before;
    cpu_set_t one;
    assert_int_equal(sched_getaffinity(0, sizeof before, &before), 0);
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    int32_t count = lg_cpu_count();
    sched_setaffinity(0, sizeof before, &before);
    assert_int_equal(count, 1);
}

static lg_result inspect_thread(void *name)
{
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    pthread_getname_np(pthread_self(), name, 16);
    return lg_value(number(sigismember(&blocked, SIGINT) && !sigismember(&blocked, SIGTERM)));
}

POOL_TEST(workers_are_named_and_block_the_signals_that_the_creator_did)
{
    sigset_t interrupt;
    sigset_t usual;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    char name[16];
    for (lg_on_wait mode = LG_ON_WAIT_BLOCK; mode <= LG_ON_WAIT_SUSPEND; mode++) {
        pthread_sigmask(SIG_SETMASK, &interrupt, &usual);
        lg_pool *pool =
            make_pool((lg_pool_options){.name = "a-very-long-pool-name", .on_wait = mode});
        pthread_sigmask(SIG_SETMASK, &usual, NULL);
        assert_true(value_of(submit(pool, inspect_thread, name)));
        assert_string_equal(name, "a-very-long-p-1");
    }
}

POOL_TEST(moving_the_clock_wakes_no_thread_that_would_stay)
{
    lg_pool_sizes sizes = {.threads = 8, .keep_alive_ns = 1000};
    lg_pool *fixed = make_pool((lg_pool_options){.sizes = sizes, .clock = fx.clock});
    sizes.keep_alive_ns = LG_SECONDS(1);
    lg_pool *retiring = make_pool(
        (lg_pool_options){.sizes = sizes, .clock = fx.clock, .core_threads_retire = true});
    hold_threads(fixed, 8);
    hold_threads(retiring, 8);
    open_gate_for(16);
    settle();
    for (int tick = 0; tick < 100; tick++) {
        lg_clock_advance(fx.clock, 1000);
        assert_ok(lg_pool_settle(fixed, 0));
        assert_ok(lg_pool_settle(retiring, 0));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(each_submit_starts_a_thread_until_core_even_if_one_is_idle),
        pool_test(pool_grows_only_once_its_queue_is_full),
        pool_test(tasks_with_and_without_futures_start_in_order),
        pool_test(keep_alive_shrinks_the_pool_to_core),
        pool_test(keep_alive_empties_a_pool_whose_core_threads_retire),
        pool_test(last_thread_stays_for_a_delayed_task),
        pool_test(raising_core_starts_a_thread_for_each_queued_task),
        pool_test(lowering_core_takes_effect_under_a_backlog),
        pool_test(resizing_sets_the_queue_bound_too),
        pool_test(bad_options_are_refused_with_a_reason),
        pool_test(default_size_follows_the_affinity_mask),
        pool_test(workers_are_named_and_block_the_signals_that_the_creator_did),
        pool_test(moving_the_clock_wakes_no_thread_that_would_stay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
