/* Reads /proc. Attaching starts with SIGQUIT, which kills most programs, so every doubt refuses. */
#include "process.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

/* NULs become spaces. Gives "" for a file that cannot be read. */
static char *read_proc(pid_t pid, const char *name)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
    char *text = NULL;
    gsize length = 0;
    if (!g_file_get_contents(path, &text, &length, NULL)) {
        return g_strdup("");
    }
    for (gsize i = 0; i < length; i++) {
        if (text[i] == '\0') {
            text[i] = ' ';
        }
    }
    return text;
}

static const char *status_line(const char *status, const char *name)
{
    g_autofree char *start = g_strdup_printf("\n%s:\t", name);
    const char *line = strstr(status, start);
    return line != NULL ? line + strlen(start) : "";
}

/* The one at `index` on its line, or the last if there are fewer. */
static uint64_t status_number(const char *status, const char *name, unsigned index)
{
    char *rest = (char *)status_line(status, name);
    uint64_t number = g_ascii_strtoull(rest, &rest, 10);
    for (; index > 0 && *rest == '\t'; index--) {
        number = g_ascii_strtoull(rest, &rest, 10);
    }
    return number;
}

static bool has_thread(pid_t pid, const char *name)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/task", pid);
    g_autoptr(GDir) tasks = g_dir_open(path, 0, NULL);
    for (const char *task; tasks != NULL && (task = g_dir_read_name(tasks)) != NULL;) {
        g_autofree char *file = g_strdup_printf("task/%s/comm", task);
        g_autofree char *comm = read_proc(pid, file);
        if (g_str_equal(g_strchomp(comm), name)) {
            return true;
        }
    }
    return false;
}

static bool is_ended(const char *status)
{
    char state = status_line(status, "State")[0];
    return state == '\0' || state == 'Z' || state == 'X';
}

int64_t process_resident_bytes(const struct process *process)
{
    g_autofree char *status = read_proc(process->pid, "status");
    return (int64_t)status_number(status, "VmRSS", 0) * 1024;
}

bool process_has_ended(const struct process *process)
{
    g_autofree char *status = read_proc(process->pid, "status");
    return faccessat(process->proc_fd, "status", F_OK, 0) != 0 || is_ended(status);
}

static bool check_status(pid_t pid, const char *status, GError **error)
{
    if (is_ended(status)) {
        return error_set(error, "no process %d is running; 'pgrep -a java' lists the JVMs", pid);
    }
    int leader = (int)status_number(status, "Tgid", 0);
    if (leader != pid) {
        return error_set(error, "%d is a thread of process %d; give that pid", pid, leader);
    }
    if (!has_thread(pid, "VM Thread")) {
        g_autofree char *name = read_proc(pid, "comm");
        return error_set(error,
                         "process %d (%s) is not a HotSpot JVM; 'pgrep -a java' lists the JVMs",
                         pid, g_strchomp(name));
    }
    if (g_ascii_toupper(status_line(status, "State")[0]) == 'T') {
        return error_set(error, "JVM %d is stopped; let it go on with 'kill -CONT %d'", pid, pid);
    }
    return true;
}

bool process_open(struct process *process, pid_t pid, GError **error)
{
    g_autofree char *status = read_proc(pid, "status");
    g_autofree char *folder = g_strdup_printf("/proc/%d", pid);
    *process = (struct process){
        .pid = pid,
        .own_pid = (pid_t)status_number(status, "NSpid", G_MAXUINT),
        .user = (uid_t)status_number(status, "Uid", 1),
        .group = (gid_t)status_number(status, "Gid", 1),
        .proc_fd = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC),
        .tmp_fd = -1,
    };
    process->own_pid = process->own_pid > 0 ? process->own_pid : pid;
    if (!check_status(pid, status, error)) {
        return false;
    }
    if (geteuid() != 0 && geteuid() != process->user) {
        return error_set(error, "JVM %d belongs to user %u; run this as that user, or as root", pid,
                         process->user);
    }
    /* A link there would be followed in our own file system, and not in the JVM's. */
    g_autofree char *path = g_strdup_printf("/proc/%d/root/tmp", pid);
    process->tmp_fd = open(path, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    return process->tmp_fd >= 0 ||
           error_set(error, "cannot open the /tmp of JVM %d: %s", pid, g_strerror(errno));
}

void process_close(struct process *process)
{
    if (process->tmp_fd >= 0) {
        close(process->tmp_fd);
    }
    if (process->proc_fd >= 0) {
        close(process->proc_fd);
    }
}

bool process_check_signal(const struct process *process, GError **error)
{
    static const char flag[] = "-XX:+DisableAttachMechanism";
    g_autofree char *arguments = read_proc(process->pid, "cmdline");
    g_autofree char *environment = read_proc(process->pid, "environ");
    if (strstr(arguments, flag) != NULL || strstr(environment, flag) != NULL) {
        return error_set(error, "it was started with %s", flag);
    }
    g_autofree char *status = read_proc(process->pid, "status");
    uint64_t caught = g_ascii_strtoull(status_line(status, "SigCgt"), NULL, 16);
    if ((caught & (1U << (SIGQUIT - 1))) == 0 || !has_thread(process->pid, "Signal Dispatch")) {
        return error_set(error, "it has no attach socket and, as with -Xrs or while it starts, "
                                "does not handle the signal that makes one");
    }
    return true;
}

char *process_tmp_path(const struct process *process, const char *name)
{
    return g_strdup_printf("/proc/self/fd/%d/%s", process->tmp_fd, name);
}
