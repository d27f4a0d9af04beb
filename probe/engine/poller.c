/* The sockets that one loop waits for. */
#include "poller.h"

#include <unistd.h>

struct socket {
    uint32_t registered; /* the events that epoll has */
    bool is_wanted;
};

bool poller_init(struct poller *poller)
{
    poller->sockets = g_array_new(FALSE, TRUE, sizeof(struct socket));
    poller->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
    return poller->epoll_fd >= 0;
}

void poller_clear(struct poller *poller)
{
    close(poller->epoll_fd);
    g_array_unref(poller->sockets);
}

static struct socket *socket_of(struct poller *poller, int fd)
{
    if ((guint)fd >= poller->sockets->len) {
        g_array_set_size(poller->sockets, (guint)fd + 1);
    }
    return &g_array_index(poller->sockets, struct socket, fd);
}

void poller_want(struct poller *poller, int fd, uint32_t events)
{
    struct socket *socket = socket_of(poller, fd);
    socket->is_wanted = events != 0;
    if (events != 0 && events != socket->registered) {
        struct epoll_event event = {.events = events, .data.fd = fd};
        epoll_ctl(poller->epoll_fd, socket->registered != 0 ? EPOLL_CTL_MOD : EPOLL_CTL_ADD, fd,
                  &event);
        socket->registered = events;
    }
}

void poller_close(struct poller *poller, int fd)
{
    *socket_of(poller, fd) = (struct socket){0};
    close(fd);
}

int poller_wait(struct poller *poller, struct epoll_event *events, int capacity, int timeout_ms)
{
    int count = epoll_wait(poller->epoll_fd, events, capacity, timeout_ms);
    int kept = 0;
    for (int i = 0; i < count; i++) {
        struct socket *socket = socket_of(poller, events[i].data.fd);
        if (socket->is_wanted) {
            events[kept++] = events[i];
        } else {
            epoll_ctl(poller->epoll_fd, EPOLL_CTL_DEL, events[i].data.fd, NULL);
            socket->registered = 0;
        }
    }
    return kept;
}
