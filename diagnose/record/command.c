/* Runs the recorded command as if nothing stood between it and its caller. */
#include "record/record.h"

#include "base/agent_path.h"
#include "base/error.h"
#include "record/log_format.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static GStrv put_in_front(GStrv all, const char *variable, const char *value, const char *separator)
{
    g_autofree char *joined = g_strjoin(separator, value, g_environ_getenv(all, variable), NULL);
    return g_environ_setenv(all, variable, joined, TRUE);
}

static GStrv make_environment(const char *folder, const char *packages, GError **error)
{
    g_autofree char *agent = agent_path("lifeguard-record", error);
    g_autofree char *preload = agent != NULL ? agent_path("lifeguard-record-c", error) : NULL;
    if (preload == NULL) {
        return NULL;
    }
    g_autofree char *option = g_strdup_printf("\"-agentpath:%s\"", agent);
    GStrv all = put_in_front(g_get_environ(), "JAVA_TOOL_OPTIONS", option, " ");
    /* The loader has no way to quote these. */
    if (strpbrk(preload, " :") == NULL) {
        all = put_in_front(all, "LD_PRELOAD", preload, ":");
        all = put_in_front(all, "ASAN_OPTIONS", "verify_asan_link_order=0", ":");
    }
    g_autofree char *prefixes = g_strdelimit(g_strdup(packages != NULL ? packages : ""), ".", '/');
    all = g_environ_setenv(all, LOG_PACKAGES_VARIABLE, prefixes, TRUE);
    return g_environ_setenv(all, LOG_FOLDER_VARIABLE, folder, TRUE);
}

/* Each process is stopped before its children are listed, so that it starts no more. */
static void kill_with_descendants(pid_t pid)
{
    kill(pid, SIGSTOP);
    g_autofree char *tasks = g_strdup_printf("/proc/%d/task", (int)pid);
    g_autoptr(GDir) threads = g_dir_open(tasks, 0, NULL);
    for (const char *name = NULL; threads != NULL && (name = g_dir_read_name(threads)) != NULL;) {
        g_autofree char *path = g_build_filename(tasks, name, "children", NULL);
        g_autofree char *children = NULL;
        g_file_get_contents(path, &children, NULL, NULL);
        pid_t child = 0;
        for (char *at = children;
             at != NULL && (child = (pid_t)g_ascii_strtoll(at, &at, 10)) > 0;) {
            kill_with_descendants(child);
        }
    }
    kill(pid, SIGKILL);
}

static void supervise(pid_t pid, const sigset_t *signals, const char *folder,
                      struct recorded_run *run)
{
    g_autofree char *marker = g_build_filename(folder, LOG_FROZEN_FILE, NULL);
    int status = 0;
    while (waitpid(pid, &status, WNOHANG) == 0) {
        siginfo_t info;
        int number = sigtimedwait(signals, &info, &(struct timespec){.tv_nsec = 200000000});
        /* What the terminal sends has already reached the whole process group. */
        if (number > 0 && number != SIGCHLD && info.si_code != SI_KERNEL) {
            kill(pid, number);
        }
        if (!run->is_frozen && access(marker, F_OK) == 0) {
            run->is_frozen = true;
            kill_with_descendants(pid);
        }
    }
    run->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

bool record_command_run(char **arguments, const char *folder, const char *packages,
                        struct recorded_run *run, GError **error)
{
    g_auto(GStrv) environment = make_environment(folder, packages, error);
    if (environment == NULL) {
        return false;
    }
    static const int passed_on[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    sigset_t signals;
    sigset_t before;
    sigset_t defaults;
    sigemptyset(&signals);
    for (size_t i = 0; i < G_N_ELEMENTS(passed_on); i++) {
        sigaddset(&signals, passed_on[i]);
    }
    sigemptyset(&defaults);
    sigaddset(&defaults, SIGPIPE);
    sigaddset(&defaults, SIGXFSZ);
    /* If it were ignored, the command's status would be lost. */
    signal(SIGCHLD, SIG_DFL);
    pthread_sigmask(SIG_BLOCK, &signals, &before);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &before);
    posix_spawnattr_setsigdefault(&attributes, &defaults);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    pid_t pid = 0;
    int failure = posix_spawnp(&pid, arguments[0], NULL, &attributes, arguments, environment);
    posix_spawnattr_destroy(&attributes);
    *run = (struct recorded_run){0};
    if (failure == 0) {
        supervise(pid, &signals, folder, run);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return failure == 0 || error_set(error, "cannot run %s: %s", arguments[0], g_strerror(failure));
}
