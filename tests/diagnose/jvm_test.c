/* Freezes a pool in a real JVM, and diagnoses the JDK's dump of it. */
#include "support/command.h"
#include "support/test.h"

static GSubprocess *start_frozen_jvm(void)
{
    GSubprocess *jvm = g_subprocess_new(
        G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE, NULL, "java",
        "-XX:TieredStopAtLevel=1", SOURCE_DIR "/tests/diagnose/Freeze.java", NULL);
    assert_non_null(jvm);
    char line[sizeof "frozen\n"] = "";
    assert_true(g_input_stream_read_all(g_subprocess_get_stdout_pipe(jvm), line, sizeof line - 1,
                                        NULL, NULL, NULL));
    assert_string_equal(line, "frozen\n");
    return jvm;
}

static char *take_dump(GSubprocess *jvm)
{
    g_autoptr(GSubprocess) jstack = g_subprocess_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE, NULL, "jstack",
                                                     "-l", g_subprocess_get_identifier(jvm), NULL);
    assert_non_null(jstack);
    char *dump = NULL;
    assert_true(g_subprocess_communicate_utf8(jstack, NULL, NULL, &dump, NULL, NULL));
    assert_true(g_subprocess_get_successful(jstack));
    return dump;
}

static void finds_the_freeze_that_jstack_does_not_report(void **state)
{
    (void)state;
    g_autoptr(GSubprocess) jvm = start_frozen_jvm();
    g_autofree char *dump = take_dump(jvm);
    assert_true(g_output_stream_close(g_subprocess_get_stdin_pipe(jvm), NULL, NULL));
    assert_true(g_subprocess_wait_check(jvm, NULL, NULL));
    assert_lacks(dump, "Java-level deadlock");

    g_autoptr(GSubprocess) process = lifeguard_start("diagnose -");
    g_autoptr(Outcome) outcome = lifeguard_finish(process, dump);
    assert_int_equal(outcome->status, 1);
    assert_true(g_str_has_prefix(outcome->out, "suspected: "));
    assert_contains(outcome->out, "3 of 3 workers wait inside a task");
    assert_contains(outcome->out, "3 waiting on a future\n      at Freeze.handle(Freeze.java:");
}

int main(void)
{
    if (!test_has_program("java") || !test_has_program("jstack")) {
        return TEST_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_the_freeze_that_jstack_does_not_report),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
