/* A command's URLs: its arguments and then its files. */
#include "probe/input.h"

#include "base/error.h"
#include "base/stop_signal.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#define PIECE_BYTES 16384

struct source {
    char *name;
    int fd;
    ProbeList *list; /* from its first read */
};

struct probe_input {
    const char *column;
    GPtrArray *arguments; /* those not yet read */
    GQueue sources;       /* the same */
};

static void source_free(void *data)
{
    struct source *source = data;
    g_clear_pointer(&source->list, probe_list_destroy);
    close(source->fd);
    g_free(source->name);
    g_free(source);
}

static bool add_source(ProbeInput *input, const char *path, GError **error)
{
    bool is_standard = strcmp(path, "-") == 0;
    const char *name = is_standard ? "standard input" : path;
    /* Opening a named pipe would block, before anyone watches for Ctrl-C. */
    int fd = is_standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                         : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0 && strchr(path, '@') != NULL && strstr(path, "://") != NULL) {
        return error_set(error, "--input takes a file; give a URL as an argument");
    }
    if (fd < 0) {
        return error_set(error, "cannot read %s: %s", name, g_strerror(errno));
    }
    struct source *source = g_new(struct source, 1);
    *source = (struct source){.name = g_strdup(name), .fd = fd};
    g_queue_push_tail(&input->sources, source);
    return true;
}

static bool add_argument(ProbeInput *input, const char *argument, GError **error)
{
    if (strcmp(argument, "-") == 0) {
        return add_source(input, argument, error);
    }
    if (g_file_test(argument, G_FILE_TEST_IS_REGULAR)) {
        return error_set(
            error, "%s is a file; put --input before a list, or https:// before a host", argument);
    }
    g_ptr_array_add(input->arguments, g_strdup(argument));
    return true;
}

ProbeInput *probe_input_open(const char *const *arguments, const char *const *files,
                             const char *column, GError **error)
{
    g_autoptr(ProbeInput) input = g_new0(ProbeInput, 1);
    input->column = column;
    input->arguments = g_ptr_array_new_with_free_func(g_free);
    for (; arguments != NULL && *arguments != NULL; arguments++) {
        if (!add_argument(input, *arguments, error)) {
            return NULL;
        }
    }
    for (; files != NULL && *files != NULL; files++) {
        if (!add_source(input, *files, error)) {
            return NULL;
        }
    }
    return g_steal_pointer(&input);
}

void probe_input_close(ProbeInput *input)
{
    g_queue_clear_full(&input->sources, source_free);
    g_ptr_array_unref(input->arguments);
    g_free(input);
}

bool probe_input_has_ended(const ProbeInput *input)
{
    return input->arguments->len == 0 && input->sources.length == 0;
}

int probe_input_fd(const ProbeInput *input)
{
    if (input->arguments->len > 0 || input->sources.length == 0) {
        return -1;
    }
    return ((const struct source *)input->sources.head->data)->fd;
}

bool probe_input_await(const ProbeInput *input, int timeout_ms)
{
    struct pollfd watched[] = {
        {.fd = probe_input_fd(input), .events = POLLIN},
        {.fd = stop_signal_fd(), .events = POLLIN},
    };
    int ready = 1;
    while (watched[0].fd >= 0 && (ready = poll(watched, G_N_ELEMENTS(watched), timeout_ms)) < 0 &&
           errno == EINTR) {
    }
    return ready != 0 && stop_signal_received() == 0;
}

static void read_arguments(ProbeInput *input, const struct probe_list_handler *handler)
{
    for (guint i = 0; i < input->arguments->len; i++) {
        g_autofree char *place = g_strdup_printf("argument %u", i + 1);
        probe_list_take(input->arguments->pdata[i], place, handler);
    }
    g_ptr_array_set_size(input->arguments, 0);
}

bool probe_input_read(ProbeInput *input, const struct probe_list_handler *handler, GError **error)
{
    if (input->arguments->len > 0) {
        read_arguments(input, handler);
        return true;
    }
    struct source *source = g_queue_peek_head(&input->sources);
    if (source->list == NULL) {
        source->list = probe_list_create(source->name, input->column, handler);
    }
    char bytes[PIECE_BYTES];
    ssize_t length = read(source->fd, bytes, sizeof bytes);
    if (length < 0) {
        return errno == EAGAIN || errno == EINTR ||
               error_set(error, "cannot read %s: %s", source->name, g_strerror(errno));
    }
    bool is_read = probe_list_feed(source->list, bytes, (size_t)length, error);
    if (length == 0) {
        source_free(g_queue_pop_head(&input->sources));
    }
    return is_read;
}
