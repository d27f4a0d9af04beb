/* The fleet's commands as a user meets them. */
#include "fixture.h"

#include "base/json_text.h"
#include "support/signalling.h"

#include <signal.h>
#include <string.h>

static void assert_refused(struct fixture *f, const char *command, const char *options,
                           const char *message)
{
    g_autoptr(Outcome) outcome = fleet_run(f, command, options);
    assert_contains(outcome->err, message);
    assert_lacks(outcome->err, "s3cret");
    assert_int_equal(outcome->status, 2);
}

static char *read_line(GInputStream *stream)
{
    GString *line = g_string_new(NULL);
    for (char c = 0; g_input_stream_read(stream, &c, 1, NULL, NULL) == 1 && c != '\n';) {
        g_string_append_c(line, c);
    }
    return g_string_free(line, FALSE);
}

static char *fetch_page(int port, const char *path)
{
    g_autoptr(GSocket) socket = g_socket_new(G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, 0, NULL);
    g_autoptr(GSocketAddress) address = g_inet_socket_address_new_from_string("127.0.0.1", port);
    assert_true(g_socket_connect(socket, address, NULL, NULL));
    g_autofree char *request = g_strdup_printf("GET %s HTTP/1.0\r\n\r\n", path);
    g_socket_send(socket, request, strlen(request), NULL, NULL);
    GString *page = g_string_new(NULL);
    char bytes[4096];
    for (gssize length; (length = g_socket_receive(socket, bytes, sizeof bytes, NULL, NULL)) > 0;) {
        g_string_append_len(page, bytes, length);
    }
    return g_string_free(page, FALSE);
}

static bool page_has(int port, const char *path, const char *part)
{
    g_autofree char *page = fetch_page(port, path);
    assert_lacks(page, "s3cret");
    return strstr(page, part) != NULL;
}

static void submit_reports_bad_lines_and_takes_the_rest(void **state)
{
    struct fixture *f = *state;
    g_autoptr(Outcome) outcome = lifeguard_finish(
        fleet_start(f, "submit", "a.invalid --input -"),
        "\xEF\xBB\xBF# sites\r\n\r\n  B.invalid/x y \r\nftp://ann:s3cret@c.invalid\r\nd.invalid");
    assert_string_equal(outcome->out, "Submitted 3 URLs. Skipped 1 bad line. The backlog is 3.\n");
    assert_contains(outcome->err, "standard input:4:");
    assert_lacks(outcome->err, "s3cret");
    assert_int_equal(outcome->status, 2);
    assert_refused(f, "submit", "-", "there is no URL to submit");
}

static void submit_streams_and_says_how_far_it_got(void **state)
{
    struct fixture *f = *state;
    GSubprocess *submit = fleet_start(f, "submit", "-");
    const char *text = "a.invalid\nb.invalid\nhalf-a-li";
    g_output_stream_write(g_subprocess_get_stdin_pipe(submit), text, strlen(text), NULL, NULL);
    await(redis_do(&f->redis, "XLEN " KEY("jobs")) == 2);
    g_subprocess_send_signal(submit, SIGINT);
    g_subprocess_wait(submit, NULL, NULL);

    g_autoptr(Outcome) outcome = lifeguard_finish(submit, NULL);
    assert_string_equal(outcome->out, "Submitted only the first 2 URLs.\n");
    assert_int_equal(outcome->status, 3);
}

static void results_can_be_followed_across_a_restart(void **state)
{
    struct fixture *f = *state;
    submit_urls(f, "first", "/status/200", 1);
    start_worker(f, "");
    GSubprocess *follower = fleet_start(f, "results", "--follow --json");
    g_autofree char *first = read_line(g_subprocess_get_stdout_pipe(follower));
    assert_contains(first, "first.localhost");

    redis_server_kill(&f->redis);
    redis_server_start(&f->redis);
    submit_urls(f, "second", "/status/200", 1);
    g_autofree char *second = read_line(g_subprocess_get_stdout_pipe(follower));
    assert_contains(second, "second.localhost");
    g_autofree char *summary = end_worker(follower, SIGINT);
    assert_contains(summary, "2 OK");
}

static void results_say_whether_they_are_complete(void **state)
{
    struct fixture *f = *state;
    submit_urls(f, "a", "/delay/5", 20);
    g_autoptr(Outcome) early = fleet_run(f, "results", "");
    assert_contains(early->out, "Jobs that have not ended: 20.");
    assert_int_equal(early->status, 3);

    GSubprocess *waiter = fleet_start(f, "results", "--wait");
    start_worker(f, "");
    g_autoptr(Outcome) whole = lifeguard_finish(waiter, NULL);
    assert_contains(whole->out, "20 OK");
    assert_int_equal(whole->status, 0);
}

static void status_shows_the_backlog_and_each_workers_pools(void **state)
{
    struct fixture *f = *state;
    assert_refused(f, "status", "", "no fleet called 'default'");
    submit_urls(f, "a", "/never", 10);
    start_worker(f, "");
    await(site_counts(f, "a").held == 4);

    g_autoptr(Outcome) text = fleet_run(f, "status", "");
    assert_contains(text->out, "Backlog  10: 6 waiting, 4 in work, 0 put off");
    assert_contains(text->out, "jobs 4 of 64");
    assert_contains(text->out, "pool probe: threads");
    json_auto_t *status = fetch_status(f);
    json_t *worker = json_array_get(json_object_get(status, "workers"), 0);
    json_t *pool = json_object_get(json_object_get(worker, "pools"), "probe");
    assert_int_equal(json_get_count(pool, "core_threads"), 1);
    assert_refused(f, "status", "--name other", "no fleet called 'other'");
}

static void set_stores_nothing_unless_every_value_is_valid(void **state)
{
    struct fixture *f = *state;
    assert_refused(f, "set", "", "name a setting");
    assert_refused(f, "set", "--per-host 2 --concurrency 0", "--concurrency: '0'");
    assert_refused(f, "set", "--concurrency 1e3", "from 1 to 10000");
    assert_refused(f, "set", "--breaker-pause 2d", "--breaker-pause: '2d'");
    assert_int_equal(redis_do(&f->redis, "DBSIZE"), 0);

    fleet_set(f, "--per-host 2 --concurrency 9");
    g_autoptr(Outcome) outcome = fleet_run(f, "set", "--concurrency default");
    assert_contains(outcome->out, "concurrency       each worker's own\n  per-host          2\n");
}

static void a_worker_refuses_private_addresses_by_default(void **state)
{
    struct fixture *f = *state;
    submit_urls(f, "a", "/status/200", 1);
    g_free(end_worker(fleet_start(f, "work", "--until-empty"), 0));
    json_auto_t *results = fetch_results(f, "");
    assert_string_equal(json_get_text(json_array_get(results, 0), "cause"), "blocked");
    assert_int_equal(site_counts(f, NULL).requests, 0);
}

static void a_worker_serves_metrics_and_health(void **state)
{
    struct fixture *f = *state;
    list_urls(f, "ann:s3cret@a", "/never", 1);
    submit_urls(f, "b", "/status/200", 3);
    GSubprocess *worker = start_worker(f, "--serve 0 --grace 2m");
    read_until(g_subprocess_get_stderr_pipe(worker), "Serving http");
    g_autofree char *notice = read_line(g_subprocess_get_stderr_pipe(worker));
    int port = (int)g_ascii_strtoll(strrchr(notice, ':') + 1, NULL, 10);

    await(page_has(port, "/metrics", "\nlifeguard_fleet_results_total 3\n"));
    assert_true(page_has(port, "/pools", "\"probe\""));
    assert_true(page_has(port, "/readyz", " 200 "));
    redis_server_kill(&f->redis);
    await(page_has(port, "/metrics", "\nlifeguard_fleet_redis_up 0\n"));
    g_subprocess_send_signal(worker, SIGTERM);
    await(page_has(port, "/readyz", " 503 "));
    assert_true(page_has(port, "/livez", " 200 "));
}

static void credentials_reach_the_site_and_nothing_else(void **state)
{
    struct fixture *f = *state;
    list_urls(f, "ann:s3cret@a", "/private", 1);
    g_autofree char *arguments = g_strconcat(f->list->str, " -", NULL);
    GSubprocess *submit = fleet_start(f, "submit", arguments);
    await(redis_do(&f->redis, "XLEN " KEY("jobs")) == 1);
    g_autofree char *path =
        g_strdup_printf("/proc/%s/cmdline", g_subprocess_get_identifier(submit));
    g_autofree char *line = NULL;
    size_t length = 0;
    assert_true(g_file_get_contents(path, &line, &length, NULL));
    assert_non_null(memmem(line, length, "/private", strlen("/private")));
    assert_null(memmem(line, length, "s3cret", strlen("s3cret")));

    g_autofree char *log = end_worker(start_worker(f, "--until-empty"), 0);
    assert_lacks(log, "s3cret");
    assert_one_result_each(f, "OK");
    g_autoptr(Outcome) results = fleet_run(f, "results", "--json");
    assert_lacks(results->out, "s3cret");
    assert_lacks(results->err, "s3cret");
}

static void the_password_comes_from_the_environment_or_a_file(void **state)
{
    struct fixture *f = *state;
    fleet_set(f, "--per-host 1");
    redis_do(&f->redis, "CONFIG SET requirepass %s", "my s3cret");
    assert_refused(f, "status", "", "wants a password");
    assert_refused(f, "status", "--password=s3cret", "other users can see");
    assert_refused(f, "status", "--password-file s3cret", "cannot read the password file");
    g_autofree char *url = g_strdup_printf("--redis redis://:s3cret@127.0.0.1:%d", f->redis.port);
    assert_refused(f, "status", url, "holds a password");

    g_setenv("LIFEGUARD_REDIS_PASSWORD", "wrong s3cret", TRUE);
    assert_refused(f, "work", "", "refused the user or password");
    g_autofree char *path = g_build_filename(f->redis.folder, "password", NULL);
    assert_true(g_file_set_contents(path, "\xEF\xBB\xBFmy s3cret\r\n", -1, NULL));
    g_autofree char *from_file = g_strdup_printf("--per-host 2 --password-file '%s'", path);
    fleet_set(f, from_file);

    g_setenv("LIFEGUARD_REDIS_PASSWORD", "my s3cret", TRUE);
    submit_urls(f, "a", "/status/200", 1);
}

static void redis_can_be_named_in_several_ways(void **state)
{
    struct fixture *f = *state;
    g_autofree char *by_path = g_strdup_printf("--redis '%s/socket' a.invalid", f->redis.folder);
    g_autoptr(Outcome) first = fleet_run(f, "submit", by_path);
    assert_int_equal(first->status, 0);
    assert_int_equal(redis_do(&f->redis, "XLEN " KEY("jobs")), 1);

    redis_do(&f->redis, "ACL SETUSER ann on >s3cret ~lifeguard:* +@all -@dangerous");
    g_setenv("LIFEGUARD_REDIS_PASSWORD", "s3cret", TRUE);
    g_autofree char *by_url =
        g_strdup_printf("--redis redis://ann@127.0.0.1:%d/3 --name x a.invalid", f->redis.port);
    g_autoptr(Outcome) second = fleet_run(f, "submit", by_url);
    assert_int_equal(second->status, 0);
    redis_do(&f->redis, "SELECT 3");
    assert_int_equal(redis_do(&f->redis, "XLEN lifeguard:{x}:jobs"), 1);

    g_autofree char *as_ann =
        g_strdup_printf("--redis redis://ann@127.0.0.1:%d/3 --name x", f->redis.port);
    work_off(f, 1, as_ann);
    json_auto_t *results = fetch_results(f, as_ann);
    assert_int_equal(json_array_size(results), 1);
}

static void bad_usage_is_explained(void **state)
{
    struct fixture *f = *state;
    assert_refused(f, "sumbit", "", "submit, work, results, status or set");
    assert_refused(f, "submit", "", "name a URL");
    assert_refused(f, "status", "s3cret", "takes only options");
    assert_refused(f, "status", "--name 'a}b'", "a fleet's name is");
    assert_refused(f, "status", "--redis 127.0.0.1:port", "cannot read the Redis address");
    assert_refused(f, "work", "--lease 1ms", "--lease must be at least");
    assert_refused(f, "results", "--after yesterday", "--after takes");
    assert_refused(f, "results", "--follow --wait", "do not go together");
    redis_server_kill(&f->redis);
    assert_refused(f, "work", "", "cannot reach Redis at 127.0.0.1:");
}

int main(void)
{
    if (!test_has_program("redis-server")) {
        return TEST_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        fleet_test(submit_reports_bad_lines_and_takes_the_rest),
        fleet_test(submit_streams_and_says_how_far_it_got),
        fleet_test(results_can_be_followed_across_a_restart),
        fleet_test(results_say_whether_they_are_complete),
        fleet_test(status_shows_the_backlog_and_each_workers_pools),
        fleet_test(set_stores_nothing_unless_every_value_is_valid),
        fleet_test(a_worker_refuses_private_addresses_by_default),
        fleet_test(a_worker_serves_metrics_and_health),
        fleet_test(credentials_reach_the_site_and_nothing_else),
        fleet_test(the_password_comes_from_the_environment_or_a_file),
        fleet_test(redis_can_be_named_in_several_ways),
        fleet_test(bad_usage_is_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
