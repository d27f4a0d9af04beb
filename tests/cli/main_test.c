/* The command line before any command is picked. */
#include "support/command.h"
#include "support/scratch.h"
#include "support/test.h"

static void version_goes_to_standard_output(void **state)
{
    (void)state;
    g_autoptr(Outcome) outcome = lifeguard("--version");
    assert_int_equal(outcome->status, 0);
    assert_true(g_str_has_prefix(outcome->out, "lifeguard 0."));
}

static void unknown_command_is_bad_usage(void **state)
{
    (void)state;
    g_autoptr(Outcome) outcome = lifeguard("swim");
    assert_int_equal(outcome->status, 2);
    assert_string_equal(outcome->out, "");
    assert_contains(outcome->err, "'swim' is not a command");
}

static void misspelt_command_gets_a_hint(void **state)
{
    (void)state;
    g_autoptr(Outcome) outcome = lifeguard("simualte");
    assert_contains(outcome->err, "did you mean 'simulate'?");
}

static void help_takes_a_command(void **state)
{
    (void)state;
    g_autoptr(Outcome) outcome = lifeguard("help fleet submit");
    assert_int_equal(outcome->status, 0);
    assert_contains(outcome->out, "lifeguard fleet submit [OPTION");
}

static void closed_output_is_an_error_and_no_other_file_takes_its_place(void **state)
{
    (void)state;
    g_autoptr(Outcome) outcome = lifeguard_script("\"$0\" run shared-pool --json >&-");
    assert_int_equal(outcome->status, 2);
    assert_contains(outcome->err, "cannot write the results: Bad file descriptor");
}

static void limit_on_file_size_is_an_error(void **state)
{
    (void)state;
    g_autoptr(Outcome) outcome =
        lifeguard_script("ulimit -f 1; \"$0\" list >%s/list", scratch_folder());
    assert_int_equal(outcome->status, 2);
    assert_contains(outcome->err, "cannot write the results");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_goes_to_standard_output),
        cmocka_unit_test(unknown_command_is_bad_usage),
        cmocka_unit_test(misspelt_command_gets_a_hint),
        cmocka_unit_test(help_takes_a_command),
        cmocka_unit_test(closed_output_is_an_error_and_no_other_file_takes_its_place),
        cmocka_unit_test(limit_on_file_size_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
