/* Running part of a test in a process of its own. */
#include "child.h"

#include "fixture.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static _Noreturn void be_child(int (*run)(void), int errors)
{
    dup2(errors, STDERR_FILENO);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(SIGSEGV, SIG_DFL); /* cmocka's handler would go on with the next test */
    alarm(PATIENCE / LG_SECONDS(1));
    _exit(run());
}

struct child run_in_child(int (*run)(void))
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    pid_t pid = fork();
    if (pid == 0) {
        be_child(run, ends[1]);
    }
    close(ends[1]);
    struct child child = {0};
    size_t length = 0;
    ssize_t got = 0;
    while ((got = read(ends[0], child.errors + length, sizeof child.errors - 1 - length)) > 0) {
        length += (size_t)got;
    }
    close(ends[0]);
    int status = 0;
    assert_int_equal(waitpid(pid, &status, 0), pid);
    child.exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    child.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    return child;
}
