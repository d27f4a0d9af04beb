/* The lessons, as answers to HTTP requests. It runs no scenario on real threads, and opens no file
 * or connection.
 *
 *   GET  /           the page, with every lesson in it
 *   POST /api/play   {"lesson": ID, "moves": [[KIND, SUBJECT], ...]}: the state after those moves
 *   POST /api/check  {"lesson": ID, "design": YAML}: whether the design solves the lesson
 *   POST /api/design {"design": YAML}: its review, and its text with each fix made
 *
 * Over a socket the last two reply 202 with a ticket, and GET /api/tickets/TICKET does the same
 * until it has their answer. */
#pragma once

#include "base/http_server.h"

/* Room for the largest scenario, as a JSON string. */
#define WORKSHOP_MAX_BODY_BYTES 2097152

typedef struct workshop Workshop;

/* The page offers the file with this name and text as the user's own design. Both may be NULL. */
Workshop *workshop_create(const char *name, const char *text);
void workshop_destroy(Workshop *workshop);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workshop, workshop_destroy)

struct workshop_request {
    bool is_post;
    const char *path;
    const char *host; /* these two headers may be NULL */
    const char *origin;
    const char *body;
    size_t body_length;
};

typedef struct {
    int status;
    const char *content_type;
    GBytes *body;
} WorkshopReply;

void workshop_reply_clear(WorkshopReply *reply);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WorkshopReply, workshop_reply_clear)

WorkshopReply workshop_text_reply(int status, const char *text);

/* Whether the request comes from the workshop's own page. */
bool workshop_admits(const struct workshop_request *request);

/* Whether it runs the checker, and so may take seconds. */
bool workshop_is_check(const struct workshop_request *request);

/* Answers any request, in bounded time and memory. Safe from any thread. */
WorkshopReply workshop_answer(const Workshop *workshop, const struct workshop_request *request);

typedef struct workshop_server WorkshopServer;

/* Serves the workshop, which must outlive the server, on loopback. Port 0 picks a free one. */
WorkshopServer *workshop_serve(const Workshop *workshop, unsigned port, GError **error);
const char *workshop_server_url(const WorkshopServer *server);

/* Waits for the checks that are running, which a stop signal cuts short. */
void workshop_server_stop(WorkshopServer *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WorkshopServer, workshop_server_stop)
