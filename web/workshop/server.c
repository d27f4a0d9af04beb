/* Connects the workshop to a socket. */
#include "workshop/workshop.h"

static void handle(HttpExchange *exchange, void *workshop)
{
    struct workshop_request request = {
        .is_post = http_is_post(exchange),
        .path = http_path(exchange),
        .host = http_header(exchange, "Host"),
        .origin = http_header(exchange, "Origin"),
    };
    request.body = http_body(exchange, &request.body_length);
    g_auto(WorkshopReply) reply = workshop_answer(workshop, &request);
    http_add_reply_header(exchange, "X-Frame-Options", "DENY");
    http_reply(exchange, reply.status, reply.content_type, g_bytes_get_data(reply.body, NULL),
               g_bytes_get_size(reply.body));
}

HttpServer *workshop_serve(Workshop *workshop, unsigned port, GError **error)
{
    g_autofree char *address = g_strdup_printf("127.0.0.1:%u", port);
    const struct http_server_options options = {address, WORKSHOP_MAX_BODY_BYTES, handle, workshop};
    return http_server_start(&options, error);
}
