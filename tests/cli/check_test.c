/* lifeguard check, list and show, as a user and a CI job meet them. */
#include "support/command.h"
#include "support/scratch.h"
#include "support/signalling.h"
#include "support/test.h"

#include "base/terminal.h"

#include <glib/gstdio.h>
#include <signal.h>

/* A loaded machine must not turn a verdict into `unknown`, or cut the fixes short. */
#define CHECK "check --timeout 120s "

static const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    assert_non_null(text);
    return text;
}

static Outcome *check_text(const char *options, const char *design)
{
    g_autoptr(GSubprocess) process = lifeguard_start(CHECK "- %s", options);
    return lifeguard_finish(process, design);
}

static void a_deadlock_is_explained_within_80_columns(void **state)
{
    (void)state;
    g_autoptr(Outcome) outcome =
        lifeguard(CHECK "shared-pool --set pools.shared.threads=200 --requests 500");
    assert_int_equal(outcome->status, 1);
    assert_contains(outcome->out, "deadlock, but expected safe");
    assert_contains(outcome->out, "Safe up to 199 requests at once; 200 can freeze it.");
    assert_contains(outcome->out, "shared-pool.yaml:9: starved pool");
    assert_contains(outcome->out, "200 x handle arrive, start in shared, queue fetch in shared");
    assert_contains(outcome->out, "DEADLOCK: starved pool");
    assert_contains(outcome->out, "501 threads (500 will not do). This only moves the threshold");
    g_auto(GStrv) lines = g_strsplit(outcome->out, "\n", -1);
    for (size_t i = 0; lines[i] != NULL; i++) {
        assert_true(terminal_width(lines[i]) <= TERMINAL_COLUMNS);
    }
}

static void the_status_says_whether_the_verdict_was_expected(void **state)
{
    (void)state;
    static const struct {
        const char *arguments;
        int status;
    } runs[] = {
        {CHECK "shared-pool", 0},
        {CHECK "shared-pool --requests 4", 0},
        {CHECK "shared-pool --requests 4 --expect deadlock", 1},
        {CHECK "per-stage-pools shared-pol", 2},
        {CHECK SOURCE_DIR "/examples/scenarios", 0},
        {"check shared-pool --timeout soon", 2},
        {"check shared-pool --timeout 5\xde", 2},
        {"check shared-pool --set about=caf\xe9", 2},
        {"check shared-pool --junit /no/such/folder/x.xml", 2},
        {"check --timeout 100ms " SOURCE_DIR "/tests/data/undecided.yaml", 3},
        {"show shared-pol", 2},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
        g_autoptr(Outcome) outcome = lifeguard("%s", runs[i].arguments);
        if (outcome->status != runs[i].status) {
            fail_msg("%s: status %d\n%s%s", runs[i].arguments, outcome->status, outcome->out,
                     outcome->err);
        }
    }
}

static void assert_fix_works(const char *name, const json_t *fix)
{
    g_autoptr(GString) options = g_string_new(NULL);
    size_t i = 0;
    json_t *setting = NULL;
    json_array_foreach (json_object_get(fix, "set"), i, setting) {
        g_autofree char *word = g_shell_quote(json_string_value(setting));
        g_string_append_printf(options, " --set %s", word);
    }
    g_autoptr(Outcome) outcome = lifeguard(CHECK "%s%s", name, options->str);
    assert_contains(outcome->out, ": safe\n");
}

static void each_cause_is_named_and_its_first_fix_can_be_pasted(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        const char *cause;
        int line;
        const char *fix;
    } designs[] = {
        {"timed-wait", "starved pool", 9, "own-pool"},
        {"two-connections", "permits held while waiting", 8, "gather"},
        {"caller-runs", "wait cycle", 7, "own-pool"},
        {"permit-leak", "leak", 8, "release"},
        {"discarded-task", "dropped task", 6, "own-pool"},
        {"blocking-submit", "full queue", 6, "own-pool"},
        {"pinned-carriers", "pinned carriers", 8, "unpin"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(designs); i++) {
        g_autoptr(Outcome) outcome = lifeguard(CHECK "--json %s", designs[i].name);
        json_auto_t *result = outcome_json(outcome);
        const json_t *fix = json_array_get(json_object_get(result, "fixes"), 0);
        assert_string_equal(text_of(result, "cause"), designs[i].cause);
        assert_int_equal(json_integer_value(json_object_get(result, "line")), designs[i].line);
        assert_string_equal(text_of(fix, "kind"), designs[i].fix);
        assert_fix_works(designs[i].name, fix);
    }
}

static void separate_faults_get_one_fix_with_no_needless_change(void **state)
{
    (void)state;
    g_autoptr(Outcome) outcome =
        lifeguard(CHECK "--json " SOURCE_DIR "/tests/data/three-faults.yaml");
    json_auto_t *result = outcome_json(outcome);
    const json_t *fix = json_array_get(json_object_get(result, "fixes"), 0);
    assert_string_equal(text_of(fix, "kind"), "several");
    assert_string_equal(
        text_of(fix, "text"),
        "Make these changes together: release the permit on every path; raise db to 5 permits (4 "
        "will not do); give fetch a pool of its own. Safe at any load.");
    assert_fix_works(SOURCE_DIR "/tests/data/three-faults.yaml", fix);
}

static void ctrl_c_says_so_and_writes_no_partial_report(void **state)
{
    (void)state;
    const char *folder = scratch_folder();
    g_autoptr(GSubprocess) process = lifeguard_start(
        "check --timeout 1h --junit '%s/results.xml' inline-fetch %s/tests/data/undecided.yaml",
        folder, SOURCE_DIR);
    g_autoptr(Outcome) outcome = signal_after(process, "inline-fetch.yaml: safe", SIGINT);
    assert_int_equal(outcome->status, 3);
    assert_contains(outcome->err, "interrupted at scenario");
    assert_int_equal(g_rmdir(folder), 0);
}

static void a_leak_is_not_called_safe_at_so_many_at_once(void **state)
{
    (void)state;
    g_autoptr(Outcome) outcome = lifeguard(CHECK "permit-leak --requests 20 --json");
    json_auto_t *result = outcome_json(outcome);
    assert_string_equal(text_of(result, "margin"), "Safe up to 20 requests; 21 can freeze it.");
    assert_int_equal(json_integer_value(json_object_get(result, "min_requests")), 21);
}

static void what_show_prints_can_be_checked(void **state)
{
    (void)state;
    g_autoptr(Outcome) listed = lifeguard("list");
    assert_contains(listed->out, "\nper-stage-pools ");
    g_autoptr(Outcome) shown = lifeguard("show per-stage-pools");
    g_autoptr(Outcome) checked = check_text("--json", shown->out);
    json_auto_t *result = outcome_json(checked);
    assert_string_equal(text_of(result, "verdict"), "safe");
    assert_true(json_is_null(json_object_get(result, "min_requests")));
}

static const char odd_names[] =
    "pools: {'p.\"$(x)': {threads: 1}}\n"
    "stages:\n"
    "  <a&b>: {pool: 'p.\"$(x)', steps: [submit: 'c, \\d', wait: 'c, \\d']}\n"
    "  'c, \\d': {pool: 'p.\"$(x)', steps: []}\n"
    "load: [{stage: <a&b>, requests: 1}]\n";

static void names_stay_text_in_a_graph_and_a_command(void **state)
{
    (void)state;
    g_autoptr(Outcome) graph = check_text("--dot", odd_names);
    assert_true(g_str_has_prefix(graph->out, "digraph waits {\n"));
    assert_contains(graph->out, "label=\"p.\\\"$(x)\\n1 of 1 threads held\"");
    assert_contains(graph->out, "label=\"1 x c, \\\\d\\nqueued\"");
    assert_contains(graph->out, "-> pool_0 [label=\" needs a thread\"]");
    g_autoptr(Outcome) text = check_text("", odd_names);
    assert_contains(text->out, "--set 'pools.p.\"$(x).threads=2'");
    assert_contains(text->out, "--set 'stages.<a&b>.steps.0={call: \"c, \\\\d\"}'");
}

static void junit_has_a_case_for_every_file(void **state)
{
    (void)state;
    const char *folder = scratch_folder();
    g_autofree char *path = g_build_filename(folder, "results.xml", NULL);
    g_autofree char *options = g_strdup_printf("inline-fetch missing.yaml --junit '%s'", path);
    g_autoptr(Outcome) outcome = check_text(options, odd_names);
    g_autofree char *xml = NULL;
    assert_true(g_file_get_contents(path, &xml, NULL, NULL));

    assert_contains(outcome->out, "1 as expected, 1 not, 0 undecided, 1 unreadable.");
    assert_contains(xml, "tests=\"3\" failures=\"1\" errors=\"1\"");
    assert_contains(xml, "file=\"stdin\" line=\"3\"");
    static const GMarkupParser any = {0};
    g_autoptr(GMarkupParseContext) parser = g_markup_parse_context_new(&any, 0, NULL, NULL);
    assert_true(g_markup_parse_context_parse(parser, xml, -1, NULL) &&
                g_markup_parse_context_end_parse(parser, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_deadlock_is_explained_within_80_columns),
        cmocka_unit_test(the_status_says_whether_the_verdict_was_expected),
        cmocka_unit_test(each_cause_is_named_and_its_first_fix_can_be_pasted),
        cmocka_unit_test(separate_faults_get_one_fix_with_no_needless_change),
        cmocka_unit_test(ctrl_c_says_so_and_writes_no_partial_report),
        cmocka_unit_test(a_leak_is_not_called_safe_at_so_many_at_once),
        cmocka_unit_test(what_show_prints_can_be_checked),
        cmocka_unit_test(names_stay_text_in_a_graph_and_a_command),
        cmocka_unit_test(junit_has_a_case_for_every_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
