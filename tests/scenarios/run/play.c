/* Runs scenarios inside a test. */
#include "play.h"

#include "format/library.h"
#include "support/test.h"

static Scenario *parse(const char *text, const char *name, const char *setting)
{
    g_autoptr(GError) error = NULL;
    Scenario *scenario =
        scenario_parse(text, strlen(text), name, (const char *[]){setting, NULL}, &error);
    if (scenario == NULL) {
        fail_msg("%s", error->message);
    }
    return scenario;
}

Scenario *scenario_from(const char *text)
{
    return parse(text, "test.yaml", NULL);
}

Scenario *built_in(const char *name, const char *setting)
{
    return parse(library_text(name, NULL), name, setting);
}

GPtrArray *all_cases(void)
{
    GPtrArray *cases = g_ptr_array_new_with_free_func((GDestroyNotify)scenario_destroy);
    g_auto(GStrv) names = library_names();
    for (size_t i = 0; names[i] != NULL; i++) {
        g_autoptr(Scenario) whole = built_in(names[i], NULL);
        bool is_long = whole->loads[0].rate_per_s > 0;
        g_ptr_array_add(cases, built_in(names[i], is_long ? "load.0.requests=20" : NULL));
    }
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(SOURCE_DIR "/tests/data/generated.jsonl", &text, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
    for (size_t i = 0; lines[i] != NULL; i++) {
        g_autofree char *name = g_strdup_printf("generated-%zu", i + 1);
        g_ptr_array_add(cases, parse(lines[i], name, NULL));
    }
    return cases;
}

RunResult *play(const Scenario *scenario, const struct run_options *options)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Run) run = run_create(scenario, options, &error);
    if (run != NULL && !run_advance(run, LG_SECONDS(60))) {
        fail_msg("%s hangs with seed %d", scenario->name, (int)options->seed);
    }
    RunResult *result = run != NULL ? run_conclude(run, &error) : NULL;
    if (result == NULL) {
        fail_msg("%s with seed %d: %s", scenario->name, (int)options->seed, error->message);
    }
    return result;
}

int repeats(int usual)
{
    const char *effort = g_getenv("LIFEGUARD_TEST_EFFORT");
    return (test_is_sanitized() ? (usual + 2) / 3 : usual) *
           (effort != NULL ? (int)g_ascii_strtoll(effort, NULL, 10) : 1);
}
