/* Snapshots, histograms and the observer. */
#include "fixture.h"

#include <time.h>

static lg_result sleep_for_argument(void *duration_ns)
{
    return status_value(lg_sleep((intptr_t)duration_ns));
}

POOL_TEST(snapshot_shows_each_worker_and_what_it_waits_for)
{
    make_pool((lg_pool_options){.name = "web", .sizes.threads = 2, .clock = fx.clock});
    make_permits("db", 3);
    submit(fx.pool, wait_for_argument, make_promise());
    submit(fx.pool, do_nothing, NULL);
    settle();
    lg_clock_advance(fx.clock, 70);
    settle();

    lg_snapshot *snapshot = NULL;
    assert_ok(lg_snapshot_create(&snapshot));
    assert_int_equal(snapshot->pool_count, 1);
    assert_string_equal(snapshot->pools[0].stats.name, "web");
    const lg_worker_stats *workers = snapshot->pools[0].workers;
    assert_int_equal(workers[0].state, LG_WORKER_WAITING);
    assert_string_equal(workers[0].task.label, "wait_for_argument");
    assert_int_equal(workers[0].wait.need, LG_NEED_PROMISE);
    assert_int_equal(workers[0].wait_ns, 70);
    assert_int_equal(workers[0].task_ns, 70);
    assert_int_equal(workers[1].state, LG_WORKER_IDLE);
    assert_true(workers[1].tid > 0);
    assert_int_equal(snapshot->permits_count, 1);
    assert_int_equal(snapshot->permits[0].size, 3);
    lg_snapshot_destroy(snapshot);
}

static uint64_t count_at(const lg_histogram *histogram, int64_t time_ns)
{
    size_t bucket = 0;
    while (lg_histogram_bound_ns(bucket) <= time_ns) {
        bucket++;
    }
    return histogram->buckets[bucket];
}

POOL_TEST(queue_and_run_times_land_in_their_buckets)
{
    make_pool((lg_pool_options){.sizes.threads = 1, .clock = fx.clock});
    const int64_t times_ns[] = {999, 1000, 1500, 2999, LG_MS(3)};
    int64_t total_ns = 0;
    for (size_t i = 0; i < COUNT_OF(times_ns); i++) {
        submit(fx.pool, sleep_for_argument, number(times_ns[i]));
    }
    for (size_t i = 0; i < COUNT_OF(times_ns); i++) {
        settle();
        lg_pool_stats stats = stats_of(fx.pool);
        assert_int_equal(stats.oldest_queued_ns, stats.ready > 0 ? total_ns : 0);
        lg_clock_advance(fx.clock, times_ns[i]);
        total_ns += times_ns[i];
    }
    settle();
    lg_pool_stats stats = stats_of(fx.pool);
    for (size_t i = 0; i < COUNT_OF(times_ns); i++) {
        assert_int_equal(count_at(&stats.run_time, times_ns[i]), 1);
    }
    assert_int_equal(stats.run_time.sum_ns, total_ns);
    assert_int_equal(stats.queue_time.sum_ns, 4 * 999 + 3 * 1000 + 2 * 1500 + 2999);
}

POOL_TEST(sampling_still_counts_every_task)
{
    make_pool((lg_pool_options){.sizes.threads = 2});
    for (int i = 0; i < 50000; i++) {
        assert_ok(lg_submit(fx.pool, do_nothing, NULL, NULL));
    }
    settle();
    lg_pool_stats stats = stats_of(fx.pool);
    assert_int_equal(stats.completed, 50000);
    assert_int_equal(stats.run_time.count, 50000);
    assert_int_equal(stats.queue_time.count, 50000);
}

static lg_result flood(void *pool)
{
    while (!lg_task_is_cancelled()) {
        if (lg_submit(pool, fail_with_argument, number(1), NULL) != LG_OK) {
            sched_yield();
        }
    }
    return lg_value(NULL);
}

POOL_TEST(snapshot_of_a_busy_pool_is_never_impossible)
{
    make_pool((lg_pool_options){.sizes = {.threads = 2, .max_threads = 3, .queue = 4}});
    submit(make_pool((lg_pool_options){0}), flood, fx.pool);
    uint64_t completed = 0;
    for (int i = 0; i < 5000 || completed < 1000; i++) {
        lg_pool_stats stats = stats_of(fx.pool);
        assert_in_range(stats.active, stats.waiting, stats.threads);
        assert_true(stats.threads <= 3 && stats.ready <= 4);
        assert_true(stats.ready == 0 || stats.active == stats.threads);
        assert_true(stats.completed >= completed && stats.failed <= stats.completed);
        completed = stats.completed;
    }
}

static void log_trace(const lg_trace_event *event, void *context)
{
    (void)context;
    log_value(100 * (int64_t)event->number + 10 * (int64_t)event->kind + event->status);
}

POOL_TEST(observer_sees_each_step_of_each_task)
{
    make_pool((lg_pool_options){.sizes.threads = 1,
                                .on_wait = LG_ON_WAIT_SUSPEND,
                                .observer = {log_trace, NULL},
                                .clock = fx.clock});
    submit_task(fx.pool, (lg_task){wait_for_argument, make_promise(), .number = 1});
    settle();
    lg_future *never = NULL;
    assert_ok(lg_pool_schedule(fx.pool, &(lg_task){do_nothing, .number = 2},
                               &(lg_schedule){.delay_ns = 5}, &never));
    assert_ok(lg_future_cancel(track(never)));
    assert_ok(lg_promise_complete(fx.futures[0], lg_value(NULL)));
    settle();
    assert_log(100, 110, 120, 200, 240 + LG_CANCELLED, 130, 140);
}

#define SLOW_NS LG_MS(60)

static lg_result be_slow(void *arg)
{
    nanosleep(&(struct timespec){.tv_nsec = SLOW_NS}, NULL);
    return lg_value(arg);
}

/* Runs the fast tasks, the slow ones and as many fast again, and counts those recorded as slow. */
static uint64_t count_slow_among(int fast, int slow)
{
    hold_threads(make_pool((lg_pool_options){.sizes.threads = 1}), 1);
    for (int i = 0; i < 2 * fast + slow; i++) {
        assert_ok(
            lg_submit(fx.pool, i >= fast && i < fast + slow ? be_slow : do_nothing, NULL, NULL));
    }
    open_gate_for(1);
    settle();
    lg_pool_stats stats = stats_of(fx.pool);
    assert_int_equal(stats.run_time.count, 2 * fast + slow + 1);
    uint64_t count = 0;
    for (size_t i = 0; i < LG_HISTOGRAM_BUCKETS; i++) {
        count += lg_histogram_bound_ns(i) > SLOW_NS * 3 / 4 ? stats.run_time.buckets[i] : 0;
    }
    return count;
}

POOL_TEST(slow_tasks_in_a_row_among_fast_ones_are_each_recorded)
{
    assert_true(count_slow_among(100, 3) >= 3);
}

/* So many fast ones make the watch thread drive the ticker. */
POOL_TEST(slow_task_in_a_stream_of_fast_ones_is_recorded)
{
    assert_true(count_slow_among(30000, 1) >= 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(snapshot_shows_each_worker_and_what_it_waits_for),
        pool_test(queue_and_run_times_land_in_their_buckets),
        pool_test(sampling_still_counts_every_task),
        pool_test(snapshot_of_a_busy_pool_is_never_impossible),
        pool_test(observer_sees_each_step_of_each_task),
        pool_test(slow_tasks_in_a_row_among_fast_ones_are_each_recorded),
        pool_test(slow_task_in_a_stream_of_fast_ones_is_recorded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
