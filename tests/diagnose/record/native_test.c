/* `lifeguard record` on a C program. */
#include "support/command.h"
#include "support/test.h"

static void a_wait_on_the_same_pool_is_found(void **state)
{
    (void)state;
    g_autoptr(Outcome) recorded = lifeguard("record -- '%s'", NESTED_WAIT);
    assert_contains(recorded->err,
                    "DEADLOCK possible: 4 requests at once can freeze front (4 threads).");
    assert_contains(recorded->err, "handle (nested_wait.c:");
    assert_int_equal(recorded->status, 1);
}

static void a_pool_for_each_stage_passes(void **state)
{
    (void)state;
    g_autoptr(Outcome) recorded = lifeguard("record -- '%s' separate", NESTED_WAIT);
    assert_contains(recorded->err, "SAFE");
    assert_int_equal(recorded->status, 0);
}

int main(void)
{
    /* The recorders are built only where a JDK is. */
    if (!test_has_program("javac")) {
        return TEST_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wait_on_the_same_pool_is_found),
        cmocka_unit_test(a_pool_for_each_stage_passes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
