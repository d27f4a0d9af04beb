/* A listening TCP socket. */
#include "base/listen.h"

#include "base/error.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <string.h>
#include <unistd.h>

static char *host_of(const char *address, const char *colon)
{
    if (colon == NULL || colon == address) {
        return g_strdup("127.0.0.1");
    }
    size_t brackets = address[0] == '[' && colon[-1] == ']' ? 1 : 0;
    return g_strndup(address + brackets, (size_t)(colon - address) - 2 * brackets);
}

static struct addrinfo *resolve(const char *address, GError **error)
{
    const char *colon = strrchr(address, ':');
    const char *port = colon != NULL ? colon + 1 : address;
    bool bare_ipv6 = strchr(address, ':') != colon && address[0] != '[';
    if (bare_ipv6 || !g_ascii_string_to_unsigned(port, 10, 0, UINT16_MAX, NULL, NULL)) {
        error_set(error,
                  "'%s' is not an address to listen on; write PORT, HOST:PORT or [IPV6]:PORT, "
                  "with a port from 0 to 65535",
                  address);
        return NULL;
    }

    g_autofree char *host = host_of(address, colon);
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *found = NULL;
    int failure = getaddrinfo(host, port, &hints, &found);
    if (failure != 0) {
        error_set(error, "cannot listen on %s: %s; give an address of this machine", address,
                  gai_strerror(failure));
        return NULL;
    }
    return found;
}

/* Returns the socket, or -1 with the cause in *failure. */
static int open_listener(const struct addrinfo *candidate, int *failure)
{
    int socket_fd = socket(candidate->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (socket_fd < 0) {
        *failure = errno;
        return -1;
    }
    const int on = 1;
    setsockopt(socket_fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    /* Accepted sockets inherit this. Without it the end of a long reply waits for an ACK. */
    setsockopt(socket_fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    if (bind(socket_fd, candidate->ai_addr, candidate->ai_addrlen) != 0 ||
        listen(socket_fd, SOMAXCONN) != 0) {
        *failure = errno;
        close(socket_fd);
        return -1;
    }
    return socket_fd;
}

int listen_on(const char *address, GError **error)
{
    struct addrinfo *found = resolve(address, error);
    if (found == NULL) {
        return -1;
    }
    int socket_fd = -1;
    int failure = 0;
    /* A port that is taken on a name's first address must not be half served on its second. */
    for (const struct addrinfo *candidate = found;
         candidate != NULL && socket_fd < 0 && failure != EADDRINUSE;
         candidate = candidate->ai_next) {
        socket_fd = open_listener(candidate, &failure);
    }
    freeaddrinfo(found);
    if (socket_fd < 0) {
        error_set(error, "cannot listen on %s: %s%s", address, g_strerror(failure),
                  failure == EADDRINUSE ? "; give another port, or 0 for a free one" : "");
    }
    return socket_fd;
}

char *listen_address(int socket_fd)
{
    struct sockaddr_storage bound = {0};
    socklen_t length = sizeof bound;
    getsockname(socket_fd, (struct sockaddr *)&bound, &length);
    char host[NI_MAXHOST] = "";
    char port[NI_MAXSERV] = "";
    getnameinfo((struct sockaddr *)&bound, length, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    return g_strdup_printf(bound.ss_family == AF_INET6 ? "[%s]:%s" : "%s:%s", host, port);
}
