/* Options that name a file to write beside the results. */
#include "options/output.h"

#include "base/error.h"
#include "base/output_file.h"
#include "format/scenario.h"

/* One that is half written does not load, and is known only by its name. */
static bool is_scenario_file(const char *path)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        return false;
    }
    g_autoptr(Scenario) scenario = scenario_load(path, NULL, NULL);
    return scenario != NULL ||
           g_regex_match_simple("\\.ya?ml$", path, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

bool output_option_check(const char *name, const char *path, GError **error)
{
    if (path == NULL) {
        return true;
    }
    if (g_str_equal(path, "-")) {
        return error_set(error, "--%s needs a file; standard output has the results", name);
    }
    /* In "--junit *.yaml" the report's name was forgotten. */
    if (is_scenario_file(path)) {
        return error_set(error, "--%s would replace the scenario %s; name a file to write", name,
                         path);
    }
    return output_file_check(path, error);
}
