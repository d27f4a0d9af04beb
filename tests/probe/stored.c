/* What an earlier release stored. */
#include "stored.h"

#include "support/test.h"

#include <glib.h>

char *read_stored(const char *name, int port)
{
    g_autofree char *path = g_build_filename(SOURCE_DIR, "tests/probe/stored", name, NULL);
    g_autofree char *stored = NULL;
    assert_true(g_file_get_contents(path, &stored, NULL, NULL));
    g_autofree char *number = g_strdup_printf("%d", port);
    GString *text = g_string_new(stored);
    g_string_replace(text, "PORT", number, 0);
    return g_string_free(text, FALSE);
}
