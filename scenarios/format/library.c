/* The built-in scenarios. */
#include "format/library.h"

#include "base/embedded.h"
#include "base/error.h"
#include "base/nearest.h"
#include "base/words.h"

#include <string.h>

extern const struct embedded_file library_files[];

GStrv library_names(void)
{
    GPtrArray *names = g_ptr_array_new();
    for (const struct embedded_file *file = library_files; file->name != NULL; file++) {
        g_ptr_array_add(names, g_strndup(file->name, strlen(file->name) - strlen(".yaml")));
    }
    sort_strings(names);
    g_ptr_array_add(names, NULL);
    return (GStrv)g_ptr_array_free(names, FALSE);
}

const char *library_text(const char *name, GError **error)
{
    g_autofree char *wanted = g_strconcat(name, ".yaml", NULL);
    for (const struct embedded_file *file = library_files; file->name != NULL; file++) {
        if (strcmp(file->name, wanted) == 0) {
            return file->bytes;
        }
    }
    g_auto(GStrv) names = library_names();
    g_autofree char *hint = nearest_hint(name, (const char *const *)names);
    error_set(error, "'%s' is not a built-in scenario; %s", name,
              g_str_has_suffix(hint, "?") ? hint : "'lifeguard list' shows them");
    return NULL;
}

Scenario *library_load(const char *name, const char *const *settings, GError **error)
{
    const char *text = library_text(name, error);
    g_autofree char *file = g_strconcat(name, ".yaml", NULL);
    return text != NULL ? scenario_parse(text, strlen(text), file, settings, error) : NULL;
}
