/* Prometheus's text format. */
#include "support/test.h"
#include "views/exposition.h"

#include <math.h>

static void text_is_escaped_and_own_labels_win(void **state)
{
    (void)state;
    lg_metrics metrics = exposition_begin((const char *[]){"pod", "a=b", "zone", "x", NULL});
    lg_metrics_family(&metrics, "orders_total", LG_METRIC_COUNTER, "Two\nlines, \"one\" \\");
    lg_metrics_sample(&metrics, (const char *[]){"zone", "\"\\\n\xff", "no good", "", NULL}, 1e12);
    lg_metrics_sample(&metrics, NULL, -INFINITY);
    g_autoptr(GString) text = exposition_end(&metrics);
    assert_string_equal(text->str, "# HELP orders_total Two\\nlines, \"one\" \\\\\n"
                                   "# TYPE orders_total counter\n"
                                   "orders_total{zone=\"\\\"\\\\\\n\uFFFD\",pod=\"a=b\"} "
                                   "1000000000000\n"
                                   "orders_total{pod=\"a=b\",zone=\"x\"} -Inf\n");
}

static void bad_and_repeated_families_are_left_out(void **state)
{
    (void)state;
    lg_metrics metrics = exposition_begin((const char *[]){NULL});
    const char *names[] = {"up", "9lives", "a b", "", "up"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        lg_metrics_family(&metrics, names[i], LG_METRIC_GAUGE, "Help.");
        lg_metrics_sample(&metrics, NULL, (double)i);
    }
    g_autoptr(GString) text = exposition_end(&metrics);
    assert_string_equal(text->str, "# HELP up Help.\n# TYPE up gauge\nup 0\n");
}

static void wrong_labels_are_refused(void **state)
{
    (void)state;
    const char *cases[][2] = {
        {"pod", "write NAME=VALUE"}, {"=x", "is not a label"},   {"my-pod=x", "is not a label"},
        {"__x=1", "is not a label"}, {"name=x", "already have"}, {"zone=b", "given twice"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(exposition_parse_labels((const char *[]){"zone=a", cases[i][0], NULL}, &error));
        assert_contains(error->message, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_is_escaped_and_own_labels_win),
        cmocka_unit_test(bad_and_repeated_families_are_left_out),
        cmocka_unit_test(wrong_labels_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
