/* The engine's limits, queue, lookups and stopping, and the practice site under it. */
#include "fixture.h"

#include <lifeguard/lifeguard.h>
#include <netdb.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static void assert_all_ok(struct fixture *f, size_t count)
{
    wait_until(result_count(f) == count);
    for (size_t i = 0; i < count; i++) {
        assert_answered(result_at(f, i), PROBE_OK, 200);
    }
}

static void status_decides_the_outcome(void **state)
{
    struct fixture *f = *state;
    assert_answered(probe(f, "/status/204"), PROBE_OK, 204);
    assert_answered(probe(f, "/status/399"), PROBE_OK, 399);
    assert_answered(probe(f, "/status/400"), PROBE_HTTP_ERROR, 400);
    assert_answered(probe(f, "/delay/1-2.5?query"), PROBE_OK, 200);
    assert_answered(probe(f, "/delay/2-1"), PROBE_HTTP_ERROR, 404);
}

static void speed_divides_the_sites_delays(void **state)
{
    struct fixture *f = *state;
    g_autoptr(PracticeSite) site =
        practice_site_create(&(struct practice_site_options){.speed = 1e6}, NULL);
    assert_answered(probe(f, "%s/delay/3600000", practice_site_origin(site)), PROBE_OK, 200);
}

static void stop_ends_thousands_of_held_and_queued_probes(void **state)
{
    struct fixture *f = *state;
    f->options.concurrency = f->options.per_host = 2000;
    size_t limit = (size_t)probe_engine_concurrency(fixture_engine(f));
    for (int i = 0; i < 2100; i++) {
        submit(f, "/delay/3600000");
    }
    wait_until(site_held(f) == limit);
    probe_engine_stop(f->engine);

    assert_int_equal(result_count(f), 2100);
    for (size_t i = 0; i < 2100; i++) {
        assert_failed(result_at(f, i), "stopped");
    }
    assert_failed(probe(f, "/"), "stopped");
    assert_int_equal(site_requests(f), limit);
}

static void site_that_stops_drops_what_it_holds(void **state)
{
    struct fixture *f = *state;
    submit(f, "/hold");
    wait_until(site_held(f) == 1);
    g_clear_pointer(&f->site, practice_site_destroy);
    wait_until(result_count(f) == 1);
    assert_failed(result_at(f, 0), "connection lost");
}

static void limits_hold_for_each_host_and_across_redirects(void **state)
{
    struct fixture *f = *state;
    f->options.concurrency = 12;
    f->options.per_host = 3;
    for (int i = 0; i < 100; i++) {
        submit(f, "http://h%d.localhost:%d/to?http://end.localhost:%d/delay/1", i % 20, f->port,
               f->port);
    }
    assert_all_ok(f, 100);
    assert_in_range(practice_site_counts(f->site, "end.localhost").peak, 1, 3);
    assert_in_range(practice_site_counts(f->site, NULL).peak, 1, 12);
}

static void slow_host_holds_up_no_other(void **state)
{
    struct fixture *f = *state;
    f->options.concurrency = f->options.per_host + 1;
    for (int i = 0; i < 200; i++) {
        submit(f, i < 100 ? "http://slow.localhost:%d/hold" : "http://quick.localhost:%d/",
               f->port);
    }
    assert_all_ok(f, 100);
}

static void raised_limits_start_waiting_probes(void **state)
{
    struct fixture *f = *state;
    f->options.concurrency = f->options.per_host = 1;
    for (int i = 0; i < 30; i++) {
        submit(f, "/hold");
    }
    probe_engine_set_limits(f->engine, 30, 30);
    wait_until(site_held(f) == 30);
    assert_int_equal(probe_engine_concurrency(f->engine), 30);
}

static void time_queued_is_not_the_sites(void **state)
{
    struct fixture *f = *state;
    f->options.per_host = 1;
    f->options.timeout_ns = 500 * NS_PER_MS;
    submit(f, "/hold");
    submit(f, "/hold");
    submit(f, "/");
    wait_until(result_count(f) == 3);

    assert_failed(result_at(f, 1), "response timeout");
    assert_answered(result_at(f, 2), PROBE_OK, 200);
    const struct probe_times *times = &result_at(f, 2)->times;
    assert_true(times->queued_ns > times->total_ns);
    assert_int_equal(times->total_ns,
                     times->dns_ns + times->connect_ns + times->tls_ns + times->response_ns);
}

static void queue_limit_gives_up_without_asking(void **state)
{
    struct fixture *f = *state;
    f->options.per_host = 1;
    f->options.queue_timeout_ns = 20 * NS_PER_MS;
    submit(f, "/hold");
    wait_until(site_held(f) == 1);
    assert_failed(probe(f, "/"), "queue timeout");
    assert_int_equal(site_requests(f), 1);
}

static void drain_ends_only_probes_that_have_not_begun(void **state)
{
    struct fixture *f = *state;
    f->options.per_host = 1;
    submit(f, "/hold");
    submit(f, "/");
    wait_until(site_held(f) == 1);
    probe_engine_drain(f->engine);
    assert_int_equal(result_count(f), 1);
    assert_string_equal(result_at(f, 0)->url->path, "/");
    assert_failed(result_at(f, 0), "stopped");
}

static void retries_are_bounded_and_only_for_what_may_pass(void **state)
{
    struct fixture *f = *state;
    f->options.retries = 1;
    set_failures(f, 3);
    assert_answered(probe(f, "/flaky"), PROBE_HTTP_ERROR, 503);
    assert_answered(probe(f, "/flaky"), PROBE_OK, 200);
    assert_int_equal(result_at(f, 1)->attempts, 2);
    assert_int_equal(probe(f, "/status/404")->attempts, 1);
    assert_int_equal(site_requests(f), 5);
}

static enum probe_admission admit_late(const ProbeUrl *url, const char *host, void *asks)
{
    (void)url;
    if (strcmp(host, "never.localhost") == 0) {
        return PROBE_ADMIT_NEVER;
    }
    return atomic_fetch_add((atomic_int *)asks, 1) < 2 ? PROBE_ADMIT_LATER : PROBE_ADMIT_NOW;
}

static void outside_limit_is_asked_before_each_request(void **state)
{
    struct fixture *f = *state;
    atomic_int asks = 0;
    f->options.admit = admit_late;
    f->options.admit_context = &asks;
    assert_answered(probe(f, "/"), PROBE_OK, 200);
    assert_int_equal(asks, 3);
    assert_failed(probe(f, "/to?http://never.localhost:%d/", f->port), "stopped");
    assert_int_equal(site_requests(f), 2);
}

static sem_t lookup_gate;
static atomic_int lookups_out;

static int resolve_for_test(const char *name, GString *addresses)
{
    lookups_out++;
    if (g_str_has_prefix(name, "hung")) {
        sem_wait(&lookup_gate);
    }
    g_string_append(addresses, "127.0.0.1");
    lookups_out--;
    return strcmp(name, "site.test") == 0 ? 0 : EAI_NONAME;
}

static void names_are_looked_up(void **state)
{
    struct fixture *f = *state;
    f->options.resolve = resolve_for_test;
    assert_answered(probe(f, "http://site.test:%d/", f->port), PROBE_OK, 200);
    assert_failed(probe(f, "http://other.test:%d/", f->port), "DNS");
    assert_failed(probe(f, "http://site.invalid:%d/", f->port), "DNS");
}

static void hung_lookups_time_out_are_bounded_and_outlive_the_engine(void **state)
{
    struct fixture *f = *state;
    const int bound = 1024;
    sem_init(&lookup_gate, 0, 0);
    f->options.resolve = resolve_for_test;
    f->options.connect_timeout_ns = 5 * NS_PER_MS;
    for (int i = 0; i < bound + 10; i++) {
        submit(f, "http://hung%d.test:%d/", i, f->port);
    }
    wait_until(result_count(f) >= (size_t)bound && lookups_out >= bound &&
               probe_engine_concurrency(f->engine) < f->options.concurrency);
    g_clear_pointer(&f->engine, probe_engine_destroy);

    /* Those that could not be looked up were kept waiting, and not blamed. */
    assert_int_equal(lookups_out, bound);
    for (int i = 0; i < bound + 10; i++) {
        assert_failed(result_at(f, (size_t)i), i < bound ? "DNS" : "stopped");
        sem_post(&lookup_gate);
    }
    wait_until(lookups_out == 0);
}

static void descriptors_that_run_out_slow_the_engine_and_fail_nothing(void **state)
{
    struct fixture *f = *state;
    fixture_engine(f);
    struct rlimit before;
    getrlimit(RLIMIT_NOFILE, &before);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){.rlim_cur = 3, .rlim_max = before.rlim_max});
    for (int i = 0; i < 20; i++) {
        submit(f, "/");
    }
    wait_until(probe_engine_concurrency(f->engine) == 1);
    setrlimit(RLIMIT_NOFILE, &before);
    assert_all_ok(f, 20);
}

struct fetch {
    ProbeEngine *engine;
    ProbeUrl *url;
};

static lg_result fetch_task(void *arg)
{
    const struct fetch *fetch = arg;
    g_autoptr(ProbeResult) result = NULL;
    lg_status status = probe_engine_fetch(fetch->engine, fetch->url, &result);
    return lg_error(status != LG_OK ? (int)status : result->status - 200);
}

static void fetch_waits_for_the_result_and_survives_a_cancel(void **state)
{
    struct fixture *f = *state;
    g_autoptr(ProbeUrl) held_url = fixture_url(f, "/hold");
    g_autoptr(ProbeUrl) quick_url = fixture_url(f, "/");
    struct fetch held = {fixture_engine(f), held_url};
    struct fetch quick = {f->engine, quick_url};
    lg_pool *pool = NULL;
    lg_future *futures[2];
    const lg_pool_options one_carrier = {.sizes.threads = 1, .on_wait = LG_ON_WAIT_SUSPEND};
    assert_int_equal(lg_pool_create(&one_carrier, &pool), LG_OK);
    assert_int_equal(lg_submit(pool, fetch_task, &held, &futures[0]), LG_OK);
    assert_int_equal(lg_submit(pool, fetch_task, &quick, &futures[1]), LG_OK);

    assert_int_equal(lg_future_wait(futures[1], LG_FOREVER), LG_OK);
    lg_future_cancel(futures[0]);
    assert_int_equal(lg_future_wait(futures[0], LG_FOREVER), LG_FAILED);
    assert_int_equal(lg_future_result(futures[0]).error, LG_CANCELLED);

    lg_future_release(futures[0]);
    lg_future_release(futures[1]);
    lg_pool_destroy(pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(status_decides_the_outcome),
        fixture_test(speed_divides_the_sites_delays),
        fixture_test(stop_ends_thousands_of_held_and_queued_probes),
        fixture_test(site_that_stops_drops_what_it_holds),
        fixture_test(limits_hold_for_each_host_and_across_redirects),
        fixture_test(slow_host_holds_up_no_other),
        fixture_test(raised_limits_start_waiting_probes),
        fixture_test(time_queued_is_not_the_sites),
        fixture_test(queue_limit_gives_up_without_asking),
        fixture_test(drain_ends_only_probes_that_have_not_begun),
        fixture_test(retries_are_bounded_and_only_for_what_may_pass),
        fixture_test(outside_limit_is_asked_before_each_request),
        fixture_test(names_are_looked_up),
        fixture_test(hung_lookups_time_out_are_bounded_and_outlive_the_engine),
        fixture_test(descriptors_that_run_out_slow_the_engine_and_fail_nothing),
        fixture_test(fetch_waits_for_the_result_and_survives_a_cancel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
