/* JSON as other programs write it, read as YAML. */
#include "support/test.h"

#include "base/yaml_tree.h"

#include <string.h>

static void surrogate_pair_is_one_character(void **state)
{
    (void)state;
    static const char json[] =
        "{\"a\": \"\\ud83d\\ude80\\\"\\uD83D\\uDE00\\ud55c\", \"b\": \"\\\\ud83d\\\\ude80\"}";
    g_autoptr(YamlNode) root = yaml_parse(json, strlen(json), "x", NULL);
    assert_non_null(root);
    assert_string_equal(yaml_get(root, "a")->text, "\U0001F680\"\U0001F600\uD55C");
    assert_string_equal(yaml_get(root, "b")->text, "\\ud83d\\ude80");
    assert_int_equal(yaml_get(root, "b")->key->column, strstr(json, "\"b\"") - json + 1);
}

static void half_a_pair_is_refused(void **state)
{
    (void)state;
    static const char json[] = "{\"a\": \"\\ud83d\"}";
    assert_null(yaml_parse(json, strlen(json), "x", NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(surrogate_pair_is_one_character),
        cmocka_unit_test(half_a_pair_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
