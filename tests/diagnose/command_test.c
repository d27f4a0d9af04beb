/* lifeguard diagnose, as a user runs it. */
#include "base/terminal.h"
#include "findings.h"
#include "support/command.h"
#include "support/test.h"

static void a_starved_pool_is_explained_in_eighty_columns(void **state)
{
    (void)state;
    g_autoptr(GString) dumps = load_dumps("scheduled-get/first.txt scheduled-get/second.txt");
    g_autoptr(GSubprocess) process = lifeguard_start("diagnose -");
    g_autoptr(Outcome) outcome = lifeguard_finish(process, dumps->str);
    assert_int_equal(outcome->status, 1);
    assert_true(g_str_has_prefix(outcome->out, "suspected: "));
    assert_contains(outcome->out, "pool-1-thread-* (scheduled)\n  5 of 5 workers");
    assert_contains(outcome->out, "at B.cfGet(B.java:20)");
    assert_contains(outcome->out, "3.4 s earlier");
    assert_contains(outcome->out, "Or else");
    assert_contains(outcome->out, "lifeguard check shared-pool");
    g_auto(GStrv) lines = g_strsplit(outcome->out, "\n", -1);
    for (char **line = lines; *line != NULL; line++) {
        assert_true(terminal_width(*line) <= TERMINAL_COLUMNS);
    }
}

static void two_files_clear_a_busy_pool(void **state)
{
    (void)state;
    const char *folder = DUMPS_DIR "/busy-other-pool";
    g_autoptr(Outcome) outcome =
        lifeguard("diagnose --json '%s/first.txt' '%s/second.txt'", folder, folder);
    json_auto_t *result = outcome_json(outcome);
    const char *verdict = NULL;
    const char *name = NULL;
    const char *pool_state = NULL;
    int threads = 0;
    int workers = 0;
    assert_int_equal(json_unpack(result, "{s:s, s:i, s:[{}, {s:s, s:i, s:s}]}", "verdict", &verdict,
                                 "threads", &threads, "pools", "name", &name, "workers", &workers,
                                 "state", &pool_state),
                     0);
    assert_int_equal(outcome->status, 0);
    assert_string_equal(verdict, "clear");
    assert_int_equal(threads, 23);
    assert_string_equal(name, "pool-1-thread-*");
    assert_int_equal(workers, 5);
    assert_string_equal(pool_state, "progressing");
}

static void each_kind_of_wait_points_to_a_built_in_scenario(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"latch/dump.json", "download-parts"},         {"two-permits/dump.json", "two-connections"},
        {"blocking-put/dump.json", "blocking-submit"}, {"pinned-wait/dump.json", "pinned-carriers"},
        {"timed-get/dump.json", "timed-wait"},         {"future-task/dump.json", "shared-pool"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Outcome) outcome = lifeguard("diagnose '%s/%s'", DUMPS_DIR, cases[i][0]);
        g_autofree char *command = g_strdup_printf("lifeguard check %s\n", cases[i][1]);
        assert_contains(outcome->out, command);
        g_autofree char *file =
            g_strdup_printf("%s/scenarios/library/%s.yaml", SOURCE_DIR, cases[i][1]);
        assert_true(g_file_test(file, G_FILE_TEST_EXISTS));
    }
}

static void a_thread_name_cannot_control_the_terminal(void **state)
{
    (void)state;
    g_autoptr(GString) dumps = load_dumps("monitor-cycle/first.txt latch/first.txt");
    g_string_replace(dumps, "t-left", "\033[2Jt-\"left\"", 0);
    g_autoptr(GSubprocess) process = lifeguard_start("diagnose");
    g_autoptr(Outcome) outcome = lifeguard_finish(process, dumps->str);
    assert_int_equal(outcome->status, 1);
    assert_contains(outcome->out,
                    "[2Jt-\"left\"\" waits for a java.lang.Object, held by \"t-right\"");
    assert_contains(outcome->out, "2 JVMs");
    assert_lacks(outcome->out, "\033");
}

static void bad_input_names_its_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {SOURCE_DIR "/LICENSE", "jcmd PID Thread.print"},
        {"/dev/null", "no JVM thread dump found"},
        {"/dev/zero", "line 1 is longer than 64 MB"},
        {DUMPS_DIR, "Is a directory"},
        {DUMPS_DIR "/absent", "No such file"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Outcome) outcome = lifeguard("diagnose --json '%s'", cases[i][0]);
        assert_int_equal(outcome->status, 2);
        assert_string_equal(outcome->out, "");
        assert_contains(outcome->err, cases[i][0]);
        assert_contains(outcome->err, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_starved_pool_is_explained_in_eighty_columns),
        cmocka_unit_test(two_files_clear_a_busy_pool),
        cmocka_unit_test(each_kind_of_wait_points_to_a_built_in_scenario),
        cmocka_unit_test(a_thread_name_cannot_control_the_terminal),
        cmocka_unit_test(bad_input_names_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
