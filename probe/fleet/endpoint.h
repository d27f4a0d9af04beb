/* Where a Redis listens. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct endpoint {
    char *host; /* or the path of a socket, if `port` is 0 */
    int port;
    char *user; /* may be NULL */
    unsigned database;
    char *text; /* for messages */
};

/* An error never quotes `address`, which may hold a password. */
bool endpoint_parse(const char *address, struct endpoint *endpoint, GError **error);
void endpoint_clear(struct endpoint *endpoint);
