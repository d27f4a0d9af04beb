/* Any text as --set options, one a line, on a scenario that has every section. */
#include "format/library.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup(size > 0 ? (const char *)data : "", size);
    g_auto(GStrv) settings = g_strsplit(text, "\n", -1);
    g_autoptr(GError) error = NULL;
    g_autoptr(Scenario) scenario =
        library_load("replicas-one-database", (const char *const *)settings, &error);
    g_assert((scenario == NULL) == (error != NULL));
    g_assert(scenario != NULL || g_str_has_prefix(error->message, "--set ") ||
             g_str_has_prefix(error->message, "replicas-one-database.yaml:"));
    return 0;
}
