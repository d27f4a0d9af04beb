/* Whom the workshop answers, what it refuses, and the command that serves it. */
#include "pages.h"
#include "student.h"
#include "support/test.h"

#include <string.h>

static int status_of_get(const Workshop *workshop, const char *path, const char *host,
                         const char *origin)
{
    const struct workshop_request request = {.path = path, .host = host, .origin = origin};
    g_auto(WorkshopReply) reply = workshop_answer(workshop, &request);
    return reply.status;
}

static void only_loopback_names_are_answered(void **state)
{
    static const char *const own[] = {"localhost", "LocalHost:80", "127.0.0.1:8642", "[::1]:9"};
    static const char *const foreign[] = {
        NULL,
        "",
        "example.test",
        "localhost.example.test",
        "127.0.0.1:80@example.test",
        "localhost\n",
        "\xff",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(own); i++) {
        assert_int_equal(status_of_get(*state, "/", own[i], NULL), 200);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(foreign); i++) {
        assert_int_equal(status_of_get(*state, "/", foreign[i], NULL), 403);
    }
}

static void only_its_own_page_may_ask(void **state)
{
    assert_int_equal(status_of_get(*state, "/", "localhost:1", "http://localhost:1"), 200);
    assert_int_equal(status_of_get(*state, "/", "localhost:1", "http://localhost:2"), 403);
    assert_int_equal(status_of_get(*state, "/", "localhost:1", "http://example.test"), 403);
    assert_int_equal(status_of_get(*state, "/", "localhost:1", "null"), 403);
}

static void no_path_names_a_file(void **state)
{
    assert_int_equal(status_of_get(*state, "/../CMakeLists.txt", "localhost", NULL), 404);
    assert_int_equal(status_of_get(*state, "/api/check", "localhost", NULL), 404);

    json_auto_t *judgement =
        student_check(*state, "shared-pool", SOURCE_DIR "/scenarios/library/inline-fetch.yaml");
    assert_non_null(json_at(judgement, "error"));
}

static void bad_bodies_are_refused(void **state)
{
    static const char *const bodies[] = {
        "",
        "[]",
        "{\"lesson\": 1}",
        "{\"lesson\": \"none\", \"moves\": [], \"design\": \"\"}",
        "{\"lesson\": \"leak\"}",
        "{\"lesson\": \"leak\", \"moves\": [[1, 0]], \"design\": 7}",
        "{\"lesson\": \"leak\", \"moves\": [[0, 1]]}",
        "{\"lesson\": \"leak\", \"moves\": [[0, 4294967296]]}",
        "{\"lesson\": \"leak\", \"moves\": [[-1, 0]]}",
        "{\"lesson\": \"leak\", \"moves\": [[7, 0]]}",
        "{\"lesson\": \"leak\", \"moves\": [[0, 0, 0]]}",
        "{\"lesson\": \"leak\", \"moves\": [\"arrive\"]}",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(bodies); i++) {
        g_auto(WorkshopReply) play = student_post(*state, "/api/play", bodies[i]);
        g_auto(WorkshopReply) check = student_post(*state, "/api/check", bodies[i]);
        assert_int_equal(play.status, 400);
        assert_int_equal(check.status, 400);
    }
    g_autofree char *large = g_strnfill(WORKSHOP_MAX_BODY_BYTES + 1, ' ');
    g_auto(WorkshopReply) reply = student_post(*state, "/api/check", large);
    assert_int_equal(reply.status, 413);
}

/* `head` is the request without its blank line. Returns the reply's status and headers. */
static char *exchange(unsigned port, const char *head)
{
    g_autoptr(GSocketClient) client = g_socket_client_new();
    g_socket_client_set_enable_proxy(client, FALSE);
    g_autoptr(GSocketConnection) connection =
        g_socket_client_connect_to_host(client, "127.0.0.1", (guint16)port, NULL, NULL);
    assert_non_null(connection);
    GIOStream *stream = G_IO_STREAM(connection);
    assert_true(g_output_stream_printf(g_io_stream_get_output_stream(stream), NULL, NULL, NULL,
                                       "%s\r\nConnection: close\r\n\r\n", head));
    char reply[256] = "";
    g_input_stream_read_all(g_io_stream_get_input_stream(stream), reply, sizeof reply - 1, NULL,
                            NULL, NULL);
    return g_strdup(reply);
}

static void the_command_serves_until_it_is_interrupted(void **state)
{
    (void)state;
    unsigned port = 0;
    GSubprocess *server = workshop_start("", &port);
    g_autofree char *page = exchange(port, "GET / HTTP/1.1\r\nHost: localhost");
    g_autofree char *host = exchange(port, "GET / HTTP/1.1\r\nHost: example.test");
    g_autofree char *origin = exchange(
        port, "POST /api/play HTTP/1.1\r\nHost: localhost\r\nOrigin: null\r\nContent-Length: 0");
    g_autofree char *large =
        exchange(port, "POST /api/check HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9999999");
    g_autoptr(Outcome) second = lifeguard("workshop --port %u", port);
    workshop_stop(server);

    assert_contains(page, "HTTP/1.1 200");
    assert_contains(page, "X-Frame-Options: DENY");
    assert_contains(host, "HTTP/1.1 403");
    assert_contains(origin, "HTTP/1.1 403");
    assert_contains(large, "HTTP/1.1 413");
    assert_int_equal(second->status, 2);
    assert_contains(second->err, "in use");
}

static void a_check_does_not_hold_the_servers_thread(void **state)
{
    (void)state;
    unsigned port = 0;
    GSubprocess *server = workshop_start("", &port);
    g_autofree char *check =
        exchange(port, "POST /api/design HTTP/1.1\r\nHost: localhost\r\nContent-Length: 0");
    g_autofree char *unknown = exchange(port, "GET /api/tickets/1 HTTP/1.1\r\nHost: localhost");
    g_autofree char *foreign = exchange(
        port, "POST /api/design HTTP/1.1\r\nHost: localhost\r\nOrigin: null\r\nContent-Length: 0");
    workshop_stop(server);
    assert_contains(check, "HTTP/1.1 202");
    assert_contains(unknown, "HTTP/1.1 404");
    assert_contains(foreign, "HTTP/1.1 403");
}

static void a_missing_file_is_refused(void **state)
{
    (void)state;
    g_autoptr(Outcome) outcome = lifeguard("workshop --port 0 missing.yaml");
    assert_int_equal(outcome->status, 2);
    assert_contains(outcome->err, "missing.yaml");
}

static void the_port_is_only_a_number(void **state)
{
    (void)state;
    g_autoptr(Outcome) outcome = lifeguard("workshop --port localhost:0");
    assert_int_equal(outcome->status, 2);
    assert_contains(outcome->err, "--port takes a whole number");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_loopback_names_are_answered),
        cmocka_unit_test(only_its_own_page_may_ask),
        cmocka_unit_test(no_path_names_a_file),
        cmocka_unit_test(bad_bodies_are_refused),
        cmocka_unit_test(the_command_serves_until_it_is_interrupted),
        cmocka_unit_test(a_check_does_not_hold_the_servers_thread),
        cmocka_unit_test(a_missing_file_is_refused),
        cmocka_unit_test(the_port_is_only_a_number),
    };
    return cmocka_run_group_tests(tests, student_arrive, student_leave);
}
