/* The sockets that one loop waits for.
 *
 * libcurl drops a kept connection's socket after each reply and asks for it again with the next
 * request. Here it stays in epoll meanwhile, which saves two system calls of a request's six.
 * The one-host row of bench/probe measures it. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/epoll.h>

struct poller {
    int epoll_fd;
    GArray *sockets; /* by descriptor */
};

/* Returns false with errno set. It must be cleared either way. */
bool poller_init(struct poller *poller);
void poller_clear(struct poller *poller);

/* `events` is EPOLLIN, EPOLLOUT, both or neither. */
void poller_want(struct poller *poller, int fd, uint32_t events);

/* Every descriptor that has been wanted must be closed through this. */
void poller_close(struct poller *poller, int fd);

/* Like epoll_wait, with only wanted descriptors, each in `data.fd`. */
int poller_wait(struct poller *poller, struct epoll_event *events, int capacity, int timeout_ms);
