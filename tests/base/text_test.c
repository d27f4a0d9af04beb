/* Durations, terminal text and tables. */
#include "base/duration.h"
#include "base/table.h"
#include "base/terminal.h"
#include "support/test.h"

static int64_t parsed(const char *text)
{
    int64_t ns = -1;
    return duration_parse(text, &ns, NULL) ? ns : -1;
}

static void durations_are_read_as_people_type_them(void **state)
{
    (void)state;
    assert_int_equal(parsed("50ms"), 50 * NS_PER_MS);
    assert_int_equal(parsed(" 50 MS "), 50 * NS_PER_MS);
    assert_int_equal(parsed("50\u00a0ms"), 50 * NS_PER_MS);
    assert_int_equal(parsed("1.5m"), 90 * NS_PER_S);
    assert_int_equal(parsed("0s"), 0);
}

static void what_is_not_a_duration_is_refused(void **state)
{
    (void)state;
    const char *bad[] = {"", "5", "ms", "-1s", "1,5s", "1.2.3s", "nans", "0x1s", "3651d", "\xff"};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        assert_int_equal(parsed(bad[i]), -1);
    }
}

static void durations_are_shown_in_their_largest_unit(void **state)
{
    (void)state;
    assert_string_equal(duration_format(840 * NS_PER_US).text, "840 us");
    assert_string_equal(duration_format(1250 * NS_PER_MS).text, "1.25 s");
    assert_string_equal(duration_format(999900 * NS_PER_US).text, "1000 ms");
}

static void control_characters_never_reach_the_terminal(void **state)
{
    (void)state;
    g_autofree char *printable = terminal_printable("a\033[2J\xff");
    assert_string_equal(printable, "a\ufffd[2J\ufffd");
}

static void paragraphs_wrap_under_their_prefix(void **state)
{
    (void)state;
    g_autofree char *word = g_strnfill(75, 'x');
    g_autofree char *text = g_strconcat(word, " ab cd", NULL);
    g_autofree char *expected = g_strconcat("- ", word, " ab\n  cd\n", NULL);
    g_autoptr(GString) out = g_string_new(NULL);
    terminal_wrap(out, "- ", text);
    assert_string_equal(out->str, expected);
}

static void columns_align_by_width_on_screen(void **state)
{
    (void)state;
    g_autoptr(Table) table = table_create("lr");
    table_add(table, "\u6c60");
    table_add(table, "1");
    table_add(table, "\033[1mabc\033[0m");
    table_add(table, "22");
    g_autoptr(GString) out = g_string_new(NULL);
    table_render(table, "", out);
    assert_string_equal(out->str, "\u6c60    1\n\033[1mabc\033[0m  22\n");
}

static void csv_text_cannot_become_a_formula(void **state)
{
    (void)state;
    g_autoptr(Table) table = table_create("lr");
    table_add(table, "=a(\"b\")");
    table_add(table, "-1");
    g_autoptr(GString) out = g_string_new(NULL);
    table_render_csv(table, out);
    assert_string_equal(out->str, "\"'=a(\"\"b\"\")\",-1\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(durations_are_read_as_people_type_them),
        cmocka_unit_test(what_is_not_a_duration_is_refused),
        cmocka_unit_test(durations_are_shown_in_their_largest_unit),
        cmocka_unit_test(control_characters_never_reach_the_terminal),
        cmocka_unit_test(paragraphs_wrap_under_their_prefix),
        cmocka_unit_test(columns_align_by_width_on_screen),
        cmocka_unit_test(csv_text_cannot_become_a_formula),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
