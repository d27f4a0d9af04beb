/* A small HTTP server on libevent. Once its thread has started, only that thread touches libevent,
 * so the library's process-wide locking need not be switched on in a user's program. */
#include "base/http_server.h"

#include "base/background.h"
#include "base/error.h"
#include "base/listen.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/listener.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

struct http_server {
    struct http_server_options options;
    char *url;
    int stop_fd;
    pthread_t thread;
    bool running;
    struct event_base *base;
    struct evhttp *http;
    struct event *stop;
    struct event *adopt;
    GQueue accepted;    /* bufferevents that evhttp is about to make connections of */
    GQueue connections; /* the quietest first */
};

struct http_exchange {
    struct evhttp_request *request;
    bool answered;
};

bool http_is_post(const HttpExchange *exchange)
{
    return evhttp_request_get_command(exchange->request) == EVHTTP_REQ_POST;
}

const char *http_path(const HttpExchange *exchange)
{
    const char *path = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(exchange->request));
    return path != NULL && path[0] != '\0' ? path : "/";
}

const char *http_header(const HttpExchange *exchange, const char *name)
{
    return evhttp_find_header(evhttp_request_get_input_headers(exchange->request), name);
}

const char *http_body(const HttpExchange *exchange, size_t *length)
{
    struct evbuffer *body = evhttp_request_get_input_buffer(exchange->request);
    *length = evbuffer_get_length(body);
    return *length > 0 ? (const char *)evbuffer_pullup(body, -1) : "";
}

void http_add_reply_header(HttpExchange *exchange, const char *name, const char *value)
{
    evhttp_add_header(evhttp_request_get_output_headers(exchange->request), name, value);
}

void http_reply(HttpExchange *exchange, int status, const char *content_type, const void *body,
                size_t length)
{
    http_add_reply_header(exchange, "Content-Type", content_type);
    http_add_reply_header(exchange, "Cache-Control", "no-store");
    http_add_reply_header(exchange, "X-Content-Type-Options", "nosniff");
    /* libevent 2.1 would send a body in answer to HEAD. */
    if (evhttp_request_get_command(exchange->request) != EVHTTP_REQ_HEAD) {
        evbuffer_add(evhttp_request_get_output_buffer(exchange->request), body, length);
    }
    evhttp_send_reply(exchange->request, status, NULL, NULL);
    exchange->answered = true;
}

void http_reply_text(HttpExchange *exchange, int status, const char *text)
{
    http_reply(exchange, status, "text/plain; charset=utf-8", text, strlen(text));
}

static void on_request(struct evhttp_request *request, void *context)
{
    HttpServer *server = context;
    struct evhttp_connection *connection = evhttp_request_get_connection(request);
    if (g_queue_remove(&server->connections, connection)) {
        g_queue_push_tail(&server->connections, connection);
    }

    bool takes_post = server->options.max_body_bytes > 0;
    unsigned allowed = EVHTTP_REQ_GET | EVHTTP_REQ_HEAD | (takes_post ? EVHTTP_REQ_POST : 0);
    HttpExchange exchange = {.request = request};
    if ((evhttp_request_get_command(request) & allowed) == 0) {
        http_add_reply_header(&exchange, "Allow", takes_post ? "GET, HEAD, POST" : "GET, HEAD");
        http_reply_text(&exchange, HTTP_BADMETHOD, "That method is not allowed.\n");
        return;
    }
    server->options.handle(&exchange, server->options.context);
    if (!exchange.answered) {
        http_reply_text(&exchange, HTTP_NOTFOUND, "There is no such page.\n");
    }
}

static void on_close(struct evhttp_connection *connection, void *context)
{
    HttpServer *server = context;
    g_queue_remove(&server->connections, connection);
}

/* The server runs inside a user's program, so idle clients must not use up its descriptors. But
 * libevent 2.1 neither limits connections nor announces them. It does ask for each one's
 * bufferevent, and then makes the connection the argument of that bufferevent's callbacks. */
static struct bufferevent *on_accept(struct event_base *base, void *context)
{
    HttpServer *server = context;
    struct bufferevent *stream = bufferevent_socket_new(base, -1, BEV_OPT_CLOSE_ON_FREE);
    if (stream != NULL) {
        /* Otherwise a client that sends without reading is buffered without end. */
        bufferevent_setwatermark(stream, EV_READ, 0,
                                 server->options.max_body_bytes +
                                     2 * (size_t)HTTP_SERVER_MAX_HEADER_BYTES);
        bufferevent_incref(stream);
        g_queue_push_tail(&server->accepted, stream);
        event_active(server->adopt, 0, 0);
    }
    return stream;
}

static void adopt_connections(evutil_socket_t unused_fd, short unused_events, void *context)
{
    (void)unused_fd;
    (void)unused_events;
    HttpServer *server = context;
    while (!g_queue_is_empty(&server->accepted)) {
        struct bufferevent *stream = g_queue_pop_head(&server->accepted);
        void *connection = NULL;
        bufferevent_getcb(stream, NULL, NULL, NULL, &connection);
        if (connection != NULL) {
            evhttp_connection_set_closecb(connection, on_close, server);
            g_queue_push_tail(&server->connections, connection);
        }
        bufferevent_decref(stream);
    }
    while (server->connections.length > HTTP_SERVER_MAX_CONNECTIONS) {
        evhttp_connection_free(g_queue_pop_head(&server->connections));
    }
}

static void resume_accepting(evutil_socket_t unused_fd, short unused_events, void *listener)
{
    (void)unused_fd;
    (void)unused_events;
    evconnlistener_enable(listener);
}

/* Out of descriptors, the socket stays readable, and trying again at once would spin. */
static void pause_accepting(struct evconnlistener *listener, void *unused)
{
    (void)unused;
    const struct timeval pause = {.tv_usec = 100000};
    struct event_base *base = evconnlistener_get_base(listener);
    if (event_base_once(base, -1, EV_TIMEOUT, resume_accepting, listener, &pause) == 0) {
        evconnlistener_disable(listener);
    }
}

static void on_stop(evutil_socket_t unused_fd, short unused_events, void *base)
{
    (void)unused_fd;
    (void)unused_events;
    event_base_loopexit(base, NULL);
}

static void *serve(void *base)
{
    event_base_dispatch(base);
    return NULL;
}

/* libevent would end the user's program if it could not open the descriptors that a loop needs. */
static bool has_spare_descriptors(int open_fd)
{
    int spare[4];
    size_t count = 0;
    while (count < G_N_ELEMENTS(spare) && (spare[count] = dup(open_fd)) >= 0) {
        count++;
    }
    for (size_t i = 0; i < count; i++) {
        close(spare[i]);
    }
    return count == G_N_ELEMENTS(spare);
}

static bool create_loop(HttpServer *server)
{
    server->stop_fd = eventfd(0, EFD_CLOEXEC);
    if (server->stop_fd < 0 || !has_spare_descriptors(server->stop_fd)) {
        return false;
    }
    server->base = event_base_new();
    if (server->base == NULL) {
        return false;
    }
    server->http = evhttp_new(server->base);
    server->adopt = event_new(server->base, -1, 0, adopt_connections, server);
    server->stop = event_new(server->base, server->stop_fd, EV_READ, on_stop, server->base);
    return server->http != NULL && server->adopt != NULL && server->stop != NULL &&
           event_add(server->stop, NULL) == 0;
}

/* On success the server owns the socket. */
static bool accept_from(HttpServer *server, int socket_fd)
{
    struct evconnlistener *listener = evconnlistener_new(
        server->base, NULL, NULL, LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC, 0, socket_fd);
    if (listener == NULL) {
        return false;
    }
    evconnlistener_set_error_cb(listener, pause_accepting);
    evhttp_set_timeout(server->http, HTTP_SERVER_IDLE_SECONDS);
    evhttp_set_max_headers_size(server->http, HTTP_SERVER_MAX_HEADER_BYTES);
    evhttp_set_max_body_size(server->http, (ev_ssize_t)server->options.max_body_bytes);
    evhttp_set_bevcb(server->http, on_accept, server);
    evhttp_set_gencb(server->http, on_request, server);
    evhttp_bind_listener(server->http, listener);
    return true;
}

HttpServer *http_server_start(const struct http_server_options *options, GError **error)
{
    int socket_fd = listen_on(options->address, error);
    if (socket_fd < 0) {
        return NULL;
    }
    g_autoptr(HttpServer) server = g_new0(HttpServer, 1);
    g_autofree char *address = listen_address(socket_fd);
    server->options = *options;
    server->url = g_strconcat("http://", address, NULL);
    if (!create_loop(server) || !accept_from(server, socket_fd)) {
        error_set(error, "cannot serve on %s: %s", address, g_strerror(errno));
        close(socket_fd);
        return NULL;
    }
    server->running = background_start(&server->thread, "lg-http", serve, server->base, error);
    return server->running ? g_steal_pointer(&server) : NULL;
}

void http_server_stop(HttpServer *server)
{
    if (server == NULL) {
        return;
    }
    if (server->running) {
        eventfd_write(server->stop_fd, 1);
        pthread_join(server->thread, NULL);
    }
    g_clear_pointer(&server->http, evhttp_free);
    g_clear_pointer(&server->adopt, event_free);
    g_clear_pointer(&server->stop, event_free);
    g_clear_pointer(&server->base, event_base_free);
    if (server->stop_fd >= 0) {
        close(server->stop_fd);
    }
    g_queue_clear(&server->connections);
    g_free(server->url);
    g_free(server);
}

const char *http_server_url(const HttpServer *server)
{
    return server->url;
}
