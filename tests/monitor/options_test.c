/* --serve, --sizes, --tune and --grace, through the run command. */
#include "client.h"

#include <signal.h>

static void wrong_options_are_bad_input(void **state)
{
    (void)state;
    const char *cases[][2] = {
        {"--serve localhost", "write PORT, HOST:PORT"},
        {"--serve 0 --label pod", "write NAME=VALUE"},
        {"--label pod=a", "add --serve"},
        {"--tune shared", "write POOL=MIN..MAX"},
        {"--tune shared=1..x", "write POOL=MIN..MAX"},
        {"--tune shared=0..4", "from 0 to 4"},
        {"--tune shared=1..4 --tune shared=1..5", "twice"},
        {"--sizes /nonexistent/sizes.yaml", "No such file"},
        {"--grace soon", "--grace"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Outcome) outcome = lifeguard("run shared-pool %s", cases[i][0]);
        assert_int_equal(outcome->status, 2);
        assert_contains(outcome->err, cases[i][1]);
    }
}

/* Starts a run of tasks that sleep for an hour, and waits until `active` of them do. */
static GSubprocess *start_sleepers(const char *options, const char *active, char **url)
{
    GSubprocess *run =
        lifeguard_start("run '" SOURCE_DIR "/tests/monitor/sleepers.yaml' --serve 0 %s", options);
    *url = read_served_url(g_subprocess_get_stderr_pipe(run));
    g_autofree char *line = g_strconcat("executor_active_threads{name=\"web\"} ", active, NULL);
    assert_eventually(client_page_has(*url, "/metrics", line));
    return run;
}

static void tuned_run_grows_and_says_what_was_left(void **state)
{
    (void)state;
    g_autofree char *url = NULL;
    g_autoptr(GSubprocess) run = start_sleepers("--tune web=1..6 --grace 1ms", "6\n", &url);
    g_subprocess_send_signal(run, SIGTERM);
    g_autoptr(Outcome) outcome = lifeguard_finish(run, NULL);
    assert_contains(outcome->err, "Left in web: 6 started, 4 queued");
}

static void draining_run_is_alive_but_not_ready(void **state)
{
    (void)state;
    g_autofree char *url = NULL;
    g_autoptr(GSubprocess) run = start_sleepers("--grace 1h", "1\n", &url);
    g_subprocess_send_signal(run, SIGTERM);
    assert_eventually(client_page_has(url, "/readyz", "draining"));
    int live = client_status(url, "/livez");
    g_subprocess_force_exit(run);
    assert_true(g_subprocess_wait(run, NULL, NULL));
    assert_int_equal(live, 200);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wrong_options_are_bad_input),
        cmocka_unit_test(tuned_run_grows_and_says_what_was_left),
        cmocka_unit_test(draining_run_is_alive_but_not_ready),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
