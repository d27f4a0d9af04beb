/* Freezes that no stack shows: polls, serial executors, waits that nothing can end, and tasks far
 * back in a queue. */
#include "program.h"
#include "support/test.h"

struct expected {
    const char *shape;
    const char *evidence;
};

/* Plays the shapes together. The list ends with an empty row. */
static void assert_suspected(const struct jdk *jdk, const struct expected *cases)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const struct expected *row = cases; row->shape != NULL; row++) {
        g_ptr_array_add(names, (void *)row->shape);
    }
    g_ptr_array_add(names, NULL);
    print_message("JDK %d\n", jdk->release);
    Program *program = program_start_all(jdk, "Hidden", (const char *const *)names->pdata);
    json_auto_t *findings =
        program_look_until_all(program, (const char *const *)names->pdata, pool_is_suspect);
    program_finish(program);
    assert_string_equal(json_get_text(findings, "verdict"), "suspected");
    for (const struct expected *row = cases; row->shape != NULL; row++) {
        assert_contains(json_get_text(pool_called(findings, row->shape), "evidence"),
                        row->evidence);
    }
}

static void assert_suspected_on_every_jdk(const struct expected *cases)
{
    for (unsigned i = 0; i < test_jdks()->len; i++) {
        assert_suspected(&g_array_index(test_jdks(), struct jdk, i), cases);
    }
}

static void loops_that_poll_are_suspected(void **state)
{
    (void)state;
    assert_suspected_on_every_jdk((const struct expected[]){
        {"spin", "polls in Hidden.lambda$spin$"},
        {"napping", "polls in Hidden.await("},
        {"flag", "Tasks that refer to the awaited flag are queued in flag"},
        {"spinLock", "Tasks that refer to the awaited flag are queued in spinLock"},
        {"triedLocks", "which is stuck too"},
        {0},
    });
}

static void a_wait_for_a_later_task_of_a_serial_executor_is_suspected(void **state)
{
    (void)state;
    assert_suspected_on_every_jdk((const struct expected[]){
        {"guavaSerial", "queued in a SequentialExecutor"},
        {"ownSerial", "queued in a OneAtATime"},
        {"selfJoin", "has called join on itself"},
        {0},
    });
}

static void a_wait_whose_task_has_thrown_is_suspected(void **state)
{
    (void)state;
    assert_suspected_on_every_jdk((const struct expected[]){
        {"lostCount", "Nothing else in the JVM can reach the latch"},
        {"lostAnswer", "Nothing else in the JVM can reach the future"},
        {"lostReply", "Nothing else in the JVM can reach the queue"},
        {0},
    });
}

static void a_full_queue_with_no_consumer_is_suspected(void **state)
{
    (void)state;
    assert_suspected(first_jdk(), (const struct expected[]){{"noConsumer", "waits for room"}, {0}});
}

static void their_healthy_twins_are_clear(void **state)
{
    (void)state;
    const char *const names[] = {"slowFlag", "slowLock",     "atRest", "slowSerial",
                                 "relay",    "backPressure", NULL};
    for (unsigned i = 0; i < test_jdks()->len; i++) {
        Program *program =
            program_start_all(&g_array_index(test_jdks(), struct jdk, i), "Hidden", names);
        json_decref(program_expect(program, "clear"));
        program_finish(program);
    }
}

/* It is clear until its threads have reached their waits. */
static json_t *await_verdict(const Program *program, const char *verdict)
{
    json_t *findings = program_diagnose(program);
    for (int looks = 1;
         looks < MAX_LOOKS && g_str_equal(json_get_text(findings, "verdict"), "clear"); looks++) {
        json_decref(findings);
        findings = program_diagnose(program);
    }
    assert_string_equal(json_get_text(findings, "verdict"), verdict);
    return findings;
}

static void assert_evidence(const Program *program, const char *evidence)
{
    json_auto_t *findings = await_verdict(program, "suspected");
    const json_t *worst = json_array_get(json_object_get(findings, "pools"), 0);
    assert_contains(json_get_text(worst, "evidence"), evidence);
}

static void a_test_that_waits_for_a_task_which_has_thrown_is_suspected(void **state)
{
    (void)state;
    Program *program = program_start(first_jdk(), "", "Hidden.lostInTest");
    assert_evidence(program, "can reach the latch that \"lostInTest-1\" waits for");
    program_finish(program);
}

static void a_program_of_which_nothing_can_run_is_suspected(void **state)
{
    (void)state;
    for (unsigned i = 0; i < test_jdks()->len; i++) {
        Program *program = program_start(&g_array_index(test_jdks(), struct jdk, i), "",
                                         i % 2 == 0 ? "Standstill.latch" : "Standstill.results");
        assert_evidence(program, "No thread is left to wake \"main\"");
        program_end(program);
    }
}

static void a_forgotten_shutdown_is_suspected(void **state)
{
    (void)state;
    Program *program = program_start(first_jdk(), "", "Standstill.noShutdown");
    assert_evidence(program, "no thread is left to shut it down");
    program_end(program);
}

static void a_main_thread_that_polls_alone_is_unknown(void **state)
{
    (void)state;
    Program *program = program_start(first_jdk(), "", "Standstill.flag");
    json_decref(await_verdict(program, "unknown"));
    program_end(program);
}

static void a_main_thread_at_rest_is_clear(void **state)
{
    (void)state;
    const char *const shapes[] = {"Standstill.timer", "Standstill.listener", "Standstill.keepAlive",
                                  "Standstill.keepAliveByName", "Standstill.scheduler"};
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        Program *program = program_start(first_jdk(), "", shapes[i]);
        json_decref(program_expect(program, "clear"));
        program_end(program);
    }
}

static void a_poll_that_cannot_be_traced_is_unknown(void **state)
{
    (void)state;
    Program *program = program_start(first_jdk(), "", "Hidden.slowJob");
    json_decref(await_verdict(program, "unknown"));
    program_finish(program);
}

static void a_heap_too_large_to_search_is_unknown(void **state)
{
    (void)state;
    Program *program = program_start(first_jdk(), "-Xmx512m", "Hidden.largeHeap Hidden.lostCount");
    json_decref(await_verdict(program, "unknown"));
    program_finish(program);
}

static void a_task_far_back_in_a_queue_is_found(void **state)
{
    (void)state;
    const char *const names[] = {"farBack", NULL};
    Program *program = program_start_all(first_jdk(), "Hidden", names);
    json_auto_t *findings = program_look_until_all(program, names, pool_is_deadlocked);
    assert_int_equal(json_get_count(pool_called(findings, "farBack"), "queued"), 5001);
    program_finish(program);
}

static void a_rescue_far_back_in_a_queue_withholds_the_proof(void **state)
{
    (void)state;
    assert_suspected(first_jdk(),
                     (const struct expected[]){{"farRescue", "or a cancellation"}, {0}});
}

int main(void)
{
    if (!programs_can_run()) {
        return TEST_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loops_that_poll_are_suspected),
        cmocka_unit_test(a_wait_for_a_later_task_of_a_serial_executor_is_suspected),
        cmocka_unit_test(a_wait_whose_task_has_thrown_is_suspected),
        cmocka_unit_test(a_full_queue_with_no_consumer_is_suspected),
        cmocka_unit_test(their_healthy_twins_are_clear),
        cmocka_unit_test(a_test_that_waits_for_a_task_which_has_thrown_is_suspected),
        cmocka_unit_test(a_program_of_which_nothing_can_run_is_suspected),
        cmocka_unit_test(a_forgotten_shutdown_is_suspected),
        cmocka_unit_test(a_main_thread_that_polls_alone_is_unknown),
        cmocka_unit_test(a_main_thread_at_rest_is_clear),
        cmocka_unit_test(a_poll_that_cannot_be_traced_is_unknown),
        cmocka_unit_test(a_heap_too_large_to_search_is_unknown),
        cmocka_unit_test(a_task_far_back_in_a_queue_is_found),
        cmocka_unit_test(a_rescue_far_back_in_a_queue_withholds_the_proof),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
