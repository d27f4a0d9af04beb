/* A small HTTP server on a thread of its own, with limits on size, time and connections. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* One connection more than this closes the one that has been quiet for longest. */
#define HTTP_SERVER_MAX_CONNECTIONS 64
#define HTTP_SERVER_MAX_HEADER_BYTES 16384
#define HTTP_SERVER_IDLE_SECONDS 120

typedef struct http_server HttpServer;

/* One request and its reply. It and its strings are valid only while the handler runs. */
typedef struct http_exchange HttpExchange;

struct http_server_options {
    /* "PORT" or ":PORT" for loopback, "HOST:PORT" or "[IPV6]:PORT". Port 0 picks a free one. */
    const char *address;
    /* The largest POST. With 0 the server takes only GET and HEAD. */
    size_t max_body_bytes;
    /* Runs on the server's thread, one call at a time. Without a reply the answer is 404. */
    void (*handle)(HttpExchange *exchange, void *context);
    void *context;
};

HttpServer *http_server_start(const struct http_server_options *options, GError **error);

/* Waits for a handler that is running, and closes every connection. NULL does nothing. */
void http_server_stop(HttpServer *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HttpServer, http_server_stop)

/* "http://127.0.0.1:9464", with the port that was bound. */
const char *http_server_url(const HttpServer *server);

bool http_is_post(const HttpExchange *exchange);

/* The path without its query, not decoded. */
const char *http_path(const HttpExchange *exchange);

/* A request header's value, or NULL. */
const char *http_header(const HttpExchange *exchange, const char *name);

/* The request's body, which does not end in a NUL. */
const char *http_body(const HttpExchange *exchange, size_t *length);

/* Every reply already has `Cache-Control: no-store` and `X-Content-Type-Options: nosniff`. */
void http_add_reply_header(HttpExchange *exchange, const char *name, const char *value);

/* Call one of these once. Both copy the body. */
void http_reply(HttpExchange *exchange, int status, const char *content_type, const void *body,
                size_t length);
void http_reply_text(HttpExchange *exchange, int status, const char *text);
