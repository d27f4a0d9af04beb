/* Proxies from the environment. The practice site stands in for one. */
#include "fixture.h"
#include "support/command.h"
#include "tls_site.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

/* In `variables`, $p is the proxy's port. */
static Outcome *run(int port, const char *variables, const char *arguments)
{
    return lifeguard_script(
        "unset no_proxy NO_PROXY http_proxy https_proxy HTTPS_PROXY all_proxy "
        "ALL_PROXY; p=%d; %s \"$0\" probe --json --timeout 1h --connect-timeout 1h %s",
        port, variables, arguments);
}

static void request_goes_to_the_proxy_with_no_lookup_of_its_own(void **state)
{
    struct fixture *f = *state;
    static const char *const settings[] = {
        "http_proxy=http://ann:pw@127.0.0.1:$p",
        "ALL_PROXY=ann:pw@proxy.localhost:$p no_proxy=te.invalid,other.invalid",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        g_autoptr(Outcome) outcome = run(f->port, settings[i], "'http://site.invalid/?b'");
        assert_contains(outcome->out, "\"result\":\"OK\"");
        assert_int_equal(outcome->status, 0);
        assert_int_equal(site_requests(f), i + 1);
        assert_contains(last_head(f), "GET http://site.invalid/?b HTTP/1.1\r\n");
        assert_contains(last_head(f), "Proxy-Authorization: Basic YW5uOnB3\r\n");
    }
}

static void exceptions_and_other_schemes_go_directly(void **state)
{
    struct fixture *f = *state;
    static const char *const cases[][2] = {
        {"http_proxy=proxy.invalid no_proxy='x, .LocalHost'", "http://a.localhost:$p"},
        {"http_proxy=proxy.invalid NO_PROXY=127.0.0.0/8", "http://127.0.0.1:$p"},
        {"all_proxy=proxy.invalid no_proxy='*'", "--allow-net 127.0.0.1 http://127.0.0.1:$p"},
        {"https_proxy=proxy.invalid HTTP_PROXY=proxy.invalid", "http://127.0.0.1:$p"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Outcome) outcome = run(f->port, cases[i][0], cases[i][1]);
        assert_int_equal(outcome->status, 0);
    }
}

static void site_is_not_blamed_for_the_proxy(void **state)
{
    struct fixture *f = *state;
    int closed_port = 0;
    int reservation = bind_loopback(&closed_port);
    static const char *const settings[] = {"all_proxy=ann:s3cret@127.0.0.1:$p",
                                           "all_proxy=socks5://proxy.invalid"};
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        g_autoptr(Outcome) outcome = run(closed_port, settings[i], f->origin);
        assert_contains(outcome->out, "\"cause\":\"proxy\"");
        assert_lacks(outcome->out, "s3cret");
    }
    close(reservation);
    assert_int_equal(site_requests(f), 0);
}

static void guard_and_proxy_are_refused_together(void **state)
{
    struct fixture *f = *state;
    g_autoptr(Outcome) outcome =
        run(f->port, "http_proxy=127.0.0.1:$p", "--public-only http://a.invalid");
    assert_contains(outcome->err, "http_proxy is set");
    assert_int_equal(outcome->status, 2);
    assert_int_equal(site_requests(f), 0);
}

struct tunnel {
    int listener;
    int site_port;
    const char *reply;
};

/* Answers one CONNECT, and then relays to the site until either side closes. */
static void *relay(void *arg)
{
    const struct tunnel *tunnel = arg;
    g_autoptr(GSocketAddress) address =
        g_inet_socket_address_new_from_string("127.0.0.1", (guint)tunnel->site_port);
    struct sockaddr native;
    g_socket_address_to_native(address, &native, sizeof native, NULL);
    struct pollfd ends[] = {
        {.fd = accept4(tunnel->listener, NULL, NULL, SOCK_CLOEXEC), .events = POLLIN},
        {.fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), .events = POLLIN}};
    char bytes[4096];
    bool is_open = read(ends[0].fd, bytes, sizeof bytes) > 0 &&
                   connect(ends[1].fd, &native, sizeof native) == 0 &&
                   write(ends[0].fd, tunnel->reply, strlen(tunnel->reply)) > 0;
    while (is_open && poll(ends, 2, -1) > 0) {
        bool from = ends[1].revents != 0;
        ssize_t count = read(ends[from].fd, bytes, sizeof bytes);
        is_open = count > 0 && write(ends[!from].fd, bytes, (size_t)count) == count;
    }
    close(ends[0].fd);
    close(ends[1].fd);
    return NULL;
}

static void https_goes_through_a_tunnel(void **state)
{
    struct fixture *f = *state;
    g_autofree char *ca_file = fixture_file(f, "ca.pem", NULL);
    g_autoptr(TlsSite) site = tls_site_create(ca_file);
    g_autofree char *arguments =
        g_strdup_printf("--cacert %s 127.0.0.1:%d", ca_file, tls_site_port(site));
    static const char *const cases[][2] = {
        {"HTTP/1.1 200 OK\r\n\r\n", "\"certificate_expiry\":\"2"},
        {"HTTP/1.1 502 Bad Gateway\r\n\r\n", "\"cause\":\"unreachable\""},
        {"HTTP/1.1 403 Forbidden\r\n\r\n", "\"cause\":\"proxy\""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        int port = 0;
        struct tunnel tunnel = {bind_loopback(&port), tls_site_port(site), cases[i][0]};
        assert_int_equal(listen(tunnel.listener, 1), 0);
        pthread_t thread;
        assert_int_equal(pthread_create(&thread, NULL, relay, &tunnel), 0);
        g_autoptr(Outcome) outcome = run(port, "HTTPS_PROXY=127.0.0.1:$p", arguments);
        pthread_join(thread, NULL);
        close(tunnel.listener);
        assert_contains(outcome->out, cases[i][1]);
        assert_int_equal(outcome->status, i > 0);
    }
}

static void scenario_reaches_its_practice_site_directly(void **state)
{
    struct fixture *f = *state;
    g_autofree char *path = fixture_file(f, "scenario.yaml",
                                         "pools: {p: {threads: 1}}\n"
                                         "stages: {s: {pool: p, steps: [probe: /status/200]}}\n"
                                         "load: [{stage: s, requests: 2}]\n");
    g_autoptr(Outcome) outcome =
        lifeguard_script("no_proxy= NO_PROXY= http_proxy=%s \"$0\" run %s", f->origin, path);
    assert_int_equal(outcome->status, 0);
    assert_int_equal(site_requests(f), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(request_goes_to_the_proxy_with_no_lookup_of_its_own),
        fixture_test(exceptions_and_other_schemes_go_directly),
        fixture_test(site_is_not_blamed_for_the_proxy),
        fixture_test(guard_and_proxy_are_refused_together),
        fixture_test(https_goes_through_a_tunnel),
        fixture_test(scenario_reaches_its_practice_site_directly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
