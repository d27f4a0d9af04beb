/* `lifeguard probe` in rounds: states, figures, history and metrics. */
#include "fixture.h"
#include "support/command.h"
#include "tls_site.h"

#include <glib/gstdio.h>
#include <signal.h>
#include <string.h>

#define PROBE "probe --timeout 1h --connect-timeout 1h "

static void site_is_down_only_after_enough_failures_in_a_row(void **state)
{
    struct fixture *f = *state;
    set_failures(f, 3);
    g_autoptr(Outcome) outcome =
        lifeguard(PROBE "--json --every 1ms --rounds 4 --down-after 2 %s/flaky", f->origin);
    json_auto_t *lines = json_lines(outcome->out);
    static const char *const states[] = {"failing", "down", "down", "up"};
    assert_int_equal(json_array_size(lines), 4);
    for (size_t i = 0; i < 4; i++) {
        assert_string_equal(text_at(lines, i, "state"), states[i]);
    }
    assert_int_equal(number_at(lines, 3, "availability_percent"), 25);
    assert_int_equal(outcome->status, 0);
}

static void rounds_never_overlap(void **state)
{
    struct fixture *f = *state;
    g_autoptr(Outcome) outcome = lifeguard(PROBE "--every 1ms --rounds 5 %s/delay/20", f->origin);
    assert_contains(outcome->out, "Round 5, ");
    assert_contains(outcome->out, "\nup     200       100%");
    assert_int_equal(site_requests(f), 5);
    assert_int_equal(practice_site_counts(f->site, NULL).peak, 1);
}

static void certificate_that_goes_bad_fails_the_next_round(void **state)
{
    struct fixture *f = *state;
    g_autofree char *ca_file = fixture_file(f, "ca.pem", NULL);
    g_autoptr(TlsSite) site = tls_site_create(ca_file);
    int port = tls_site_port(site);
    tls_site_switch(site, 2, CERTIFICATE_UNTRUSTED);
    g_autoptr(Outcome) outcome = lifeguard(PROBE "--json --every 1ms --rounds 2 --per-host 1 "
                                                 "--cacert %s 127.0.0.1:%d/a 127.0.0.1:%d/b",
                                           ca_file, port, port);
    json_auto_t *lines = json_lines(outcome->out);
    for (size_t i = 0; i < 4; i++) {
        assert_string_equal(text_at(lines, i, "cause"), i < 2 ? "null" : "TLS");
    }
    assert_int_equal(outcome->status, 1);
}

static void history_is_read_back_and_survives_a_torn_line(void **state)
{
    struct fixture *f = *state;
    g_autoptr(GString) past = g_string_new(NULL);
    for (int i = 1; i <= 101; i++) {
        g_string_append_printf(
            past, "{\"history\":1,\"url\":\"%s/send\",\"result\":\"%s\",\"total_ms\":%d}\n",
            f->origin, i <= 100 ? "OK" : "FAILED", i);
    }
    g_autofree char *path = fixture_file(f, "history", g_string_append(past, "{\"histo")->str);

    static const char *const states[] = {"failing", "down"};
    for (size_t i = 0; i < 2; i++) {
        g_autoptr(Outcome) outcome =
            lifeguard(PROBE "--json --history %s %s/send", path, f->origin);
        json_auto_t *lines = json_lines(outcome->out);
        assert_string_equal(text_at(lines, 0, "state"), states[i]);
        assert_int_equal(number_at(lines, 0, "probes"), 102 + i);
        assert_int_equal(number_at(lines, 0, "p50_ms"), 50);
        assert_int_equal(number_at(lines, 0, "p99_ms"), 99);
    }
    g_autofree char *kept = NULL;
    assert_true(g_file_get_contents(path, &kept, NULL, NULL));
    json_auto_t *records = json_lines(kept);
    assert_int_equal(json_array_size(records), 103);
}

static void other_file_named_as_the_history_is_left_alone(void **state)
{
    struct fixture *f = *state;
    g_autofree char *path = fixture_file(f, "list", f->origin);
    g_autoptr(Outcome) outcome = lifeguard(PROBE "--input %s --history %s", path, path);
    assert_int_equal(outcome->status, 2);
    assert_contains(outcome->err, "is not a history");
    g_autofree char *kept = NULL;
    assert_true(g_file_get_contents(path, &kept, NULL, NULL));
    assert_string_equal(kept, f->origin);
}

static void ctrl_c_reports_the_part_of_a_round_that_is_known(void **state)
{
    struct fixture *f = *state;
    g_autofree char *path = fixture_file(f, "history", NULL);
    g_autoptr(GSubprocess) process = lifeguard_start(
        PROBE "--json --every 1h --per-host 1 --history %s %s %s/hold", path, f->origin, f->origin);
    wait_until(site_requests(f) == 2);
    g_autoptr(Outcome) rival = lifeguard(PROBE "--history %s %s", path, f->origin);
    g_subprocess_send_signal(process, SIGINT);

    g_autoptr(Outcome) outcome = lifeguard_finish(process, NULL);
    json_auto_t *lines = json_lines(outcome->out);
    assert_int_equal(json_array_size(lines), 1);
    assert_contains(outcome->err, "Stopped with 1 URL left");
    assert_contains(rival->err, "another process is writing");
}

static void ctrl_c_while_the_list_is_read_says_so(void **state)
{
    struct fixture *f = *state;
    g_autoptr(GSubprocess) process = lifeguard_start(PROBE "--every 1h %s ftp://bad -", f->origin);
    g_free(read_line(g_subprocess_get_stderr_pipe(process))); /* the bad argument */
    g_subprocess_send_signal(process, SIGINT);
    g_subprocess_wait(process, NULL, NULL);

    g_autoptr(Outcome) outcome = lifeguard_finish(process, NULL);
    assert_contains(outcome->out, "Stopped with 1 URL left");
    assert_contains(outcome->out, "not read");
    assert_int_equal(site_requests(f), 0);
}

static char *scrape(const char *notice)
{
    const char *colon = strrchr(notice, ':');
    g_autoptr(GSocketClient) client = g_socket_client_new();
    g_socket_client_set_enable_proxy(client, FALSE);
    g_autoptr(GSocketAddress) address = g_inet_socket_address_new_from_string(
        "127.0.0.1", (guint)g_ascii_strtoull(colon + 1, NULL, 10));
    g_autoptr(GSocketConnection) connection =
        g_socket_client_connect(client, G_SOCKET_CONNECTABLE(address), NULL, NULL);
    assert_non_null(connection);
    static const char request[] = "GET /metrics HTTP/1.0\r\n\r\n";
    g_output_stream_write_all(g_io_stream_get_output_stream(G_IO_STREAM(connection)), request,
                              strlen(request), NULL, NULL, NULL);
    char *page = g_malloc0(1 << 20);
    g_input_stream_read_all(g_io_stream_get_input_stream(G_IO_STREAM(connection)), page,
                            (1 << 20) - 1, NULL, NULL, NULL);
    return page;
}

static void metrics_show_each_url_and_each_stages_pool(void **state)
{
    struct fixture *f = *state;
    g_autofree char *ca_file = fixture_file(f, "ca.pem", NULL);
    g_autoptr(TlsSite) site = tls_site_create(ca_file);
    g_autoptr(GSubprocess) process =
        lifeguard_start(PROBE "--json --every 1h --serve 127.0.0.1:0 --cacert %s "
                              "me:secret@127.0.0.1:%d/tls %s/status/503",
                        ca_file, tls_site_port(site), f->origin);
    g_autofree char *notice = read_line(g_subprocess_get_stderr_pipe(process));
    g_free(read_line(g_subprocess_get_stdout_pipe(process)));
    g_autofree char *page = scrape(notice);
    g_subprocess_send_signal(process, SIGTERM);
    g_autoptr(Outcome) outcome = lifeguard_finish(process, NULL);

    assert_int_equal(outcome->status, 1);
    assert_true(g_regex_match_simple("\nprobe_success{target=\"https:.*/tls\"} 1\n", page, 0, 0));
    assert_true(g_regex_match_simple("\nprobe_success{.*/status/503\"} 0\n", page, 0, 0));
    assert_true(g_regex_match_simple("\nprobe_http_status_code{.*/503\"} 503\n", page, 0, 0));
    assert_contains(page, "\nprobe_duration_seconds{");
    g_autofree char *expiry = g_strdup_printf("/tls\"} %ld\n", (long)tls_site_expiry(site));
    assert_contains(page, expiry);
    assert_contains(page, "executor_completed_tasks_total{name=\"probe\"} 2");
    assert_lacks(page, "secret");
}

static void secrets_reach_no_metric_history_or_process_list(void **state)
{
    struct fixture *f = *state;
    g_autofree char *path = fixture_file(f, "history", NULL);
    g_autofree char *reply = g_uri_escape_string(
        "HTTP/1.1 302 Found\r\nLocation: /?s=SECRET-of-site&page=2\r\n\r\n", NULL, FALSE);
    g_autofree char *urls = g_strdup_printf(
        "'%s/?api_key=SECRET1&v=1' '%s/?api_key=SECRET2&v=1' http://bob:SECRET@127.0.0.1:%d/ "
        "%s/hook/SECRET0123456789abcdefgh %s/send?%s",
        f->origin, f->origin, f->port, f->origin, f->origin, reply);
    g_autoptr(GSubprocess) process =
        lifeguard_start(PROBE "--json --every 1h --serve 127.0.0.1:0 --history %s %s", path, urls);
    g_autofree char *notice = read_line(g_subprocess_get_stderr_pipe(process));
    g_free(read_line(g_subprocess_get_stdout_pipe(process)));
    g_autofree char *page = scrape(notice);
    g_autofree char *proc =
        g_strdup_printf("/proc/%s/cmdline", g_subprocess_get_identifier(process));
    g_autofree char *line = NULL;
    size_t length = 0;
    assert_true(g_file_get_contents(proc, &line, &length, NULL));
    g_subprocess_send_signal(process, SIGTERM);
    outcome_free(lifeguard_finish(process, NULL));

    assert_null(memmem(line, length, "SECRET", strlen("SECRET")));
    assert_lacks(page, "SECRET");
    assert_contains(page, "/?api_key=***&v=1\"} 1\n");
    assert_contains(page, "/?api_key=***&v=1#2\"} 1\n");
    g_autofree char *kept = NULL;
    assert_true(g_file_get_contents(path, &kept, NULL, NULL));
    assert_lacks(kept, "SECRET");
    assert_contains(kept, "/?s=***&page=2\"");
    GStatBuf status;
    assert_int_equal(g_stat(path, &status), 0);
    assert_int_equal(status.st_mode & 0077, 0);

    g_autoptr(Outcome) again = lifeguard(PROBE "--json --history %s %s", path, urls);
    json_auto_t *lines = json_lines(again->out);
    assert_int_equal(number_at(lines, 1, "probes"), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(site_is_down_only_after_enough_failures_in_a_row),
        fixture_test(rounds_never_overlap),
        fixture_test(certificate_that_goes_bad_fails_the_next_round),
        fixture_test(history_is_read_back_and_survives_a_torn_line),
        fixture_test(other_file_named_as_the_history_is_left_alone),
        fixture_test(ctrl_c_reports_the_part_of_a_round_that_is_known),
        fixture_test(ctrl_c_while_the_list_is_read_says_so),
        fixture_test(metrics_show_each_url_and_each_stages_pool),
        fixture_test(secrets_reach_no_metric_history_or_process_list),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
