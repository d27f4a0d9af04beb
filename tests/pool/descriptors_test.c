/* Waiting for descriptors, and the example server that does so. */
#include "fixture.h"

#include <arpa/inet.h>
#include <glib.h>
#include <poll.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

static int ends[2];

static lg_result wait_to_read(void *limit_ns)
{
    return status_value(
        lg_fd_wait(ends[0], POLLIN, limit_ns == NULL ? LG_FOREVER : (intptr_t)limit_ns));
}

POOL_TEST(waits_on_one_descriptor_share_a_carrier_and_end_in_every_way)
{
    assert_int_equal(pipe(ends), 0);
    make_pool(
        (lg_pool_options){.sizes.threads = 1, .on_wait = LG_ON_WAIT_SUSPEND, .clock = fx.clock});
    lg_future *timed = submit(fx.pool, wait_to_read, number(10));
    lg_future *cancelled = submit(fx.pool, wait_to_read, NULL);
    lg_future *patient = submit(fx.pool, wait_to_read, NULL);
    settle();
    assert_int_equal(stats_of(fx.pool).suspended, 3);
    lg_clock_advance(fx.clock, 10);
    assert_int_equal(value_of(timed), LG_TIMED_OUT);
    lg_future_cancel(cancelled);
    assert_int_equal(value_of(cancelled), LG_CANCELLED);
    assert_int_equal(lg_fd_wait(ends[0], POLLIN, 1000), LG_TIMED_OUT);
    assert_int_equal(write(ends[1], "x", 1), 1);
    assert_ok(value_of(patient));
    assert_int_equal(event_count(LG_EVENT_STALL), 0);
    close(ends[0]);
    close(ends[1]);
    assert_int_equal(lg_fd_wait(ends[0], POLLIN, LG_FOREVER), LG_INVALID);
}

static void end_with_parent(void *unused)
{
    (void)unused;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static uint16_t start_server(GPid *pid)
{
    int output = -1;
    assert_true(g_spawn_async_with_pipes(NULL, (char *[]){ECHO_SERVER, NULL}, NULL,
                                         G_SPAWN_DO_NOT_REAP_CHILD, end_with_parent, NULL, pid,
                                         NULL, &output, NULL, NULL));
    char line[64] = "";
    assert_true(read(output, line, sizeof line - 1) > 0);
    close(output);
    return (uint16_t)strtol(line + strlen("Listening on port "), NULL, 10);
}

POOL_TEST(example_server_answers_every_client_while_it_holds_them_all)
{
    static int clients[10000];
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
    size_t count = test_is_sanitized() ? 200 : MIN(COUNT_OF(clients), files.rlim_max - 64);
    GPid pid = 0;
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons(start_server(&pid)),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    for (size_t i = 0; i < 2 * count; i++) {
        if (i < count) {
            clients[i] = socket(AF_INET, SOCK_STREAM, 0);
            assert_int_equal(connect(clients[i], (struct sockaddr *)&address, sizeof address), 0);
        }
        int client = clients[i < count ? i : i - count];
        size_t answer = 0;
        assert_int_equal(write(client, &i, sizeof i), sizeof i);
        assert_ok(lg_fd_wait(client, POLLIN, PATIENCE));
        assert_int_equal(recv(client, &answer, sizeof answer, MSG_WAITALL), sizeof answer);
        assert_int_equal(answer, i);
    }
    kill(pid, SIGTERM);
    waitpid(pid, NULL, 0);
    for (size_t i = 0; i < count; i++) {
        close(clients[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(waits_on_one_descriptor_share_a_carrier_and_end_in_every_way),
        pool_test(example_server_answers_every_client_while_it_holds_them_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
