/* Limits that hold for the whole fleet, and the circuit breaker. */
#include "fixture.h"

#include <signal.h>

static void a_host_sees_no_more_than_the_limit_from_any_number_of_workers(void **state)
{
    struct fixture *f = *state;
    fleet_set(f, "--per-host 3");
    const int worker_counts[] = {1, 4, 10};
    for (size_t i = 0; i < G_N_ELEMENTS(worker_counts); i++) {
        while (count_workers(f) < worker_counts[i]) {
            long long before = count_workers(f);
            start_worker(f, "--concurrency 2 --per-host 50");
            await(count_workers(f) > before);
        }
        list_urls(f, "a", "/delay/5-15", 100);
        submit_urls(f, "b", "/delay/5-15", 100);
        await(count_results(f) == f->listed);
    }
    assert_int_equal(site_counts(f, "a").peak, 3);
    assert_int_equal(site_counts(f, "b").peak, 3);
    assert_int_equal(site_counts(f, NULL).requests, f->listed);
    assert_one_result_each(f, "OK");
}

static void redirects_count_against_the_host_that_they_lead_to(void **state)
{
    struct fixture *f = *state;
    list_urls(f, "hub", "/delay/5", 40);
    for (int i = 0; i < 30; i++) {
        g_autofree char *host = g_strdup_printf("spoke%d", i);
        list_urls(f, host, "/to/hub/delay/5", 2);
    }
    submit_list(f);
    work_off(f, 4, "--concurrency 8 --per-host 2");

    assert_int_equal(site_counts(f, "hub").peak, 2);
    assert_int_equal(site_counts(f, "hub").requests, 100);
    assert_one_result_each(f, "OK");
}

static void hosts_that_redirect_to_each_other_do_not_deadlock(void **state)
{
    struct fixture *f = *state;
    list_urls(f, "a", "/to/b/to/a/delay/1", 10);
    submit_urls(f, "b", "/to/a/to/b/delay/1", 10);
    work_off(f, 2, "--concurrency 1 --per-host 1");

    assert_int_equal(site_counts(f, "a").peak, 1);
    assert_int_equal(site_counts(f, "b").peak, 1);
    assert_one_result_each(f, "OK");
}

static void a_full_host_holds_up_no_job_behind_it(void **state)
{
    struct fixture *f = *state;
    list_urls(f, "stuck", "/never", 3000);
    submit_urls(f, "quick", "/status/200", 50);
    start_worker(f, "--concurrency 8");

    await(count_results(f) == 50);
    assert_int_equal(site_counts(f, "stuck").peak, 4);
    await(status_count(f, "working") == 4);
    assert_int_equal(status_count(f, "waiting"), 2996);
}

static void set_changes_the_room_of_running_workers(void **state)
{
    struct fixture *f = *state;
    submit_urls(f, "a", "/never", 40);
    start_worker(f, "--concurrency 2 --per-host 100");
    start_worker(f, "--concurrency 3 --per-host 100");
    await(site_counts(f, "a").held >= 5);
    assert_int_equal(status_count(f, "working"), 5);

    fleet_set(f, "--concurrency 7");
    await(site_counts(f, "a").held >= 14);
    assert_int_equal(status_count(f, "working"), 14);
}

static void a_higher_limit_for_each_host_takes_effect_at_once(void **state)
{
    struct fixture *f = *state;
    submit_urls(f, "a", "/never", 40);
    start_worker(f, "");
    await(site_counts(f, "a").held == 4);

    fleet_set(f, "--per-host 6");
    await(site_counts(f, "a").held >= 6);
    assert_int_equal(status_count(f, "working"), 6);
}

static void a_paused_workers_places_outlast_its_requests(void **state)
{
    struct fixture *f = *state;
    submit_urls(f, "a", "/gate", 4);
    GSubprocess *paused = start_worker(f, "--per-host 2 --lease 500ms");
    await(site_counts(f, "a").held == 2);
    g_subprocess_send_signal(paused, SIGSTOP);
    start_worker(f, "--per-host 2 --lease 500ms");
    await(redis_do(&f->redis, "ZCARD " KEY("expired")) == 1);

    submit_urls(f, "b", "/status/200", 1);
    await(count_results(f) == 1);
    assert_int_equal(status_count(f, "working"), 0);
    assert_int_equal(site_counts(f, "a").peak, 2);
}

static void a_dead_workers_places_expire(void **state)
{
    struct fixture *f = *state;
    submit_urls(f, "a", "/gate", 4);
    GSubprocess *victim = start_worker(f, "--per-host 2 --lease 500ms --timeout 2s");
    await(site_counts(f, "a").held == 2);
    child_kill(victim);
    f->is_gate_open = true;

    work_off(f, 1, "--per-host 2 --lease 500ms");
    assert_one_result_each(f, "OK");
}

static void a_failing_host_is_put_off_while_others_go_on(void **state)
{
    struct fixture *f = *state;
    fleet_set(f, "--per-host 1 --breaker-failures 3 --breaker-pause 1h");
    list_urls(f, "sick", "/status/503", 20);
    list_urls(f, "missing", "/status/404", 20);
    submit_urls(f, "well", "/status/200", 20);
    start_worker(f, "");
    await(count_results(f) == 43 && status_count(f, "put_off") == 17);

    submit_urls(f, "detour", "/to/sick/status/503", 1);
    await(status_count(f, "put_off") == 18);
    assert_int_equal(site_counts(f, "sick").requests, 3);
    g_autoptr(Outcome) status = fleet_run(f, "status", "");
    assert_contains(status->out, "Paused   sick.localhost\n");
}

static void a_slow_host_is_put_off(void **state)
{
    struct fixture *f = *state;
    fleet_set(f, "--per-host 1 --breaker-failures 2 --breaker-slow 10ms --breaker-pause 1h");
    submit_urls(f, "slow", "/delay/20", 10);
    start_worker(f, "");
    await(status_count(f, "put_off") == 8);
    assert_int_equal(count_results(f), 2);
}

/* One job goes on trial after each pause, so without the bound there would be 2,000 pauses. */
static void a_job_is_put_off_only_so_often(void **state)
{
    struct fixture *f = *state;
    fleet_set(f, "--breaker-failures 1 --breaker-pause 100ms --breaker-put-offs 2");
    submit_urls(f, "sick", "/status/503", 2000);
    start_worker(f, "");
    await(count_results(f) == f->listed);
    assert_one_result_each(f, "HTTP_ERROR");
}

static void one_job_tries_a_host_after_its_pause(void **state)
{
    struct fixture *f = *state;
    fleet_set(f, "--breaker-failures 1 --breaker-pause 1h");
    submit_urls(f, "a", "/status/503", 1);
    GSubprocess *worker = start_worker(f, "");
    await(status_count(f, "open_breakers") == 1);
    redis_do(&f->redis, "ZADD " KEY("open") " 0 a.localhost");

    submit_urls(f, "a", "/gate", 10);
    await(site_counts(f, "a").held > 0);
    assert_int_equal(status_count(f, "working"), 1);
    g_free(end_worker(worker, SIGINT));

    f->is_gate_open = true;
    work_off(f, 1, "");
    submit_urls(f, "a", "/never", 10);
    start_worker(f, "");
    await(site_counts(f, "a").held == 4);
}

static void a_job_that_one_worker_may_not_reach_goes_to_one_that_may(void **state)
{
    struct fixture *f = *state;
    start_worker(f, "--concurrency 1");
    await(count_workers(f) == 1);
    fleet_start(f, "work", "");
    await(count_workers(f) == 2);
    submit_urls(f, "a", "/delay/1", 100);
    await(count_results(f) == f->listed);
    assert_one_result_each(f, "OK");
}

static void a_job_passed_to_a_worker_that_leaves_still_ends(void **state)
{
    struct fixture *f = *state;
    GSubprocess *able = start_worker(f, "--concurrency 1");
    submit_urls(f, "a", "/never", 5);
    await(site_counts(f, "a").held == 1);
    fleet_start(f, "work", "");
    await(redis_do(&f->redis, "HLEN " KEY("refusals")) == 4);
    assert_int_equal(count_results(f), 0);
    g_free(end_worker(able, SIGINT));
    await(count_results(f) == f->listed);
    assert_one_result_each(f, "FAILED");
}

static void redirects_to_a_full_host_hold_up_no_other_job(void **state)
{
    struct fixture *f = *state;
    for (int i = 0; i < 20; i++) {
        g_autofree char *host = g_strdup_printf("spoke%d", i);
        list_urls(f, host, "/to/hub/gate", 10);
    }
    submit_urls(f, "quick", "/status/200", 50);
    GSubprocess *worker = start_worker(f, "--concurrency 32");
    await(count_results(f) == 50);
    g_free(end_worker(worker, SIGINT));
    assert_in_range(site_counts(f, "hub").peak, 1, 4);

    f->is_gate_open = true;
    work_off(f, 2, "");
    assert_one_result_each(f, "OK");
    assert_int_equal(redis_do(&f->redis, "KEYS " KEY("detour*")), 0);
}

static void a_host_that_asks_for_a_pause_gets_it_from_every_worker(void **state)
{
    struct fixture *f = *state;
    fleet_set(f, "--per-host 1 --breaker-put-offs 0");
    submit_urls(f, "busy", "/limited", 50);
    start_worker(f, "");
    start_worker(f, "");
    await(status_count(f, "put_off") == 49);
    assert_int_equal(site_counts(f, "busy").requests, 1);
}

int main(void)
{
    if (!test_has_program("redis-server")) {
        return TEST_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        fleet_test(a_host_sees_no_more_than_the_limit_from_any_number_of_workers),
        fleet_test(redirects_count_against_the_host_that_they_lead_to),
        fleet_test(hosts_that_redirect_to_each_other_do_not_deadlock),
        fleet_test(a_full_host_holds_up_no_job_behind_it),
        fleet_test(set_changes_the_room_of_running_workers),
        fleet_test(a_higher_limit_for_each_host_takes_effect_at_once),
        fleet_test(a_paused_workers_places_outlast_its_requests),
        fleet_test(a_dead_workers_places_expire),
        fleet_test(a_failing_host_is_put_off_while_others_go_on),
        fleet_test(a_slow_host_is_put_off),
        fleet_test(a_job_is_put_off_only_so_often),
        fleet_test(one_job_tries_a_host_after_its_pause),
        fleet_test(a_job_that_one_worker_may_not_reach_goes_to_one_that_may),
        fleet_test(a_job_passed_to_a_worker_that_leaves_still_ends),
        fleet_test(redirects_to_a_full_host_hold_up_no_other_job),
        fleet_test(a_host_that_asks_for_a_pause_gets_it_from_every_worker),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
