/* Names from a JVM, made fit for a scenario. */
#include "plain_name.h"

#include <glib.h>

char *plain_name(const char *words, size_t most_bytes)
{
    g_autofree char *start = g_strndup(words, most_bytes);
    g_strcanon(start, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_", ' ');
    g_auto(GStrv) parts = g_regex_split_simple(" +", g_strstrip(start), 0, 0);
    g_autofree char *name = g_strjoinv("-", parts);
    return g_strconcat(g_ascii_isalpha(name[0]) ? "" : "unnamed", name, NULL);
}
