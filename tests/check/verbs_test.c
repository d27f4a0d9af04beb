/* What stops a new verb from being proved safe before anybody has thought about it. */
#include "support/test.h"

#include "random_design.h"

#include "check/check.h"

static void every_verb_is_described_and_has_its_words(void **state)
{
    (void)state;
    for (enum verb verb = 0; verb_name(verb) != NULL; verb++) {
        assert_true(verb_is_described(verb));
        assert_non_null(verb_table[verb].order);
        assert_non_null(verb_table[verb].report);
        for (const char *const *modifier = verb_table[verb].modifiers; *modifier; modifier++) {
            assert_true(g_strv_contains(modifier_names, *modifier));
        }
    }
}

static void a_verb_with_an_empty_entry_is_never_proved_safe(void **state)
{
    (void)state;
    g_autoptr(Scenario) scenario = scenario_load("per-stage-pools", NULL, NULL);
    assert_true(check_own_pool_has_no_cycle(scenario));

    scenario->stages[1].steps[0].verb = VERB_TABLE_SIZE - 1;
    g_autoptr(CheckResult) result = check_scenario(scenario, NULL);
    assert_false(check_own_pool_has_no_cycle(scenario));
    assert_int_equal(result->verdict, VERDICT_UNKNOWN);
}

static void require_match(const char *designs, const char *verb, const char *modifier)
{
    g_autofree char *pattern = g_strdup_printf("\\{%s: [^{}]*\\b%s: ", verb, modifier);
    if (!g_regex_match_simple(pattern, designs, 0, 0)) {
        fail_msg("no random design has a '%s' with '%s'; add it to random_design.c", verb,
                 modifier);
    }
}

/* The proofs are held to exact search only on what the random designs contain. */
static void the_random_designs_use_every_verb_with_each_of_its_modifiers(void **state)
{
    (void)state;
    g_autoptr(GString) designs = g_string_new(NULL);
    for (guint32 seed = 1; seed <= 2000; seed++) {
        g_autofree char *text = random_design(seed, 2);
        g_string_append(designs, text);
    }
    for (enum verb verb = 0; verb_name(verb) != NULL; verb++) {
        assert_non_null(verb_table[verb].modifiers[0]);
        for (const char *const *modifier = verb_table[verb].modifiers; *modifier; modifier++) {
            require_match(designs->str, verb_name(verb), *modifier);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_verb_is_described_and_has_its_words),
        cmocka_unit_test(a_verb_with_an_empty_entry_is_never_proved_safe),
        cmocka_unit_test(the_random_designs_use_every_verb_with_each_of_its_modifiers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
