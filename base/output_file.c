/* Writes a file that the user named, wholly or not at all. */
#include "base/output_file.h"

#include "base/error.h"
#include "base/stop_signal.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool cannot_write(const char *path, GError **error)
{
    return error_set(error, "cannot write %s: %s", path, g_strerror(errno));
}

static bool write_in_place(const char *path, const char *bytes, size_t length, GError **error)
{
    bool is_stdout = strcmp(path, "-") == 0;
    FILE *stream = is_stdout ? stdout : fopen(path, "we");
    if (stream == NULL) {
        return cannot_write(path, error);
    }
    bool written = fwrite(bytes, 1, length, stream) == length;
    bool flushed = (is_stdout ? fflush(stream) : fclose(stream)) == 0;
    return (written && flushed) || cannot_write(path, error);
}

/* Signals wait, so that Ctrl-C cannot leave the temporary file behind. */
static bool replace(const char *path, const char *bytes, size_t length, int mode, GError **error)
{
    const sigset_t before = stop_signal_defer();
    bool done = g_file_set_contents_full(path, bytes, (gssize)length,
                                         G_FILE_SET_CONTENTS_CONSISTENT, mode, error);
    stop_signal_allow(&before);
    return done;
}

bool output_file_check(const char *path, GError **error)
{
    if (strcmp(path, "-") == 0) {
        return true;
    }
    if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
        return error_set(error, "cannot write %s: it is a folder", path);
    }
    g_autofree char *folder = g_path_get_dirname(path);
    bool exists = g_file_test(path, G_FILE_TEST_EXISTS);
    return access(exists ? path : folder, W_OK) == 0 || cannot_write(path, error);
}

bool output_file_write(const char *path, const char *bytes, size_t length, GError **error)
{
    if (!output_file_check(path, error)) {
        return false;
    }
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (strcmp(path, "-") == 0 || (exists && !S_ISREG(old.st_mode))) {
        return write_in_place(path, bytes, length, error);
    }
    g_autofree char *target = realpath(path, NULL);
    int mode = exists ? (int)(old.st_mode & 0777) : 0666;
    if (!replace(target != NULL ? target : path, bytes, length, mode, error)) {
        g_prefix_error(error, "cannot write %s: ", path);
        return false;
    }
    return true;
}
