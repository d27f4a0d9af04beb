/* One pass of `lifeguard probe`, as its user runs it. */
#include "fixture.h"
#include "support/command.h"

#include "probe/session.h"

#include <signal.h>
#include <string.h>

#define PROBE "probe --timeout 1h --connect-timeout 1h "

static void table_shows_each_result_a_summary_and_the_slowest(void **state)
{
    struct fixture *f = *state;
    g_autoptr(Outcome) outcome =
        lifeguard(PROBE "%s/to?/ %s/status/503 http://site.invalid/ -v", f->origin, f->origin);
    assert_int_equal(outcome->status, 1);
    assert_contains(outcome->out, "\nOK             200 ");
    assert_contains(outcome->out, "/to?/ -> http://127.0.0.1");
    assert_contains(outcome->out, "\nHTTP_ERROR     503 ");
    assert_contains(outcome->out, "http://site.invalid/  DNS (no such host)\n  queued ");
    assert_contains(outcome->out, ": 1 OK, 1 HTTP_ERROR, 1 FAILED (1 DNS).\nSlowest:");
    assert_string_equal(outcome->err, "");
}

static void json_has_a_line_for_each_url_in_input_order(void **state)
{
    struct fixture *f = *state;
    g_autofree char *odd = g_strconcat(f->origin, "/status/404?a\\b", NULL);
    g_autoptr(Outcome) outcome =
        lifeguard(PROBE "--json --accept 2xx,404 %s/delay/50 '%s'", f->origin, odd);
    json_auto_t *lines = json_lines(outcome->out);
    assert_int_equal(outcome->status, 0);
    assert_int_equal(json_array_size(lines), 2);
    assert_string_equal(text_at(lines, 1, "url"), odd);
    assert_string_equal(text_at(lines, 1, "result"), "OK");
    assert_string_equal(text_at(lines, 1, "cause"), "null");
    assert_int_equal(number_at(lines, 1, "status"), 404);
    assert_true(number_at(lines, 0, "total_ms") >= number_at(lines, 0, "response_ms"));
    assert_contains(outcome->err, "2 OK");
}

static void csv_quotes_what_a_spreadsheet_would_split(void **state)
{
    struct fixture *f = *state;
    g_autoptr(Outcome) outcome = lifeguard(PROBE "--csv %s/?a,=1+1", f->origin);
    assert_true(g_str_has_prefix(outcome->out, "url,result,status,cause,detail,total_ms,"));
    assert_contains(outcome->out, "/?a,=1+1\",OK,200,,,");
}

static void bad_line_is_reported_and_the_rest_are_probed(void **state)
{
    struct fixture *f = *state;
    g_autofree char *list = g_strdup_printf("%s\r\n\r\nnot a url\r\n%s", f->origin, f->origin);
    g_autoptr(GSubprocess) process = lifeguard_start(PROBE "--json -");
    g_autoptr(Outcome) outcome = lifeguard_finish(process, list);
    assert_int_equal(outcome->status, 2);
    assert_contains(outcome->err, "standard input:3: the host is not valid");
    assert_int_equal(site_requests(f), 2);
}

static void bad_usage_contacts_nobody(void **state)
{
    struct fixture *f = *state;
    static const char *const cases[][2] = {
        {"--concurrency 0", "--concurrency"},
        {"--timeout 5", "--timeout"},
        {"--every 0s", "above zero"},
        {"--accept fine", "statuses"},
        {"--order random", "--order"},
        {"--json --csv", "choose one"},
        {"--allow-net 10/8", "network"},
        {"--allow-host ''", "not a host"},
        {"--rounds 2", "--every"},
        {"--input /no/such/list", "cannot read"},
        {"--cacert /dev/null", "PEM"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Outcome) outcome = lifeguard("probe %s %s", cases[i][0], f->origin);
        assert_int_equal(outcome->status, 2);
        assert_contains(outcome->err, cases[i][1]);
    }
    assert_int_equal(site_requests(f), 0);

    g_autoptr(Outcome) bare = lifeguard("probe");
    assert_int_equal(bare->status, 2);
    assert_contains(bare->err, "Usage: lifeguard probe");
    g_autoptr(Outcome) empty = lifeguard("probe --input /dev/null");
    assert_int_equal(empty->status, 2);
    assert_contains(empty->err, "no URL");
}

static void secret_appears_in_no_output(void **state)
{
    struct fixture *f = *state;
    g_autofree char *history = fixture_file(f, "history", NULL);
    g_autofree char *with_history = g_strconcat("--json --history ", history, NULL);
    const char *const modes[] = {"-v", "--json", "--csv", with_history};
    for (size_t i = 0; i < G_N_ELEMENTS(modes); i++) {
        g_autoptr(Outcome) outcome =
            lifeguard(PROBE "%s http://me:secret@127.0.0.1:%d/loop ftp://me:secret@127.0.0.1/ "
                            "http://secret@site.invalid/",
                      modes[i], f->port);
        assert_contains(outcome->out, "redirect loop");
        assert_lacks(outcome->out, "secret");
        assert_lacks(outcome->err, "secret");
    }
    g_autofree char *kept = NULL;
    assert_true(g_file_get_contents(history, &kept, NULL, NULL));
    assert_lacks(kept, "secret");
}

static void unicode_host_works_in_the_c_locale(void **state)
{
    struct fixture *f = *state;
    g_autoptr(Outcome) outcome =
        lifeguard_script("LC_ALL=C \"$0\" " PROBE "http://bücher.localhost:%d/", f->port);
    assert_int_equal(outcome->status, 0);
    assert_contains(last_head(f), "GET / HTTP/1.1\r\nHost: xn--bcher-kva.localhost");
}

static void few_descriptors_slow_it_down_and_fail_nothing(void **state)
{
    struct fixture *f = *state;
    g_autoptr(Outcome) outcome =
        lifeguard_script("ulimit -n 32; seq -f http://h%%g.localhost:%d/delay/2 200 | "
                         "\"$0\" " PROBE "--concurrency 200 -",
                         f->port);
    assert_int_equal(outcome->status, 0);
    assert_contains(outcome->out, "200 OK");
    assert_contains(outcome->err, "file descriptors allow only");
}

static void closed_output_ends_an_endless_list(void **state)
{
    struct fixture *f = *state;
    g_autoptr(Outcome) outcome =
        lifeguard_script("yes %s 2>/dev/null | \"$0\" " PROBE "- | head -n 1", f->origin);
    assert_contains(outcome->err, "cannot write the results");
}

static void guard_options_reach_the_engine(void **state)
{
    struct fixture *f = *state;
    g_autoptr(Outcome) refused = lifeguard(PROBE "--public-only %s", f->origin);
    assert_contains(refused->out, "blocked (127.0.0.1 is a loopback address)");
    assert_int_equal(site_requests(f), 0);
    g_autoptr(Outcome) allowed =
        lifeguard(PROBE "--public-only --allow-net 127.0.0.0/8 %s", f->origin);
    assert_int_equal(allowed->status, 0);
}

static void ctrl_c_prints_what_is_known(void **state)
{
    struct fixture *f = *state;
    g_autoptr(GSubprocess) process = lifeguard_start(PROBE "--json --per-host 2 %s/hold %s %s/hold",
                                                     f->origin, f->origin, f->origin);
    wait_until(site_requests(f) == 3);
    g_subprocess_send_signal(process, SIGINT);
    g_autoptr(Outcome) outcome = lifeguard_finish(process, NULL);
    json_auto_t *lines = json_lines(outcome->out);
    assert_int_equal(outcome->status, 3);
    assert_int_equal(json_array_size(lines), 1);
    assert_contains(outcome->err, "Stopped with 2 URLs left");
}

static void finished_order_does_not_wait_for_an_earlier_url(void **state)
{
    struct fixture *f = *state;
    g_autoptr(GSubprocess) process =
        lifeguard_start(PROBE "--json --order finished %s/hold %s", f->origin, f->origin);
    g_autofree char *line = read_line(g_subprocess_get_stdout_pipe(process));
    assert_contains(line, "\"result\":\"OK\"");
    g_subprocess_send_signal(process, SIGINT);
    outcome_free(lifeguard_finish(process, NULL));
}

static void sigterm_stops_intake_and_lets_probes_under_way_end(void **state)
{
    struct fixture *f = *state;
    g_autoptr(GSubprocess) process = lifeguard_start(
        PROBE "--json --per-host 1 --grace 1h %s/hold %s/status/200", f->origin, f->origin);
    wait_until(site_held(f) == 1);
    g_subprocess_send_signal(process, SIGTERM);
    g_free(read_line(g_subprocess_get_stderr_pipe(process))); /* it says that it is draining */
    g_clear_pointer(&f->site, practice_site_destroy);

    g_autoptr(Outcome) outcome = lifeguard_finish(process, NULL);
    json_auto_t *lines = json_lines(outcome->out);
    assert_int_equal(json_array_size(lines), 1);
    assert_string_equal(text_at(lines, 0, "cause"), "connection lost");
    assert_contains(outcome->err, "Stopped with 1 URL left");
}

static void long_input_is_read_only_so_far_ahead(void **state)
{
    struct fixture *f = *state;
    g_autoptr(GString) list = g_string_new(NULL);
    /* The result for the one URL of another host shows that reading has come that far. */
    for (int i = 0; i < 2 * PROBE_LOOK_AHEAD; i++) {
        g_string_append_printf(list, "%s/hold\n",
                               i == PROBE_LOOK_AHEAD - 1 ? "http://far.invalid" : f->origin);
    }
    g_autofree char *path = fixture_file(f, "list", list->str);
    g_autoptr(GSubprocess) process =
        lifeguard_start(PROBE "--json --order finished --grace 50ms --input %s", path);
    g_free(read_line(g_subprocess_get_stdout_pipe(process)));
    g_subprocess_send_signal(process, SIGTERM);

    g_autoptr(Outcome) outcome = lifeguard_finish(process, NULL);
    assert_contains(outcome->err, "Stopped with 20");
    assert_contains(outcome->err, "not read");
}

static void a_slow_first_url_does_not_stop_the_reading(void **state)
{
    struct fixture *f = *state;
    g_autoptr(GString) list = g_string_new(NULL);
    g_string_append_printf(list, "%s/hold\n", f->origin);
    for (int i = 0; i < PROBE_LOOK_AHEAD + 2000; i++) {
        g_string_append(list, "http://far.invalid\n");
    }
    g_string_append_printf(list, "%s/hold\n", f->origin);
    g_autofree char *path = fixture_file(f, "list", list->str);
    g_autoptr(GSubprocess) process = lifeguard_start(PROBE "--input %s", path);
    wait_until(site_held(f) == 2);
    g_subprocess_send_signal(process, SIGINT);

    g_autoptr(Outcome) outcome = lifeguard_finish(process, NULL);
    assert_int_equal(outcome->status, 1);
}

static void header_goes_only_to_its_own_host(void **state)
{
    struct fixture *f = *state;
    g_autofree char *path =
        fixture_file(f, "headers", "\xEF\xBB\xBF# keys\r\nA.localhost X-Key: Bearer ${KEY}\r\n");
    static const struct {
        const char *from, *to;
        bool is_sent;
    } cases[] = {{"a", "a", true}, {"a", "b", false}, {"a", "sub.a", false}, {"b", "a", false}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Outcome) outcome = lifeguard_script(
            "KEY=s3cret \"$0\" " PROBE
            "-H @%s --user-agent me/1 'http://%s.localhost:%d/to?//%s.localhost:%d/'",
            path, cases[i].from, f->port, cases[i].to, f->port);
        assert_int_equal(outcome->status, 0);
        assert_int_equal(strstr(last_head(f), "\r\nX-Key: Bearer s3cret\r\n") != NULL,
                         cases[i].is_sent);
        assert_contains(last_head(f), "\r\nUser-Agent: me/1\r\n");
    }
    outcome_free(lifeguard(PROBE "-H 'X-Key: a b:c' %s", f->origin));
    assert_contains(last_head(f), "\r\nX-Key: a b:c\r\n");
}

static void unclear_header_is_refused_without_being_shown(void **state)
{
    struct fixture *f = *state;
    static const char *const cases[][2] = {
        {"X-Key: s3cret", "which host"},
        {"a.invalid X-Key: s3cret ${NOT_SET_HERE}", "NOT_SET_HERE is not set"},
        {"a.invalid X-Key: s3cret\r\nX-More: 1", "one line"},
        {"s3cret", "write a header like"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Outcome) outcome =
            lifeguard(PROBE "-H '%s' %s a.invalid", cases[i][0], f->origin);
        assert_contains(outcome->err, cases[i][1]);
        assert_lacks(outcome->err, "s3cret");
    }
    g_autofree char *one_byte = fixture_file(f, "headers", "X");
    g_autoptr(Outcome) outcome = lifeguard(PROBE "-H @%s %s", one_byte, f->origin);
    assert_contains(outcome->err, "headers:1: write a header like");
    assert_int_equal(site_requests(f), 0);
}

static void long_urls_are_read_only_so_many_bytes_ahead(void **state)
{
    struct fixture *f = *state;
    const int fitting = PROBE_URLS_BYTES / 30000;
    g_autoptr(GString) list = g_string_new(NULL);
    for (int i = 0; i < fitting + 50; i++) {
        g_string_append_printf(list, "%s/hold?%029950d\n",
                               i == fitting - 1 ? "http://far.invalid" : f->origin, i);
    }
    g_autofree char *path = fixture_file(f, "list", list->str);
    g_autoptr(GSubprocess) process =
        lifeguard_start(PROBE "--json --order finished --grace 1s --input %s", path);
    g_free(read_line(g_subprocess_get_stdout_pipe(process)));
    g_subprocess_send_signal(process, SIGTERM);
    g_autoptr(Outcome) outcome = lifeguard_finish(process, NULL);
    assert_contains(outcome->err, "Stopped with 5");
    assert_contains(outcome->err, "not read");

    g_autoptr(Outcome) rounds = lifeguard(PROBE "--every 1h --input %s", path);
    assert_contains(rounds->err, "16 MiB in all");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(table_shows_each_result_a_summary_and_the_slowest),
        fixture_test(json_has_a_line_for_each_url_in_input_order),
        fixture_test(csv_quotes_what_a_spreadsheet_would_split),
        fixture_test(bad_line_is_reported_and_the_rest_are_probed),
        fixture_test(bad_usage_contacts_nobody),
        fixture_test(secret_appears_in_no_output),
        fixture_test(unicode_host_works_in_the_c_locale),
        fixture_test(few_descriptors_slow_it_down_and_fail_nothing),
        fixture_test(closed_output_ends_an_endless_list),
        fixture_test(guard_options_reach_the_engine),
        fixture_test(ctrl_c_prints_what_is_known),
        fixture_test(finished_order_does_not_wait_for_an_earlier_url),
        fixture_test(sigterm_stops_intake_and_lets_probes_under_way_end),
        fixture_test(long_input_is_read_only_so_far_ahead),
        fixture_test(a_slow_first_url_does_not_stop_the_reading),
        fixture_test(header_goes_only_to_its_own_host),
        fixture_test(unclear_header_is_refused_without_being_shown),
        fixture_test(long_urls_are_read_only_so_many_bytes_ahead),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
