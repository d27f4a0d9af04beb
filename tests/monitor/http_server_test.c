/* The HTTP server: its addresses, its methods and its limits. */
#include "base/http_server.h"
#include "client.h"

#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

static void echo(HttpExchange *exchange, void *context)
{
    (void)context;
    if (strcmp(http_path(exchange), "/echo") == 0) {
        size_t length = 0;
        const char *body = http_body(exchange, &length);
        const char *name = http_header(exchange, "x-name");
        g_autofree char *text =
            g_strdup_printf("%s %s [%.*s]", http_is_post(exchange) ? "post" : "get",
                            name != NULL ? name : "-", (int)length, body);
        http_reply_text(exchange, 200, text);
    }
}

static HttpServer *start(const char *address, size_t max_body_bytes, GError **error)
{
    const struct http_server_options options = {address, max_body_bytes, echo, NULL};
    return http_server_start(&options, error);
}

static void assert_reply_has(const HttpServer *server, const char *request, const char *part)
{
    g_autofree char *reply = client_exchange(http_server_url(server), request);
    assert_contains(reply, part);
}

static void address_without_a_host_is_loopback(void **state)
{
    (void)state;
    const char *addresses[] = {"0", ":0", "127.0.0.1:0"};
    for (size_t i = 0; i < G_N_ELEMENTS(addresses); i++) {
        g_autoptr(HttpServer) server = start(addresses[i], 0, NULL);
        assert_true(g_str_has_prefix(http_server_url(server), "http://127.0.0.1:"));
        assert_int_equal(client_status(http_server_url(server), "/echo?x=1"), 200);
        assert_int_equal(client_status(http_server_url(server), "/other"), 404);
    }
}

static void wrong_address_and_busy_port_are_explained(void **state)
{
    (void)state;
    const char *addresses[] = {"", "localhost", "65536", "-1", "::1", "http://localhost:1", "a:b"};
    for (size_t i = 0; i < G_N_ELEMENTS(addresses); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(start(addresses[i], 0, &error));
        assert_contains(error->message, "write PORT, HOST:PORT");
    }
    g_autoptr(HttpServer) server = start("0", 0, NULL);
    g_autoptr(GError) error = NULL;
    assert_null(start(strrchr(http_server_url(server), ':'), 0, &error));
    assert_contains(error->message, "already in use; give another port");
}

static void server_without_a_body_limit_is_read_only(void **state)
{
    (void)state;
    g_autoptr(HttpServer) server = start("0", 0, NULL);
    assert_reply_has(server, "POST /echo HTTP/1.0\r\nContent-Length: 0\r\n\r\n", " 405 ");
    assert_reply_has(server, "DELETE /echo HTTP/1.0\r\n\r\n", "Allow: GET, HEAD\r\n");
    g_autofree char *head = client_exchange(http_server_url(server), "HEAD /echo HTTP/1.0\r\n\r\n");
    assert_contains(head, " 200 ");
    assert_true(g_str_has_suffix(head, "\r\n\r\n"));
}

static void bodies_and_headers_are_bounded(void **state)
{
    (void)state;
    const size_t limit = 200000;
    g_autoptr(HttpServer) server = start("0", limit, NULL);
    assert_reply_has(server, "POST /echo HTTP/1.0\r\nX-Name: a\r\nContent-Length: 2\r\n\r\nhi",
                     "post a [hi]");
    g_autofree char *filler = g_strnfill(limit, 'x');
    g_autofree char *largest =
        g_strdup_printf("POST /echo HTTP/1.0\r\nContent-Length: %zu\r\n\r\n%s", limit, filler);
    assert_reply_has(server, largest, "xxx]");
    assert_reply_has(server, "POST /echo HTTP/1.0\r\nContent-Length: 200001\r\n\r\n", " 413 ");

    g_autofree char *long_header = g_strdup_printf("GET /echo HTTP/1.0\r\nX-Name: %.*s\r\n\r\n",
                                                   HTTP_SERVER_MAX_HEADER_BYTES, filler);
    g_autofree char *reply = client_exchange(http_server_url(server), long_header);
    assert_lacks(reply, " 200 ");
    assert_reply_has(server, "nonsense\r\n\r\n", " 400 ");
}

static void quietest_connection_makes_way(void **state)
{
    (void)state;
    g_autoptr(HttpServer) server = start("0", 0, NULL);
    int idle[HTTP_SERVER_MAX_CONNECTIONS];
    for (size_t i = 0; i < G_N_ELEMENTS(idle); i++) {
        idle[i] = client_connect(http_server_url(server));
    }
    assert_int_equal(client_status(http_server_url(server), "/echo"), 200);
    char byte = 0;
    assert_int_equal(read(idle[0], &byte, 1), 0);
    assert_int_equal(recv(idle[1], &byte, 1, MSG_DONTWAIT), -1);
    for (size_t i = 0; i < G_N_ELEMENTS(idle); i++) {
        close(idle[i]);
    }
}

static void too_few_descriptors_is_an_error_and_not_an_exit(void **state)
{
    (void)state;
    struct rlimit before;
    getrlimit(RLIMIT_NOFILE, &before);
    int failures = 0;
    for (rlim_t limit = 3;; limit++) {
        g_autoptr(GError) error = NULL;
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit, before.rlim_max});
        g_autoptr(HttpServer) server = start("0", 0, &error);
        setrlimit(RLIMIT_NOFILE, &before);
        if (server != NULL) {
            break;
        }
        assert_contains(error->message, "Too many open files");
        failures++;
    }
    assert_true(failures >= 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(address_without_a_host_is_loopback),
        cmocka_unit_test(wrong_address_and_busy_port_are_explained),
        cmocka_unit_test(server_without_a_body_limit_is_read_only),
        cmocka_unit_test(bodies_and_headers_are_bounded),
        cmocka_unit_test(quietest_connection_makes_way),
        cmocka_unit_test(too_few_descriptors_is_an_error_and_not_an_exit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
