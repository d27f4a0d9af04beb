/* `lifeguard record` on real JVMs. */
#include "support/command.h"
#include "support/jdk.h"
#include "support/scratch.h"
#include "support/test.h"

#define FIRST_JDK_WITH_VIRTUAL_THREADS 21
#define FIRST_JDK_WITHOUT_PINNING 24
#define JAR(name) "/usr/share/java/" name ".jar:"

static const char libraries[] =
    JAR("guava") JAR("caffeine") JAR("netty-common") JAR("netty-transport") JAR("netty-buffer")
        JAR("jctools-core") JAR("commons-dbcp2") JAR("commons-pool2") JAR("commons-logging")
            JAR("HikariCP") JAR("h2") JAR("slf4j-api") JAR("slf4j-nop") JAR("servlet-api")
                JAR("jetty9-server") JAR("jetty9-util") JAR("jetty9-io") JAR("jetty9-http");
static const char *folder;

static const struct jdk *jdk_at(guint index)
{
    return &g_array_index(test_jdks(), struct jdk, index);
}

static GSubprocess *start_with(const struct jdk *jdk, const char *options, const char *java_options,
                               const char *designs)
{
    g_autofree char *java = jdk_program(jdk, "java");
    return lifeguard_start("record %s -- %s -XX:TieredStopAtLevel=1 -XX:+UseSerialGC %s "
                           "-cp %s:%s Designs %s",
                           options, java, java_options, folder, libraries, designs);
}

static Outcome *record_with(const struct jdk *jdk, const char *options, const char *java_options,
                            const char *designs)
{
    g_autofree char *all = g_strdup_printf("--output %s/design.yaml %s", folder, options);
    g_autoptr(GSubprocess) process = start_with(jdk, all, java_options, designs);
    return lifeguard_finish(process, NULL);
}

static Outcome *record_on(const struct jdk *jdk, const char *options, const char *designs)
{
    return record_with(jdk, options, "", designs);
}

static Outcome *record_with_limits(const char *limits, const char *designs)
{
    g_autofree char *path = g_build_filename(folder, "limits.yaml", NULL);
    assert_true(g_file_set_contents(path, limits, -1, NULL));
    g_autofree char *option = g_strconcat("--limits ", path, NULL);
    return record_on(jdk_at(0), option, designs);
}

static char *read_file(const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return text;
}

/* A machine that stalls makes a step take long enough to be written. */
static char *read_without_times(void)
{
    g_autofree char *design = read_file("design.yaml");
    g_autoptr(GRegex) sleep = g_regex_new(" *- sleep: .*\n", 0, 0, NULL);
    return g_regex_replace_literal(sleep, design, -1, 0, "", 0, NULL);
}

static void assert_freezes(const struct jdk *jdk, const char *design, int threshold)
{
    print_message("%s on JDK %d\n", design, jdk->release);
    g_autoptr(Outcome) recorded =
        record_with(jdk, "", "-Djdk.virtualThreadScheduler.parallelism=3", design);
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
    } cases[] = {
        {"invokeAll", 5},
        {"completionService", 5},
        {"latch", 3},
        {"composed", 3},
        {"asyncStage", 3},
        {"monitorHeld", 4},
        {"lockOrder", 2},
        {"Shapes.condition", 6},
        {"Shapes.skippedWait", 6},
        {"Shapes.barrier", 3},
        {"Shapes.phaser", 6},
        {"Shapes.ownQueue", 6},
        {"Shapes.sharedQueue", 10},
        {"Shapes.queueOfConnections", 3},
        {"Shapes.fifthLock", 6},
        {"Shapes.parallelStream", 6},
        {"SelfCalls.selecting", 7},
        {"SelfCalls.twoJvms", 7},
        {"HandMade.stamped", 7},
        {"HandMade.insists", 3},
        {"HandMade.blockingCallback", 6},
        {"HandMade.batched", 2},
        {"Atomics.compares", 7},
        {"Flags.heldFlag", 6},
        {"Libraries.guavaList", 6},
        {"Libraries.guavaAsync", 6},
        {"Libraries.dbcp", 3},
        {"Libraries.nettyServer", 6},
    };
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_freezes(jdk_at(i % test_jdks()->len), cases[i].design, cases[i].threshold);
    }
    for (guint i = 0; i < test_jdks()->len; i++) {
        bool has_virtual = jdk_at(i)->release >= FIRST_JDK_WITH_VIRTUAL_THREADS;
        if (has_virtual) {
            bool pins = jdk_at(i)->release < FIRST_JDK_WITHOUT_PINNING;
            assert_freezes(jdk_at(i), pins ? "Shapes.pinned" : "virtualThreads", 3);
        }
        /* Each JDK has sockets of its own. */
        assert_freezes(jdk_at(i), "SelfCalls.blocking", 7);
    }
}

/* One recording has them all, so each is looked for in the file. */
static void hand_made_waits_are_waits(void **state)
{
    (void)state;
    static const char *const designs[] = {"HandMade.asks",
                                          "HandMade.asksAll",
                                          "HandMade.parks",
                                          "HandMade.parksOnce",
                                          "HandMade.exchanges",
                                          "HandMade.ownLatch",
                                          "HandMade.earlyCallback",
                                          "HandMade.drains",
                                          "HandMade.flag",
                                          "HandMade.siblingFlag",
                                          "Flags.field",
                                          "Flags.atomic",
                                          "Flags.getter"};
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(designs); i++) {
        g_string_append_printf(names, " %s", designs[i]);
    }
    assert_freezes(jdk_at(test_jdks()->len - 1), names->str, 6);
    g_autofree char *design = read_without_times();
    for (size_t i = 0; i < G_N_ELEMENTS(designs); i++) {
        g_autofree char *pattern = g_strdup_printf(
            "%s.lambda[-0-9]*:\n    pool: pool-5\n    steps:\n.*submit.*\n.*wait", designs[i]);
        if (!g_regex_match_simple(pattern, design, 0, 0)) {
            fail_msg("%s does not wait in:\n%s", designs[i], design);
        }
    }
}

#define SPIN_LOCKS                                                                                 \
    "Atomics.swaps Atomics.testsFirst Atomics.owns Atomics.phases Atomics.helper Atomics.handle"
#define LIKELY_WAITS                                                                               \
    "Atomics.claims Atomics.ticket Atomics.counted Flags.setFirst Flags.inMap "                    \
    "Flags.worksMeanwhile Flags.parentSets"

static void assert_has_locks(const char *designs, const char *const *locks)
{
    g_autoptr(Outcome) recorded = record_on(jdk_at(test_jdks()->len - 1), "", designs);
    assert_int_equal(recorded->status, 1);
    g_autofree char *design = read_file("design.yaml");
    for (; *locks != NULL; locks++) {
        g_autofree char *line = g_strdup_printf("  %s: lock\n", *locks);
        assert_contains(design, line);
    }
}

static void a_spin_on_an_atomic_takes_a_lock(void **state)
{
    (void)state;
    assert_has_locks(SPIN_LOCKS, (const char *const[]){"Atomics.swapped", "Atomics.tested",
                                                       "Atomics.owner", "Atomics.phase",
                                                       "Atomics.helped", "Word.lock.lock", NULL});
}

static void a_loop_that_may_be_a_wait_is_undecided(void **state)
{
    (void)state;
    g_autoptr(Outcome) recorded = record_on(jdk_at(0), "", LIKELY_WAITS);
    assert_contains(recorded->err, "Atomics.claims.lambda polls at Atomics.java:");
    assert_contains(recorded->err, "gets past the loop at Atomics.java:141 later sets");
    assert_contains(recorded->err, "gets past the loop at Atomics.java:150 later sets");
    assert_contains(recorded->err, "Flags.setFirst.lambda sets. If the loop can come first");
    assert_contains(recorded->err, "Flags.inMap.lambda polls at Flags.java:");
    assert_contains(recorded->err, "Flags.worksMeanwhile.lambda sets. If the loop waits for that");
    assert_contains(recorded->err, "Flags.parentSets.lambda polls at Flags.java:");
    assert_int_equal(recorded->status, 3);
}

#define HIDDEN_LOCKS                                                                               \
    "Hidden.computes Hidden.evicts Hidden.synchronizedMap Hidden.memoizes Hidden.caches "          \
    "Hidden.loads Hidden.sequential Hidden.queuing"

static void a_wait_inside_a_map_or_a_cache_is_undecided(void **state)
{
    (void)state;
    static const char *const locks[] = {"Hidden.prices",   "Hidden.stock",  "Hidden.rates",
                                        "Hidden.memoizes", "Hidden.caches", "Hidden.loads",
                                        "QueueWorker",     "Queuing"};
    g_autoptr(Outcome) recorded = record_on(jdk_at(0), "", HIDDEN_LOCKS);
    for (size_t i = 0; i < G_N_ELEMENTS(locks); i++) {
        g_autofree char *words = g_strdup_printf("is inside %s", locks[i]);
        assert_contains(recorded->err, words);
    }
    assert_int_equal(recorded->status, 3);
}

#define INITIALIZERS "Statics.loadsOnPool Statics.needsPermit Statics.forks"

static void a_wait_in_a_static_initializer_is_undecided(void **state)
{
    (void)state;
    g_autoptr(Outcome) recorded = record_on(jdk_at(0), "", INITIALIZERS);
    assert_contains(recorded->err,
                    "at Statics.java:17 needs pool-5, and so does Statics.loadsOnPool");
    assert_contains(recorded->err, "at Statics.java:11 needs Statics.connections, and so does");
    assert_contains(recorded->err, "at Statics.java:45 forks tasks");
    assert_contains(recorded->err, "Rates.static: {shared: false}");
    assert_int_equal(recorded->status, 3);

    g_autoptr(Outcome) settled =
        record_with_limits("Rates.static: {shared: false}", "Statics.loadsOnPool");
    assert_int_equal(settled->status, 0);
}

static void assert_is_safe(const struct jdk *jdk, const char *java_options, const char *designs)
{
    g_autoptr(Outcome) recorded = record_with(jdk, "", java_options, designs);
    assert_contains(recorded->err, "SAFE: Safe at any load");
    assert_int_equal(recorded->status, 0);
}

static void sound_loops_and_maps_pass(void **state)
{
    (void)state;
    assert_is_safe(jdk_at(0), "-Xverify:all",
                   "Atomics.lockFree Flags.healthy Hidden.keepsFutures Hidden.throwsFirst "
                   "Hidden.plainMap Statics.ownPool");
    assert_is_safe(
        jdk_at(test_jdks()->len - 1), "-Xverify:all -Dfixed=true",
        "Atomics.compares Flags.field Flags.atomic Flags.getter Flags.heldFlag " SPIN_LOCKS
        " " LIKELY_WAITS " " HIDDEN_LOCKS " " INITIALIZERS);
}

static void sound_designs_pass(void **state)
{
    (void)state;
    for (guint i = 0; i < test_jdks()->len; i++) {
        assert_is_safe(
            jdk_at(i), "-Xverify:all -Dfixed=true",
            "separate continuations cachedPool ownPool timerCompletes earlierSibling "
            "Shapes.loop Shapes.condition Shapes.skippedWait Shapes.barrier Shapes.ownQueue "
            "Shapes.sharedQueue Shapes.queueOfConnections Shapes.fifthLock Shapes.manyLocks "
            "Shapes.parallelStream Shapes.streamOnCommonPool Shapes.handMadePool "
            "Shapes.fifthMonitor Shapes.oneJobPool SelfCalls.blocking SelfCalls.selecting");
    }
    assert_is_safe(
        jdk_at(test_jdks()->len - 1), "-Xverify:all -Dfixed=true",
        "HandMade.asks HandMade.asksAll HandMade.parks HandMade.parksOnce HandMade.exchanges "
        "HandMade.ownLatch HandMade.earlyCallback HandMade.stamped HandMade.flag "
        "HandMade.siblingFlag HandMade.readsThroughWait HandMade.paced HandMade.insists "
        "HandMade.blockingCallback HandMade.batched HandMade.drains");
    assert_is_safe(jdk_at(0), "", "admitted handedOver");
    g_autoptr(Outcome) tried = record_on(jdk_at(0), "", "turnedAway");
    assert_int_equal(tried->status, 0);
    g_autoptr(Outcome) unshared = record_on(jdk_at(0), "", "ownPool");
    assert_int_equal(unshared->status, 0);
    assert_is_safe(jdk_at(0), "-Dfixed=true",
                   "Libraries.guavaList Libraries.guavaCallbacks Libraries.netty Libraries.dbcp "
                   "Libraries.hikari Libraries.nettyServer SelfCalls.twoJvms");
    assert_is_safe(jdk_at(0), "", "Libraries.jetty");
}

static void a_stream_can_fill_the_common_pool(void **state)
{
    (void)state;
    g_autoptr(Outcome) recorded =
        record_with(jdk_at(0), "", "-Djava.util.concurrent.ForkJoinPool.common.parallelism=16",
                    "Shapes.streamOnCommonPool");
    assert_contains(recorded->err, "can freeze ForkJoinPool.commonPool (16 threads)");
    assert_int_equal(recorded->status, 1);
}

static void what_a_scenario_cannot_hold_is_undecided(void **state)
{
    (void)state;
    g_autoptr(Outcome) recorded =
        record_on(jdk_at(0), "",
                  "Libraries.netty Shapes.handMadePool Shapes.manyLocks HandMade.readsThroughWait");
    assert_contains(recorded->err, "is on a thread of nioEventLoopGroup-2, and can need another");
    assert_contains(recorded->err, "is on a thread of Shapes.handMadePool.lambda, and can need");
    assert_contains(recorded->err, "Locks are taken in one order at Shapes.java:");
    assert_contains(recorded->err, "is read at HandMade.java:");
    assert_int_equal(recorded->status, 3);
}

static void a_loop_is_a_count_and_the_file_is_the_same_each_time(void **state)
{
    (void)state;
    g_autofree char *options =
        g_strdup_printf("--junit %s/junit.xml --report %s/report.html", folder, folder);
    g_autoptr(Outcome) recorded = record_on(jdk_at(0), options, "Shapes.loop");
    assert_contains(recorded->err, "DEADLOCK possible: 6 requests");
    g_autofree char *junit = read_file("junit.xml");
    g_autofree char *report = read_file("report.html");
    assert_contains(junit, "<failure");
    assert_contains(report, "Shapes.loop.lambda");
    g_autofree char *first = read_without_times();
    assert_contains(first, "{call: Shapes.loop.lambda-each, count: 7,");
    g_autoptr(Outcome) again = record_on(jdk_at(0), "", "Shapes.loop");
    assert_int_equal(again->status, 1);
    g_autofree char *second = read_without_times();
    assert_string_equal(first, second);
}

static void check_agrees_and_cites_the_source(void **state)
{
    (void)state;
    g_autoptr(Outcome) recorded = record_on(jdk_at(0), "", "nested");
    assert_contains(recorded->err, "Designs.outer (Designs.java:25) waits for Designs.leaf, "
                                   "submitted to the same pool at Designs.java:25");
    g_autofree char *design = read_file("design.yaml");
    assert_contains(design, "pool-1: {threads: 3}");
    assert_contains(design, "- sleep: ");
    g_autoptr(Outcome) checked = lifeguard("check %s/design.yaml --json", folder);
    assert_contains(checked->out, "Designs.java:25: starved pool");
    json_t *json = outcome_json(checked);
    assert_int_equal(json_integer_value(json_object_get(json, "min_requests")), 3);
    json_decref(json);
}

/* More handlers than are written in full. Only one of them waits on the pool that runs it. */
static void write_wide_program(const char *path)
{
    enum {
        HANDLERS = 300,
        FAULTY = 217
    };
    g_autoptr(GString) text = g_string_new("public final class Wide {\n");
    g_autoptr(GString) calls = g_string_new(NULL);
    g_autoptr(GString) submits = g_string_new(NULL);
    for (int i = 0; i < HANDLERS; i++) {
        g_string_append_printf(
            text, "static int handle%d() throws Exception { return %s.submit(() -> %d).get(); }\n",
            i, i == FAULTY ? "Shapes.inner" : "Designs.three", i);
        g_string_append_printf(calls, "handle%d();\n", i);
        g_string_append_printf(submits, "Shapes.six.submit(Wide::handle%d).get();\n", i);
    }
    g_string_append_printf(
        text,
        "static int route() throws Exception { %s return 0; }\n"
        "static void routed() throws Exception { Shapes.six.submit(Wide::route).get(); }\n"
        "public static void main(String[] a) throws Exception { %s Designs.main(a); } }\n",
        calls->str, submits->str);
    assert_true(g_file_set_contents(path, text->str, -1, NULL));
}

static void a_wide_program_is_condensed(void **state)
{
    (void)state;
    const char *sources = scratch_folder();
    g_autofree char *path = g_build_filename(sources, "Wide.java", NULL);
    write_wide_program(path);
    jdk_compile(jdk_at(0), sources, folder,
                (const char *const[]){"--release", "11", "-cp", folder, NULL});
    g_autofree char *java = jdk_program(jdk_at(0), "java");
    g_autoptr(Outcome) handlers = lifeguard("record -- %s -cp %s Wide", java, folder);
    assert_contains(handlers->err, "6 requests at once can freeze");
    assert_contains(handlers->err, "Wide.handle217 (Wide.java:219) waits");
    g_autoptr(Outcome) routed = record_on(jdk_at(0), "", "Wide.routed");
    assert_contains(routed->err, "Wide.route (Wide.java:219) waits");
    g_autoptr(Outcome) fixed =
        lifeguard("record -- %s -Dfixed=true -cp %s Wide Wide.routed", java, folder);
    assert_contains(fixed->err, "is written once");
    assert_int_equal(fixed->status, 0);
}

static void a_timed_wait_stalls(void **state)
{
    (void)state;
    g_autoptr(Outcome) recorded = record_on(jdk_at(0), "", "timed");
    assert_contains(recorded->err, "STALL possible: 3 requests");
    assert_int_equal(recorded->status, 1);
    g_autofree char *design = read_file("design.yaml");
    assert_contains(design, "timeout: 30s");
}

static void the_printed_limit_clears_the_alarm(void **state)
{
    (void)state;
    static const char line[] = "Designs.outer: {at_once: 1}\n";
    g_autoptr(Outcome) before = record_on(jdk_at(0), "", "nested");
    assert_contains(before->err, line);
    g_autoptr(Outcome) after = record_with_limits(line, "nested");
    assert_int_equal(after->status, 0);
}

/* Each takes seconds of standing still, so they run side by side. */
static void a_real_freeze_is_ended_or_doubted(void **state)
{
    (void)state;
    static const struct {
        const char *design, *wait;
    } cases[] = {
        {"frozen", "Designs.outer (Designs.java:25) waits for"},
        {"SelfCalls.frozen", "SelfCalls.relay.lambda (SelfCalls.java:"},
        {"Atomics.frozen", "waits for Atomics.busy"},
    };
    g_autoptr(GSubprocess) unseen = start_with(jdk_at(0), "", "", "Statics.abandoned");
    g_autoptr(GPtrArray) processes = g_ptr_array_new_with_free_func(g_object_unref);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_ptr_array_add(processes, start_with(jdk_at(0), "", "", cases[i].design));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Outcome) recorded = lifeguard_finish(processes->pdata[i], NULL);
        assert_contains(recorded->err, "FROZEN");
        assert_contains(recorded->err, cases[i].wait);
        assert_int_equal(recorded->status, 1);
    }
    g_autoptr(Outcome) doubted = lifeguard_finish(unseen, NULL);
    assert_contains(doubted->err, "The wait at Statics.java:66 had lasted over 5 s");
    assert_int_equal(doubted->status, 3);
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
                (const char *const[]){"--release", "11", "-proc:none", "-cp", libraries, NULL});
    return 0;
}

static bool has_libraries(void)
{
    g_auto(GStrv) jars = g_strsplit(libraries, ":", -1);
    for (char **jar = jars; **jar != '\0'; jar++) {
        if (!g_file_test(*jar, G_FILE_TEST_EXISTS)) {
            print_message("%s is not installed\n", *jar);
            return false;
        }
    }
    return true;
}

int main(void)
{
    if (!test_has_program("javac") || !has_libraries()) {
        return TEST_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_request_gives_the_threshold),
        cmocka_unit_test(hand_made_waits_are_waits),
        cmocka_unit_test(a_spin_on_an_atomic_takes_a_lock),
        cmocka_unit_test(a_loop_that_may_be_a_wait_is_undecided),
        cmocka_unit_test(a_wait_inside_a_map_or_a_cache_is_undecided),
        cmocka_unit_test(a_wait_in_a_static_initializer_is_undecided),
        cmocka_unit_test(sound_loops_and_maps_pass),
        cmocka_unit_test(sound_designs_pass),
        cmocka_unit_test(a_stream_can_fill_the_common_pool),
        cmocka_unit_test(what_a_scenario_cannot_hold_is_undecided),
        cmocka_unit_test(a_loop_is_a_count_and_the_file_is_the_same_each_time),
        cmocka_unit_test(check_agrees_and_cites_the_source),
        cmocka_unit_test(a_wide_program_is_condensed),
        cmocka_unit_test(a_timed_wait_stalls),
        cmocka_unit_test(the_printed_limit_clears_the_alarm),
        cmocka_unit_test(a_real_freeze_is_ended_or_doubted),
        cmocka_unit_test(the_command_keeps_its_streams_options_and_status),
    };
    return cmocka_run_group_tests(tests, compile_programs, NULL);
}
