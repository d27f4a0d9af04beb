/* /metrics, /livez, /readyz and /pools. */
#include "fixture.h"

#include <math.h>
#include <time.h>

static lg_result nothing(void *arg)
{
    return lg_value(arg);
}

static void assert_metric(const Page *page, const char *name, double value)
{
    g_autofree char *series = g_strconcat(name, "{name=\"web\"}", NULL);
    double found = metric_value(page->body, series);
    if (found != value) {
        fail_msg("%s is %g, not %g", series, found, value);
    }
}

static void metrics_tell_the_state_of_a_pool(void **state)
{
    struct fixture *f = *state;
    lg_pool *pool = add_pool(f, "web", (lg_pool_sizes){2, 4, 10, 0});
    start_monitor(f, (lg_monitor_options){0});
    hold(f, pool, 1);
    pass(f, LG_SECONDS(2));
    open_gate(f);
    hold(f, pool, 2 + 3);
    const lg_task task = {.run = nothing};
    const lg_schedule later = {.delay_ns = LG_SECONDS(100)};
    assert_int_equal(lg_pool_schedule(pool, &task, &later, NULL), LG_OK);
    pass(f, LG_MS(1500));

    g_autoptr(Page) page = client_get(f->url, "/metrics");
    assert_metric(page, "executor_active_threads", 2);
    assert_metric(page, "executor_pool_size_threads", 2);
    assert_metric(page, "executor_pool_core_threads", 2);
    assert_metric(page, "executor_pool_max_threads", 4);
    assert_metric(page, "executor_queued_tasks", 4);
    assert_metric(page, "executor_queue_remaining_tasks", 7);
    assert_metric(page, "executor_completed_tasks_total", 1);
    assert_metric(page, "executor_seconds_count", 1);
    assert_metric(page, "executor_seconds_sum", 2);
    assert_metric(page, "lifeguard_waiting_threads", 2);
    assert_metric(page, "lifeguard_ready_tasks", 3);
    assert_metric(page, "lifeguard_delayed_tasks", 1);
    assert_metric(page, "lifeguard_oldest_queued_seconds", 1.5);
    assert_metric(page, "lifeguard_deadlocked", 0);
    assert_contains(page->body, "lifeguard_run_seconds_bucket{name=\"web\",le=\"+Inf\"} 1\n");
}

static double median_run_time(const struct fixture *f)
{
    g_autoptr(Page) page = client_get(f->url, "/metrics");
    return metric_value(page->body, "executor_seconds{name=\"web\",quantile=\"0.5\"}");
}

static void percentiles_forget_old_tasks(void **state)
{
    struct fixture *f = *state;
    lg_pool *pool = add_pool(f, "web", (lg_pool_sizes){.threads = 1});
    start_monitor(f, (lg_monitor_options){0});
    hold(f, pool, 1);
    pass(f, LG_SECONDS(2));
    open_gate(f);
    assert_true(fabs(median_run_time(f) - 2) < 0.5);
    pass(f, LG_SECONDS(30));
    assert_true(fabs(median_run_time(f) - 2) < 0.5);
    pass(f, LG_SECONDS(30));
    assert_true(isnan(median_run_time(f)));
}

static void run_task_for(struct fixture *f, lg_pool *pool, int64_t duration_ns)
{
    hold(f, pool, 1);
    lg_clock_advance(f->clock, duration_ns);
    open_gate(f);
}

static void assert_within_7_percent(double seconds, int64_t wanted_ns)
{
    if (!(fabs(seconds * 1e9 / (double)wanted_ns - 1) < 0.07)) {
        fail_msg("%g s stands for %g s", seconds, (double)wanted_ns / 1e9);
    }
}

static void a_time_of_any_size_is_given_within_7_percent(void **state)
{
    struct fixture *f = *state;
    lg_pool *pool = add_pool(f, "web", (lg_pool_sizes){.threads = 1});
    start_monitor(f, (lg_monitor_options){0});
    for (int64_t duration_ns = 1000; duration_ns < LG_SECONDS(2100);
         duration_ns += duration_ns / 3) {
        run_task_for(f, pool, duration_ns);
        assert_within_7_percent(median_run_time(f), duration_ns);
        pass(f, LG_SECONDS(30));
        pass(f, LG_SECONDS(30));
    }
}

static void quantiles_are_those_of_the_times_and_outlive_the_threads(void **state)
{
    struct fixture *f = *state;
    lg_pool *pool = add_pool(f, "web", (lg_pool_sizes){.threads = 1});
    start_monitor(f, (lg_monitor_options){0});
    for (int ms = 1; ms <= 100; ms++) {
        run_task_for(f, pool, LG_MS(ms));
    }
    assert_int_equal(lg_pool_shutdown(pool, LG_FOREVER), LG_OK);
    assert_within_7_percent(median_run_time(f), LG_MS(50));
    g_autoptr(Page) page = client_get(f->url, "/metrics");
    assert_within_7_percent(
        metric_value(page->body, "executor_seconds{name=\"web\",quantile=\"0.95\"}"), LG_MS(95));
    double longest = metric_value(page->body, "executor_seconds_max{name=\"web\"}");
    assert_true(longest >= 0.1 && longest <= 0.1125);
}

static lg_result compute_for_50_ms(void *arg)
{
    struct timespec used = {0};
    while (used.tv_nsec < LG_MS(50) && used.tv_sec == 0) {
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    }
    return lg_value(arg);
}

static void processor_time_goes_to_its_pool_and_outlives_the_thread(void **state)
{
    struct fixture *f = *state;
    lg_pool *busy = add_pool(f, "busy", (lg_pool_sizes){.threads = 1});
    hold(f, add_pool(f, "calm", (lg_pool_sizes){.threads = 1}), 1);
    start_monitor(f, (lg_monitor_options){0});
    assert_int_equal(lg_submit(busy, compute_for_50_ms, NULL, NULL), LG_OK);
    settle(busy);
    pass(f, 0);
    assert_int_equal(lg_pool_shutdown(busy, LG_FOREVER), LG_OK);

    g_autoptr(Page) page = client_get(f->url, "/metrics");
    double used = metric_value(page->body, "lifeguard_cpu_seconds_total{name=\"busy\"}");
    assert_true(used >= 0.05);
    assert_true(metric_value(page->body, "lifeguard_cpu_seconds_total{name=\"calm\"}") < used);
}

static void add_metrics(lg_metrics *metrics, void *context)
{
    (void)context;
    lg_metrics_family(metrics, "orders_total", LG_METRIC_COUNTER, "Orders.");
    lg_metrics_sample(metrics, NULL, 7);
}

static void labels_go_on_everything_and_like_names_stay_apart(void **state)
{
    struct fixture *f = *state;
    add_pool(f, "web", (lg_pool_sizes){.threads = 1});
    add_pool(f, "web", (lg_pool_sizes){.threads = 2});
    lg_permits *permits = NULL;
    assert_int_equal(lg_permits_create(&(lg_permits_options){"db", 3, 0}, &permits), LG_OK);
    assert_int_equal(lg_permits_acquire(permits, 0), LG_OK);
    start_monitor(f, (lg_monitor_options){.labels = (const char *[]){"pod=a", NULL},
                                          .add_metrics = add_metrics});
    g_autoptr(Page) page = client_get(f->url, "/metrics");
    lg_permits_release(permits);
    lg_permits_destroy(permits);

    assert_contains(page->body, "executor_pool_core_threads{name=\"web\",pod=\"a\"} 1\n");
    assert_contains(page->body, "executor_pool_core_threads{name=\"web#2\",pod=\"a\"} 2\n");
    assert_contains(page->body, "lifeguard_permits_in_use{name=\"db\",pod=\"a\"} 1\n");
    assert_contains(page->body, "orders_total{pod=\"a\"} 7\n");
    assert_true(metric_value(page->body, "process_resident_memory_bytes{pod=\"a\"}") > 0);
}

static void livez_fails_only_while_the_deadlock_lasts(void **state)
{
    struct fixture *f = *state;
    lg_pool *pool = add_pool(f, "web", (lg_pool_sizes){.threads = 2});
    add_pool(f, "other", (lg_pool_sizes){0});
    start_monitor(f, (lg_monitor_options){0});
    assert_int_equal(client_status(f->url, "/livez"), 200);

    freeze(f, pool);
    g_autoptr(Page) live = client_get(f->url, "/livez");
    assert_int_equal(live->status, 503);
    assert_contains(live->body, "handle #1");
    assert_int_equal(client_status(f->url, "/readyz"), 503);
    g_autoptr(Page) metrics = client_get(f->url, "/metrics");
    assert_metric(metrics, "lifeguard_deadlocked", 1);
    assert_metric(metrics, "lifeguard_deadlocks_total", 1);
    assert_contains(metrics->body, "lifeguard_deadlocked{name=\"other\"} 0\n");

    assert_int_equal(lg_pool_resize(pool, &(lg_pool_sizes){.threads = 3}), LG_OK);
    settle(pool);
    assert_int_equal(client_status(f->url, "/livez"), 200);
    assert_int_equal(client_status(f->url, "/readyz"), 200);
}

/* A report has room for the names of only some. */
static void every_frozen_pool_is_marked_and_no_namesake(void **state)
{
    struct fixture *f = *state;
    for (int i = 0; i <= LG_DEADLOCK_WAITS; i++) {
        g_autofree char *name = g_strdup_printf("web%d", i);
        freeze(f, add_pool(f, name, (lg_pool_sizes){.threads = 1}));
    }
    add_pool(f, "web0", (lg_pool_sizes){.threads = 1});
    start_monitor(f, (lg_monitor_options){0});
    g_autoptr(Page) metrics = client_get(f->url, "/metrics");
    for (int i = 0; i <= LG_DEADLOCK_WAITS; i++) {
        g_autofree char *series = g_strdup_printf("lifeguard_deadlocked{name=\"web%d\"} 1\n", i);
        assert_contains(metrics->body, series);
    }
    assert_contains(metrics->body, "lifeguard_deadlocked{name=\"web0#2\"} 0\n");
}

static void readyz_fails_when_saturated_or_draining(void **state)
{
    struct fixture *f = *state;
    lg_pool *bounded = add_pool(f, "bounded", (lg_pool_sizes){1, 2, 5, 0});
    lg_pool *direct = add_pool(f, "direct", (lg_pool_sizes){1, 1, LG_HAND_OFF, 0});
    lg_pool *endless = add_pool(f, "endless", (lg_pool_sizes){.threads = 1});
    start_monitor(f, (lg_monitor_options){0});

    hold(f, bounded, 1 + 5);
    hold(f, endless, 1 + 100);
    assert_int_equal(client_status(f->url, "/readyz"), 200);
    hold(f, bounded, 1);
    assert_true(client_page_has(f->url, "/readyz", "saturated: pool 'bounded' has 5 of"));
    hold(f, direct, 1);
    assert_true(client_page_has(f->url, "/readyz", "saturated: pool 'direct'"));
    pass(f, LG_SECONDS(5));
    assert_true(client_page_has(f->url, "/readyz", "saturated: pool 'endless'"));
    assert_int_equal(client_status(f->url, "/readyz"), 503);

    open_gate(f);
    assert_int_equal(client_status(f->url, "/readyz"), 200);
    lg_monitor_set_draining(f->monitor, true);
    assert_int_equal(client_status(f->url, "/readyz"), 503);
    assert_int_equal(client_status(f->url, "/livez"), 200);
}

static void pools_page_says_who_waits_for_what(void **state)
{
    struct fixture *f = *state;
    freeze(f, add_pool(f, "web", (lg_pool_sizes){.threads = 1}));
    start_monitor(f, (lg_monitor_options){0});
    g_autoptr(Page) page = client_get(f->url, "/pools");
    json_auto_t *document = json_loads(page->body, 0, NULL);

    const char *file = NULL;
    const char *need = NULL;
    const char *target = NULL;
    const char *stuck = NULL;
    int queued = 0;
    int unpacked = json_unpack(
        document, "{s:{s:{s:i, s:[{s:{s:s}, s:{s:s, s:{s:s}}}]}}, s:{s:[{s:{s:s}}]}}", "pools",
        "web", "queued", &queued, "workers", "task", "file", &file, "wait", "need", &need, "target",
        "label", &target, "deadlock", "waits", "task", "label", &stuck);
    assert_int_equal(unpacked, 0);
    assert_int_equal(queued, 1);
    assert_contains(file, "fixture.c");
    assert_string_equal(need, "queued_task");
    assert_string_equal(target, "fetch");
    assert_string_equal(stuck, "handle");
}

static void wrong_options_are_explained(void **state)
{
    struct fixture *f = *state;
    start_monitor(f, (lg_monitor_options){0});
    const struct {
        lg_monitor_options options;
        lg_status status;
        const char *text;
    } cases[] = {
        {{.limits.queue_percent = 101}, LG_INVALID, "queue_percent"},
        {{.limits.task_ns = -1}, LG_INVALID, "negative"},
        {{.interval_ns = -1}, LG_INVALID, "negative"},
        {{.tunings = &(lg_tuning){"web", 4, 2}, .tuning_count = 1}, LG_INVALID, "from 4 to 2"},
        {{.sizes_file = f->folder}, LG_INVALID, "regular file"},
        {{.address = strrchr(f->url, ':')}, LG_FAILED, "already in use"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        lg_monitor *monitor = NULL;
        lg_monitor_error error;
        assert_int_equal(lg_monitor_create(&cases[i].options, &monitor, &error), cases[i].status);
        assert_null(monitor);
        assert_contains(error.text, cases[i].text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(metrics_tell_the_state_of_a_pool),
        fixture_test(percentiles_forget_old_tasks),
        fixture_test(a_time_of_any_size_is_given_within_7_percent),
        fixture_test(quantiles_are_those_of_the_times_and_outlive_the_threads),
        fixture_test(processor_time_goes_to_its_pool_and_outlives_the_thread),
        fixture_test(labels_go_on_everything_and_like_names_stay_apart),
        fixture_test(livez_fails_only_while_the_deadlock_lasts),
        fixture_test(every_frozen_pool_is_marked_and_no_namesake),
        fixture_test(readyz_fails_when_saturated_or_draining),
        fixture_test(pools_page_says_who_waits_for_what),
        fixture_test(wrong_options_are_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
