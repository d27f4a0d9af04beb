/* Tasks that affect the whole process. Only children make pools here, so each is the first in its
 * process to do so. */
#include "child.h"
#include "exceptions.h"
#include "fixture.h"

#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* What the child runs. */
static lg_task task;
static lg_on_wait task_mode;

static int run_task(void)
{
    make_pool((lg_pool_options){.name = "web", .sizes.threads = 1, .on_wait = task_mode});
    return (int)value_of(submit_task(fx.pool, task));
}

static struct child run_task_in_child(lg_on_wait mode, lg_task_fn run)
{
    task = (lg_task){.run = run, .site = LG_SITE("culprit")};
    task_mode = mode;
    return run_in_child(run_task);
}

/* It writes only to the far end of its buffer, which is well past the guard. */
static lg_result use_large_buffer(void *arg)
{
    char buffer[160 << 10];
    memset(buffer, 'x', 64);
    __asm__ volatile("" : : "r"(buffer) : "memory");
    return lg_value(arg);
}

POOL_TEST(large_frame_faults_and_names_its_task)
{
    struct child child = run_task_in_child(LG_ON_WAIT_SUSPEND, use_large_buffer);
    assert_int_equal(child.signal, SIGSEGV);
    assert_contains(child.errors, "lifeguard: culprit (");
    assert_contains(child.errors, ") in pool web overflowed its stack; raise");
}

static lg_result nest_for_ever(void *arg)
{
    char ballast[8192];
    __asm__ volatile("" : : "r"(ballast) : "memory");
    lg_future *child = NULL;
    lg_status status = lg_submit(fx.pool, nest_for_ever, arg, &child);
    return status_value(status == LG_OK ? lg_future_wait(child, LG_FOREVER) : status);
}

POOL_TEST(too_deep_a_nest_of_helped_tasks_faults_and_says_so)
{
    struct child child = run_task_in_child(LG_ON_WAIT_HELP, nest_for_ever);
    assert_int_equal(child.signal, SIGSEGV);
    assert_contains(child.errors, "lifeguard: nest_for_ever (");
    assert_contains(child.errors, " tasks are nested");
}

static lg_result write_to_constant(void *arg)
{
    static const char constant[] = "constant";
    char *volatile address = (char *)constant;
    *address = 0;
    return lg_value(arg);
}

static void exit_with_7(int number)
{
    (void)number;
    _exit(7);
}

static int run_task_under_own_handler(void)
{
    signal(SIGSEGV, exit_with_7);
    return run_task();
}

POOL_TEST(other_faults_take_their_course_with_no_message)
{
    struct child child = run_task_in_child(LG_ON_WAIT_BLOCK, write_to_constant);
    assert_int_equal(child.signal, SIGSEGV);
    assert_lacks(child.errors, "lifeguard");
    assert_int_equal(run_in_child(run_task_under_own_handler).exit_status, 7);
}

/* Its value is how many of the signals ended a process that it started. */
static lg_result signal_new_processes(void *arg)
{
    (void)arg;
    const int signals[] = {SIGTERM, SIGPIPE};
    char *command[] = {"sleep", "20", NULL};
    int ended = 0;
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        pid_t pid = 0;
        int status = 0;
        if (posix_spawnp(&pid, command[0], NULL, NULL, command, environ) == 0) {
            kill(pid, signals[i]);
            waitpid(pid, &status, 0);
        }
        ended += WIFSIGNALED(status) && WTERMSIG(status) == signals[i];
    }
    return lg_value(number(ended));
}

POOL_TEST(process_that_a_task_starts_obeys_signals)
{
    signal(SIGPIPE, SIG_DFL);
    assert_int_equal(run_task_in_child(LG_ON_WAIT_BLOCK, signal_new_processes).exit_status, 2);
    assert_int_equal(run_task_in_child(LG_ON_WAIT_SUSPEND, signal_new_processes).exit_status, 2);
}

static lg_result write_to_closed_pipe(void *arg)
{
    int ends[2];
    bool has_failed = pipe(ends) == 0 && close(ends[0]) == 0 && write(ends[1], "x", 1) < 0;
    return lg_value(has_failed ? number(errno) : arg);
}

static int run_task_then_write_outside(void)
{
    run_task();
    return write_to_closed_pipe(NULL).error;
}

POOL_TEST(broken_pipe_spares_a_task_and_no_other_thread)
{
    signal(SIGPIPE, SIG_DFL);
    assert_int_equal(run_task_in_child(LG_ON_WAIT_BLOCK, write_to_closed_pipe).exit_status, EPIPE);
    assert_int_equal(run_in_child(run_task_then_write_outside).signal, SIGPIPE);
}

static lg_result exit_thread(void *arg)
{
    pthread_exit(arg);
}

static lg_result cancel_thread(void *arg)
{
    pthread_cancel(pthread_self());
    pthread_testcancel();
    return lg_value(arg);
}

static void assert_aborts(lg_on_wait mode, lg_task_fn run, const char *name, const char *reason)
{
    struct child child = run_task_in_child(mode, run);
    assert_int_equal(child.signal, SIGABRT);
    assert_contains(child.errors, name);
    assert_contains(child.errors, reason);
}

POOL_TEST(task_that_does_not_return_is_named)
{
    for (lg_on_wait mode = LG_ON_WAIT_BLOCK; mode <= LG_ON_WAIT_SUSPEND; mode++) {
        /* On a virtual thread, ThreadSanitizer stops a pthread_exit before the library sees it. */
        assert_aborts(mode, mode == LG_ON_WAIT_SUSPEND ? cancel_thread : exit_thread,
                      "lifeguard: culprit (", "ended its thread");
        assert_aborts(mode, throw_out, "lifeguard: culprit (", "let an exception escape");
        assert_aborts(mode, catch_from_nested_task, "lifeguard: nested (",
                      "let an exception escape");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(large_frame_faults_and_names_its_task),
        pool_test(too_deep_a_nest_of_helped_tasks_faults_and_says_so),
        pool_test(other_faults_take_their_course_with_no_message),
        pool_test(process_that_a_task_starts_obeys_signals),
        pool_test(broken_pipe_spares_a_task_and_no_other_thread),
        pool_test(task_that_does_not_return_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
