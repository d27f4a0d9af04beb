/* A real redis-server on loopback, which syncs every write to a folder of its own. */
#pragma once

#include "child.h"

#include <hiredis.h>

struct redis_server {
    int port;
    int reservation; /* keeps the port from others while the server is down */
    const char *folder;
    GSubprocess *process;
    redisContext *client;
};

void redis_server_create(struct redis_server *server);
void redis_server_destroy(struct redis_server *server);

/* kill -9, and a start from what it had stored. */
void redis_server_kill(struct redis_server *server);
void redis_server_start(struct redis_server *server);

/* Runs a command, in hiredis's format, that must succeed. Returns its number, or the length of its
 * list. */
long long redis_do(struct redis_server *server, const char *format, ...);
