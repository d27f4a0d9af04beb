/* Task groups and the parallel for. */
#include "fixture.h"

#include <errno.h>

struct fib {
    int n;
    int value;
};

/* Each level uses another pool, so they wait on each other in a ring. */
static lg_result fib(void *arg)
{
    struct fib *self = arg;
    self->value = self->n;
    if (self->n < 2) {
        return lg_value(NULL);
    }
    struct fib parts[] = {{self->n - 1, 0}, {self->n - 2, 0}};
    lg_group group;
    lg_group_begin(&group, fx.pools[(size_t)self->n % fx.pool_count]);
    lg_group_spawn(&group, fib, &parts[0]);
    lg_group_spawn(&group, fib, &parts[1]);
    lg_status status = lg_group_join(&group, NULL);
    self->value = parts[0].value + parts[1].value;
    return lg_error((int)status);
}

POOL_TEST(nested_groups_end_on_every_kind_of_pool_with_no_warning)
{
    const lg_pool_options kinds[] = {
        {.sizes.threads = 1},
        {.sizes = {.threads = 2, .queue = 1}, .when_full = LG_WHEN_FULL_BLOCK},
        {.sizes.threads = 2, .on_wait = LG_ON_WAIT_HELP},
        {.sizes.threads = 2, .on_wait = LG_ON_WAIT_SUSPEND},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        make_pool(kinds[i]);
        struct fib top = {14, 0};
        assert_ok(fib(&top).error);
        assert_int_equal(top.value, 377);
    }
    assert_no_report();
    assert_int_equal(event_count(LG_EVENT_HAZARD), 0);
}

static lg_result sleep_until_cancelled(void *arg)
{
    (void)arg;
    sem_post(&fx.arrivals);
    log_value(lg_sleep(10 * PATIENCE));
    return lg_error(1);
}

POOL_TEST(first_failure_cancels_the_rest)
{
    lg_group group;
    lg_group_begin(&group, make_pool((lg_pool_options){.sizes.threads = 2}));
    lg_group_spawn(&group, sleep_until_cancelled, NULL);
    await_arrivals(1);
    lg_group_spawn(&group, fail_with_argument, number(7));
    lg_result failure;
    assert_int_equal(lg_group_join(&group, &failure), LG_FAILED);
    assert_int_equal(failure.error, 7);
    assert_log(LG_CANCELLED);

    lg_group_cancel(&group);
    lg_group_spawn(&group, log_argument, NULL);
    assert_int_equal(lg_group_join(&group, &failure), LG_CANCELLED);
    assert_int_equal(failure.error, ECANCELED);
    assert_log(LG_CANCELLED);
}

static lg_result join_two_sleepers(void *arg)
{
    lg_group group;
    lg_group_begin(&group, fx.pool);
    lg_group_spawn(&group, sleep_until_cancelled, arg);
    lg_group_spawn(&group, sleep_until_cancelled, arg);
    return lg_value(number(lg_group_join(&group, NULL) != LG_OK));
}

POOL_TEST(cancelling_the_parent_reaches_children_here_and_on_other_threads)
{
    lg_future *parent =
        submit(make_pool((lg_pool_options){.sizes.threads = 2}), join_two_sleepers, NULL);
    await_arrivals(2);
    lg_future_cancel(parent);
    assert_true(value_of(parent));
    assert_log(LG_CANCELLED, LG_CANCELLED);
}

static lg_result count_visits(size_t begin, size_t end, void *visits)
{
    for (size_t i = begin; i < end; i++) {
        ((int *)visits)[i]++;
    }
    return lg_value(NULL);
}

POOL_TEST(parallel_for_covers_the_range_once)
{
    make_pool((lg_pool_options){.sizes.threads = 3});
    int visits[1001] = {0};
    assert_ok(lg_parallel_for(fx.pool, 0, 0, count_visits, visits, NULL));
    assert_ok(lg_parallel_for(fx.pool, 1000, 0, count_visits, visits, NULL));
    assert_ok(lg_parallel_for(fx.pool, 1000, 7, count_visits, visits, NULL));
    assert_ok(lg_pool_shutdown(fx.pool, PATIENCE));
    assert_int_equal(lg_parallel_for(fx.pool, 1000, 0, count_visits, visits, NULL), LG_SHUT_DOWN);
    for (size_t i = 0; i < COUNT_OF(visits); i++) {
        assert_int_equal(visits[i], i < 1000 ? 2 : 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(nested_groups_end_on_every_kind_of_pool_with_no_warning),
        pool_test(first_failure_cancels_the_rest),
        pool_test(cancelling_the_parent_reaches_children_here_and_on_other_threads),
        pool_test(parallel_for_covers_the_range_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
