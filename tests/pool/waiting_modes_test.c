/* Threads that help while they wait, and virtual threads. */
#include "fixture.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define HELPING .sizes.threads = 1, .on_wait = LG_ON_WAIT_HELP
#define VIRTUAL .on_wait = LG_ON_WAIT_SUSPEND

static lg_result fan_out(void *arg)
{
    lg_future *children[3];
    children[2] = submit(fx.pool, log_argument, number(1));
    submit(fx.pool, log_argument, number(9));
    children[0] = schedule(fx.pool, log_argument, number(3), (lg_schedule){.delay_ns = 10});
    lg_clock_advance(fx.clock, 1);
    children[1] = submit(fx.pool, log_argument, number(2));
    return status_value(lg_future_wait_all(children, 3, (intptr_t)arg));
}

POOL_TEST(helper_runs_only_what_it_awaits_oldest_first_and_late_ones_too)
{
    make_pool((lg_pool_options){HELPING, .clock = fx.clock});
    lg_future *parent = submit(fx.pool, fan_out, number(LG_FOREVER));
    settle();
    assert_log(1, 2);
    lg_clock_advance(fx.clock, 10);
    assert_ok(value_of(parent));
    settle();
    assert_log(1, 2, 3, 9);
    assert_int_equal(stats_of(fx.pool).completed, 5);
    assert_int_equal(event_count(LG_EVENT_DEADLOCK) + event_count(LG_EVENT_HAZARD), 0);
}

POOL_TEST(timed_wait_does_not_help)
{
    make_pool((lg_pool_options){HELPING, .clock = fx.clock});
    submit(fx.pool, fan_out, number(1000));
    settle();
    assert_int_equal(fx.log_length, 0);
}

static lg_result fibonacci(void *arg)
{
    intptr_t n = (intptr_t)arg;
    lg_future *parts[2] = {NULL, NULL};
    if (n < 2) {
        return lg_value(arg);
    }
    lg_status status = lg_submit(fx.pool, fibonacci, number(n - 1), &parts[0]);
    status = status == LG_OK ? lg_submit(fx.pool, fibonacci, number(n - 2), &parts[1]) : status;
    status = status == LG_OK ? lg_future_wait_all(parts, 2, LG_FOREVER) : status;
    intptr_t sum = 0;
    for (int i = 0; i < 2 && status == LG_OK; i++) {
        sum += (intptr_t)lg_future_result(parts[i]).value;
    }
    lg_future_release(parts[0]);
    lg_future_release(parts[1]);
    return (lg_result){number(sum), status};
}

static void assert_recursion_finishes(lg_on_wait mode)
{
    make_pool((lg_pool_options){.sizes.threads = 3, .on_wait = mode});
    assert_int_equal(value_of(submit(fx.pool, fibonacci, number(13))), 233);
    assert_int_equal(event_count(LG_EVENT_DEADLOCK) + event_count(LG_EVENT_HAZARD), 0);
}

POOL_TEST(recursion_finishes_on_three_helping_threads)
{
    assert_recursion_finishes(LG_ON_WAIT_HELP);
}

POOL_TEST(recursion_finishes_on_three_carriers)
{
    assert_recursion_finishes(LG_ON_WAIT_SUSPEND);
}

static lg_result sleep_then_log(void *arg)
{
    intptr_t value = (intptr_t)arg;
    if (value < 0) {
        lg_thread_pin();
    }
    lg_sleep(value < 0 ? -value : value);
    if (value < 0) {
        lg_thread_unpin();
    }
    return log_argument(arg);
}

POOL_TEST(sleeping_virtual_thread_gives_up_its_carrier)
{
    make_pool((lg_pool_options){.sizes.threads = 1, VIRTUAL, .clock = fx.clock});
    submit(fx.pool, sleep_then_log, number(20));
    submit(fx.pool, sleep_then_log, number(10));
    settle();
    assert_int_equal(stats_of(fx.pool).suspended, 2);
    assert_int_equal(stats_of(fx.pool).active, 0);
    lg_clock_advance(fx.clock, 20);
    settle();
    assert_log(10, 20);
}

POOL_TEST(pinned_virtual_thread_keeps_it_and_a_woken_one_joins_the_tail)
{
    make_pool((lg_pool_options){.sizes.threads = 1, VIRTUAL, .clock = fx.clock});
    submit(fx.pool, sleep_then_log, number(5));
    submit(fx.pool, sleep_then_log, number(-20));
    submit(fx.pool, log_argument, number(1));
    settle();
    lg_clock_advance(fx.clock, 5);
    settle();
    assert_int_equal(stats_of(fx.pool).ready, 2);
    lg_clock_advance(fx.clock, 15);
    settle();
    assert_log(-20, 1, 5);
}

static atomic_int finished;

static lg_result use_a_permit(void *arg)
{
    lg_status status = lg_permits_acquire(fx.permits, LG_FOREVER);
    status = status == LG_OK ? lg_future_wait(arg, LG_FOREVER) : status;
    status = status == LG_OK ? lg_sleep(LG_MS(1)) : status;
    lg_permits_release(fx.permits);
    finished += status == LG_OK;
    return lg_value(NULL);
}

/* A sanitizer shadows every stack. A kernel before 6.13 needs a mapping for every guard. */
static int affordable_virtual_threads(void)
{
    const int guard_install = 102;
    void *page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    bool has_light_guards = madvise(page, 1, guard_install) == 0;
    munmap(page, 1);
    return test_is_sanitized() ? 1500 : has_light_guards ? 100000 : 20000;
}

POOL_TEST(a_hundred_thousand_virtual_threads_share_a_thousand_permits)
{
    make_pool((lg_pool_options){.sizes.threads = 2, VIRTUAL});
    make_permits("upstream", 1000);
    lg_future *go = make_promise();
    int count = affordable_virtual_threads();
    print_message("%d virtual threads\n", count);
    for (int i = 0; i < count; i++) {
        assert_ok(lg_submit(fx.pool, use_a_permit, go, NULL));
    }
    settle();
    assert_int_equal(stats_of(fx.pool).suspended, count);
    assert_ok(lg_promise_complete(go, lg_value(NULL)));
    assert_ok(lg_pool_shutdown(fx.pool, PATIENCE));
    assert_int_equal(finished, count);
    assert_int_equal(permits_stats_of(fx.permits).peak_in_use, 1000);
}

/* The kernel refuses to read a guard page, which finds it without a crash. */
static lg_result measure_stack(void *arg)
{
    int ends[2];
    if (pipe(ends) != 0) {
        return lg_error(1);
    }
    char *top = __builtin_frame_address(0);
    intptr_t depth = 0;
    while (depth < 2 * (intptr_t)arg && syscall(SYS_write, ends[1], top - depth, 1) == 1) {
        depth += 1024;
    }
    close(ends[0]);
    close(ends[1]);
    return lg_value(number(depth));
}

POOL_TEST(virtual_stack_ends_in_a_guard)
{
    const intptr_t bytes = (intptr_t)256 * 1024;
    make_pool((lg_pool_options){VIRTUAL, .stack_bytes = bytes});
    assert_in_range(value_of(submit(fx.pool, measure_stack, number(bytes))), bytes - 8192, bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(helper_runs_only_what_it_awaits_oldest_first_and_late_ones_too),
        pool_test(timed_wait_does_not_help),
        pool_test(recursion_finishes_on_three_helping_threads),
        pool_test(recursion_finishes_on_three_carriers),
        pool_test(sleeping_virtual_thread_gives_up_its_carrier),
        pool_test(pinned_virtual_thread_keeps_it_and_a_woken_one_joins_the_tail),
        pool_test(a_hundred_thousand_virtual_threads_share_a_thousand_permits),
        pool_test(virtual_stack_ends_in_a_guard),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
