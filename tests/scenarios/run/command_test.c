/* `lifeguard run` and `lifeguard demo`, as their users meet them. */
#include "base/terminal.h"
#include "support/command.h"
#include "support/scratch.h"
#include "support/signalling.h"
#include "support/test.h"

#include <glib/gstdio.h>
#include <signal.h>

#define LONG_LOAD                                                                                  \
    "run per-stage-pools --set load.0.requests=1000000 --set load.0.every=100ms --set "            \
    "stages.fetch.steps.0.probe="

static void assert_fits_a_terminal(const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (size_t i = 0; lines[i] != NULL; i++) {
        if (terminal_width(lines[i]) > TERMINAL_COLUMNS) {
            fail_msg("too wide: %s", lines[i]);
        }
    }
}

static void the_demo_freezes_explains_and_fixes(void **state)
{
    (void)state;
    g_autoptr(Outcome) demo = lifeguard("demo --speed 20 --pause");
    assert_int_equal(demo->status, 0);
    assert_contains(demo->out, "handle #5 waits for fetch #5, which is queued in shared");
    assert_contains(demo->out, "5 active, 0 completed, 5 queued");
    assert_contains(demo->out, "/status/200: OK 200");
    assert_contains(demo->out, "5 of 5");
    assert_lacks(demo->out, "\033");
    assert_fits_a_terminal(demo->out);
}

static void a_run_tells_each_task_with_its_thread(void **state)
{
    (void)state;
    g_autoptr(Outcome) run = lifeguard("run shared-pool --requests 1 --speed 100");
    assert_int_equal(run->status, 0);
    assert_contains(run->out, "shared-1  handle #1 starts");
    assert_contains(run->out, "fetch #1 ends");
    assert_contains(run->out, "Verdict:  finished");
    assert_fits_a_terminal(run->out);
}

static void json_has_the_figures_of_the_frozen_pool(void **state)
{
    (void)state;
    g_autoptr(Outcome) run = lifeguard("run shared-pool --json");
    json_t *summary = outcome_json(run);
    json_t *expected = json_pack("{si si si si si si sb sb}", "core_threads", 5, "max_threads",
                                 INT32_MAX, "threads", 5, "active", 5, "completed", 0, "queued", 5,
                                 "shutdown", false, "terminated", false);
    json_t *pool = json_object_get(json_object_get(summary, "pools"), "shared");
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (expected, key, value) {
        assert_true(json_equal(json_object_get(pool, key), value));
    }
    assert_string_equal(json_string_value(json_object_get(summary, "verdict")), "deadlock");
    assert_int_equal(run->status, 0);
    json_decref(expected);
    json_decref(summary);
}

static void an_outcome_worse_than_expected_is_a_finding(void **state)
{
    (void)state;
    g_autoptr(Outcome) worse = lifeguard("run shared-pool --requests 6");
    assert_int_equal(worse->status, 1);
    assert_contains(worse->out, "worse than expected");
    g_autoptr(Outcome) better = lifeguard("run shared-pool --requests 1 --expect deadlock "
                                          "--speed 1000");
    assert_int_equal(better->status, 0);
}

static void a_worst_case_is_saved_and_replayed(void **state)
{
    (void)state;
    const char *folder = scratch_folder();
    g_autofree char *path = g_build_filename(folder, "freeze", NULL);
    g_autoptr(Outcome) found = lifeguard("run pinned-carriers --worst-case --save '%s'", path);
    g_autoptr(Outcome) replayed = lifeguard("run pinned-carriers --replay '%s'", path);
    g_autoptr(Outcome) misfit = lifeguard("run shared-pool --replay '%s'", path);
    assert_contains(found->out, "deadlock, frozen");
    assert_contains(replayed->out, "deadlock, frozen");
    assert_int_equal(misfit->status, 2);
    assert_contains(misfit->err, "does not allow");
}

static void a_trace_shows_the_frozen_waits_and_no_gate(void **state)
{
    (void)state;
    const char *folder = scratch_folder();
    g_autofree char *path = g_build_filename(folder, "trace.json", NULL);
    g_autoptr(Outcome) run = lifeguard("run shared-pool --worst-case --trace '%s'", path);
    json_t *trace = json_load_file(path, 0, NULL);
    assert_int_equal(run->status, 0);
    int waits = 0;
    size_t i = 0;
    json_t *event = NULL;
    json_array_foreach (json_object_get(trace, "traceEvents"), i, event) {
        const char *name = json_string_value(json_object_get(event, "name"));
        waits += name != NULL && g_str_has_prefix(name, "wait");
    }
    assert_int_equal(waits, 5);
    json_decref(trace);
}

static void the_report_names_the_same_places_as_the_checker(void **state)
{
    (void)state;
    static const char places[] = "handle (shared-pool.yaml:20) waits at shared-pool.yaml:9 for "
                                 "fetch\n    (shared-pool.yaml:8)\n";
    g_autoptr(Outcome) run = lifeguard("run " SOURCE_DIR "/scenarios/library/shared-pool.yaml");
    assert_contains(run->out, places);
    g_autoptr(Outcome) check = lifeguard("check shared-pool --timeout 120s");
    assert_contains(check->out, places);
}

static void a_safe_design_has_no_worst_case(void **state)
{
    (void)state;
    g_autoptr(Outcome) run = lifeguard("run per-stage-pools --worst-case --speed 1000");
    assert_int_equal(run->status, 0);
    assert_contains(run->err, "No schedule can freeze");
}

static void another_runtimes_freeze_is_undecided_here(void **state)
{
    (void)state;
    g_autoptr(Outcome) run = lifeguard("run '%s/tests/data/froze-on-jdk/%s' --worst-case",
                                       SOURCE_DIR, "forkjoin-join-runs-other-task.yaml");
    assert_int_equal(run->status, 3);
    assert_contains(run->err, "Only another runtime freezes so");
}

static void scenarios_and_schedules_of_the_first_release_still_replay(void **state)
{
    (void)state;
    static const char *const names[] = {"blocking-submit", "connection-across-tasks",
                                        "discarded-task",  "mutual-wait",
                                        "pinned-carriers", "shared-pool"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *stem =
            g_strconcat(SOURCE_DIR "/tests/scenarios/run/stored/", names[i], NULL);
        g_autoptr(Outcome) run = lifeguard("run '%s.yaml' --replay '%s.schedule'", stem, stem);
        assert_contains(run->out, "deadlock, frozen");
    }
}

static void hold_stays_frozen_until_a_signal(void **state)
{
    (void)state;
    g_autoptr(GSubprocess) process = lifeguard_start("run shared-pool --hold --status 10ms");
    read_until(g_subprocess_get_stdout_pipe(process), "Verdict:");
    g_autoptr(Outcome) run = signal_after(process, "5 active, 0 completed, 5 queued", SIGTERM);
    assert_int_equal(run->status, 0);
}

static void sigterm_drains_the_work_in_progress(void **state)
{
    (void)state;
    g_autoptr(GSubprocess) process = lifeguard_start(LONG_LOAD "/delay/200 --grace 2m");
    g_autoptr(Outcome) run = signal_after(process, "fetch #1 starts", SIGTERM);
    assert_int_equal(run->status, 0);
    assert_contains(run->out, "not sent");
    assert_contains(run->out, "Verdict:  finished");
}

static void what_outlasts_the_grace_period_is_named(void **state)
{
    (void)state;
    g_autoptr(GSubprocess) process = lifeguard_start(LONG_LOAD "/delay/60000 --grace 10ms");
    g_autoptr(Outcome) run = signal_after(process, "fetch #1 starts", SIGTERM);
    assert_int_equal(run->status, 3);
    assert_contains(run->err, "fetchers");
    assert_contains(run->out, "Verdict:  interrupted");
}

static void ctrl_c_and_a_closed_pipe_stop_it_at_once(void **state)
{
    (void)state;
    g_autoptr(GSubprocess) process = lifeguard_start(LONG_LOAD "/delay/60000");
    g_autoptr(Outcome) run = signal_after(process, "fetch #1 starts", SIGINT);
    assert_int_equal(run->status, 3);

    g_autoptr(GSubprocess) unread = lifeguard_start(LONG_LOAD "/delay/1");
    g_input_stream_close(g_subprocess_get_stdout_pipe(unread), NULL, NULL);
    g_subprocess_wait(unread, NULL, NULL);
    assert_int_equal(g_subprocess_get_exit_status(unread), 2);
}

static void a_failure_text_cannot_drive_the_terminal(void **state)
{
    (void)state;
    g_autoptr(GSubprocess) process = lifeguard_start("run -");
    g_autoptr(Outcome) run =
        lifeguard_finish(process, "about: \"\\e[2J\"\n"
                                  "stages: {a: {steps: [fail: \"%n\\e[2J\"]}}\n"
                                  "load: [{stage: a, requests: 1}]");
    assert_contains(run->out, "fails: %n");
    assert_lacks(run->out, "\033");
}

static void bad_usage_names_its_cause(void **state)
{
    (void)state;
    static const char *const refusals[][2] = {
        {"run", "name one scenario"},
        {"run shared-pool --speed 0", "--speed takes a number"},
        {"run shared-pool --speed nan", "--speed takes a number"},
        {"run shared-pool --seed x", "--seed takes a whole number"},
        {"run shared-pool --status 5", "--status: "},
        {"run shared-pool --on-deadlock rescu", "did you mean 'rescue'"},
        {"run shared-pool --save x", "--worst-case"},
        {"run shared-pool --worst-case --replay x", "choose one"},
        {"run shared-pool --replay /dev/zero", "/dev/zero:1: a schedule is UTF-8 text"},
        {"run shared-pool --replay /", "cannot read /"},
        {"run shared-pool --requests 1000000000", "at_once"},
        {"run shared-pool --set stages.push.steps.0.probe=ftp://localhost", "shared-pool"},
        {"demo shared-pool", "takes no scenario"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++) {
        g_autoptr(Outcome) run = lifeguard("%s", refusals[i][0]);
        assert_int_equal(run->status, 2);
        assert_contains(run->err, refusals[i][1]);
        assert_string_equal(run->out, "");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_demo_freezes_explains_and_fixes),
        cmocka_unit_test(a_run_tells_each_task_with_its_thread),
        cmocka_unit_test(json_has_the_figures_of_the_frozen_pool),
        cmocka_unit_test(an_outcome_worse_than_expected_is_a_finding),
        cmocka_unit_test(a_worst_case_is_saved_and_replayed),
        cmocka_unit_test(another_runtimes_freeze_is_undecided_here),
        cmocka_unit_test(scenarios_and_schedules_of_the_first_release_still_replay),
        cmocka_unit_test(a_trace_shows_the_frozen_waits_and_no_gate),
        cmocka_unit_test(the_report_names_the_same_places_as_the_checker),
        cmocka_unit_test(a_safe_design_has_no_worst_case),
        cmocka_unit_test(hold_stays_frozen_until_a_signal),
        cmocka_unit_test(sigterm_drains_the_work_in_progress),
        cmocka_unit_test(what_outlasts_the_grace_period_is_named),
        cmocka_unit_test(ctrl_c_and_a_closed_pipe_stop_it_at_once),
        cmocka_unit_test(a_failure_text_cannot_drive_the_terminal),
        cmocka_unit_test(bad_usage_names_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
