/* The command line before any command is picked. */
#include "support/command.h"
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_goes_to_standard_output),
        cmocka_unit_test(unknown_command_is_bad_usage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
