/* Looking must not hurt the JVM, or any process that was taken for one. */
#include "program.h"
#include "support/test.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

#define AGENT AGENT_FOLDER "/liblifeguard-look.so"

static unsigned count_entries(const char *folder, const char *prefix, const char *part)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    unsigned count = 0;
    for (const char *name; (name = g_dir_read_name(entries)) != NULL;) {
        count += g_str_has_prefix(name, prefix) && g_str_has_suffix(name, part);
    }
    return count;
}

static unsigned count_in_proc(const Program *program, const char *name)
{
    g_autofree char *folder = g_strdup_printf("/proc/%d/%s", program->pid, name);
    return count_entries(folder, "", "");
}

static unsigned count_own_files(int pid)
{
    g_autofree char *end = g_strdup_printf("-%d", pid);
    g_autofree char *trigger = g_strdup_printf(".attach_pid%d", pid);
    return count_entries("/tmp", ".lifeguard-", end) + count_entries("/tmp", trigger, trigger);
}

/* The agent's thread ends a moment after the command has. */
static void await_at_most(const Program *program, const char *name, unsigned limit)
{
    for (int i = 0; i < 60000 && count_in_proc(program, name) > limit; i++) {
        g_usleep(1000);
    }
    assert_in_range(count_in_proc(program, name), 1, limit);
}

static void assert_refused(int pid, const char *message)
{
    g_autoptr(Outcome) outcome = lifeguard("diagnose --pid %d", pid);
    assert_int_equal(outcome->status, 2);
    assert_contains(outcome->err, message);
}

static void assert_clear(const Program *program)
{
    json_auto_t *findings = program_diagnose(program);
    assert_string_equal(json_get_text(findings, "verdict"), "clear");
}

static void attaching_again_and_being_killed_leave_nothing_behind(void **state)
{
    (void)state;
    Program *program =
        program_start(first_jdk(), "-XX:+UseSerialGC -XX:-UseDynamicNumberOfCompilerThreads", "");
    const unsigned threads = count_in_proc(program, "task") + 1; /* and the attach listener */
    assert_clear(program);
    const unsigned descriptors = count_in_proc(program, "fd");
    for (int i = 0; i < 20; i++) {
        g_autoptr(GSubprocess) top = lifeguard_start("top --pid %d --interval 10ms", program->pid);
        g_usleep((gulong)i * 3000); /* only to vary the moment */
        g_subprocess_force_exit(top);
        assert_true(g_subprocess_wait(top, NULL, NULL));
        assert_clear(program);
    }
    await_at_most(program, "task", threads);
    await_at_most(program, "fd", descriptors);
    assert_int_equal(count_own_files(program->pid), 0);
    program_play(program, "Healthy.collectGarbage");
    program_finish(program);
}

/* Threads end while they are being looked at, which not every call of every JDK survives. */
static void a_busy_jvm_lives_and_is_never_called_deadlocked(void **state)
{
    (void)state;
    for (unsigned i = 0; i < test_jdks()->len; i++) {
        const struct jdk *jdk = &g_array_index(test_jdks(), struct jdk, i);
        Program *program = program_start(jdk, "", "Healthy.churn");
        g_autoptr(Outcome) outcome =
            lifeguard("top --pid %d --interval 10ms --count 100", program->pid);
        assert_int_equal(outcome->status, 0);
        assert_lacks(outcome->out, "DEADLOCK");
        json_auto_t *findings = program_diagnose(program);
        assert_string_not_equal(json_get_text(findings, "verdict"), "deadlock");
        program_finish(program);
    }
}

static void another_program_gets_no_signal(void **state)
{
    (void)state;
    g_autoptr(GSubprocess) cat = g_subprocess_new(G_SUBPROCESS_FLAGS_STDIN_PIPE, NULL, "cat", NULL);
    int pid = (int)g_ascii_strtoll(g_subprocess_get_identifier(cat), NULL, 10);
    assert_refused(pid, "(cat) is not a HotSpot JVM");
    g_output_stream_close(g_subprocess_get_stdin_pipe(cat), NULL, NULL);
    assert_true(g_subprocess_wait_check(cat, NULL, NULL));
    assert_refused(INT32_MAX, "no process 2147483647 is running");
}

static bool is_stopped(int pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/status", pid);
    g_autofree char *status = NULL;
    return g_file_get_contents(path, &status, NULL, NULL) && strstr(status, "State:\tT") != NULL;
}

static void a_stopped_jvm_is_named_as_such(void **state)
{
    (void)state;
    Program *program = program_start(first_jdk(), "", "");
    kill(program->pid, SIGSTOP);
    while (!is_stopped(program->pid)) {
        g_thread_yield();
    }
    g_autoptr(Outcome) outcome = lifeguard("diagnose --pid %d", program->pid);
    kill(program->pid, SIGCONT);
    assert_contains(outcome->err, "is stopped; let it go on with 'kill -CONT");
    program_finish(program);
}

static void a_jvm_that_sigquit_would_kill_does_not_get_it(void **state)
{
    (void)state;
    Program *program = program_start(first_jdk(), "-Xrs", "");
    /* With -Xrs the JVM opens its socket by itself, and a cleaner of /tmp may take it away. */
    g_autofree char *socket = g_strdup_printf("/tmp/.java_pid%d", program->pid);
    while (access(socket, F_OK) != 0) {
        g_thread_yield();
    }
    assert_clear(program);
    unlink(socket);
    assert_refused(program->pid, "does not handle the signal");
    program_finish(program);
}

static void a_jvm_that_forbids_attaching_can_start_with_the_agent(void **state)
{
    (void)state;
    Program *closed = program_start(first_jdk(), "-XX:+DisableAttachMechanism", "");
    assert_refused(closed->pid, "-XX:+DisableAttachMechanism; start it with -agentpath:");
    program_finish(closed);

    Program *program =
        program_start(first_jdk(), "-XX:+DisableAttachMechanism '-agentpath:" AGENT "'", "");
    const int pid = program->pid;
    assert_clear(program);
    program_finish(program);
    assert_int_equal(count_own_files(pid), 0);
}

static void a_jvm_that_forbids_late_agents_says_so(void **state)
{
    (void)state;
    Program *program = program_start(jdk_from(21), "-XX:-EnableDynamicAgentLoading", "");
    assert_refused(program->pid, "Dynamic agent loading is not enabled");
    assert_int_equal(count_own_files(program->pid), 0);
    program_finish(program);
}

int main(void)
{
    if (!programs_can_run()) {
        return TEST_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(attaching_again_and_being_killed_leave_nothing_behind),
        cmocka_unit_test(a_busy_jvm_lives_and_is_never_called_deadlocked),
        cmocka_unit_test(another_program_gets_no_signal),
        cmocka_unit_test(a_stopped_jvm_is_named_as_such),
        cmocka_unit_test(a_jvm_that_sigquit_would_kill_does_not_get_it),
        cmocka_unit_test(a_jvm_that_forbids_attaching_can_start_with_the_agent),
        cmocka_unit_test(a_jvm_that_forbids_late_agents_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
