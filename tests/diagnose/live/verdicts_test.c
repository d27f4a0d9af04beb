/* Looks into real JVMs, on every JDK at hand, that are frozen, stuck and healthy. */
#include "program.h"
#include "support/scratch.h"
#include "support/test.h"

static const char *const frozen[] = {
    "nested",   "scheduled", "fanOut",    "allOf",        "compose",
    "twoPools", "guava",     "decorated", "forkJoin",     "blockingSubmit",
    "mutual",   "monitor",   "locks",     "joinedThread", NULL,
};
static const char *const stuck[] = {
    "latch",     "promise",        "permits",   "connections", "timed",
    "orTimeout", "watchdog",       "discarded", "deadOwner",   "upgrade",
    "consumers", "timedConsumers", "stamped",   "ownEnd",      NULL,
};
static const char *const healthy[] = {
    "slowNeighbour", "runningStep",    "either",      "slowLatch",   "outsidePromise",
    "slowPermit",    "slowConnection", "slowMonitor", "slowPolling", NULL,
};

static void every_provable_freeze_is_proved(void **state)
{
    (void)state;
    for (unsigned i = 0; i < test_jdks()->len; i++) {
        const struct jdk *jdk = &g_array_index(test_jdks(), struct jdk, i);
        print_message("JDK %d\n", jdk->release);
        Program *program = program_start_all(jdk, "Frozen", frozen);
        json_auto_t *findings = program_look_until_all(program, frozen, pool_is_deadlocked);
        assert_string_equal(json_get_text(findings, "verdict"), "deadlock");
        assert_int_equal(json_get_count(pool_called(findings, "forkJoin"), "core_threads"), 1);
        assert_int_equal(json_get_count(pool_called(findings, "forkJoin"), "queued"), 1);
        program_finish(program);
    }
}

static void what_allows_no_proof_is_suspected_with_evidence(void **state)
{
    (void)state;
    for (unsigned i = 0; i < test_jdks()->len; i++) {
        const struct jdk *jdk = &g_array_index(test_jdks(), struct jdk, i);
        print_message("JDK %d\n", jdk->release);
        Program *program = program_start_all(jdk, "Stuck", stuck);
        json_auto_t *findings = program_look_until_all(program, stuck, pool_is_suspect);
        assert_string_equal(json_get_text(findings, "verdict"), "suspected");
        assert_contains(json_get_text(pool_called(findings, "connections"), "evidence"),
                        "All 2 connections are on the stacks of threads that wait for another.");
        assert_contains(json_get_text(pool_called(findings, "latch"), "evidence"),
                        "Tasks that refer to the awaited latch are queued in latch");
        program_finish(program);
    }
}

/* Each is played alone, since the evidence depends on what other threads and pools there are. */
static void polls_watchdogs_and_lost_tasks_are_suspected(void **state)
{
    (void)state;
    static const struct {
        const char *shape;
        const char *evidence;
    } cases[] = {
        {"polling", "seems to poll a future. Its task is queued in polling"},
        {"watchingThread", "Only a time limit or a cancellation can end this."},
        {"lost", "The awaited task is in no pool's queue and on no thread"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *const names[] = {cases[i].shape, NULL};
        Program *program = program_start_all(first_jdk(), "Stuck", names);
        json_auto_t *findings = program_look_until_all(program, names, pool_is_suspect);
        assert_string_equal(json_get_text(findings, "verdict"), "suspected");
        assert_contains(json_get_text(pool_called(findings, names[0]), "evidence"),
                        cases[i].evidence);
        program_finish(program);
    }
}

static void a_timer_that_waits_for_its_own_task_is_suspected(void **state)
{
    (void)state;
    Program *program = program_start(first_jdk(), "", "Stuck.timer");
    json_auto_t *findings = program_diagnose(program);
    const json_t *pools = json_object_get(findings, "pools");
    for (int looks = 1; json_array_size(pools) == 0 && looks < MAX_LOOKS; looks++) {
        json_decref(findings);
        findings = program_diagnose(program);
        pools = json_object_get(findings, "pools");
    }
    assert_string_equal(json_get_text(findings, "verdict"), "suspected");
    assert_contains(json_get_text(json_array_get(pools, 0), "evidence"),
                    "\"timer\" is the only thread of a Timer");
    program_finish(program);
}

/* JDK 11 does not say which class a thread waits for. */
static void an_initializer_that_waits_for_its_own_class_is_found(void **state)
{
    (void)state;
    const char *const names[] = {"initializer", NULL};
    for (unsigned i = 0; i < test_jdks()->len; i++) {
        const struct jdk *jdk = &g_array_index(test_jdks(), struct jdk, i);
        print_message("JDK %d\n", jdk->release);
        Program *program = program_start_all(jdk, "Frozen", names);
        json_decref(program_look_until_all(
            program, names, jdk->release > 11 ? pool_is_deadlocked : pool_is_suspect));
        program_finish(program);
    }
}

static void full_pools_that_can_move_are_clear(void **state)
{
    (void)state;
    for (unsigned i = 0; i < test_jdks()->len; i++) {
        const struct jdk *jdk = &g_array_index(test_jdks(), struct jdk, i);
        print_message("JDK %d\n", jdk->release);
        Program *program = program_start_all(jdk, "Healthy", healthy);
        json_auto_t *findings = program_expect(program, "clear");
        const json_t *pool = pool_called(findings, "slowNeighbour");
        assert_int_equal(json_get_count(pool, "core_threads"), 3);
        assert_int_equal(json_get_count(pool, "max_threads"), 7);
        assert_int_equal(json_get_count(pool, "queued"), 2);
        assert_int_equal(json_get_count(pool, "queue_bound"), 20);
        assert_string_equal(json_get_text(pool, "when_full"), "caller-runs");
        program_finish(program);
    }
}

static void the_scenario_freezes_at_the_real_sizes(void **state)
{
    (void)state;
    static const struct {
        const char *shape;
        int requests;
    } cases[] = {
        {"twoPools", 2}, {"blockingSubmit", 2}, {"mutual", 1}, {"monitor", 1}, {"locks", 2},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *const names[] = {cases[i].shape, NULL};
        print_message("%s\n", names[0]);
        Program *program = program_start_all(first_jdk(), "Frozen", names);
        json_decref(program_look_until_all(program, names, pool_is_deadlocked));
        json_auto_t *findings = program_diagnose(program);
        program_finish(program);
        g_autoptr(GSubprocess) check = lifeguard_start("check --json -");
        g_autoptr(Outcome) outcome = lifeguard_finish(check, json_get_text(findings, "scenario"));
        json_auto_t *review = outcome_json(outcome);
        assert_string_equal(json_get_text(review, "verdict"), "deadlock");
        assert_int_equal(json_get_count(review, "min_requests"), cases[i].requests);
    }
}

static void the_report_names_the_applications_code_and_the_fixes(void **state)
{
    (void)state;
    const char *const names[] = {"nested", NULL};
    Program *program = program_start_all(first_jdk(), "Frozen", names);
    json_decref(program_look_until_all(program, names, pool_is_deadlocked));
    g_autofree char *file = g_build_filename(scratch_folder(), "freeze.yaml", NULL);
    g_autoptr(Outcome) outcome = lifeguard("diagnose --pid %d --output '%s'", program->pid, file);
    program_finish(program);
    assert_int_equal(outcome->status, 1);
    assert_contains(outcome->out, "DEADLOCK: starved pool\nAll 3 threads of pool nested");
    assert_contains(outcome->out, "waits for Price, which is queued in nested");
    assert_contains(outcome->out, " waits at Frozen.java:");
    assert_contains(outcome->out, "Give Price a pool of its own.");
    g_autoptr(Outcome) checked = lifeguard("check '%s'", file);
    assert_contains(checked->out, "Safe up to 2 requests at once; 3 can freeze it.");
}

static void a_queued_lambda_is_named_after_its_method(void **state)
{
    (void)state;
    const char *const names[] = {"lambdas", "reference", NULL};
    for (unsigned i = 0; i < test_jdks()->len; i++) {
        Program *program =
            program_start_all(&g_array_index(test_jdks(), struct jdk, i), "Frozen", names);
        json_auto_t *findings = program_look_until_all(program, names, pool_is_deadlocked);
        program_finish(program);
        assert_contains(json_get_text(findings, "scenario"), "- wait: 'Frozen-lambdas-lambda'");
        assert_contains(json_get_text(findings, "scenario"), "- wait: 'Frozen-tax'");
    }
}

static void virtual_threads_make_it_unknown(void **state)
{
    (void)state;
    Program *program = program_start(jdk_from(21), "", "Healthy.virtualThreads");
    json_auto_t *findings = program_diagnose(program);
    assert_string_equal(json_get_text(findings, "verdict"), "unknown");
    program_finish(program);
}

static void tomcat_and_jetty_are_clear_and_unharmed(void **state)
{
    (void)state;
    Program *program = program_start(first_jdk(), "", "Servers.tomcat Servers.jetty Servers.ask");
    json_auto_t *idle = program_diagnose(program);
    assert_string_equal(json_get_text(idle, "verdict"), "clear");
    assert_string_equal(json_get_text(pool_called(idle, "exec"), "kind"), "tomcat");
    assert_int_equal(json_get_count(pool_called(idle, "exec"), "max_threads"), 4);
    assert_int_equal(json_get_count(pool_called(idle, "jetty"), "core_threads"), 5);
    assert_int_equal(json_get_count(pool_called(idle, "jetty"), "max_threads"), 9);
    program_play(program, "Servers.load");
    for (int i = 0; i < 3; i++) {
        json_auto_t *loaded = program_diagnose(program);
        assert_string_equal(json_get_text(loaded, "verdict"), "clear");
    }
    program_play(program, "Servers.ask");
    program_finish(program);
}

static void a_server_that_calls_itself_is_suspected(void **state)
{
    (void)state;
    Program *program = program_start(first_jdk(), "", "Servers.tomcat Servers.callItself");
    json_auto_t *findings =
        program_look_until_all(program, (const char *[]){"exec", NULL}, pool_is_suspect);
    assert_string_equal(json_get_text(findings, "verdict"), "suspected");
    program_finish(program);
}

int main(void)
{
    if (!programs_can_run()) {
        return TEST_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_provable_freeze_is_proved),
        cmocka_unit_test(what_allows_no_proof_is_suspected_with_evidence),
        cmocka_unit_test(polls_watchdogs_and_lost_tasks_are_suspected),
        cmocka_unit_test(a_timer_that_waits_for_its_own_task_is_suspected),
        cmocka_unit_test(an_initializer_that_waits_for_its_own_class_is_found),
        cmocka_unit_test(full_pools_that_can_move_are_clear),
        cmocka_unit_test(the_scenario_freezes_at_the_real_sizes),
        cmocka_unit_test(the_report_names_the_applications_code_and_the_fixes),
        cmocka_unit_test(a_queued_lambda_is_named_after_its_method),
        cmocka_unit_test(virtual_threads_make_it_unknown),
        cmocka_unit_test(tomcat_and_jetty_are_clear_and_unharmed),
        cmocka_unit_test(a_server_that_calls_itself_is_suspected),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
