/* What is stored in Redis: its format, entries from elsewhere, trimming, and a full server. */
#include "../stored.h"
#include "fixture.h"

#include "base/json_text.h"

static void add_result(struct fixture *f, const char *id, const char *version)
{
    redis_do(&f->redis, "HSET " KEY("meta") " format 1");
    redis_do(&f->redis,
             "XADD " KEY("results") " %s v %s job 1-0 url http://a.invalid/ result OK status 200",
             id, version);
}

/* These entries are format 1 as users have it stored. They must open in every release. */
static void format_1_is_read(void **state)
{
    struct fixture *f = *state;
    redis_do(&f->redis, "HSET " KEY("meta") " format 1");
    redis_do(&f->redis,
             "XADD " KEY("results") " 1800000000000-0 v 1 job 1799999999000-7 worker w:1:0a "
                                    "url https://a.invalid/ final_url https://b.invalid/x "
                                    "result HTTP_ERROR cause %s detail %s status 429 redirects 1 "
                                    "attempts 2 retry_after_s 9 certificate_expiry 1900000000 "
                                    "total_us 10000 queued_us 5 dns_us 1000 connect_us 2000 "
                                    "tls_us 3000 response_us 4000 added_later x",
             "rate limited", "retry after 9 s");
    g_autoptr(Outcome) outcome = fleet_run(f, "results", "--csv");
    assert_contains(outcome->out,
                    "\n1800000000000-0,1799999999000-7,w:1:0a,2027-01-15T08:00:00Z,"
                    "https://a.invalid/,HTTP_ERROR,429,rate limited,retry after 9 s,10.000,0.005,"
                    "1.000,2.000,3.000,4.000,https://b.invalid/x,1,2,9,2030-03-17T17:46:40Z\n");

    redis_do(&f->redis, "XADD " KEY("jobs") " * v 1 url %s/status/200?0 host 127.0.0.1",
             practice_site_origin(f->site));
    work_off(f, 1, "");
    assert_int_equal(site_counts(f, NULL).requests, 1);
}

static void every_cause_of_format_1_is_read(void **state)
{
    struct fixture *f = *state;
    const char *causes[] = {
        "DNS",           "refused",          "unreachable",     "connect timeout",
        "TLS",           "response timeout", "connection lost", "not HTTP",
        "redirect loop", "bad redirect",     "blocked",         "local limit"};
    redis_do(&f->redis, "HSET " KEY("meta") " format 1");
    for (size_t i = 0; i < G_N_ELEMENTS(causes); i++) {
        redis_do(&f->redis,
                 "XADD " KEY("results") " * v 1 job 1-0 url a.invalid result FAILED cause %s",
                 causes[i]);
    }
    json_auto_t *results = fetch_results(f, "");
    for (size_t i = 0; i < G_N_ELEMENTS(causes); i++) {
        assert_string_equal(json_get_text(json_array_get(results, i), "cause"), causes[i]);
    }
}

static void a_newer_fleet_is_refused_and_left_alone(void **state)
{
    struct fixture *f = *state;
    redis_do(&f->redis, "HSET " KEY("meta") " format 2");
    const char *commands[][2] = {{"submit", "a.invalid"},
                                 {"work", ""},
                                 {"results", TRIM_ALL},
                                 {"status", ""},
                                 {"set", "--per-host 1"}};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autoptr(Outcome) outcome = fleet_run(f, commands[i][0], commands[i][1]);
        assert_contains(outcome->err, "newer format; upgrade lifeguard");
        assert_int_equal(outcome->status, 2);
    }
    assert_int_equal(redis_do(&f->redis, "DBSIZE"), 1);
}

static void unreadable_jobs_become_dead_letters_and_stop_nothing(void **state)
{
    struct fixture *f = *state;
    redis_do(&f->redis, "XADD " KEY("jobs") " * v 2 url http://ann:s3cret@a.invalid/ host a");
    redis_do(&f->redis, "XADD " KEY("jobs") " * v 1 url ftp://ann:s3cret@a.invalid/ host a");
    redis_do(&f->redis, "XADD " KEY("jobs") " * v 1 url %s host a", "http://\xff\x1b[2J/");
    redis_do(&f->redis, "XADD " KEY("jobs") " * hello world");
    submit_urls(f, "a", "/status/200", 1);
    work_off(f, 1, "");
    assert_int_equal(count_results(f), 1);

    const char *styles[] = {"--dead", "--dead --json", "--dead --csv"};
    for (size_t i = 0; i < G_N_ELEMENTS(styles); i++) {
        g_autoptr(Outcome) dead = fleet_run(f, "results", styles[i]);
        assert_contains(i == 0 ? dead->out : dead->err, "Dead letters: 4.");
        assert_contains(dead->out, "unknown format");
        assert_contains(dead->out, "unreadable");
        assert_lacks(dead->out, "s3cret");
        assert_lacks(dead->out, "\x1b");
    }
}

static void a_job_that_names_the_wrong_host_obeys_the_right_ones_limit(void **state)
{
    struct fixture *f = *state;
    for (f->listed = 0; f->listed < 20; f->listed++) {
        redis_do(&f->redis, "XADD " KEY("jobs") " * v 1 url %s/delay/5?%d host other%d",
                 practice_site_origin(f->site), f->listed, f->listed);
    }
    work_off(f, 2, "--per-host 1");
    assert_int_equal(site_counts(f, NULL).peak, 1);
    assert_one_result_each(f, "OK");
}

static void finished_work_leaves_only_its_results(void **state)
{
    struct fixture *f = *state;
    list_urls(f, "a", "/status/200", 50);
    submit_urls(f, "b", "/to/a/status/200", 50);
    work_off(f, 2, "");
    assert_int_equal(redis_do(&f->redis, "XLEN " KEY("jobs")), 0);
    assert_int_equal(redis_do(&f->redis, "KEYS " KEY("submitter:*")), 1);
    /* That record, which expires, and meta, jobs and results. */
    assert_int_equal(redis_do(&f->redis, "DBSIZE"), 4);
}

static void trim_deletes_only_what_was_printed(void **state)
{
    struct fixture *f = *state;
    add_result(f, "1-0", "1");
    add_result(f, "2-0", "1");
    add_result(f, "3-0", "2");
    redis_do(&f->redis, "XADD " KEY("results") " 4-0 v 1 job 1-0 url a.invalid result OK status x");
    add_result(f, "5-0", "1");

    g_autoptr(Outcome) outcome = fleet_run(f, "results", "--json --after 1-0 " TRIM_ALL);
    assert_contains(outcome->out, "\"id\":\"5-0\"");
    assert_contains(outcome->err, "skipped entry 3-0");
    assert_contains(outcome->err, "skipped entry 4-0");
    assert_int_equal(outcome->status, 2);
    assert_int_equal(count_results(f), 3);
    assert_int_equal(redis_do(&f->redis, "XRANGE " KEY("results") " 1-0 1-0"), 1);
}

static void a_full_redis_refuses_new_jobs_and_lets_the_old_ones_end(void **state)
{
    struct fixture *f = *state;
    submit_urls(f, "a", "/status/200", 10);
    redis_do(&f->redis, "CONFIG SET maxmemory 1");
    g_autoptr(Outcome) refused = fleet_run(f, "submit", "a.invalid");
    assert_string_equal(refused->out, "Submitted 0 URLs.\n");
    assert_contains(refused->err, "is full");
    assert_int_equal(refused->status, 2);

    work_off(f, 1, "");
    assert_one_result_each(f, "OK");
    json_decref(fetch_results(f, TRIM_ALL));
    assert_int_equal(count_results(f), 0);
}

static void a_redis_that_could_lose_jobs_is_pointed_out(void **state)
{
    struct fixture *f = *state;
    redis_do(&f->redis, "CONFIG SET appendonly no");
    g_autoptr(Outcome) warned = fleet_run(f, "submit", "a.invalid");
    assert_contains(warned->err, "appendonly off");
    assert_int_equal(warned->status, 0);

    redis_do(&f->redis, "CONFIG SET maxmemory 1gb maxmemory-policy allkeys-lru");
    g_autoptr(Outcome) refused = fleet_run(f, "submit", "a.invalid");
    assert_contains(refused->err, "may evict jobs");
    assert_int_equal(refused->status, 2);
}

static void no_evicting_policy_and_no_skipped_check_goes_unsaid(void **state)
{
    struct fixture *f = *state;
    redis_do(&f->redis, "CONFIG SET maxmemory 1gb maxmemory-policy volatile-lru");
    redis_do(&f->redis, "ACL SETUSER default resetkeys ~lifeguard:* -@dangerous +info +acl");
    g_autoptr(Outcome) refused = fleet_run(f, "submit", "a.invalid");
    assert_contains(refused->err, "may evict jobs");

    redis_do(&f->redis, "ACL SETUSER default -info");
    g_autoptr(Outcome) warned = fleet_run(f, "submit", "a.invalid");
    assert_contains(warned->err, "add +info");
}

static void a_redirect_brings_redis_no_secret_and_few_bytes(void **state)
{
    struct fixture *f = *state;
    submit_urls(f, "a", "/login", 50);
    work_off(f, 1, "");
    g_autoptr(Outcome) outcome = fleet_run(f, "results", "--json");
    assert_contains(outcome->out, "/;sid=***/000");
    assert_lacks(outcome->out, "s3cret");
    assert_in_range(redis_do(&f->redis, "MEMORY USAGE " KEY("results") " SAMPLES 0"), 1, 50 * 1000);
}

static void a_result_is_stored_with_its_token_only_on_request(void **state)
{
    struct fixture *f = *state;
    submit_urls(f, "a", "/?token=s3cret&n=", 1);
    work_off(f, 1, "");
    g_autoptr(Outcome) stored = fleet_run(f, "results", "--json --whole-urls");
    assert_contains(stored->out, "/?token=***&n=");
    assert_lacks(stored->out, "s3cret");

    submit_urls(f, "a", "/?token=s3cret&n=", 1);
    work_off(f, 1, "--whole-urls");
    g_autoptr(Outcome) whole = fleet_run(f, "results", "--json --whole-urls");
    assert_contains(whole->out, "s3cret");
    g_autoptr(Outcome) shown = fleet_run(f, "results", "");
    assert_lacks(shown->out, "s3cret");
}

static void results_that_differ_only_in_a_token_stay_apart(void **state)
{
    struct fixture *f = *state;
    submit_urls(f, "a", "/?token=", 2);
    work_off(f, 1, "");
    f->listed = 0;
    submit_urls(f, "a", "/?token=", 1);
    work_off(f, 1, "--whole-urls");
    json_auto_t *results = fetch_results(f, "");
    const char *urls[3];
    for (size_t i = 0; i < G_N_ELEMENTS(urls); i++) {
        urls[i] = json_string_value(json_object_get(json_array_get(results, i), "url"));
    }
    assert_string_not_equal(urls[0], urls[1]);
    /* It makes no difference whether the worker masks a URL or the reader does. */
    assert_true(g_str_equal(urls[2], urls[0]) || g_str_equal(urls[2], urls[1]));
}

static void a_fleet_of_the_first_release_opens_whole_and_goes_on(void **state)
{
    struct fixture *f = *state;
    g_autofree char *stored = read_stored("fleet.jsonl", f->site_port);
    g_auto(GStrv) commands = g_strsplit(g_strchomp(stored), "\n", -1);
    for (size_t i = 0; commands[i] != NULL; i++) {
        redis_do(&f->redis, "EVAL %s 0 %s", "redis.call(unpack(cjson.decode(ARGV[1])))",
                 commands[i]);
    }
    g_autofree char *printed = read_stored("results.csv", f->site_port);
    g_autoptr(Outcome) outcome = fleet_run(f, "results", "--csv --whole-urls");
    assert_string_equal(outcome->out, printed);
    g_autoptr(Outcome) masked = fleet_run(f, "results", "--csv");
    assert_lacks(masked->out, "old-key");
    assert_int_equal(status_count(f, "backlog"), 6);

    GSubprocess *waiter = fleet_start(f, "results", "--wait");
    work_off(f, 1, "");
    g_autoptr(Outcome) waited = lifeguard_finish(waiter, NULL);
    assert_contains(waited->out, "10 URLs");
    assert_int_equal(site_counts(f, "shop").requests, 6);
    assert_in_range(site_counts(f, "shop").peak, 1, 2);
    assert_int_equal(status_count(f, "dead"), 1);
}

int main(void)
{
    if (!test_has_program("redis-server")) {
        return TEST_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        fleet_test(format_1_is_read),
        fleet_test(every_cause_of_format_1_is_read),
        fleet_test(a_newer_fleet_is_refused_and_left_alone),
        fleet_test(unreadable_jobs_become_dead_letters_and_stop_nothing),
        fleet_test(a_job_that_names_the_wrong_host_obeys_the_right_ones_limit),
        fleet_test(finished_work_leaves_only_its_results),
        fleet_test(trim_deletes_only_what_was_printed),
        fleet_test(a_full_redis_refuses_new_jobs_and_lets_the_old_ones_end),
        fleet_test(a_redis_that_could_lose_jobs_is_pointed_out),
        fleet_test(no_evicting_policy_and_no_skipped_check_goes_unsaid),
        fleet_test(a_result_is_stored_with_its_token_only_on_request),
        fleet_test(results_that_differ_only_in_a_token_stay_apart),
        fleet_test(a_redirect_brings_redis_no_secret_and_few_bytes),
        fleet_test(a_fleet_of_the_first_release_opens_whole_and_goes_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
