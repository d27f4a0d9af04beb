/* `lifeguard record` on real JVMs. */
#include "support/command.h"
#include "support/jdk.h"
#include "support/scratch.h"
#include "support/test.h"

#define FIRST_JDK_WITH_VIRTUAL_THREADS 21

static const char *folder;

static const struct jdk *jdk_at(guint index)
{
    return &g_array_index(test_jdks(), struct jdk, index);
}

static Outcome *record_on(const struct jdk *jdk, const char *options, const char *designs)
{
    g_autofree char *java = jdk_program(jdk, "java");
    return lifeguard("record --output %s/design.yaml %s -- %s -Xverify:all -XX:TieredStopAtLevel=1 "
                     "-cp %s Designs %s",
                     folder, options, java, folder, designs);
}

static char *read_design(void)
{
    g_autofree char *path = g_build_filename(folder, "design.yaml", NULL);
    char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return text;
}

static void assert_freezes(const struct jdk *jdk, const char *design, int threshold)
{
    print_message("%s on JDK %d\n", design, jdk->release);
    g_autoptr(Outcome) recorded = record_on(jdk, "", design);
    g_autofree char *headline =
        g_strdup_printf("DEADLOCK possible: %d requests at once", threshold);
    assert_contains(recorded->err, headline);
    assert_string_equal(recorded->out, "finished\n");
    assert_int_equal(recorded->status, 1);
}

static void one_request_gives_the_threshold(void **state)
{
    (void)state;
    static const struct {
        const char *design;
        int threshold;
    } cases[] = {{"invokeAll", 5},  {"completionService", 5}, {"latch", 3},    {"composed", 3},
                 {"asyncStage", 3}, {"monitorHeld", 4},       {"lockOrder", 2}};
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_freezes(jdk_at(i % test_jdks()->len), cases[i].design, cases[i].threshold);
    }
    for (guint i = 0; i < test_jdks()->len; i++) {
        bool has_virtual = jdk_at(i)->release >= FIRST_JDK_WITH_VIRTUAL_THREADS;
        assert_freezes(jdk_at(i), has_virtual ? "virtualThreads" : "nested", 3);
    }
}

static void sound_designs_pass(void **state)
{
    (void)state;
    for (guint i = 0; i < test_jdks()->len; i++) {
        g_autoptr(Outcome) plain =
            record_on(jdk_at(i), "",
                      "separate continuations cachedPool ownPool timerCompletes earlierSibling");
        assert_contains(plain->err, "SAFE: Safe at any load");
        assert_int_equal(plain->status, 0);
    }
    g_autoptr(Outcome) gated = record_on(jdk_at(0), "", "admitted handedOver");
    assert_contains(gated->err, "SAFE: Safe at any load");
    assert_int_equal(gated->status, 0);
    g_autoptr(Outcome) tried = record_on(jdk_at(0), "", "turnedAway");
    assert_int_equal(tried->status, 0);
}

static void check_agrees_and_cites_the_source(void **state)
{
    (void)state;
    g_autoptr(Outcome) recorded = record_on(jdk_at(0), "", "nested");
    assert_contains(recorded->err, "Designs.outer (Designs.java:25) waits for Designs.leaf, "
                                   "submitted to the same pool at Designs.java:25");
    g_autofree char *design = read_design();
    assert_contains(design, "pool-1: {threads: 3}");
    assert_contains(design, "- sleep: ");
    g_autoptr(Outcome) checked = lifeguard("check %s/design.yaml --json", folder);
    assert_contains(checked->out, "Designs.java:25: starved pool");
    json_t *json = outcome_json(checked);
    assert_int_equal(json_integer_value(json_object_get(json, "min_requests")), 3);
    json_decref(json);
}

static void a_timed_wait_stalls(void **state)
{
    (void)state;
    g_autoptr(Outcome) recorded = record_on(jdk_at(0), "", "timed");
    assert_contains(recorded->err, "STALL possible: 3 requests");
    assert_int_equal(recorded->status, 1);
    g_autofree char *design = read_design();
    assert_contains(design, "timeout: 30s");
}

static void the_printed_limit_clears_the_alarm(void **state)
{
    (void)state;
    static const char line[] = "Designs.outer: {at_once: 1}\n";
    g_autoptr(Outcome) before = record_on(jdk_at(0), "", "nested");
    assert_contains(before->err, line);
    g_autofree char *path = g_build_filename(folder, "limits.yaml", NULL);
    assert_true(g_file_set_contents(path, line, -1, NULL));
    g_autofree char *option = g_strconcat("--limits ", path, NULL);
    g_autoptr(Outcome) after = record_on(jdk_at(0), option, "nested");
    assert_int_equal(after->status, 0);
}

static void a_real_freeze_is_ended(void **state)
{
    (void)state;
    g_autoptr(Outcome) recorded = record_on(jdk_at(0), "", "frozen");
    assert_contains(recorded->err, "FROZEN");
    assert_contains(recorded->err, "Designs.outer (Designs.java:25) waits for");
    assert_int_equal(recorded->status, 1);
}

static void the_command_keeps_its_streams_options_and_status(void **state)
{
    (void)state;
    g_autoptr(Outcome) failed =
        lifeguard_script("echo typed | JAVA_TOOL_OPTIONS=-Dmine=1 \"$0\" record -- sh -c 'cat; "
                         "echo $JAVA_TOOL_OPTIONS; exit 7'");
    assert_contains(failed->out, "typed\n");
    assert_contains(failed->out, " -Dmine=1\n");
    assert_int_equal(failed->status, 7);
    g_autoptr(Outcome) signalled = lifeguard("record -- sh -c 'kill -TERM $PPID; exec sleep 100'");
    assert_int_equal(signalled->status, 143);
    g_autoptr(Outcome) unseen = lifeguard("record -- true");
    assert_contains(unseen->err, "UNDECIDED");
    assert_int_equal(unseen->status, 3);
    g_autoptr(Outcome) missing = lifeguard("record -- %s/none", folder);
    assert_contains(missing->err, "cannot run");
    assert_int_equal(missing->status, 2);
}

static int compile_programs(void **state)
{
    (void)state;
    folder = scratch_folder();
    jdk_compile(jdk_at(0), SOURCE_DIR "/tests/diagnose/record/programs", folder,
                (const char *const[]){"--release", "11", NULL});
    return 0;
}

int main(void)
{
    if (!test_has_program("javac")) {
        return TEST_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_request_gives_the_threshold),
        cmocka_unit_test(sound_designs_pass),
        cmocka_unit_test(check_agrees_and_cites_the_source),
        cmocka_unit_test(a_timed_wait_stalls),
        cmocka_unit_test(the_printed_limit_clears_the_alarm),
        cmocka_unit_test(a_real_freeze_is_ended),
        cmocka_unit_test(the_command_keeps_its_streams_options_and_status),
    };
    return cmocka_run_group_tests(tests, compile_programs, NULL);
}
