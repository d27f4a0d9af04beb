/* The lessons, as answers to HTTP requests. It keeps nothing between requests, runs no scenario on
 * real threads, and opens no file or connection.
 *
 *   GET  /           the page, with every lesson in it
 *   POST /api/play   {"lesson": ID, "moves": [[KIND, SUBJECT], ...]}: the state after those moves
 *   POST /api/check  {"lesson": ID, "design": YAML}: whether the design solves the lesson */
#pragma once

#include "base/http_server.h"

#define WORKSHOP_MAX_BODY_BYTES 32768

typedef struct workshop Workshop;

Workshop *workshop_create(void);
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

/* Answers any request, in bounded time and memory. */
WorkshopReply workshop_answer(const Workshop *workshop, const struct workshop_request *request);

/* Serves the workshop on loopback. Port 0 picks a free one. Stop the server first. */
HttpServer *workshop_serve(Workshop *workshop, unsigned port, GError **error);
