/* The assertions that cmocka lacks. */
#include "test.h"

#include <glib.h>
#include <string.h>

void assert_contains_at(const char *text, const char *part, bool wanted, const char *file, int line)
{
    if ((strstr(text, part) != NULL) != wanted) {
        g_printerr("%s \"%s\" in:\n%s\n", wanted ? "Missing" : "Unwanted", part, text);
        _fail(file, line);
    }
}

bool test_has_program(const char *name)
{
    g_autofree char *path = g_find_program_in_path(name);
    if (path == NULL) {
        g_print("Skipped: %s is not installed\n", name);
    }
    return path != NULL;
}

bool test_is_sanitized(void)
{
    return SANITIZERS[0] != '\0';
}
