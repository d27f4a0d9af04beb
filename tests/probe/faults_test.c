/* Sites that misbehave, and the right result for each. */
#include "fixture.h"
#include "tls_site.h"

#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define SHORT_NS (300 * NS_PER_MS)

static void site_that_refuses_head_is_ok(void **state)
{
    assert_answered(probe(*state, "/get-only"), PROBE_OK, 200);
}

static void cookie_comes_back_from_a_fresh_jar_each_time(void **state)
{
    for (int i = 0; i < 4; i++) {
        const ProbeResult *result = probe(*state, "/cookie?%s", i < 2 ? "Server:tidy" : "sloppy");
        assert_answered(result, PROBE_OK, 200);
        assert_int_equal(result->redirects, 1);
    }
}

static void cookie_stays_with_its_host(void **state)
{
    struct fixture *f = *state;
    static const char *const extras[] = {"", "no colon\r\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(extras); i++) {
        g_autofree char *reply = g_strdup_printf(
            "HTTP/1.1 302 Found\r\nSet-Cookie: a=b; Domain=other.localhost\r\nSet-Cookie: c=d\r\n"
            "Location: http://other.localhost:%d/\r\n%s\r\n",
            f->port, extras[i]);
        assert_answered(probe_reply(f, reply), PROBE_OK, 200);
        assert_lacks(last_head(f), "Cookie");
    }
}

static void redirect_loop_is_named(void **state)
{
    const ProbeResult *result = probe(*state, "/loop");
    assert_failed(result, "redirect loop");
    assert_contains(result->detail, "/loop");

    result = probe(*state, "/count?0");
    assert_failed(result, "redirect loop");
    assert_string_equal(result->final_url->path, "/count?20");
}

static void final_status_decides_after_redirects(void **state)
{
    struct fixture *f = *state;
    const ProbeResult *result = probe(f, "/to?/status/500");
    assert_answered(result, PROBE_HTTP_ERROR, 500);
    assert_string_equal(result->final_url->path, "/status/500");
    assert_answered(probe(f, "/status/302"), PROBE_OK, 302);
    assert_failed(probe(f, "/to?/send"), "connection lost");
    assert_failed(probe(f, "/to?ftp://127.0.0.1:%d/", f->port), "blocked");
    assert_failed(probe(f, "/to?http://[oops/"), "bad redirect");
}

static void rate_limit_is_marked_and_a_long_wait_is_not_made(void **state)
{
    struct fixture *f = *state;
    f->options.retries = 3;
    const char *const waits[] = {"60", "Fri, 31 Dec 2100 23:59:59 GMT", "99999999999999999999"};
    for (size_t i = 0; i < G_N_ELEMENTS(waits); i++) {
        const ProbeResult *result =
            probe(f, "http://h%zu.localhost:%d/limited?%s", i, f->port, waits[i]);
        assert_answered(result, PROBE_HTTP_ERROR, 429);
        assert_int_equal(result->cause, PROBE_CAUSE_RATE_LIMITED);
        assert_int_equal(result->attempts, 1);
    }
}

static void endless_body_is_not_waited_for(void **state)
{
    struct fixture *f = *state;
    /* With others waiting, the engine would like to keep each connection. */
    f->options.per_host = 1;
    for (int i = 0; i < 2; i++) {
        submit(f, "/drip?HTTP/1.1 200 OK%%0D%%0A%%0D%%0A");
        submit(f, "/drip?HTTP/1.1 200 OK%%0D%%0AContent-Length: 60000%%0D%%0A%%0D%%0A");
        submit(f, "/drip?HTTP/1.1 302 Found%%0D%%0ALocation: /%%0D%%0A%%0D%%0A");
    }
    wait_until(result_count(f) == 6);
    for (size_t i = 0; i < 6; i++) {
        assert_answered(result_at(f, i), PROBE_OK, 200);
    }
}

static void stream_that_is_not_http_fails(void **state)
{
    assert_failed(probe(*state, "/drip?SSH-2.0-OpenSSH_9.2"), "not HTTP");
    assert_failed(probe_reply(*state, "220 mail ready\r\n"), "not HTTP");
    assert_failed(probe_reply(*state, "HTTP/1.1 OK\r\n\r\n"), "not HTTP");
}

static void dripping_headers_fail_at_the_deadline(void **state)
{
    struct fixture *f = *state;
    f->options.timeout_ns = SHORT_NS;
    assert_failed(probe(f, "/drip?HTTP/1.1 200 OK%%0D%%0A"), "response timeout");
}

static void unfinished_headers_are_no_answer(void **state)
{
    assert_failed(probe_reply(*state, ""), "connection lost");
    assert_failed(probe_reply(*state, "HTTP/1.1 200 OK\r\nServer: x\r\n"), "connection lost");
    assert_failed(probe_reply(*state, "HTTP/1.1 100 Continue\r\n\r\n"), "connection lost");
}

static void status_of_a_sloppy_reply_decides(void **state)
{
    static const char *const replies[] = {
        "HTTP/1.1 418\n\n",
        "HTTP/1.0  418 Teapot\r\n\r\n",
        "http/1.1 418 Teapot\r\n\r\n",
        "\r\nHTTP/1.1 418 Teapot\r\n\r\n",
        "\xEF\xBB\xBFHTTP/1.1 418 Teapot\r\n\r\n",
        "HTTP/1.1 418 Teapot\r\nno colon\r\nBad Name : \x01\xff\r\n folded\r\n\r\n",
        "HTTP/1.1 418 Teapot\r\nContent-Length: many\r\n\r\n",
        "HTTP/1.1 418 Teapot\r\nContent-Length: -1\r\n\r\n",
        "HTTP/1.1 418 Teapot\r\nContent-Length: 100\r\n\r\nshort",
        "HTTP/1.1 418 Teapot\r\nTransfer-Encoding: chunked\r\n\r\nnot a chunk",
        "HTTP/1.1 418 Teapot\r\nContent-Encoding: gzip\r\n\r\nplain",
        "HTTP/1.1 103 Early Hints\r\nLocation: /\r\n\r\nHTTP/1.1 418 Teapot\r\n\r\n",
        "HTTP/1.1 302 Found\r\nlocation:/status/418\r\nno colon\r\n\r\n",
        "HTTP/1.1 302 Found\r\nLocation:\r\n\t/status/418\r\n\r\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(replies); i++) {
        if (probe_reply(*state, replies[i])->status != 418) {
            fail_msg("misread: %s", replies[i]);
        }
    }
    assert_answered(probe(*state, "/big-header"), PROBE_OK, 200);
}

static void odd_url_is_sent_as_a_browser_would(void **state)
{
    struct fixture *f = *state;
    probe(f, "HTTP://Bücher.LocalHost:%d\\a b/../ü|[x]%%zz?q=é \"1\"#part", f->port);
    assert_contains(last_head(f), "GET /%C3%BC|[x]%zz?q=%C3%A9%20%221%22 HTTP/1.1\r\n");
    assert_contains(last_head(f), "Host: xn--bcher-kva.localhost:");
}

static void nothing_of_one_url_is_left_in_the_next(void **state)
{
    struct fixture *f = *state;
    static const char *const steps[][2] = {
        {"a", "/x?q=1"}, {"a", "/"},      {"a", "//y/%2F%zz|?a?b=%20+"},
        {"b", "/x?q=1"}, {"b", "/?r"},    {"b", "//y|?a?b=+"},
        {"b", "/x?"},    {"a", "/x;y@z"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        probe(f, "http://%s.localhost:%d%s", steps[i][0], f->port, steps[i][1]);
        g_autofree char *head =
            g_strdup_printf("GET %s HTTP/1.1\r\nHost: %s.localhost:", steps[i][1], steps[i][0]);
        assert_contains(last_head(f), head);
    }
    int closed_port = 0;
    int reservation = bind_loopback(&closed_port);
    assert_failed(probe(f, "http://a.localhost:%d/", closed_port), "refused");
    close(reservation);
}

static void credentials_follow_a_redirect_only_to_their_own_site(void **state)
{
    struct fixture *f = *state;
    probe(f, "http://user:p%%40ss@127.0.0.1:%d/to?/", f->port);
    assert_contains(last_head(f), "Authorization: Basic dXNlcjpwQHNz\r\n");
    probe(f, "http://user:secret@127.0.0.1:%d/to?http://other.localhost:%d/", f->port, f->port);
    assert_contains(last_head(f), "Host: other.localhost");
    assert_lacks(last_head(f), "Authorization");
}

static void closed_port_is_refused_and_a_silent_one_times_out(void **state)
{
    struct fixture *f = *state;
    int port = 0;
    int fd = bind_loopback(&port);
    assert_failed(probe(f, "http://127.0.0.1:%d/", port), "refused");

    g_clear_pointer(&f->engine, probe_engine_destroy);
    f->options.connect_timeout_ns = SHORT_NS;
    listen(fd, 1);
    assert_failed(probe(f, "https://127.0.0.1:%d/", port), "connect timeout");
    close(fd);
}

static void no_scheme_means_https_with_no_fallback(void **state)
{
    struct fixture *f = *state;
    assert_failed(probe(f, "127.0.0.1:%d/", f->port), "TLS");
    assert_int_equal(site_requests(f), 0);
}

static void certificate_is_verified_and_its_expiry_reported(void **state)
{
    struct fixture *f = *state;
    g_autofree char *ca_file = fixture_file(f, "ca.pem", NULL);
    g_autoptr(TlsSite) site = tls_site_create(ca_file);
    int port = tls_site_port(site);
    assert_failed(probe(f, "https://127.0.0.1:%d/", port), "TLS");

    g_clear_pointer(&f->engine, probe_engine_destroy);
    f->options.ca_file = ca_file;
    assert_int_equal(probe(f, "127.0.0.1:%d/", port)->certificate_expiry, tls_site_expiry(site));
    const ProbeResult *sloppy = probe(f, "https://127.0.0.1:%d/sloppy", port);
    assert_answered(sloppy, PROBE_OK, 200);
    assert_int_equal(sloppy->certificate_expiry, tls_site_expiry(site));
    assert_failed(probe(f, "https://wrong-name.localhost:%d/", port), "TLS");

    tls_site_switch(site, 0, CERTIFICATE_EXPIRED);
    const ProbeResult *result = probe(f, "https://127.0.0.1:%d/", port);
    assert_failed(result, "TLS");
    assert_contains(result->detail, "expired");
}

/* Answers one request on each connection, and closes it once the next has been sent. */
static void *answer_once(void *listener)
{
    static const char reply[] = "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n";
    struct pollfd watched[64] = {{.fd = *(int *)listener, .events = POLLIN}};
    nfds_t count = 1;
    while (poll(watched, count, -1) > 0 && (watched[0].revents & POLLHUP) == 0) {
        for (nfds_t i = count - 1; i > 0; i--) {
            if (watched[i].revents != 0) {
                close(watched[i].fd);
                watched[i] = watched[--count];
            }
        }
        char request[4096];
        int fd = watched[0].revents != 0 ? accept4(watched[0].fd, NULL, NULL, SOCK_CLOEXEC) : -1;
        if (fd >= 0 && read(fd, request, sizeof request) > 0 &&
            write(fd, reply, strlen(reply)) > 0) {
            watched[count++] = (struct pollfd){.fd = fd, .events = POLLIN};
        }
    }
    return NULL;
}

static void site_that_closes_kept_connections_is_ok(void **state)
{
    struct fixture *f = *state;
    int port = 0;
    int listener = bind_loopback(&port);
    assert_int_equal(listen(listener, 16), 0);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, answer_once, &listener), 0);
    for (int i = 0; i < 200; i++) {
        submit(f, "http://127.0.0.1:%d/%d", port, i);
    }
    wait_until(result_count(f) == 200);
    shutdown(listener, SHUT_RDWR);
    pthread_join(thread, NULL);
    close(listener);
    for (size_t i = 0; i < 200; i++) {
        assert_answered(result_at(f, i), PROBE_OK, 200);
        assert_int_equal(result_at(f, i)->attempts, 1);
    }
}

static void redirect_hides_no_certificate_that_expires_sooner(void **state)
{
    struct fixture *f = *state;
    g_autofree char *ca_file = fixture_file(f, "ca.pem", NULL);
    g_autoptr(TlsSite) site = tls_site_create(ca_file);
    f->options.ca_file = ca_file;
    tls_site_switch(site, 1, CERTIFICATE_LASTING);
    const ProbeResult *result = probe(f, "https://127.0.0.1:%d/moved", tls_site_port(site));
    assert_answered(result, PROBE_OK, 200);
    assert_int_equal(result->certificate_expiry, tls_site_expiry(site));
    result = probe(f, "https://127.0.0.1:%d/", tls_site_port(site));
    assert_true(result->certificate_expiry > tls_site_expiry(site));
}

static void odd_reply_is_asked_for_once_and_never_guessed_at(void **state)
{
    struct fixture *f = *state;
    assert_answered(probe_reply(f, "HTTP/1.1 200 OK\r\nno colon\r\n\r\n"), PROBE_OK, 200);
    assert_int_equal(site_requests(f), 1);
    assert_failed(probe_reply(f, "HTTP/1.1 302 Found\r\nno colon\r\nLocation: /\r\n\r\n"),
                  "bad redirect");
}

static void cookies_of_an_odd_reply_keep_their_scope(void **state)
{
    struct fixture *f = *state;
    static const char *const cases[][3] = {
        {"Path=/app", "shop.a.localhost:%/apple", ""},
        {"Path=/app", "shop.a.localhost:%/app/x", "sent"},
        {"Path=/", "sub.shop.a.localhost:%/", ""},
        {"Domain=a.localhost", "blog.a.localhost:%/", "sent"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(GStrv) target = g_strsplit(cases[i][1], "%", 2);
        g_autofree char *reply = g_strdup_printf(
            "HTTP/1.1 302 Found\r\nSet-Cookie: c=d; %s\r\nLocation: //%s%d%s\r\nno colon\r\n\r\n",
            cases[i][0], target[0], f->port, target[1]);
        g_autofree char *escaped = g_uri_escape_string(reply, NULL, FALSE);
        assert_int_equal(
            probe(f, "http://shop.a.localhost:%d/send?%s", f->port, escaped)->redirects, 1);
        assert_int_equal(strstr(last_head(f), "Cookie: c=d") != NULL, cases[i][2][0] != '\0');
    }
}

static void site_with_only_or_broken_http2_is_ok(void **state)
{
    struct fixture *f = *state;
    g_autofree char *ca_file = fixture_file(f, "ca.pem", NULL);
    g_autoptr(TlsSite) site = tls_site_create(ca_file);
    f->options.ca_file = ca_file;
    for (enum http2 http2 = HTTP2_ONLY; http2 <= HTTP2_BROKEN; http2++) {
        tls_site_set_http2(site, http2);
        const ProbeResult *result = probe(f, "https://127.0.0.1:%d/", tls_site_port(site));
        assert_answered(result, PROBE_OK, 200);
        assert_int_equal(result->certificate_expiry, tls_site_expiry(site));
    }
}

static void long_redirects_to_a_stuck_host_do_not_pile_up(void **state)
{
    struct fixture *f = *state;
    f->options.queue_timeout_ns = 3 * NS_PER_S;
    for (int i = 0; i < 700; i++) {
        submit(f, "/to?//stuck.localhost:%d/hold?%030000d", f->port, i);
    }
    wait_until(result_count(f) > 0);
    assert_failed(result_at(f, 0), "queue timeout");
    assert_in_range(site_requests(f), 0, 600);
}

static void host_that_asks_for_a_long_pause_is_left_alone(void **state)
{
    struct fixture *f = *state;
    for (int i = 0; i < 300; i++) {
        submit(f, "/limited?600");
    }
    wait_until(result_count(f) == 300);
    assert_in_range(site_requests(f), 1, f->options.per_host);
    const ProbeResult *unasked = probe(f, "/");
    assert_failed(unasked, "host paused");
    assert_int_equal(unasked->attempts, 0);
    assert_answered(probe(f, "http://other.localhost:%d/", f->port), PROBE_OK, 200);
}

static void short_pause_is_waited_out(void **state)
{
    struct fixture *f = *state;
    int64_t start_us = g_get_monotonic_time();
    assert_answered(probe(f, "/limited?1"), PROBE_HTTP_ERROR, 429);
    assert_answered(probe(f, "/"), PROBE_OK, 200);
    assert_true(g_get_monotonic_time() - start_us >= G_USEC_PER_SEC);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(site_that_refuses_head_is_ok),
        fixture_test(cookie_comes_back_from_a_fresh_jar_each_time),
        fixture_test(cookie_stays_with_its_host),
        fixture_test(redirect_loop_is_named),
        fixture_test(final_status_decides_after_redirects),
        fixture_test(rate_limit_is_marked_and_a_long_wait_is_not_made),
        fixture_test(endless_body_is_not_waited_for),
        fixture_test(stream_that_is_not_http_fails),
        fixture_test(dripping_headers_fail_at_the_deadline),
        fixture_test(unfinished_headers_are_no_answer),
        fixture_test(status_of_a_sloppy_reply_decides),
        fixture_test(odd_url_is_sent_as_a_browser_would),
        fixture_test(nothing_of_one_url_is_left_in_the_next),
        fixture_test(credentials_follow_a_redirect_only_to_their_own_site),
        fixture_test(closed_port_is_refused_and_a_silent_one_times_out),
        fixture_test(no_scheme_means_https_with_no_fallback),
        fixture_test(certificate_is_verified_and_its_expiry_reported),
        fixture_test(site_that_closes_kept_connections_is_ok),
        fixture_test(redirect_hides_no_certificate_that_expires_sooner),
        fixture_test(odd_reply_is_asked_for_once_and_never_guessed_at),
        fixture_test(cookies_of_an_odd_reply_keep_their_scope),
        fixture_test(site_with_only_or_broken_http2_is_ok),
        fixture_test(long_redirects_to_a_stuck_host_do_not_pile_up),
        fixture_test(host_that_asks_for_a_long_pause_is_left_alone),
        fixture_test(short_pause_is_waited_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
