/* `lifeguard record` on a C program. */
#include "support/command.h"
#include "support/test.h"

static const struct {
    const char *name;
    const char *finding;
} designs[] = {
    {"nested", "4 requests at once can freeze front (4 threads).\n  handle (designs.c:"},
    {"two_permits", "3 requests at once can freeze db (3 permits)."},
    {"promise", "4 requests at once can freeze front"},
    {"any", "4 requests at once can freeze front"},
    {"group", "2 requests at once can freeze front"},
    {"parallel_for", "2 requests at once can freeze front"},
    {"pinned", "4 requests at once can freeze front"},
    {"hand_over", "4 requests at once can freeze front"},
};

static void one_request_gives_the_threshold(void **state)
{
    (void)state;
    for (size_t i = 0; i < G_N_ELEMENTS(designs); i++) {
        print_message("%s\n", designs[i].name);
        g_autoptr(Outcome) recorded = lifeguard("record -- '%s' %s", DESIGNS, designs[i].name);
        assert_contains(recorded->err, designs[i].finding);
        assert_int_equal(recorded->status, 1);
    }
}

static void the_repaired_designs_pass(void **state)
{
    (void)state;
    for (size_t i = 0; i < G_N_ELEMENTS(designs); i++) {
        print_message("%s\n", designs[i].name);
        g_autoptr(Outcome) recorded =
            lifeguard("record -- '%s' %s fixed", DESIGNS, designs[i].name);
        assert_contains(recorded->err, "SAFE");
        assert_int_equal(recorded->status, 0);
    }
}

static void the_join_of_an_empty_group_is_no_wait(void **state)
{
    (void)state;
    g_autoptr(Outcome) recorded = lifeguard("record -- '%s' group fixed", DESIGNS);
    assert_contains(recorded->err, "SAFE");
    assert_lacks(recorded->err, "no known signaller");
}

int main(void)
{
    /* The recorders are built only where a JDK is. */
    if (!test_has_program("javac")) {
        return TEST_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_request_gives_the_threshold),
        cmocka_unit_test(the_repaired_designs_pass),
        cmocka_unit_test(the_join_of_an_empty_group_is_no_wait),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
