/* Ctrl-C and SIGTERM as a request to stop. */
#include "base/stop_signal.h"

#include "base/duration.h"
#include "base/error.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <time.h>

/* timeout(1) signals both its child and the group, so a quick repeat is not a person insisting. */
#define REPEAT_NS (500 * NS_PER_MS)

static int wake_fd = -1; /* fixed before the handler is installed */
static atomic_int received;
static _Atomic int64_t first_at_ns;

static void on_signal(int number)
{
    int saved_errno = errno;
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    int64_t now_ns = time.tv_sec * NS_PER_S + time.tv_nsec;

    int64_t first_ns = 0;
    if (atomic_compare_exchange_strong(&first_at_ns, &first_ns, now_ns)) {
        received = number;
        eventfd_write(wake_fd, 1);
    } else if (now_ns - first_ns >= REPEAT_NS) {
        signal(number, SIG_DFL);
        raise(number);
    }
    errno = saved_errno;
}

bool stop_signal_watch(GError **error)
{
    if (wake_fd < 0) {
        wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    }
    if (wake_fd < 0) {
        return error_set(error, "cannot watch for Ctrl-C: %s", g_strerror(errno));
    }
#ifdef __SANITIZE_THREAD__
    /* GCC 12's ThreadSanitizer sets up a thread's signal state in its first blocking call, and
     * loses a signal that comes during that. */
    poll(NULL, 0, 0);
#endif
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    return true;
}

int stop_signal_received(void)
{
    return received;
}

int stop_signal_fd(void)
{
    return wake_fd;
}

bool stop_signal_wait(int64_t timeout_ns)
{
    struct pollfd watched = {.fd = wake_fd, .events = POLLIN};
    int64_t start_us = g_get_monotonic_time();
    int64_t left_ns = timeout_ns;
    while (received == 0 && left_ns > 0) {
        struct timespec left = {.tv_sec = left_ns / NS_PER_S, .tv_nsec = left_ns % NS_PER_S};
        ppoll(&watched, 1, &left, NULL);
        left_ns = timeout_ns - (g_get_monotonic_time() - start_us) * NS_PER_US;
    }
    return received != 0;
}

sigset_t stop_signal_defer(void)
{
    sigset_t stops;
    sigset_t before;
    sigemptyset(&stops);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGTERM);
    sigaddset(&stops, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &stops, &before);
    return before;
}

void stop_signal_allow(const sigset_t *before)
{
    pthread_sigmask(SIG_SETMASK, before, NULL);
}
