/* Connects the workshop to a socket, and keeps checks off the thread that serves everyone. */
#include "workshop/workshop.h"

#include "jobs.h"

#include <string.h>

#define TICKETS "/api/tickets/"

struct workshop_server {
    const Workshop *workshop;
    Jobs *jobs;
    HttpServer *http;
};

static WorkshopReply route(WorkshopServer *server, const struct workshop_request *request)
{
    const char *path = request->path;
    if (workshop_admits(request) && workshop_is_check(request)) {
        return jobs_start(server->jobs, request);
    }
    if (workshop_admits(request) && g_str_has_prefix(path, TICKETS)) {
        return jobs_collect(server->jobs, path + strlen(TICKETS));
    }
    return workshop_answer(server->workshop, request);
}

static void handle(HttpExchange *exchange, void *server)
{
    struct workshop_request request = {
        .is_post = http_is_post(exchange),
        .path = http_path(exchange),
        .host = http_header(exchange, "Host"),
        .origin = http_header(exchange, "Origin"),
    };
    request.body = http_body(exchange, &request.body_length);
    g_auto(WorkshopReply) reply = route(server, &request);
    http_add_reply_header(exchange, "X-Frame-Options", "DENY");
    http_reply(exchange, reply.status, reply.content_type, g_bytes_get_data(reply.body, NULL),
               g_bytes_get_size(reply.body));
}

WorkshopServer *workshop_serve(const Workshop *workshop, unsigned port, GError **error)
{
    g_autoptr(WorkshopServer) server = g_new0(WorkshopServer, 1);
    server->workshop = workshop;
    server->jobs = jobs_create(workshop);
    g_autofree char *address = g_strdup_printf("127.0.0.1:%u", port);
    const struct http_server_options options = {address, WORKSHOP_MAX_BODY_BYTES, handle, server};
    server->http = http_server_start(&options, error);
    return server->http != NULL ? g_steal_pointer(&server) : NULL;
}

const char *workshop_server_url(const WorkshopServer *server)
{
    return http_server_url(server->http);
}

void workshop_server_stop(WorkshopServer *server)
{
    http_server_stop(server->http);
    jobs_destroy(server->jobs);
    g_free(server);
}
