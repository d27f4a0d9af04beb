/* Where a Redis listens. */
#include "endpoint.h"

#include "base/error.h"

#include <string.h>

#define DEFAULT_PORT 6379

static bool read_database(const char *path, unsigned *database)
{
    guint64 number = 0;
    bool is_read =
        strlen(path) <= 1 || g_ascii_string_to_unsigned(path + 1, 10, 0, G_MAXINT, &number, NULL);
    *database = (unsigned)number;
    return is_read;
}

bool endpoint_parse(const char *address, struct endpoint *endpoint, GError **error)
{
    if (address[0] == '/' || address[0] == '.') {
        *endpoint = (struct endpoint){.host = g_strdup(address), .text = g_strdup(address)};
        return true;
    }
    g_autofree char *url = g_strconcat(strstr(address, "://") ? "" : "redis://", address, NULL);
    g_autoptr(GUri) uri = g_uri_parse(g_strstrip(url), G_URI_FLAGS_HAS_PASSWORD, NULL);
    if (uri != NULL && g_uri_get_password(uri) != NULL) {
        return error_set(error, "the Redis address holds a password; give that in "
                                "LIFEGUARD_REDIS_PASSWORD or with --password-file");
    }
    if (uri != NULL && strcmp(g_uri_get_scheme(uri), "rediss") == 0) {
        return error_set(error, "TLS to Redis is not supported; connect through a local tunnel");
    }
    const char *host = uri != NULL ? g_uri_get_host(uri) : NULL;
    if (host == NULL || host[0] == '\0' || strcmp(g_uri_get_scheme(uri), "redis") != 0 ||
        g_uri_get_port(uri) == 0 || g_uri_get_query(uri) != NULL ||
        g_uri_get_fragment(uri) != NULL ||
        !read_database(g_uri_get_path(uri), &endpoint->database)) {
        return error_set(error, "cannot read the Redis address; write HOST:PORT, "
                                "redis://[USER@]HOST[:PORT][/DB] or the path of a socket");
    }
    endpoint->host = g_strdup(host);
    endpoint->port = g_uri_get_port(uri) > 0 ? g_uri_get_port(uri) : DEFAULT_PORT;
    endpoint->user = g_strdup(g_uri_get_user(uri));
    endpoint->text = g_strdup_printf(strchr(host, ':') ? "[%s]:%d" : "%s:%d", host, endpoint->port);
    return true;
}

void endpoint_clear(struct endpoint *endpoint)
{
    g_free(endpoint->host);
    g_free(endpoint->user);
    g_free(endpoint->text);
}
