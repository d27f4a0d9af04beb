/* Stuck services that no whole, known pool gives away, and the formats that people paste. */
#include "findings.h"
#include "support/command.h"
#include "support/scratch.h"
#include "support/test.h"

#include <jansson.h>

#include <string.h>
#include <unistd.h>
#include <zlib.h>

static enum dump_verdict verdict_of(const GString *text)
{
    g_autoptr(DumpFindings) findings = diagnose(text);
    return dump_findings_worst(findings)->verdict;
}

static const struct {
    const char *file;
    enum jvm_pool_state state; /* of the worst pool */
    const char *model_verdict; /* NULL where no scenario has that shape */
} stuck[] = {
    {"field/kotlin-dispatcher.txt", JVM_POOL_TIMED_WAITS, "stall"},
    {"field/jboss-executor.txt", JVM_POOL_STARVED, "deadlock"},
    {"field/netty-loops.txt", JVM_POOL_STARVED, "deadlock"},
    {"field/jetty-stuck-in-io.txt", JVM_POOL_MOTIONLESS, "deadlock"},
    {"field/tomcat-calls-itself.txt", JVM_POOL_MOTIONLESS, "deadlock"},
    {"field/threadinfo.txt", JVM_POOL_STARVED, "deadlock"},
    {"field/actuator.json", JVM_POOL_STARVED, "deadlock"},
    {"field/visualvm.txt", JVM_POOL_STARVED, "deadlock"},
    {"field/healthy-then-starved.txt", JVM_POOL_STARVED, "deadlock"},
    {"field/hikari-with-idle-threads.txt", JVM_POOL_PARTLY_STUCK, "deadlock"},
    {"field/lock-holder-waits.txt", JVM_POOL_PARTLY_STUCK, "deadlock"},
    {"field/read-lock-upgrade.txt", JVM_POOL_PARTLY_STUCK, NULL},
    {"field/timed-retry.txt", JVM_POOL_TIMED_WAITS, "stall"},
    {"latch/first.txt", JVM_POOL_STARVED, "deadlock"},
    {"blocking-put/first.txt", JVM_POOL_STARVED, "deadlock"},
    {"pinned-wait/dump.json", JVM_POOL_STARVED, "deadlock"},
};

static void each_stuck_service_is_suspected_and_its_model_freezes(void **state)
{
    g_autofree char *path = g_build_filename(*state, "model.yaml", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(stuck); i++) {
        g_autoptr(GString) bytes = load_dumps(stuck[i].file);
        g_autoptr(DumpFindings) findings = diagnose(bytes);
        assert_int_equal(dump_findings_worst(findings)->verdict, DUMP_SUSPECTED);
        assert_int_equal(worst_pool(findings)->state, stuck[i].state);

        g_autoptr(Outcome) outcome = lifeguard("diagnose --json '%s/%s'", DUMPS_DIR, stuck[i].file);
        json_auto_t *result = outcome_json(outcome);
        const json_t *pool = json_array_get(json_object_get(result, "pools"), 0);
        const char *model = json_string_value(json_object_get(pool, "model"));
        assert_int_equal(model != NULL, stuck[i].model_verdict != NULL);
        if (model != NULL) {
            assert_true(g_file_set_contents(path, model, -1, NULL));
            g_autoptr(Outcome) checked = lifeguard("check --json '%s'", path);
            json_auto_t *check = outcome_json(checked);
            assert_string_equal(json_string_value(json_object_get(check, "verdict")),
                                stuck[i].model_verdict);
        }
    }
}

static void idle_consumers_and_a_debuggers_dump_are_clear(void **state)
{
    (void)state;
    g_autoptr(GString) consumers = load_dumps("field/healthy-consumers.txt");
    assert_int_equal(verdict_of(consumers), DUMP_CLEAR);
    g_autoptr(GString) debugger = load_dumps("field/intellij-healthy.txt");
    g_autoptr(DumpFindings) findings = diagnose(debugger);
    assert_int_equal(dump_findings_worst(findings)->verdict, DUMP_CLEAR);
    assert_int_equal(findings->dumps, 1);
    assert_int_equal(findings->last_threads, 4);
}

static void one_blocked_event_loop_is_enough(void **state)
{
    (void)state;
    g_autoptr(GString) text = load_dumps("field/netty-loops.txt");
    g_string_replace(text, "\"VM Thread\"",
                     "\"nioEventLoopGroup-2-3\" #90 prio=5 tid=7f90 nid=90\n"
                     "at sun.nio.ch.EPoll.wait(Native Method)\n"
                     "at io.netty.channel.nio.NioEventLoop.run(NioEventLoop.java:1)\n\"VM Thread\"",
                     1);
    g_autoptr(DumpFindings) findings = diagnose(text);
    assert_int_equal(worst_pool(findings)->state, JVM_POOL_PARTLY_STUCK);
    assert_int_equal(worst_pool(findings)->doing[JVM_IDLE], 1);
}

static void what_could_hide_a_freeze_is_unknown(void **state)
{
    (void)state;
    g_autoptr(Outcome) outcome =
        lifeguard("diagnose '%s/field/virtual-threads-unseen.txt'", DUMPS_DIR);
    assert_int_equal(outcome->status, 3);
    assert_contains(outcome->out, "Thread.dump_to_file");

    g_autoptr(GString) lockless = load_dumps("monitor-cycle/dump.json");
    assert_int_equal(verdict_of(lockless), DUMP_UNKNOWN);

    g_autoptr(GString) text = load_dumps("idle/first.txt");
    assert_int_equal(verdict_of(text), DUMP_CLEAR);
    g_autoptr(GString) excerpt = g_string_new(strstr(text->str, "\"pool-1-thread-2\""));
    assert_int_equal(verdict_of(excerpt), DUMP_UNKNOWN);
    g_string_append(text, "Full thread dump of another make:\nThread 7 (worker) is parked\n");
    assert_int_equal(verdict_of(text), DUMP_UNKNOWN);
}

static void owners_prove_a_cycle_in_each_mxbean_format(void **state)
{
    (void)state;
    static const char *const dumps[] = {
        "\"a\" prio=5 Id=1 BLOCKED on X@1 owned by \"b\" Id=2\n\tat app.A.run(A.java:1)\n"
        "\"b\" prio=5 Id=2 BLOCKED on X@2 owned by \"a\" Id=1\n\tat app.B.run(B.java:1)\n",
        "\"a\" - Thread t@1\njava.lang.Thread.State: BLOCKED\nat app.A.run(A.java:1)\n"
        "- waiting to lock <1f> (a X) owned by \"b\" t@2\n"
        "\"b\" - Thread t@2\njava.lang.Thread.State: BLOCKED\nat app.B.run(B.java:1)\n"
        "- waiting to lock <2f> (a X) owned by \"a\" t@1\n",
        "{\n\"threads\" : [ {\"threadName\": \"a\", \"threadId\": 1, \"threadState\": "
        "\"BLOCKED\",\n"
        "\"lockName\": \"X@1\", \"lockOwnerId\": 2, \"stackTrace\": [{\"className\": \"A\"}]},\n"
        "{\"threadName\": \"b\", \"threadId\": 2, \"threadState\": \"BLOCKED\",\n"
        "\"lockName\": \"X@2\", \"lockOwnerId\": 1, \"stackTrace\": [{\"className\": \"B\"}]}]}\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(dumps); i++) {
        g_autoptr(GString) text = g_string_new(dumps[i]);
        assert_int_equal(verdict_of(text), DUMP_DEADLOCK);
    }
}

static void other_runtimes_dumps_are_named(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"goroutine 1 [chan receive]:\nmain.main()\n", "Go program"},
        {"Thread 0x00007f (most recent call first):\n  File \"a.py\", line 1 in f\n", "Python"},
        {"Thread 2 (Thread 0x7f (LWP 12) \"a\"):\n#0  0x7f in poll ()\n", "gdb"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) text = g_string_new(cases[i][0]);
        g_autoptr(GError) error = NULL;
        assert_null(diagnose_bytes(text, &error));
        assert_contains(error->message, cases[i][1]);
    }
}

static void gzip_is_read_unless_it_is_cut(void **state)
{
    g_autofree char *path = g_build_filename(*state, "dump.gz", NULL);
    g_autoptr(GString) text = load_dumps("latch/first.txt");
    gzFile file = gzopen(path, "wb");
    gzputs(file, text->str);
    gzclose(file);
    g_autoptr(Outcome) whole = lifeguard("diagnose '%s'", path);
    assert_int_equal(whole->status, 1);

    assert_int_equal(truncate(path, 500), 0);
    g_autoptr(Outcome) cut = lifeguard("diagnose '%s'", path);
    assert_int_equal(cut->status, 2);
    assert_contains(cut->err, "gzip data is damaged or cut off");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(each_stuck_service_is_suspected_and_its_model_freezes,
                               scratch_set_up),
        cmocka_unit_test(idle_consumers_and_a_debuggers_dump_are_clear),
        cmocka_unit_test(one_blocked_event_loop_is_enough),
        cmocka_unit_test(what_could_hide_a_freeze_is_unknown),
        cmocka_unit_test(owners_prove_a_cycle_in_each_mxbean_format),
        cmocka_unit_test(other_runtimes_dumps_are_named),
        cmocka_unit_test_setup(gzip_is_read_unless_it_is_cut, scratch_set_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
