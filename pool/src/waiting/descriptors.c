/* A descriptor is armed for one event at a time, which wakes all who wait on it. Each then asks the
 * kernel itself, so an event left over from an earlier wait, or an earlier file, does no harm. */
#include "descriptors.h"

#include "wait.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define EVENTS_AT_ONCE 64
#define LINES_PER_BLOCK 256

struct poller {
    int epoll; /* fixed, like the next two */
    int stop;
    pthread_t thread;
    struct list **blocks; /* graph lock: the waiters on each descriptor. A block never moves */
    size_t block_count;   /* graph lock */
};

static void *poll_until_stopped(void *arg)
{
    const struct poller *poller = arg;
    platform_name_thread("lifeguard", "poll");
    for (bool goes_on = true; goes_on;) {
        struct epoll_event events[EVENTS_AT_ONCE];
        int count = epoll_wait(poller->epoll, events, EVENTS_AT_ONCE, -1);
        graph_lock();
        for (int i = 0; i < count; i++) {
            struct list *line = events[i].data.ptr;
            goes_on = goes_on && line != NULL;
            while (line != NULL && !list_is_empty(line)) {
                wait_end_locked(CONTAINER(list_first(line), struct actor, wait.line), LG_OK);
            }
        }
        graph_unlock();
    }
    return NULL;
}

static void free_poller(struct poller *poller)
{
    close(poller->epoll);
    close(poller->stop);
    for (size_t i = 0; i < poller->block_count; i++) {
        free(poller->blocks[i]);
    }
    free(poller->blocks);
    free(poller);
}

void poller_destroy(struct poller *poller)
{
    if (poller != NULL) {
        eventfd_write(poller->stop, 1);
        pthread_join(poller->thread, NULL);
        free_poller(poller);
    }
}

static lg_status make_poller_locked(lg_pool *pool)
{
    struct poller *poller = platform_allocate(sizeof *poller);
    if (poller == NULL) {
        return LG_NO_MEMORY;
    }
    *poller =
        (struct poller){.epoll = epoll_create1(EPOLL_CLOEXEC), .stop = eventfd(0, EFD_CLOEXEC)};
    struct epoll_event event = {.events = EPOLLIN};
    lg_status status = epoll_ctl(poller->epoll, EPOLL_CTL_ADD, poller->stop, &event) != 0
                           ? LG_NO_DESCRIPTORS
                           : platform_start_thread(&poller->thread, 0, poll_until_stopped, poller);
    if (status == LG_OK) {
        pool->poller = poller;
    } else {
        free_poller(poller);
    }
    return status;
}

/* Returns NULL if memory is short. */
static struct list *find_line_locked(struct poller *poller, int fd)
{
    size_t index = (size_t)fd / LINES_PER_BLOCK;
    if (index >= poller->block_count) {
        struct list **wider = platform_allocate_lines((index + 1) * sizeof(struct list *));
        if (wider == NULL) {
            return NULL;
        }
        for (size_t i = 0; i < poller->block_count; i++) {
            wider[i] = poller->blocks[i];
        }
        free(poller->blocks);
        poller->blocks = wider;
        poller->block_count = index + 1;
    }
    if (poller->blocks[index] == NULL) {
        struct list *block = platform_allocate(LINES_PER_BLOCK * sizeof *block);
        for (size_t i = 0; block != NULL && i < LINES_PER_BLOCK; i++) {
            list_init(&block[i]);
        }
        poller->blocks[index] = block;
    }
    return poller->blocks[index] == NULL ? NULL : &poller->blocks[index][fd % LINES_PER_BLOCK];
}

static lg_status join_line_locked(struct poller *poller, struct wait *wait, int fd)
{
    struct list *line = find_line_locked(poller, fd);
    if (line == NULL) {
        return LG_NO_MEMORY;
    }
    /* On Linux, poll and epoll number their events alike. */
    struct epoll_event event = {EPOLLONESHOT | (uint16_t)wait->events, {.ptr = line}};
    list_for_each (at, line) {
        event.events |= (uint16_t)CONTAINER(at, struct wait, line)->events;
    }
    if (epoll_ctl(poller->epoll, EPOLL_CTL_MOD, fd, &event) != 0 &&
        epoll_ctl(poller->epoll, EPOLL_CTL_ADD, fd, &event) != 0) {
        return errno == EBADF || errno == EPERM ? LG_INVALID : LG_NO_DESCRIPTORS;
    }
    list_append(line, &wait->line);
    return LG_OK;
}

static lg_status park_on_descriptor(struct actor *actor, const struct pollfd *wanted,
                                    int64_t deadline_ns, const lg_site *site)
{
    lg_status status = wait_begin(actor, WAIT_DESCRIPTOR, deadline_ns, site, LG_ON_DEADLOCK_IGNORE);
    if (status != LG_OK) {
        return status;
    }
    actor->wait.events = wanted->events;
    status = actor->pool->poller == NULL ? make_poller_locked(actor->pool) : LG_OK;
    status =
        status == LG_OK ? join_line_locked(actor->pool->poller, &actor->wait, wanted->fd) : status;
    if (status == LG_OK) {
        return wait_park_locked(actor);
    }
    graph_unlock();
    return status;
}

/* A thread outside any pool has no carrier to give up. */
static lg_status block_on_descriptor(struct pollfd *wanted, int64_t deadline_ns)
{
    int64_t left_ns = deadline_ns - platform_now_ns();
    if (left_ns <= 0) {
        return LG_TIMED_OUT;
    }
    struct timespec left = {left_ns / LG_SECONDS(1), left_ns % LG_SECONDS(1)};
    return ppoll(wanted, 1, &left, NULL) >= 0 || errno == EINTR ? LG_OK : LG_NO_MEMORY;
}

lg_status lg_fd_wait_at(int fd, short events, int64_t timeout_ns, const lg_site *site)
{
    struct actor *actor = actor_current();
    int64_t deadline_ns = wait_deadline(actor, timeout_ns);
    struct pollfd wanted = {fd, events, 0};
    lg_status status = fd < 0 ? LG_INVALID : LG_OK;
    while (status == LG_OK && poll(&wanted, 1, 0) <= 0) {
        if (timeout_ns <= 0) {
            return LG_TIMED_OUT;
        }
        status = actor->pool != NULL ? park_on_descriptor(actor, &wanted, deadline_ns, site)
                                     : block_on_descriptor(&wanted, deadline_ns);
    }
    return (wanted.revents & POLLNVAL) != 0 ? LG_INVALID : status;
}
