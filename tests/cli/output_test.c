/* Options that write a file beside the results never replace a scenario. */
#include "support/command.h"
#include "support/scratch.h"
#include "support/test.h"

static const char *const options[] = {
    "check --report",          "check --junit",    "run --report",
    "simulate --report",       "compare --report", "run --trace",
    "run --worst-case --save",
};

static void assert_kept(const char *name, const char *text)
{
    g_autofree char *path = g_build_filename(scratch_folder(), name, NULL);
    assert_true(g_file_set_contents(path, text, -1, NULL));
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        g_autoptr(Outcome) outcome = lifeguard("%s '%s' two-connections", options[i], path);
        assert_int_equal(outcome->status, 2);
        assert_string_equal(outcome->out, "");
        assert_contains(outcome->err, "would replace the scenario");
        g_autofree char *after = NULL;
        assert_true(g_file_get_contents(path, &after, NULL, NULL));
        assert_string_equal(after, text);
    }
}

static void scenario_is_kept_whatever_its_name(void **state)
{
    (void)state;
    assert_kept("design", "stages: {a: {steps: []}}\nload: [{stage: a, requests: 1}]\n");
}

static void half_written_scenario_is_kept(void **state)
{
    (void)state;
    assert_kept("design.yaml", "stages: {a: ");
}

static void earlier_output_is_replaced_whatever_its_name(void **state)
{
    (void)state;
    const char *folder = scratch_folder();
    for (int i = 0; i < 2; i++) {
        g_autoptr(Outcome) outcome = lifeguard("check two-connections --report '%s/page'", folder);
        assert_int_equal(outcome->status, 0);
    }
}

static void standard_output_is_refused(void **state)
{
    (void)state;
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        g_autoptr(Outcome) outcome = lifeguard("%s - two-connections", options[i]);
        assert_int_equal(outcome->status, 2);
        assert_contains(outcome->err, "needs a file");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scenario_is_kept_whatever_its_name),
        cmocka_unit_test(half_written_scenario_is_kept),
        cmocka_unit_test(earlier_output_is_replaced_whatever_its_name),
        cmocka_unit_test(standard_output_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
