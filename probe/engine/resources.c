/* File descriptors, and running short of them. */
#include "resources.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

int descriptors_raise_limit(void)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    getrlimit(RLIMIT_NOFILE, &limit);

    /* A new descriptor takes the lowest free number, so all below it are in use. */
    int lowest = eventfd(0, EFD_CLOEXEC);
    if (lowest < 0) {
        return 0;
    }
    close(lowest);
    return (int)MIN(limit.rlim_cur, (rlim_t)G_MAXINT) - lowest;
}

void descriptors_reserve(int count)
{
    int lowest = eventfd(0, EFD_CLOEXEC);
    if (lowest < 0) {
        return;
    }
    int highest = fcntl(lowest, F_DUPFD_CLOEXEC, lowest + count - 1);
    if (highest >= 0) {
        close(highest);
    }
    close(lowest);
}

bool descriptors_exhausted(void)
{
    int fd = eventfd(0, EFD_CLOEXEC);
    if (fd >= 0) {
        close(fd);
    }
    return fd < 0;
}

bool is_shortage(int error_number)
{
    return error_number == EMFILE || error_number == ENFILE || error_number == ENOBUFS ||
           error_number == ENOMEM;
}
