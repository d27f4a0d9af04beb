/* The progress bar's text. */
#include "support/test.h"

#include "base/progress.h"

static void bar_fills_in_proportion(void **state)
{
    (void)state;
    g_autofree char *text = progress_text(25, 100, "URLs", "2 failed", 80);
    assert_string_equal(text, "[######..................]  25%  25 of 100 URLs, 2 failed");
}

static void unknown_total_shows_a_count_cut_to_the_terminal(void **state)
{
    (void)state;
    g_autofree char *text = progress_text(25, 0, "states", NULL, 7);
    assert_string_equal(text, "25 stat");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bar_fills_in_proportion),
        cmocka_unit_test(unknown_total_shows_a_count_cut_to_the_terminal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
