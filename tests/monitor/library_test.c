/* The shared library, and the example that is built on it. */
#include "client.h"

#include <signal.h>

static void library_exports_only_its_own_calls(void **state)
{
    (void)state;
    g_autoptr(Outcome) symbols =
        run_program(NULL, (const char *[]){"nm", "-D", "--extern-only", "--defined-only", "-j",
                                           MONITOR_LIBRARY, NULL});
    assert_contains(symbols->out, "lg_monitor_create\n");
    g_auto(GStrv) names = g_strsplit(g_strchomp(symbols->out), "\n", -1);
    for (size_t i = 0; names[i] != NULL; i++) {
        if (!g_regex_match_simple("^lg_(monitor|metrics|alarm|recorder)_", names[i], 0, 0)) {
            fail_msg("it exports %s", names[i]);
        }
    }
}

static void library_needs_the_shared_pool_and_nothing_heavy(void **state)
{
    (void)state;
    g_autoptr(Outcome) needs =
        run_program(NULL, (const char *[]){"readelf", "-d", MONITOR_LIBRARY, NULL});
    assert_contains(needs->out, "[liblifeguard.so.");
    const char *unwanted[] = {"jemalloc", "curses", "tinfo", "libz3", "curl"};
    for (size_t i = 0; i < G_N_ELEMENTS(unwanted); i++) {
        assert_lacks(needs->out, unwanted[i]);
    }
}

static void example_serves_its_pools_and_drains(void **state)
{
    (void)state;
    g_autoptr(GSubprocess) service = g_subprocess_new(
        G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE |
            G_SUBPROCESS_FLAGS_STDERR_PIPE,
        NULL, EXAMPLE_SERVICE, "0", SOURCE_DIR "/examples/monitored-service/sizes.yaml", NULL);
    g_autofree char *url = read_served_url(g_subprocess_get_stdout_pipe(service));
    g_autoptr(Page) page = client_get(url, "/metrics");
    assert_eventually(client_page_has(url, "/pools", "\"take_order\""));
    g_subprocess_send_signal(service, SIGTERM);
    g_autoptr(Outcome) outcome = lifeguard_finish(service, NULL);

    assert_contains(page->body, "executor_pool_core_threads{name=\"orders\",service=\"shop\"} 4\n");
    assert_contains(page->body, "orders_paid_total{service=\"shop\"}");
    assert_int_equal(outcome->status, 0);
    assert_contains(outcome->out, " orders paid, 0 left in the queue\n");
    assert_false(g_str_has_prefix(outcome->out, "0 orders"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(library_exports_only_its_own_calls),
        cmocka_unit_test(library_needs_the_shared_pool_and_nothing_heavy),
        cmocka_unit_test(example_serves_its_pools_and_drains),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
