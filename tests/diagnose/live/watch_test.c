/* `watch` and `top` on a real JVM. */
#include "program.h"
#include "support/test.h"

#include <string.h>

#define MAX_POLLS 3000
#define POLL_US 20000

static char *fetch(const char *address, const char *path)
{
    g_autoptr(GSocketClient) client = g_socket_client_new();
    g_socket_client_set_enable_proxy(client, FALSE);
    g_autoptr(GSocketConnection) connection =
        g_socket_client_connect_to_host(client, address, 0, NULL, NULL);
    assert_non_null(connection);
    g_output_stream_printf(g_io_stream_get_output_stream(G_IO_STREAM(connection)), NULL, NULL, NULL,
                           "GET %s HTTP/1.0\r\n\r\n", path);
    const size_t limit = 1 << 16;
    char *reply = g_malloc0(limit + 1);
    g_input_stream_read_all(g_io_stream_get_input_stream(G_IO_STREAM(connection)), reply, limit,
                            NULL, NULL, NULL);
    return reply;
}

static char *await_page(const char *address, const char *path, const char *part)
{
    for (int polls = 1;; polls++) {
        g_autofree char *page = fetch(address, path);
        if (strstr(page, part) != NULL || polls == MAX_POLLS) {
            assert_contains(page, part);
            return g_steal_pointer(&page);
        }
        g_usleep(POLL_US);
    }
}

/* From "Serving http://127.0.0.1:PORT/metrics, ...". */
static char *read_address(GSubprocess *watch)
{
    char line[256] = "";
    for (size_t i = 0; i + 1 < sizeof line && strchr(line, '\n') == NULL; i++) {
        g_input_stream_read(g_subprocess_get_stderr_pipe(watch), &line[i], 1, NULL, NULL);
    }
    assert_true(g_str_has_prefix(line, "Serving http://"));
    const char *address = line + strlen("Serving http://");
    return g_strndup(address, strcspn(address, "/"));
}

static void a_freeze_and_its_end_show_in_the_pages_and_the_log(void **state)
{
    (void)state;
    Program *program = program_start(first_jdk(), "", "Healthy.slowNeighbour");
    g_autoptr(GSubprocess) watch = lifeguard_start("watch --pid %d --serve 0", program->pid);
    g_autofree char *address = read_address(watch);
    g_autofree char *healthy = fetch(address, "/livez");
    assert_contains(healthy, " 200 ");

    program_play(program, "Frozen.nested");
    g_autofree char *frozen = await_page(address, "/livez", " 503 ");
    assert_contains(frozen, "All 3 threads of pool nested");
    g_autofree char *metrics = await_page(address, "/metrics", "alarm=\"deadlock\"} 1");
    assert_contains(metrics, "lifeguard_deadlocked{name=\"nested\"} 1\n");
    assert_contains(metrics, "lifeguard_deadlocked{name=\"slowNeighbour\"} 0\n");
    assert_contains(metrics, "executor_queued_tasks{name=\"nested\"} 3\n");
    assert_contains(metrics, "executor_pool_max_threads{name=\"slowNeighbour\"} 7\n");
    assert_contains(metrics, "executor_queue_remaining_tasks{name=\"slowNeighbour\"} 18\n");
    assert_lacks(metrics, "lifeguard_rejected_tasks_total");
    assert_lacks(metrics, "executor_seconds");

    program_play(program, "Healthy.interruptNested");
    g_free(await_page(address, "/livez", " 200 "));
    g_free(await_page(address, "/metrics", "executor_completed_tasks_total{name=\"nested\"} 6\n"));
    program_finish(program);
    g_autoptr(Outcome) outcome = lifeguard_finish(watch, NULL);
    assert_int_equal(outcome->status, 0);
    assert_contains(outcome->err, "alarm deadlock: pool 'nested' is frozen");
    assert_contains(outcome->err, "DEADLOCK: starved pool");
    assert_contains(outcome->err, "has ended");
}

static void top_shows_the_status_block_and_the_report(void **state)
{
    (void)state;
    Program *program = program_start(first_jdk(), "", "Frozen.monitor Frozen.forkJoin");
    g_autoptr(Outcome) outcome = NULL;
    for (int i = 0; i < MAX_POLLS / 100 && (outcome == NULL || outcome->status == 0); i++) {
        g_clear_pointer(&outcome, outcome_free);
        outcome = lifeguard("top --pid %d --count 2 --interval 100ms", program->pid);
    }
    program_finish(program);
    assert_int_equal(outcome->status, 1);
    assert_contains(outcome->out, "DEADLOCK");
    assert_contains(outcome->out, "(core 4, max 4), shut down: no, terminated: no");
    assert_contains(outcome->out, " active, 0 completed, 0 queued");
    assert_contains(outcome->out, "forkJoin  1 active, ");
}

int main(void)
{
    if (!programs_can_run()) {
        return TEST_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_freeze_and_its_end_show_in_the_pages_and_the_log),
        cmocka_unit_test(top_shows_the_status_block_and_the_report),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
