/* One request through libcurl: its options and its callbacks. */
#include "exchange.h"

#include "base/duration.h"
#include "resources.h"
#include "tls.h"

#include <errno.h>
#include <lifeguard/clock.h>
#include <netdb.h>
#include <string.h>

/* Reading a body this long is cheaper than a new connection. */
#define MAX_DRAINED_BYTES 65536
/* A certificate is checked only when a connection is made. */
#define MAX_CONNECTION_AGE_S 10L

static bool is_allowed(struct exchange *exchange, const char *address)
{
    const char *host = exchange->job->result.final_url->host;
    const ProbeGuard *guard = exchange->options->guard;
    const char *refusal = guard != NULL ? probe_guard_refusal(guard, host, address) : NULL;
    if (refusal != NULL && exchange->progress.refusal == NULL) {
        exchange->progress.refusal =
            g_strdup_printf("%s is %s", address != NULL ? address : host, refusal);
    }
    return refusal == NULL;
}

static curl_socket_t on_open_socket(void *context, curlsocktype purpose, struct curl_sockaddr *peer)
{
    (void)purpose;
    struct exchange *exchange = context;
    if (exchange->options->guard != NULL) {
        char address[INET6_ADDRSTRLEN] = "";
        getnameinfo(&peer->addr, peer->addrlen, address, sizeof address, NULL, 0, NI_NUMERICHOST);
        if (!is_allowed(exchange, address)) {
            return CURL_SOCKET_BAD;
        }
    }
    /* libcurl connects anew when a reused connection turns out to be dead. */
    exchange->progress.requested_ns = 0;
    int fd = socket(peer->family, peer->socktype | SOCK_CLOEXEC, peer->protocol);
    exchange->progress.has_socket |= fd >= 0;
    exchange->progress.has_tried_ipv6 |= peer->family == AF_INET6;
    exchange->progress.is_short |= fd < 0 && is_shortage(errno);
    return fd;
}

static CURLcode on_tls_start(CURL *easy, void *tls_context, void *context)
{
    (void)easy;
    struct exchange *exchange = context;
    exchange->progress.tls_started_ns = lg_clock_now(NULL);
    trust_apply(exchange->trust, tls_context);
    return CURLE_OK;
}

/* Unlike on_open_socket, this sees a reused connection too. */
static int on_request(void *context, char *address, char *local_address, int port, int local_port)
{
    (void)local_address;
    (void)port;
    (void)local_port;
    struct exchange *exchange = context;
    if (!is_allowed(exchange, address)) {
        exchange->progress.has_socket = false;
        return CURL_PREREQFUNC_ABORT;
    }
    exchange->progress.requested_ns = lg_clock_now(NULL);
    if (exchange->job->result.final_url->is_https) {
        exchange->hop.certificate_expiry = certificate_expiry(exchange->easy);
    }
    return CURL_PREREQFUNC_OK;
}

/* Here and in on_body, returning 0 ends the transfer and closes its connection. */
static size_t on_header(char *bytes, size_t size, size_t count, void *context)
{
    struct exchange *exchange = context;
    struct reply_head *head = &exchange->hop.head;
    reply_head_feed(head, bytes, size * count);
    if (head->state == HEAD_PARTIAL) {
        return size * count;
    }
    if (exchange->progress.answered_ns == 0) {
        exchange->progress.answered_ns = lg_clock_now(NULL);
    }
    bool drains = head->state == HEAD_COMPLETE && exchange->progress.keeps_connection &&
                  head->content_length <= MAX_DRAINED_BYTES;
    return drains ? size * count : 0;
}

static size_t on_body(char *bytes, size_t size, size_t count, void *context)
{
    struct exchange *exchange = context;
    if (exchange->hop.head.state == HEAD_PARTIAL) {
        return on_header(bytes, size, count, context);
    }
    exchange->progress.body_bytes += size * count;
    bool drains = exchange->hop.head.state == HEAD_COMPLETE &&
                  exchange->progress.body_bytes <= MAX_DRAINED_BYTES;
    return drains ? size * count : 0;
}

static void set_callbacks(struct exchange *exchange)
{
    CURL *easy = exchange->easy;
    curl_easy_setopt(easy, CURLOPT_PRIVATE, exchange);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, exchange->error);
    curl_easy_setopt(easy, CURLOPT_OPENSOCKETFUNCTION, on_open_socket);
    curl_easy_setopt(easy, CURLOPT_OPENSOCKETDATA, exchange);
    curl_easy_setopt(easy, CURLOPT_SSL_CTX_FUNCTION, on_tls_start);
    curl_easy_setopt(easy, CURLOPT_SSL_CTX_DATA, exchange);
    curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, on_request);
    curl_easy_setopt(easy, CURLOPT_PREREQDATA, exchange);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, exchange);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, exchange);
}

bool exchange_init(struct exchange *exchange, const struct probe_options *options,
                   struct trust *trust)
{
    CURL *easy = curl_easy_init();
    *exchange = (struct exchange){.easy = easy, .options = options, .trust = trust};
    if (easy == NULL) {
        return false;
    }
    exchange->parsed = curl_url();
    set_callbacks(exchange);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_USERAGENT,
                     options->user_agent != NULL ? options->user_agent : USER_AGENT);
    /* A reply with a stray byte before "HTTP/" then comes to on_body, and can be read after all. */
    curl_easy_setopt(easy, CURLOPT_HTTP09_ALLOWED, 1L);
    curl_easy_setopt(easy, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(easy, CURLOPT_COOKIEFILE, "");
    /* The engine chooses the proxy, so libcurl must not look at the environment. */
    curl_easy_setopt(easy, CURLOPT_NOPROXY, "");
    curl_easy_setopt(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    /* libcurl scans its DNS cache after each transfer, so it must stay empty. */
    curl_easy_setopt(easy, CURLOPT_DNS_CACHE_TIMEOUT, 0L);
    /* A resumed session would hide a certificate that has changed. */
    curl_easy_setopt(easy, CURLOPT_SSL_SESSIONID_CACHE, 0L);
    curl_easy_setopt(easy, CURLOPT_MAXLIFETIME_CONN, MAX_CONNECTION_AGE_S);
    /* on_tls_start supplies the certificates. */
    curl_easy_setopt(easy, CURLOPT_CAINFO, NULL);
    curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
    return true;
}

void exchange_clear(struct exchange *exchange)
{
    curl_easy_cleanup(exchange->easy);
    curl_url_cleanup(exchange->parsed);
    probe_url_release(exchange->parsed_url);
}

bool exchange_begin(struct exchange *exchange, struct job *job)
{
    exchange->job = job;
    exchange->progress.started_ns = lg_clock_now(NULL);
    if (!is_allowed(exchange, NULL)) {
        exchange_fail(exchange, PROBE_CAUSE_BLOCKED, exchange->progress.refusal);
        return false;
    }
    return true;
}

int64_t exchange_deadline(const struct exchange *exchange)
{
    int64_t left_ns = exchange->options->timeout_ns - exchange->job->result.times.total_ns;
    return exchange->progress.started_ns + left_ns;
}

int64_t exchange_connect_deadline(const struct exchange *exchange)
{
    int64_t deadline_ns = exchange_deadline(exchange);
    return MIN(deadline_ns, exchange->progress.started_ns + exchange->options->connect_timeout_ns);
}

/* To libcurl, 0 means no limit. */
static long limit_ms(int64_t left_ns)
{
    return CLAMP((left_ns + NS_PER_MS - 1) / NS_PER_MS, 1, G_MAXINT);
}

static void set_addresses(struct exchange *exchange, const char *addresses)
{
    const ProbeUrl *url = exchange->job->result.final_url;
    const struct probe_proxy *proxy = exchange->job->proxy;
    g_autofree char *entry = g_strdup_printf("%s:%d:%s", proxy != NULL ? proxy->host : url->host,
                                             proxy != NULL ? proxy->port : url->port, addresses);
    exchange->addresses = curl_slist_append(NULL, entry);
    exchange->names = curl_share_init();
    curl_share_setopt(exchange->names, CURLSHOPT_SHARE, CURL_LOCK_DATA_DNS);
    curl_easy_setopt(exchange->easy, CURLOPT_SHARE, exchange->names);
}

/* libcurl 7 lowers the case of escapes in a path that is set alone, and cookies go by the path. */
static bool needs_only_path(const ProbeUrl *last, const ProbeUrl *url)
{
    return last != NULL && last->port == url->port && last->is_https == url->is_https &&
           strcmp(last->host, url->host) == 0 && strchr(url->path, '%') == NULL;
}

static bool set_path(CURLU *parsed, const char *path_and_query)
{
    g_autofree char *path = g_strndup(path_and_query, strcspn(path_and_query, "?"));
    return curl_url_set(parsed, CURLUPART_PATH, path, 0) == CURLUE_OK;
}

/* Given only text, libcurl takes it apart and prints it again, which is a tenth of its work for a
 * request. It still gets a text that it cannot read, so that the transfer fails with the reason. */
static void set_url(struct exchange *exchange, ProbeUrl *url)
{
    g_autoptr(ProbeUrl) last = exchange->parsed_url;
    bool is_parsed = needs_only_path(last, url)
                         ? set_path(exchange->parsed, url->path)
                         : curl_url_set(exchange->parsed, CURLUPART_URL, url->text,
                                        CURLU_PATH_AS_IS) == CURLUE_OK;
    exchange->parsed_url = is_parsed ? probe_url_retain(url) : NULL;
    curl_easy_setopt(exchange->easy, CURLOPT_URL, url->text);
    curl_easy_setopt(exchange->easy, CURLOPT_CURLU, is_parsed ? exchange->parsed : NULL);
    /* This is what is sent, and it is already escaped. libcurl 8 would drop an empty query. */
    const struct probe_proxy *proxy = exchange->job->proxy;
    bool is_relayed = proxy != NULL && !url->is_https && g_str_has_prefix(proxy->url, "http");
    curl_easy_setopt(exchange->easy, CURLOPT_REQUEST_TARGET, is_relayed ? url->text : url->path);
    curl_easy_setopt(exchange->easy, CURLOPT_PROXY, proxy != NULL ? proxy->url : "");
    curl_easy_setopt(exchange->easy, CURLOPT_PROXYPORT, proxy != NULL ? (long)proxy->port : 0L);
}

/* The header line for a URL's credentials, or NULL if it has none. */
static char *authorization_header(const ProbeUrl *url)
{
    if (url->credentials == NULL) {
        return NULL;
    }
    bool has_password = strchr(url->credentials, ':') != NULL;
    g_autofree char *pair = g_strconcat(url->credentials, has_password ? "" : ":", NULL);
    int length = 0;
    char *plain = curl_easy_unescape(NULL, pair, 0, &length);
    g_autofree char *encoded = g_base64_encode((const guchar *)plain, (gsize)length);
    curl_free(plain);
    return g_strconcat("Authorization: Basic ", encoded, NULL);
}

/* A URL's own credentials take the place of an Authorization header for its host. */
static void list_headers(struct exchange *exchange)
{
    const ProbeResult *result = &exchange->job->result;
    const ProbeHeaders *headers = exchange->options->headers;
    g_autofree char *login = authorization_header(result->final_url);
    if (login != NULL) {
        exchange->headers = curl_slist_append(NULL, login);
    }
    g_autoptr(GPtrArray) lines =
        headers != NULL ? probe_headers_for(headers, result->url, result->final_url) : NULL;
    for (guint i = 0; lines != NULL && i < lines->len; i++) {
        if (login == NULL ||
            g_ascii_strncasecmp(lines->pdata[i], login, strlen("Authorization:")) != 0) {
            exchange->headers = curl_slist_append(exchange->headers, lines->pdata[i]);
        }
    }
}

void exchange_configure(struct exchange *exchange, const char *addresses)
{
    CURL *easy = exchange->easy;
    const struct job *job = exchange->job;
    struct exchange_progress *progress = &exchange->progress;
    int64_t now_ns = addresses != NULL ? lg_clock_now(NULL) : progress->started_ns;
    progress->resolved_ns = now_ns;
    progress->keeps_connection = !exchange->options->fresh_connections && !job->is_hosts_last;

    if (addresses != NULL) {
        set_addresses(exchange, addresses);
    }
    list_headers(exchange);
    for (const struct curl_slist *cookie = job->cookies; cookie != NULL; cookie = cookie->next) {
        curl_easy_setopt(easy, CURLOPT_COOKIELIST, cookie->data);
    }
    set_url(exchange, job->result.final_url);
    curl_easy_setopt(easy, CURLOPT_RESOLVE, exchange->addresses);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, exchange->headers);
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION,
                     (long)(job->avoids_http2 ? CURL_HTTP_VERSION_1_1 : CURL_HTTP_VERSION_2TLS));
    curl_easy_setopt(easy, CURLOPT_FRESH_CONNECT, (long)job->is_repeat);
    curl_easy_setopt(easy, CURLOPT_FORBID_REUSE, (long)!progress->keeps_connection);
    /* The loop keeps the whole attempt's deadline, which is cheaper than a second libcurl timer. */
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS,
                     limit_ms(exchange_connect_deadline(exchange) - now_ns));
}

void exchange_reset(struct exchange *exchange)
{
    if (exchange->names != NULL) {
        curl_easy_setopt(exchange->easy, CURLOPT_SHARE, NULL);
        curl_share_cleanup(g_steal_pointer(&exchange->names));
    }
    curl_easy_setopt(exchange->easy, CURLOPT_COOKIELIST, "ALL");
    g_clear_pointer(&exchange->addresses, curl_slist_free_all);
    g_clear_pointer(&exchange->headers, curl_slist_free_all);
    reply_head_clear(&exchange->hop.head);
    g_free(exchange->hop.detail);
    g_free(exchange->progress.refusal);
    exchange->hop = (struct hop){0};
    exchange->progress = (struct exchange_progress){0};
    exchange->error[0] = '\0';
    exchange->job = NULL;
}
