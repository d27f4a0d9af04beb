/* What the C and C++ runtimes keep for each thread must follow a virtual thread. */
#include "errno_user.h"
#include "exceptions.h"
#include "fixture.h"

static sem_t has_moved;

static lg_result take_over_carrier(void *arg)
{
    errno = EPERM;
    open_gate_for(1);
    lg_promise_complete(arg, lg_value(NULL));
    sem_wait(&has_moved);
    return lg_value(NULL);
}

/* The other carrier is behind the gate, until a task that stays on this one frees it. */
static void change_carrier(void)
{
    uint32_t before = lg_thread_number(NULL);
    lg_future *promise = make_promise();
    submit(fx.pool, take_over_carrier, promise);
    wait_for_argument(promise);
    sem_post(&has_moved);
    log_value(lg_thread_number(NULL) != before);
}

static intptr_t value_beside_a_held_carrier(lg_task_fn run)
{
    sem_init(&has_moved, 0, 0);
    hold_threads(make_pool((lg_pool_options){.sizes.threads = 2, .on_wait = LG_ON_WAIT_SUSPEND}),
                 1);
    intptr_t value = value_of(submit(fx.pool, run, NULL));
    assert_log(true);
    return value;
}

static lg_result keep_errno(void *arg)
{
    (void)arg;
    errno = EDOM;
    change_carrier();
    return lg_value(number(errno));
}

POOL_TEST(errno_keeps_its_value_on_another_carrier)
{
    assert_int_equal(value_beside_a_held_carrier(keep_errno), EDOM);
}

static lg_result parse_twice(void *arg)
{
    (void)arg;
    return lg_value(number(sees_overflow_around(change_carrier)));
}

POOL_TEST(errno_is_right_in_a_file_without_the_headers)
{
    assert_true(value_beside_a_held_carrier(parse_twice));
}

POOL_TEST(each_task_rethrows_its_own_exception)
{
    make_pool((lg_pool_options){.sizes.threads = 1, .on_wait = LG_ON_WAIT_SUSPEND});
    lg_future *promises[] = {make_promise(), make_promise()};
    lg_future *first = submit(fx.pool, rethrow_after_waiting, promises[0]);
    lg_future *second = submit(fx.pool, rethrow_after_waiting, promises[1]);
    settle();
    assert_ok(lg_promise_complete(promises[0], lg_value(NULL)));
    assert_ptr_equal(value_of(first), promises[0]);
    assert_ok(lg_promise_complete(promises[1], lg_value(NULL)));
    assert_ptr_equal(value_of(second), promises[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(errno_keeps_its_value_on_another_carrier),
        pool_test(errno_is_right_in_a_file_without_the_headers),
        pool_test(each_task_rethrows_its_own_exception),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
