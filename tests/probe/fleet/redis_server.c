/* A real redis-server on loopback. */
#include "redis_server.h"
#include "support/scratch.h"

#include "support/test.h"

#include <sys/socket.h>
#include <unistd.h>

static bool has_loaded(struct redis_server *server)
{
    g_clear_pointer(&server->client, redisFree);
    server->client = redisConnect("127.0.0.1", server->port);
    redisReply *reply = server->client->err == 0 ? redisCommand(server->client, "DBSIZE") : NULL;
    bool is_ready = reply != NULL && reply->type == REDIS_REPLY_INTEGER;
    freeReplyObject(reply);
    return is_ready;
}

void redis_server_start(struct redis_server *server)
{
    g_autofree char *folder = g_shell_quote(server->folder);
    g_autofree char *line = g_strdup_printf(
        "redis-server --bind 127.0.0.1 --port %d --dir %s --unixsocket %s/socket --save '' "
        "--appendonly yes --appendfsync always --logfile log",
        server->port, folder, folder);
    server->process = child_start(line);
    await(has_loaded(server));
}

void redis_server_kill(struct redis_server *server)
{
    if (server->process != NULL) {
        child_kill(server->process);
    }
    g_clear_object(&server->process);
    g_clear_pointer(&server->client, redisFree);
}

void redis_server_create(struct redis_server *server)
{
    *server = (struct redis_server){.folder = scratch_folder()};
    server->reservation = bind_loopback(&server->port);
    setsockopt(server->reservation, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    redis_server_start(server);
}

void redis_server_destroy(struct redis_server *server)
{
    redis_server_kill(server);
    close(server->reservation);
}

long long redis_do(struct redis_server *server, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    redisReply *reply = redisvCommand(server->client, format, arguments);
    va_end(arguments);
    if (reply == NULL || reply->type == REDIS_REPLY_ERROR) {
        fail_msg("%s: %s", format, reply != NULL ? reply->str : server->client->errstr);
        return 0;
    }
    long long number = reply->integer + (long long)reply->elements;
    freeReplyObject(reply);
    return number;
}
