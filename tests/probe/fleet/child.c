/* Processes that a test starts and that must not outlive it. */
#include "child.h"

#include "support/test.h"

#include <sys/prctl.h>

#define AWAIT_LIMIT_US (INT64_C(90) * G_USEC_PER_SEC)
#define POLL_US 5000

static void die_with_parent(void *unused)
{
    (void)unused;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

GSubprocess *child_start(const char *line)
{
    g_auto(GStrv) argv = NULL;
    assert_true(g_shell_parse_argv(line, NULL, &argv, NULL));
    g_autoptr(GSubprocessLauncher) launcher =
        g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE |
                                  G_SUBPROCESS_FLAGS_STDERR_PIPE);
    g_subprocess_launcher_set_child_setup(launcher, die_with_parent, NULL, NULL);
    GSubprocess *child = g_subprocess_launcher_spawnv(launcher, (const char *const *)argv, NULL);
    assert_non_null(child);
    return child;
}

void child_kill(GSubprocess *child)
{
    g_subprocess_force_exit(child);
    assert_true(g_subprocess_wait(child, NULL, NULL));
}

void await_pause(int64_t start_us, const char *condition, int line)
{
    if (g_get_monotonic_time() - start_us > AWAIT_LIMIT_US) {
        fail_msg("line %d: this never came true: %s", line, condition);
    }
    g_usleep(POLL_US);
}
