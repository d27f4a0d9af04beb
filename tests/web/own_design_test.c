/* A fix that the free page applies is the fix that was checked, and keeps the rest of the text. */
#include "check/check.h"
#include "format/library.h"
#include "pages.h"
#include "student.h"
#include "support/test.h"

#include <string.h>

#define PLAIN                                                                                      \
    "# Our service\n"                                                                              \
    "pools:\n  p: {threads: 2}  # as deployed\n\n"                                                 \
    "stages:\n  a:\n    pool: p\n    steps:\n      # A.java:12\n      - submit: b\n      - wait: " \
    "b\n"                                                                                          \
    "  b:\n    pool: p\n    steps: [sleep: 1ms]\n"                                                 \
    "load:\n- stage: a\n  requests: 3\nexpect: deadlock"

static json_t *assert_every_fix_is_safe(const Workshop *workshop, const char *design)
{
    json_t *findings = student_own_design(workshop, design);
    assert_true(json_array_size(json_at(findings, "fixed")) > 0);
    for (size_t i = 0; i < json_array_size(json_at(findings, "fixed")); i++) {
        const char *text = text_at(findings, "fixed.%zu", i);
        assert_non_null(text);
        g_autoptr(GError) error = NULL;
        g_autoptr(Scenario) fixed = scenario_parse(text, strlen(text), "fixed", NULL, &error);
        if (fixed == NULL) {
            fail_msg("%s, in:\n%s", error->message, text);
            break;
        }
        g_autoptr(CheckResult) result =
            check_scenario(fixed, &(struct check_options){.verdict_only = true});
        assert_int_equal(result->verdict, VERDICT_SAFE);
        assert_int_equal(fixed->expect, VERDICT_SAFE);
    }
    return findings;
}

static void a_fix_keeps_the_other_lines_and_the_comments(void **state)
{
    json_auto_t *findings = assert_every_fix_is_safe(*state, PLAIN);
    assert_contains(text_at(findings, "fixed.0"), "  p: {threads: 2}  # as deployed\n");
    for (size_t i = 0; i < json_array_size(json_at(findings, "fixed")); i++) {
        assert_contains(text_at(findings, "fixed.%zu", i), "# Our service\n");
        assert_contains(text_at(findings, "fixed.%zu", i), "# A.java:12\n");
    }
}

static void fixes_are_made_in_any_way_of_writing(void **state)
{
    g_autoptr(GString) windows = g_string_new("\xef\xbb\xbf" PLAIN);
    g_string_replace(windows, "\n", "\r\n", 0);
    const char *const designs[] = {
        windows->str,
        "{\n \"pools\": {\"p: 1\": {\"threads\": 1}},\n \"stages\": {\"a\": {\"pool\": \"p: 1\", "
        "\"steps\": [{\"submit\": \"b\"}, {\"wait\": \"b\"}]},\n \"b\": {\"pool\": \"p: 1\", "
        "\"steps\": "
        "[{\"sleep\": \"1ms\"}]}},\n \"load\": [{\"stage\": \"a\", \"requests\": 2}]\n}\n",
        "Pools: {p: {Threads: 1}}\nstages:\n  b: &b\n    pool: p\n    steps: [sleep: 1ms]\n"
        "  a:\n    <<: *b\n    steps: [submit: b, wait: b]\nload: [{stage: a, requests: 2}]\n",
        library_text("permit-leak", NULL),
        library_text("pinned-carriers", NULL),
        library_text("two-connections", NULL),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(designs); i++) {
        json_decref(assert_every_fix_is_safe(*state, designs[i]));
    }
}

static void a_slip_is_reported_at_its_line(void **state)
{
    json_auto_t *findings = student_own_design(*state, "about: x\npols: {}\n");
    assert_int_equal(int_at(findings, "error.line"), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fix_keeps_the_other_lines_and_the_comments),
        cmocka_unit_test(fixes_are_made_in_any_way_of_writing),
        cmocka_unit_test(a_slip_is_reported_at_its_line),
    };
    return cmocka_run_group_tests(tests, student_arrive, student_leave);
}
