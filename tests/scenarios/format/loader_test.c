/* The loader: what it reads, and where it points when it refuses. */
#include "support/test.h"

#include "base/duration.h"
#include "format/library.h"
#include "format/scenario.h"

#include <string.h>

#define LOAD "load: [{stage: a, requests: 1}]\n"
#define IDLE "stages: {a: {steps: [sleep: 1ms]}}\n"
#define WITH_POOL(keys) "pools: {p: " keys "}\n" IDLE LOAD
#define WITH_STEPS(steps)                                                                          \
    "permits: {k: 1}\nstages:\n  a: {steps: [" steps "]}\n  b: {steps: []}\n"                      \
    "  o: {once: true, steps: []}\n" LOAD

static Scenario *parse(const char *text, const char *setting, GError **error)
{
    return scenario_parse(text, strlen(text), "x.yaml", (const char *[]){setting, NULL}, error);
}

static Scenario *accepted(const char *text, const char *setting)
{
    g_autoptr(GError) error = NULL;
    Scenario *scenario = parse(text, setting, &error);
    if (scenario == NULL) {
        fail_msg("%s", error->message);
    }
    return scenario;
}

static void assert_refused(const char *text, const char *setting, const char *message)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Scenario) scenario = parse(text, setting, &error);
    assert_contains(error != NULL ? error->message : "(accepted)", message);
    assert_null(scenario);
}

static void every_key_is_read(void **state)
{
    (void)state;
    g_autoptr(Scenario) read = accepted(
        "about: All of it\n"
        "pools: {p: {threads: 2, max_threads: 9, queue: 0, when_full: block, on_wait: help,"
        " keep_alive: 1m}}\n"
        "permits: {k: 3}\n"
        "stages:\n"
        "  a:\n"
        "    pool: p\n"
        "    steps:\n"
        "      - {acquire: k, timeout: 2s, pinned: true}\n"
        "      - {submit: b, after: 1ms..3ms, hand_over: k, chance: 2.5%, count: 4}\n"
        "  b: {steps: [probe: 'http://localhost/?a', release: k]}\n"
        "load: [{stage: b, requests: 7, at_once: 2, rate: 120/m}]\n"
        "expect: stall\n",
        NULL);
    g_autoptr(Scenario) scenario = scenario_copy(read);
    g_clear_pointer(&read, scenario_destroy);

    const struct pool_spec spec = {2,    9, 0, LG_WHEN_FULL_BLOCK, LG_ON_WAIT_HELP, 60 * NS_PER_S,
                                   false};
    const struct pool_spec *pool = &scenario->pools[0].spec;
    assert_true(pool->threads == spec.threads && pool->max_threads == spec.max_threads &&
                pool->queue == spec.queue && pool->when_full == spec.when_full &&
                pool->on_wait == spec.on_wait && pool->keep_alive_ns == spec.keep_alive_ns);
    const struct step *steps = scenario->stages[0].steps;
    assert_true(steps[0].pinned && steps[0].timeout.max_ns == 2 * NS_PER_S);
    assert_true(steps[1].verb == VERB_SUBMIT && steps[1].stage == 1 && steps[1].permit == 0);
    assert_true(steps[1].after.min_ns == NS_PER_MS && steps[1].after.max_ns == 3 * NS_PER_MS);
    assert_true(steps[1].chance == 0.025 && steps[1].count == 4 && steps[1].line == 9);
    assert_string_equal(scenario->stages[1].steps[0].text, "http://localhost/?a");
    assert_int_equal(scenario->stages[1].pool, SCENARIO_NONE);
    assert_true(scenario->loads[0].at_once == 2 && scenario->loads[0].rate_per_s == 2);
    assert_int_equal(scenario->expect, VERDICT_STALL);
    assert_string_equal(scenario->name, "x");
}

static void files_are_read_as_people_save_them(void **state)
{
    (void)state;
    g_autoptr(Scenario) scenario = accepted(
        "\xef\xbb\xbf---\r\n"
        "pools:\r\n"
        "  caf\xc3\xa9: &base {threads: 1_000, queue: 5, when_full: CALLER_RUNS}\r\n"
        "  other: {<<: *base, queue: Unlimited}\r\n"
        "permits:\r\n"
        "about:\r\n"
        "stages: {a: {pool: cafe\xcc\x81, once: Yes, steps: [sleep: 50 MS]}}\r\n" LOAD "---\r\n",
        NULL);
    assert_int_equal(scenario->pools[1].spec.threads, 1000);
    assert_int_equal(scenario->pools[1].spec.queue, LG_UNLIMITED);
    assert_int_equal(scenario->pools[1].spec.when_full, LG_WHEN_FULL_CALLER_RUNS);
    assert_true(scenario->stages[0].once && scenario->stages[0].pool == 0);
    assert_int_equal(scenario->stages[0].steps[0].duration.min_ns, 50 * NS_PER_MS);
}

static void keywords_may_have_capitals_and_names_keep_theirs(void **state)
{
    (void)state;
    g_autoptr(Scenario) scenario = accepted("Pools: {Web: {THREADS: 2}, web: {Threads: 3}}\n"
                                            "Stages: {A: {Pool: Web, Steps: [Sleep: 1ms]}}\n"
                                            "Load: [{Stage: A, Requests: 1}]\n",
                                            "pools.Web.threads=4");
    assert_string_equal(scenario->pools[0].name, "Web");
    assert_int_equal(scenario->pools[0].spec.threads, 4);
    assert_int_equal(scenario->pools[1].spec.threads, 3);
    assert_int_equal(scenario->stages[0].steps[0].verb, VERB_SLEEP);
}

static const struct {
    const char *text;
    const char *message;
} refusals[] = {
    {"", "x.yaml:1:1: the file is empty"},
    {"stages:\n\ta: 1\n", "x.yaml:2:1: YAML does not allow a tab"},
    {"about: x\nsource: caf\xe9\n\n\n", "save the file as UTF-8"},
    {"a: [1\n", "a '[' is not closed, or a comma is missing (in the part that starts on line 1)"},
    {"a: {b: 1\nc: 2\n", "a '{' is not closed"},
    {"a: 'b\n", "a quotation mark is not closed"},
    {"a:\n  b: {}\n c: 1\n", "x.yaml:3:2: not valid YAML: this line is not indented like"},
    {"a:\n  - b\n  c: 1\n", "start each item of a list with '- '"},
    {"a:\n  - b: 1, c: 2\n", "put several keys in {braces}"},
    {"a: 1\nb\nc: 2\n", "a key needs ': ' after it"},
    {"```yaml\n" IDLE LOAD "```\n", "x.yaml:1:1: a backtick cannot start YAML"},
    {"a: @\n", "not valid YAML: found character that cannot start any token"},
    {"stages:\n\u00a0\u00a0a: {}\n", "x.yaml:2:1: a no-break space"},
    {"a:\n  - b\n  -\u00a0c\nd: 1\n", "x.yaml:3:4: a no-break space"},
    {"about:\u00a0x\n" IDLE, "x.yaml:1:7: a no-break space"},
    {"a: &a [*a]\n", "no anchor &a"},
    {IDLE LOAD "---\nabout: x\n", "x.yaml:4:1: a second document"},
    {IDLE, "the key 'load' is missing"},
    {IDLE "load: []", "'load' is empty"},
    {IDLE LOAD "expcet: safe", "x.yaml:3:1: unknown key 'expcet'; did you mean 'expect'?"},
    {IDLE LOAD IDLE, "x.yaml:3:1: the key 'stages' is repeated"},
    {IDLE "load: [{stage: b, requests: 1}]", "x.yaml:2:16: the stage 'b' is not defined"},
    {IDLE "load: [{stage: a, requests: 0}]", "'requests' must be at least 1"},
    {IDLE "load: [{stage: a, requests: 1.000}]", "must be a whole number"},
    {IDLE "load: [{stage: a, requests: 1,000}]", "without commas"},
    {IDLE "load: [{stage: a, requests: 1, every: 1s, rate: 1/s}]", "keep one"},
    {IDLE "load: [{stage: a, requests: 1, rate: 5}]", "is not a rate"},
    {"stages: {\"a\\e\": {steps: []}}\n" LOAD, "control character"},
    {WITH_POOL("{threads: 1, Threads: 2}"), "the key 'threads' is repeated"},
    {WITH_POOL("{}"), "'p' needs the key 'threads'"},
    {WITH_POOL("{threads: 0}"), "x.yaml:1:22: 'threads' must be at least 1"},
    {WITH_POOL("{threads: 2, max_threads: 1}"), "'max_threads' is 1, under"},
    {WITH_POOL("{threads: 1, when_full: abrot}"), "did you mean 'abort'?"},
    {WITH_POOL("{threads: 1, queue: 0, when_full: discard-oldest}"), "nothing to drop"},
    {WITH_POOL("{threads: 1, queue: 3, on_wait: suspend}"), "cannot bound"},
    {WITH_POOL("{threads: 1, max_threads: 3, on_wait: suspend}"), "fixed number of carriers"},
    {WITH_STEPS("wait: b, submit: b"), "x.yaml:3:21: 'a' waits for 'b' with no earlier submit"},
    {WITH_STEPS("release: k"), "neither acquires nor is handed"},
    {WITH_STEPS("leak: k"), "neither acquires nor is handed"},
    {WITH_STEPS("{submit: b, hand_over: k}"), "neither acquires nor is handed"},
    {WITH_STEPS("call: a"), "ring that never ends: a -> a"},
    {WITH_STEPS("call: o"), "cannot call 'o'"},
    {WITH_STEPS("acquire: k, {submit: o, hand_over: k}"), "cannot 'hand_over'"},
    {WITH_STEPS("sleep: 2s..1s"), "is reversed"},
    {WITH_STEPS("sleep: 5"), "'5' is not a duration"},
    {WITH_STEPS("{count: 2}"), "no verb"},
    {WITH_STEPS("{submit: b, wait: b}"), "two verbs"},
    {WITH_STEPS("{acquire: k, chance: 1%}"), "'chance' does not apply to 'acquire'"},
    {WITH_STEPS("{fail: x, chance: 0.5}"), "is not a chance"},
    {WITH_STEPS("{sleep: 1s, count: 1000001}"), "at most 1000000"},
};

static void slips_are_refused_with_their_place(void **state)
{
    (void)state;
    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++) {
        assert_refused(refusals[i].text, NULL, refusals[i].message);
    }
}

static void input_past_the_limits_is_refused(void **state)
{
    (void)state;
    g_autofree char *deep = g_strnfill(5000, '[');
    assert_refused(deep, NULL, "nested too deeply");
    g_autofree char *big = g_strnfill(YAML_MAX_BYTES + 1, '#');
    assert_refused(big, NULL, "the limit is 1 MiB");
    g_autoptr(GString) doubling = g_string_new("n0: &n0 [x, x]\n");
    for (int i = 1; i < 25; i++) {
        g_string_append_printf(doubling, "n%d: &n%d [*n%d, *n%d]\n", i, i, i - 1, i - 1);
    }
    assert_refused(doubling->str, NULL, "once aliases are expanded");
}

static void settings_change_add_and_remove_values(void **state)
{
    (void)state;
    const char *text = "pools: {p.1: {threads: 1}}\nstages: {a: {pool: p.1, steps: []}}\n" LOAD;
    g_autoptr(Scenario) changed = accepted(text, "pools.p.1.threads=8");
    assert_int_equal(changed->pools[0].spec.max_threads, 8);
    g_autoptr(Scenario) added = accepted(text, "stages.a.steps.0={sleep: 1s}");
    assert_int_equal(added->stages[0].step_count, 1);
    g_autoptr(Scenario) removed = accepted(text, "stages.a.pool=");
    assert_int_equal(removed->stages[0].pool, SCENARIO_NONE);

    assert_refused(text, "pools.p1.threads=8", "no stage uses 'p1'; did you mean 'p.1'?");
    assert_refused(text, "pools.p.1.threads=0", "--set pools.p.1.threads=0: 'threads' must be");
    assert_refused(text, "load.5.requests=1", "not a place in a list of 1");
    assert_refused(text, "threads", "write PATH=VALUE");
}

static void place_in_the_program_is_one_line_of_text(void **state)
{
    (void)state;
    g_autoptr(Scenario) scenario = accepted(WITH_STEPS("{call: b, at: \"A\\nB.java:3\"}"), NULL);
    assert_string_equal(scenario->stages[0].steps[0].at, "A B.java");
    assert_int_equal(scenario->stages[0].steps[0].at_line, 3);
    assert_refused(WITH_STEPS("{call: b, at: A.java}"), NULL, "'at' takes a file and a line");
}

static void every_built_in_scenario_loads(void **state)
{
    (void)state;
    g_auto(GStrv) names = library_names();
    assert_true(g_strv_contains((const char *const *)names, "shared-pool"));
    for (size_t i = 0; names[i] != NULL; i++) {
        g_autoptr(Scenario) scenario = accepted(library_text(names[i], NULL), NULL);
        assert_non_null(scenario->about);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_key_is_read),
        cmocka_unit_test(files_are_read_as_people_save_them),
        cmocka_unit_test(keywords_may_have_capitals_and_names_keep_theirs),
        cmocka_unit_test(slips_are_refused_with_their_place),
        cmocka_unit_test(input_past_the_limits_is_refused),
        cmocka_unit_test(settings_change_add_and_remove_values),
        cmocka_unit_test(place_in_the_program_is_one_line_of_text),
        cmocka_unit_test(every_built_in_scenario_loads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
