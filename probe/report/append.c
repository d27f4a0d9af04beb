/* Adds lines to a file so that a full disk leaves no torn one. */
#include "probe/append.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

/* Only if those bytes are still the file's last, for another process may share it. */
static void take_back(int fd, off_t bytes)
{
    int cause = errno;
    off_t end = lseek(fd, 0, SEEK_CUR);
    struct stat file;
    if (fstat(fd, &file) == 0 && S_ISREG(file.st_mode) && file.st_size == end &&
        ftruncate(fd, end - bytes) == 0) {
        lseek(fd, -bytes, SEEK_CUR);
    }
    errno = cause;
}

bool probe_append(int fd, const GString *lines, bool syncs)
{
    size_t written = 0;
    ssize_t count = 0;
    while (written < lines->len &&
           (count = write(fd, lines->str + written, lines->len - written)) > 0) {
        written += (size_t)count;
    }
    /* A pipe or a terminal cannot be synced, and says so with EINVAL. */
    if (written == lines->len && (!syncs || fdatasync(fd) == 0 || errno == EINVAL)) {
        return true;
    }
    take_back(fd, (off_t)written);
    return false;
}
