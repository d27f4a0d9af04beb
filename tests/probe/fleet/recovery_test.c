/* Each failure on its own: nothing is lost, and nothing has two results. */
#include "fixture.h"

#include "base/json_text.h"
#include "lossy_proxy.h"

#include <signal.h>

#define BRIEF_LEASE "--lease 500ms --per-host 100"

static GSubprocess *hold_at_gate(struct fixture *f, int count, const char *options)
{
    submit_urls(f, "a", "/gate", count);
    GSubprocess *worker = start_worker(f, options);
    await(site_counts(f, "a").held == (uint64_t)count);
    return worker;
}

static void a_dead_workers_jobs_are_claimed(void **state)
{
    struct fixture *f = *state;
    child_kill(hold_at_gate(f, 10, BRIEF_LEASE));
    f->is_gate_open = true;
    work_off(f, 1, BRIEF_LEASE);
    assert_one_result_each(f, "OK");
}

/* With Redis away the worker cannot hand in its results, and it is paused with them. */
static void a_late_result_is_dropped(void **state)
{
    struct fixture *f = *state;
    submit_urls(f, "a", "/delay/1000", 5);
    GSubprocess *late = start_worker(f, BRIEF_LEASE);
    await(site_counts(f, "a").held == 5);
    redis_server_kill(&f->redis);
    await(site_counts(f, "a").held == 0);
    g_subprocess_send_signal(late, SIGSTOP);
    redis_server_start(&f->redis);

    work_off(f, 1, BRIEF_LEASE);
    g_subprocess_send_signal(late, SIGCONT);
    await(count_workers(f) == 1);
    g_autofree char *log = end_worker(late, SIGTERM);
    assert_contains(log, "Results: 0, handed back: 0, dropped: 5.");
    assert_one_result_each(f, "OK");
}

static void a_pause_is_not_blamed_on_the_site(void **state)
{
    struct fixture *f = *state;
    GSubprocess *worker = hold_at_gate(f, 3, "--timeout 2s --lease 1m --until-empty");
    g_subprocess_send_signal(worker, SIGSTOP);
    /* A probe that starts later with the same limit shows when the worker's limit has passed. */
    g_autoptr(Outcome) later =
        lifeguard("probe --timeout 2s --json %s/never", practice_site_origin(f->site));
    assert_contains(later->out, "response timeout");
    f->is_gate_open = true;
    g_subprocess_send_signal(worker, SIGCONT);

    g_free(end_worker(worker, 0));
    assert_one_result_each(f, "OK");
}

static void a_job_that_keeps_killing_workers_is_given_up_and_its_neighbour_is_not(void **state)
{
    struct fixture *f = *state;
    list_urls(f, "poison", "/never", 1);
    submit_urls(f, "neighbour", "/gate", 1);
    for (uint64_t deaths = 0; deaths < 4; deaths++) {
        GSubprocess *victim = start_worker(f, BRIEF_LEASE);
        await(site_counts(f, "poison").requests > deaths);
        if (deaths == 2) {
            assert_int_equal(status_count(f, "working"), 1);
            f->is_gate_open = true;
        }
        child_kill(victim);
    }
    work_off(f, 1, BRIEF_LEASE);

    json_auto_t *dead = fetch_results(f, "--dead");
    assert_int_equal(json_array_size(dead), 1);
    assert_contains(json_get_text(json_array_get(dead, 0), "url"), "poison");
    assert_string_equal(json_get_text(json_array_get(dead, 0), "reason"), "4 workers died with it");
    g_autoptr(Outcome) results = fleet_run(f, "results", "");
    assert_contains(results->out, "1 OK");
    assert_contains(results->out, "given up: 1");
    assert_int_equal(results->status, 1);
}

static void sigterm_finishes_what_is_under_way_and_takes_no_more(void **state)
{
    struct fixture *f = *state;
    submit_urls(f, "a", "/delay/500", 40);
    GSubprocess *worker = start_worker(f, "--grace 2m");
    await(site_counts(f, "a").held == 4);
    g_autofree char *log = end_worker(worker, SIGTERM);

    assert_contains(log, "Stopping");
    assert_in_range(count_results(f), 4, 36);
    assert_int_equal(count_results(f), site_counts(f, "a").requests);
    assert_int_equal(count_workers(f), 0);
}

static void sigterm_hands_back_what_outlasts_the_grace_period(void **state)
{
    struct fixture *f = *state;
    GSubprocess *worker = hold_at_gate(f, 4, "--grace 50ms --lease 1h");
    g_autofree char *log = end_worker(worker, SIGTERM);
    assert_contains(log, "Results: 0, handed back: 4");
    assert_int_equal(status_count(f, "waiting"), 4);
    assert_int_equal(redis_do(&f->redis, "HLEN " KEY("deaths")), 0);

    f->is_gate_open = true;
    work_off(f, 1, "");
    assert_one_result_each(f, "OK");
}

#define COUNT_LIVE_LEASES                                                                          \
    "return redis.call('ZCOUNT', '" KEY("workers") "', redis.call('TIME')[1] .. '000', '+inf')"

/* Redis's clock cannot be moved on, so this moves back the times that it has stored. */
static void make_an_hour_pass(struct fixture *f)
{
    redis_do(&f->redis, "EVAL %s 2 " KEY("workers") " " KEY("meta"),
             "for _, worker in ipairs(redis.call('ZRANGE', KEYS[1], 0, -1)) do "
             "  redis.call('ZINCRBY', KEYS[1], -3600000, worker) "
             "end "
             "redis.call('HINCRBY', KEYS[2], 'heard_ms', -3600000) "
             "redis.call('HINCRBY', KEYS[2], 'settled_ms', -3600000)");
}

static void an_outage_longer_than_the_lease_costs_no_worker_its_jobs(void **state)
{
    struct fixture *f = *state;
    submit_urls(f, "a", "/never", 2);
    GSubprocess *first = start_worker(f, "--lease 1m --concurrency 1");
    GSubprocess *second = start_worker(f, "--lease 1m --concurrency 1");
    await(site_counts(f, "a").held == 2);
    redis_server_kill(&f->redis);
    g_subprocess_send_signal(first, SIGSTOP);
    g_subprocess_send_signal(second, SIGSTOP);
    redis_server_start(&f->redis);
    make_an_hour_pass(f);
    /* The first to come back finds that the other's lease has run out. */
    g_subprocess_send_signal(first, SIGCONT);
    await(redis_do(&f->redis, "EVAL %s 0", COUNT_LIVE_LEASES) == 1);
    assert_int_equal(count_workers(f), 2);
    g_subprocess_send_signal(second, SIGCONT);

    g_autofree char *first_log = end_worker(first, SIGINT);
    g_autofree char *second_log = end_worker(second, SIGINT);
    assert_contains(first_log, "Redis is back");
    assert_contains(first_log, "dropped: 0");
    assert_contains(second_log, "dropped: 0");
}

static void a_worker_outlives_a_redis_that_forgot_everything(void **state)
{
    struct fixture *f = *state;
    start_worker(f, "");
    await(count_workers(f) == 1);
    redis_do(&f->redis, "SCRIPT FLUSH");
    redis_do(&f->redis, "FLUSHALL");

    submit_urls(f, "a", "/status/200", 10);
    await(count_results(f) == 10);
    assert_one_result_each(f, "OK");
}

static void lost_replies_neither_lose_nor_repeat_anything(void **state)
{
    struct fixture *f = *state;
    static struct lossy_proxy proxy;
    lossy_proxy_start(&proxy, f->redis.port);
    g_autofree char *via = g_strdup_printf("--redis 127.0.0.1:%d", proxy.port);
    g_autofree char *padded = g_strdup_printf("/status/200?%0300d", 0);
    list_urls(f, "a", padded, 200);
    list_urls(f, "b", "/to/a/status/200", 20);

    g_autofree char *from_input = g_strconcat(via, " -", NULL);
    g_autoptr(Outcome) sent = lifeguard_finish(fleet_start(f, "submit", from_input), f->list->str);
    assert_contains(sent->out, "Submitted 220 URLs. The backlog is 220.");
    assert_true(atomic_exchange(&proxy.lost_replies, 0) > 0);

    g_autofree char *options = g_strconcat(via, " --per-host 30", NULL);
    work_off(f, 1, options);
    assert_true(atomic_exchange(&proxy.lost_replies, 0) > 0);
    assert_int_equal(site_counts(f, "a").requests, 220);
    assert_one_result_each(f, "OK");

    g_autofree char *trimming = g_strconcat(via, " " TRIM_ALL, NULL);
    json_auto_t *results = fetch_results(f, trimming);
    assert_true(proxy.lost_replies > 0);
    assert_int_equal(json_array_size(results), 220);
    assert_int_equal(count_results(f), 0);
    lossy_proxy_stop(&proxy);
}

int main(void)
{
    if (!test_has_program("redis-server")) {
        return TEST_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        fleet_test(a_dead_workers_jobs_are_claimed),
        fleet_test(a_late_result_is_dropped),
        fleet_test(a_pause_is_not_blamed_on_the_site),
        fleet_test(a_job_that_keeps_killing_workers_is_given_up_and_its_neighbour_is_not),
        fleet_test(sigterm_finishes_what_is_under_way_and_takes_no_more),
        fleet_test(sigterm_hands_back_what_outlasts_the_grace_period),
        fleet_test(an_outage_longer_than_the_lease_costs_no_worker_its_jobs),
        fleet_test(a_worker_outlives_a_redis_that_forgot_everything),
        fleet_test(lost_replies_neither_lose_nor_repeat_anything),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
