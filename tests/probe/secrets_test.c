/* Passwords and tokens stay out of results, messages and the process list. */
#include "fixture.h"

#include "support/command.h"

#include "probe/mask.h"

#include <signal.h>
#include <string.h>

#define PROBE "probe --allow-net 127.0.0.1/32 "

static void values_are_masked_by_their_names_however_those_are_spelt(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"/?page=2&API_KEY=s", "/?page=2&API_KEY=***"},
        {"/?user[password]=s&key2=s", "/?user[password]=***&key2=***"},
        {"/?user%5Bpassword%5d=s", "/?user%5Bpassword%5d=***"},
        {"/a;jsessionid=s/b?code=s&zipcode=1", "/a;jsessionid=***/b?code=***&zipcode=1"},
        {"/?next=%2f%3ftoken%3ds&back=%2F%3Fq%3D1", "/?next=***&back=%2F%3Fq%3D1"},
        {"/?next=https://me:s@a.test/&to=me@a.test", "/?next=***&to=me@a.test"},
        {"/d/1Ab2Cd3Ef4Gh5Ij6Kl7Mn8Op/edit?q=100%", "/d/1Ab2Cd3Ef4Gh5Ij6Kl7Mn8Op/edit?q=100%"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *masked = probe_mask_listed(cases[i][0]);
        g_autofree char *again = probe_mask_listed(masked);
        assert_string_equal(again, masked);
        masked[strcspn(masked, "#")] = '\0';
        assert_string_equal(masked, cases[i][1]);
    }
}

static void a_message_keeps_its_paths_and_places(void **state)
{
    (void)state;
    const char *message = "/jobs/build@2/a.yaml:3:14: 'pools.key=3' is refused; ask ops@a.test, "
                          "or write redis://[USER@]HOST";
    g_autofree char *masked = probe_mask_message(message);
    assert_string_equal(masked, message);
}

static void results_show_tokens_only_on_request(void **state)
{
    struct fixture *f = *state;
    g_autofree char *reply = g_uri_escape_string(
        "HTTP/1.1 302 Found\r\nLocation: /?access_token=SECRET\r\n\r\n", NULL, FALSE);
    g_autofree char *urls =
        g_strdup_printf("'%s/?token=SECRET&page=2' %s/send?%s", f->origin, f->origin, reply);
    const char *const modes[] = {"", "--json", "--csv", "-v --every 1s --rounds 1"};
    for (size_t i = 0; i < G_N_ELEMENTS(modes); i++) {
        g_autoptr(Outcome) masked = lifeguard(PROBE "%s %s", modes[i], urls);
        assert_contains(masked->out, "/?token=***&page=2");
        assert_contains(masked->out, "/?access_token=***");
        assert_lacks(masked->out, "SECRET");
        assert_lacks(masked->err, "SECRET");
        g_autoptr(Outcome) whole = lifeguard(PROBE "--whole-urls %s %s", modes[i], urls);
        assert_contains(whole->out, "/?token=SECRET&page=2");
    }
}

static void urls_that_differ_only_in_a_token_stay_apart(void **state)
{
    struct fixture *f = *state;
    g_autofree char *path = fixture_file(f, "history", NULL);
    g_autoptr(Outcome) first = lifeguard(PROBE "--json --history %s %s/?key=a", path, f->origin);
    json_auto_t *alone = json_lines(first->out);
    g_autoptr(Outcome) second =
        lifeguard(PROBE "--json --history %s %s/?key=b %s/?key=a", path, f->origin, f->origin);
    json_auto_t *both = json_lines(second->out);
    assert_int_equal(number_at(both, 0, "probes"), 1);
    assert_int_equal(number_at(both, 1, "probes"), 2);
    assert_string_not_equal(text_at(both, 0, "url"), text_at(both, 1, "url"));
    assert_string_equal(text_at(alone, 0, "url"), text_at(both, 1, "url"));
}

static void the_longest_url_can_be_read_back_with_its_mask(void **state)
{
    (void)state;
    g_autofree char *path = g_strnfill(PROBE_URL_MAX_BYTES - 30, 'a');
    g_autofree char *text = g_strdup_printf("http://a.test/%s?key=a", path);
    g_autoptr(ProbeUrl) url = probe_url_parse(text, NULL);
    g_autofree char *masked = probe_mask_listed(url->text);
    g_autoptr(ProbeUrl) read = probe_url_parse_masked(masked);
    assert_non_null(read);
    assert_string_equal(read->text, masked);
}

static void a_run_narrates_a_probe_without_its_token(void **state)
{
    (void)state;
    const char *scenario = "{stages: {a: {steps: [probe: '/status/200?token=SECRET']}},"
                           " load: [{stage: a, requests: 1}]}";
    g_autoptr(GSubprocess) process = lifeguard_start("run -");
    g_autoptr(Outcome) outcome = lifeguard_finish(process, scenario);
    assert_contains(outcome->out, "?token=***");
    assert_lacks(outcome->out, "SECRET");
}

static void a_mistaken_command_does_not_repeat_its_secret(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"probe --headr='Authorization: SECRET'", "--headr"},
        {"probe '-HAuthorization: SECRET'", "-H"},
        {"probe --input me:SECRET@a.invalid/", "me:***@a.invalid/"},
        {"probe --input 'a.invalid/?token=SECRET'", "a.invalid/?token=***"},
        {"probe --allow-host http://me:SECRET@a.invalid a.invalid", "'http://***@a.invalid'"},
        {"probe 'http://a.invalid:x/?to=me@b.test&token=SECRET'", "argument 1"},
        {"fleet status --redis-password=SECRET", "--redis-password"},
        {"top http://me:SECRET@a.invalid:x", "not a monitor's address"},
        {"http://me:SECRET@a.invalid/", "not a command"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Outcome) outcome = lifeguard("%s", cases[i][0]);
        assert_int_equal(outcome->status, 2);
        assert_contains(outcome->err, cases[i][1]);
        assert_lacks(outcome->err, "SECRET");
    }
}

static void assert_not_in_process_list(GSubprocess *process)
{
    g_free(read_line(g_subprocess_get_stdout_pipe(process)));
    g_autofree char *path =
        g_strdup_printf("/proc/%s/cmdline", g_subprocess_get_identifier(process));
    g_autofree char *line = NULL;
    size_t length = 0;
    assert_true(g_file_get_contents(path, &line, &length, NULL));
    g_subprocess_send_signal(process, SIGTERM);
    outcome_free(lifeguard_finish(process, NULL));
    assert_non_null(memmem(line, length, "127.0.0.1", strlen("127.0.0.1")));
    assert_null(memmem(line, length, "SECRET", strlen("SECRET")));
}

static void headers_and_logins_leave_the_process_list(void **state)
{
    struct fixture *f = *state;
    g_autoptr(GSubprocess) prober =
        lifeguard_start(PROBE "--every 1h -vH 'X-Key: SECRET' --user-agent=SECRET %s/", f->origin);
    assert_not_in_process_list(prober);

    g_autoptr(GSubprocess) server =
        lifeguard_start(PROBE "--every 1h --serve 127.0.0.1:0 %s/", f->origin);
    g_autofree char *notice = read_line(g_subprocess_get_stderr_pipe(server));
    const char *address = strstr(notice, "127.0.0.1:");
    g_autoptr(GSubprocess) top =
        lifeguard_start("top http://me:SECRET@%.*s", (int)strspn(address, "0123456789.:"), address);
    assert_not_in_process_list(top);
    g_subprocess_send_signal(server, SIGTERM);
    outcome_free(lifeguard_finish(server, NULL));
}

static void a_history_that_masked_less_still_counts(void **state)
{
    struct fixture *f = *state;
    g_autofree char *path = fixture_file(f, "history", NULL);
    g_autofree char *arguments =
        g_strdup_printf("--json --history %s '%s/?token=a&user[password]=b'", path, f->origin);
    outcome_free(lifeguard(PROBE "%s", arguments));
    g_autofree char *kept = NULL;
    assert_true(g_file_get_contents(path, &kept, NULL, NULL));
    g_autoptr(GString) older = g_string_new(kept);
    assert_true(g_string_replace(older, "[password]=***", "[password]=b", 0) > 0);
    assert_true(g_file_set_contents(path, older->str, -1, NULL));

    g_autoptr(Outcome) again = lifeguard(PROBE "%s", arguments);
    json_auto_t *lines = json_lines(again->out);
    assert_int_equal(number_at(lines, 0, "probes"), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_masked_by_their_names_however_those_are_spelt),
        cmocka_unit_test(a_message_keeps_its_paths_and_places),
        fixture_test(results_show_tokens_only_on_request),
        fixture_test(urls_that_differ_only_in_a_token_stay_apart),
        cmocka_unit_test(the_longest_url_can_be_read_back_with_its_mask),
        cmocka_unit_test(a_run_narrates_a_probe_without_its_token),
        cmocka_unit_test(a_mistaken_command_does_not_repeat_its_secret),
        fixture_test(headers_and_logins_leave_the_process_list),
        fixture_test(a_history_that_masked_less_still_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
