/* Speaks HotSpot's attach protocol, so that no JDK is needed beside the JVM. */
#include "attach.h"

#include "base/agent_path.h"
#include "base/error.h"
#include "base/stop_signal.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define LISTENER_WAIT_US (5UL * G_USEC_PER_SEC)
#define CALL_BACK_MS 1000

/* Files of ours in the JVM's /tmp, which are removed when this goes out of scope. */
typedef GPtrArray OwnFiles;

static void remove_file(void *path)
{
    unlink(path);
    g_free(path);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OwnFiles, g_ptr_array_unref)

static struct sockaddr_un address_of(const struct process *process, const char *name)
{
    g_autofree char *path = process_tmp_path(process, name);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    g_strlcpy(address.sun_path, path, sizeof address.sun_path);
    return address;
}

/* Anyone can make a socket in /tmp, so this closes one whose other end is not the JVM. */
static int vetted(const struct process *process, int fd)
{
    struct ucred peer = {0};
    socklen_t length = sizeof peer;
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &length) != 0 || peer.pid != process->pid) {
        close(fd);
        return -1;
    }
    const struct timeval limit = {.tv_sec = ATTACH_ANSWER_SECONDS};
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
    return fd;
}

static int connect_to(const struct process *process, const char *prefix)
{
    g_autofree char *name = g_strdup_printf("%s%d", prefix, process->own_pid);
    const struct sockaddr_un address = address_of(process, name);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0) {
        return -1;
    }
    const struct timeval limit = {.tv_sec = ATTACH_ANSWER_SECONDS};
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
    if (connect(fd, (const struct sockaddr *)&address, sizeof address) != 0) {
        close(fd);
        return -1;
    }
    return vetted(process, fd);
}

static bool give_to_jvm(const struct process *process, const char *name)
{
    return geteuid() == process->user ||
           fchownat(process->tmp_fd, name, process->user, process->group, AT_SYMLINK_NOFOLLOW) == 0;
}

static bool tmp_failure(GError **error)
{
    return error_set(error, "cannot write in its /tmp: %s", g_strerror(errno));
}

/* Replaces any file of that name, which a command that was killed may have left. */
static bool create_file(const struct process *process, const char *name, GBytes *content,
                        OwnFiles *files, GError **error)
{
    unlinkat(process->tmp_fd, name, 0);
    int fd = openat(process->tmp_fd, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR);
    if (fd < 0) {
        return tmp_failure(error);
    }
    g_ptr_array_add(files, process_tmp_path(process, name));
    gsize length = 0;
    const void *bytes = content != NULL ? g_bytes_get_data(content, &length) : "";
    errno = ENOSPC;
    bool is_made = (write(fd, bytes, length) == (ssize_t)length && give_to_jvm(process, name)) ||
                   tmp_failure(error);
    close(fd);
    return is_made;
}

/* A JVM opens its attach socket when it gets SIGQUIT and finds this file. */
static int connect_to_listener(const struct process *process, GError **error)
{
    int fd = connect_to(process, ".java_pid");
    if (fd >= 0) {
        return fd;
    }
    g_autoptr(OwnFiles) files = g_ptr_array_new_with_free_func(remove_file);
    g_autofree char *trigger = g_strdup_printf(".attach_pid%d", process->own_pid);
    if (!process_check_signal(process, error) ||
        !create_file(process, trigger, NULL, files, error)) {
        return -1;
    }
    kill(process->pid, SIGQUIT);
    for (gulong waited_us = 0, pause_us = 200; fd < 0 && waited_us < LISTENER_WAIT_US;
         waited_us += pause_us, pause_us += pause_us / 4) {
        g_usleep(pause_us);
        fd = connect_to(process, ".java_pid");
    }
    if (fd < 0) {
        error_set(error, "it opened no attach socket, so it forbids attaching or is not running "
                         "its own threads");
    }
    return fd;
}

/* Returns what follows the status line of a command that succeeded. */
static GString *send_command(const struct process *process, const char *const words[4],
                             GError **error)
{
    int fd = connect_to_listener(process, error);
    if (fd < 0) {
        return NULL;
    }
    g_autoptr(GString) text = g_string_new_len("1", 2);
    for (size_t i = 0; i < 4; i++) {
        g_string_append_len(text, words[i], (gssize)strlen(words[i]) + 1);
    }
    ssize_t length = send(fd, text->str, text->len, MSG_NOSIGNAL);
    g_string_truncate(text, 0);
    char block[BUFSIZ];
    while (length > 0 && (length = TEMP_FAILURE_RETRY(read(fd, block, sizeof block))) > 0) {
        g_string_append_len(text, block, length);
    }
    close(fd);
    if (length < 0 || text->len == 0) {
        error_set(error, "its attach socket did not answer");
        return NULL;
    }
    bool is_done = g_str_has_prefix(text->str, "0\n");
    g_string_erase(text, 0, (gssize)strcspn(text->str, "\n"));
    if (!is_done) {
        error_set(error, "it says \"%s\"", g_strstrip(text->str));
        return NULL;
    }
    return g_steal_pointer(&text);
}

GString *attach_thread_dump(const struct process *process, GError **error)
{
    return send_command(process, (const char *[]){"threaddump", "", "", ""}, error);
}

static bool sees_same_file(const struct process *process, const char *path)
{
    g_autofree char *theirs = g_strdup_printf("/proc/%d/root%s", process->pid, path);
    struct stat first;
    struct stat second;
    return geteuid() == process->user && stat(path, &first) == 0 && stat(theirs, &second) == 0 &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

/* The path at which the JVM can load the agent. A copy has the same name each time, so that the
 * JVM, which never unloads a library, maps it only once. */
static char *offer_agent(const struct process *process, OwnFiles *files, GError **error)
{
    g_autofree char *path = agent_path("lifeguard-look", error);
    if (path == NULL || sees_same_file(process, path)) {
        return g_steal_pointer(&path);
    }
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
    if (file == NULL) {
        return NULL;
    }
    g_autoptr(GBytes) content = g_mapped_file_get_bytes(file);
    g_autofree char *name =
        g_strdup_printf(".lifeguard-%d-%08x.so", process->own_pid, g_bytes_hash(content));
    return create_file(process, name, content, files, error) ? g_strconcat("/tmp/", name, NULL)
                                                             : NULL;
}

static int listen_at(const struct process *process, const char *name, OwnFiles *files,
                     GError **error)
{
    const struct sockaddr_un address = address_of(process, name);
    unlinkat(process->tmp_fd, name, 0);
    g_ptr_array_add(files, process_tmp_path(process, name));
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd >= 0 && fchmod(fd, S_IRUSR | S_IWUSR) == 0 &&
        bind(fd, (const struct sockaddr *)&address, sizeof address) == 0 && listen(fd, 1) == 0 &&
        give_to_jvm(process, name)) {
        return fd;
    }
    tmp_failure(error);
    if (fd >= 0) {
        close(fd);
    }
    return -1;
}

static int load_agent(const struct process *process, GError **error)
{
    g_autoptr(OwnFiles) files = g_ptr_array_new_with_free_func(remove_file);
    g_autofree char *library = offer_agent(process, files, error);
    g_autofree char *name = g_strdup_printf(".lifeguard-call-%d", process->own_pid);
    int listener = library != NULL ? listen_at(process, name, files, error) : -1;
    if (listener < 0) {
        return -1;
    }
    g_autofree char *socket_path = g_strconcat("/tmp/", name, NULL);
    g_autoptr(GString) answer =
        send_command(process, (const char *[]){"load", library, "true", socket_path}, error);
    int fd = -1;
    struct pollfd call = {listener, POLLIN, 0};
    if (answer != NULL && poll(&call, 1, CALL_BACK_MS) == 1) {
        fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
        fd = fd >= 0 ? vetted(process, fd) : fd;
    }
    close(listener);
    if (answer != NULL && fd < 0) {
        error_set(error, "it did not start the agent, and says \"%s\"", g_strstrip(answer->str));
    }
    return fd;
}

/* Two commands must not use the same file names at once, and Ctrl-C must wait until the files are
 * gone. The lock is on the JVM's folder in /proc, so that it needs no file itself. */
static int load_agent_undisturbed(const struct process *process, GError **error)
{
    g_autofree char *folder = g_strdup_printf("/proc/%d", process->pid);
    int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (gulong waited_us = 0; lock >= 0 && waited_us < LISTENER_WAIT_US &&
                               flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
         waited_us += 1000) {
        g_usleep(1000);
    }
    const sigset_t before = stop_signal_defer();
    int fd = load_agent(process, error);
    stop_signal_allow(&before);
    if (lock >= 0) {
        close(lock);
    }
    return fd;
}

int attach_agent(const struct process *process, GError **error)
{
    int fd = connect_to(process, ".lifeguard-agent-");
    if (fd >= 0) {
        return fd;
    }
    g_autofree char *library = agent_path("lifeguard-look", error);
    if (library == NULL) {
        return -1;
    }
    g_autoptr(GError) cause = NULL;
    fd = load_agent_undisturbed(process, &cause);
    if (fd < 0) {
        error_set(error,
                  "cannot attach to JVM %d: %s; start it with -agentpath:%s, or diagnose a thread "
                  "dump",
                  process->pid, cause->message, library);
    }
    return fd;
}
