/* An echo server with a virtual thread for each client. It holds as many as it may have open files.
 * Build: cc echo_server.c $(pkg-config --cflags --libs lifeguard)
 * Usage: echo_server [PORT], on loopback. With no port it picks a free one. */
#include <arpa/inet.h>
#include <lifeguard/lifeguard.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* After a call has failed: whether to make it again, once the client is ready. */
static bool may_retry(int client, short events)
{
    return errno == EAGAIN && lg_fd_wait(client, events, LG_FOREVER) == LG_OK;
}

static bool send_all(int client, const char *bytes, ssize_t count)
{
    while (count > 0) {
        ssize_t sent = send(client, bytes, (size_t)count, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (sent > 0) {
            bytes += sent;
            count -= sent;
        } else if (!may_retry(client, POLLOUT)) {
            return false;
        }
    }
    return true;
}

static lg_result echo(void *arg)
{
    int client = (int)(intptr_t)arg;
    for (bool goes_on = true; goes_on;) {
        char bytes[1024];
        ssize_t count = recv(client, bytes, sizeof bytes, MSG_DONTWAIT);
        goes_on =
            count > 0 ? send_all(client, bytes, count) : count < 0 && may_retry(client, POLLIN);
    }
    close(client);
    return lg_value(NULL);
}

static int listen_on(uint16_t port)
{
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (listener < 0 || bind(listener, (struct sockaddr *)&address, size) != 0 ||
        listen(listener, SOMAXCONN) != 0 ||
        getsockname(listener, (struct sockaddr *)&address, &size) != 0) {
        perror("echo_server");
        return -1;
    }
    printf("Listening on port %d\n", ntohs(address.sin_port));
    fflush(stdout);
    return listener;
}

int main(int argc, char **argv)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
    lg_pool *pool = NULL;
    int listener = listen_on(argc > 1 ? (uint16_t)strtol(argv[1], NULL, 10) : 0);
    if (listener < 0 ||
        lg_pool_create(&(lg_pool_options){.on_wait = LG_ON_WAIT_SUSPEND}, &pool) != LG_OK) {
        return 1;
    }
    for (;;) {
        int client = accept(listener, NULL, NULL);
        if (client < 0) {
            lg_sleep(LG_MS(10)); /* out of descriptors, most likely, until a client leaves */
        } else if (lg_submit(pool, echo, (void *)(intptr_t)client, NULL) != LG_OK) {
            close(client);
        }
    }
}
