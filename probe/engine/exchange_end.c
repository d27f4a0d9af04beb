/* How an exchange ended: its times, and libcurl's error as a plain cause. */
#include "exchange.h"

#include "resources.h"

#include <errno.h>
#include <lifeguard/clock.h>

#define TOO_LARGE 100 /* CURLE_TOO_LARGE, which libcurl has from 8.6 */

/* Each phase runs to the start of the next one that happened. */
static void record_times(struct exchange *exchange)
{
    const struct exchange_progress *at = &exchange->progress;
    int64_t end_ns = at->answered_ns != 0 ? at->answered_ns : lg_clock_now(NULL);
    int64_t request_ns = at->requested_ns != 0 ? at->requested_ns : end_ns;
    int64_t tls_ns = at->tls_started_ns != 0 ? MIN(at->tls_started_ns, request_ns) : request_ns;
    int64_t connect_ns = at->resolved_ns != 0 ? at->resolved_ns : tls_ns;
    exchange->hop.times = (struct probe_times){
        .dns_ns = connect_ns - at->started_ns,
        .connect_ns = tls_ns - connect_ns,
        .tls_ns = request_ns - tls_ns,
        .response_ns = end_ns - request_ns,
        .total_ns = end_ns - at->started_ns,
    };
}

void exchange_fail(struct exchange *exchange, enum probe_cause cause, const char *detail)
{
    record_times(exchange);
    bool is_name_of_proxy = cause == PROBE_CAUSE_DNS && exchange->job->proxy != NULL;
    exchange->hop.cause = is_name_of_proxy ? PROBE_CAUSE_PROXY : cause;
    exchange->hop.detail = g_strdup(detail);
    /* libcurl's messages may quote the site. */
    for (char *at = exchange->hop.detail; at != NULL && *at != '\0'; at++) {
        *at = g_ascii_isprint(*at) ? *at : '?';
    }
}

static const char *error_text(const struct exchange *exchange, CURLcode code)
{
    return exchange->error[0] != '\0' ? exchange->error : curl_easy_strerror(code);
}

static bool is_through_proxy(const struct exchange *exchange)
{
    long status = 0;
    curl_easy_getinfo(exchange->easy, CURLINFO_HTTP_CONNECTCODE, &status);
    return exchange->job->proxy->is_https ? status / 100 == 2
                                          : exchange->progress.tls_started_ns != 0;
}

/* The site is blamed only if the proxy was reached, and then failed to reach the site. */
static void fail_at_proxy(struct exchange *exchange, CURLcode code)
{
    long status = 0;
    long socks = CURLPX_OK;
    long request_bytes = 0;
    curl_easy_getinfo(exchange->easy, CURLINFO_HTTP_CONNECTCODE, &status);
    curl_easy_getinfo(exchange->easy, CURLINFO_PROXY_ERROR, &socks);
    curl_easy_getinfo(exchange->easy, CURLINFO_REQUEST_SIZE, &request_bytes);
    enum probe_cause cause = PROBE_CAUSE_PROXY;
    if (status / 100 == 5 || socks == CURLPX_REPLY_HOST_UNREACHABLE ||
        socks == CURLPX_REPLY_NETWORK_UNREACHABLE || socks == CURLPX_REPLY_CONNECTION_REFUSED) {
        cause = PROBE_CAUSE_UNREACHABLE;
    } else if (code == CURLE_OPERATION_TIMEDOUT &&
               (request_bytes > 0 || !g_str_has_prefix(exchange->job->proxy->url, "http"))) {
        cause = PROBE_CAUSE_CONNECT_TIMEOUT;
    }
    exchange_fail(exchange, cause, error_text(exchange, code));
}

static void fail_to_connect(struct exchange *exchange, CURLcode code)
{
    const struct exchange_progress *progress = &exchange->progress;
    bool is_in_tls = progress->tls_started_ns != 0;
    long number = 0;
    curl_easy_getinfo(exchange->easy, CURLINFO_OS_ERRNO, &number);

    /* A handshake opens files too, for the roots that it needs. */
    if (progress->is_short || code == CURLE_OUT_OF_MEMORY ||
        (is_in_tls && descriptors_exhausted())) {
        exchange_fail(exchange, PROBE_CAUSE_LOCAL_LIMIT, "out of file descriptors or memory");
    } else if (exchange->job->proxy != NULL && !is_through_proxy(exchange)) {
        fail_at_proxy(exchange, code);
    } else if (progress->refusal != NULL && !progress->has_socket) {
        exchange_fail(exchange, PROBE_CAUSE_BLOCKED, progress->refusal);
    } else if (code == CURLE_OPERATION_TIMEDOUT) {
        exchange_fail(exchange, PROBE_CAUSE_CONNECT_TIMEOUT,
                      is_in_tls ? "in the TLS handshake" : NULL);
    } else if (is_in_tls) {
        exchange_fail(exchange, PROBE_CAUSE_TLS, error_text(exchange, code));
    } else if (code != CURLE_COULDNT_CONNECT || !progress->has_socket) {
        exchange_fail(exchange, PROBE_CAUSE_UNREACHABLE, error_text(exchange, code));
    } else if (number == EADDRNOTAVAIL && !progress->has_tried_ipv6) {
        /* In IPv6 it more often means that this machine has no address of its own. */
        exchange_fail(exchange, PROBE_CAUSE_LOCAL_LIMIT, "out of local ports");
    } else if (number == ECONNREFUSED) {
        exchange_fail(exchange, PROBE_CAUSE_REFUSED, NULL);
    } else {
        exchange_fail(exchange, PROBE_CAUSE_UNREACHABLE, g_strerror((int)number));
    }
}

static void fail_to_answer(struct exchange *exchange, CURLcode code)
{
    const struct reply_head *head = &exchange->hop.head;
    const char *stage = head->bytes > 0 ? "before the headers ended" : NULL;
    if (head->state == HEAD_TOO_LONG) {
        exchange_fail(exchange, PROBE_CAUSE_NOT_HTTP, "the headers are too long");
    } else if (head->state == HEAD_NOT_HTTP) {
        exchange_fail(exchange, PROBE_CAUSE_NOT_HTTP, NULL);
    } else if (code == CURLE_OPERATION_TIMEDOUT) {
        exchange_fail(exchange, PROBE_CAUSE_RESPONSE_TIMEOUT, stage);
    } else if (code == CURLE_OK || code == CURLE_GOT_NOTHING || code == CURLE_PARTIAL_FILE) {
        exchange_fail(exchange, PROBE_CAUSE_CONNECTION_LOST, stage);
    } else if (code == CURLE_RECV_ERROR || code == CURLE_SEND_ERROR) {
        exchange_fail(exchange, PROBE_CAUSE_CONNECTION_LOST, error_text(exchange, code));
    } else {
        exchange_fail(exchange, PROBE_CAUSE_NOT_HTTP, error_text(exchange, code));
    }
}

/* A site may close a kept connection at any time. libcurl then asks again, but only five times in
 * the life of a handle. And a site whose HTTP/2 is broken may do well in HTTP/1.1. */
static void consider_repeat(struct exchange *exchange, CURLcode code)
{
    struct hop *hop = &exchange->hop;
    bool was_kept = !exchange->progress.has_socket && !exchange->job->is_repeat;
    hop->has_broken_http2 = !was_kept && !exchange->job->avoids_http2 &&
                            (code == CURLE_HTTP2 || code == CURLE_HTTP2_STREAM);
    hop->needs_repeat = hop->has_broken_http2 ||
                        (was_kept && hop->head.bytes == 0 && code != CURLE_OPERATION_TIMEDOUT);
}

/* libcurl gives up at a header that a browser would pass over: one with no colon, a bad
 * Content-Length, or one of over 100 kB. */
static bool is_header_rejected(const struct reply_head *head, CURLcode code)
{
    bool is_too_large = code == CURLE_OUT_OF_MEMORY || (int)code == TOO_LARGE;
    return head->state == HEAD_PARTIAL && head->status >= 200 &&
           (code == CURLE_WEIRD_SERVER_REPLY || code == CURLE_BAD_CONTENT_ENCODING || is_too_large);
}

void exchange_conclude(struct exchange *exchange, CURLcode code)
{
    struct job *job = exchange->job;
    exchange->hop.is_head_cut = is_header_rejected(&exchange->hop.head, code);
    if (job->proxy != NULL && exchange->hop.head.status == 407) {
        exchange_fail(exchange, PROBE_CAUSE_PROXY, "it wants a login (407)");
    } else if (exchange->hop.head.state == HEAD_COMPLETE || exchange->hop.is_head_cut) {
        /* Whatever became of the body, the site has answered. */
        record_times(exchange);
        if (exchange->hop.head.location != NULL) {
            g_clear_pointer(&job->cookies, curl_slist_free_all);
            curl_easy_getinfo(exchange->easy, CURLINFO_COOKIELIST, &job->cookies);
        }
    } else if (exchange->progress.requested_ns == 0) {
        fail_to_connect(exchange, code);
    } else {
        fail_to_answer(exchange, code);
        consider_repeat(exchange, code);
    }
}
