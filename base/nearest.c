/* What someone who misspelt a name most likely meant. */
#include "base/nearest.h"

#include <glib.h>
#include <string.h>

#define MAX_COMPARED 80
#define MAX_LISTED 12

/* Insertions, deletions, changes and swaps of neighbours, with case ignored. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t rows = strnlen(a, MAX_COMPARED);
    size_t columns = strnlen(b, MAX_COMPARED);
    size_t cost[MAX_COMPARED + 1][MAX_COMPARED + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            size_t change = g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]);
            size_t best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = MIN(best, cost[i - 1][j - 1] + change);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                best = MIN(best, cost[i - 2][j - 2] + 1);
            }
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

char *nearest_hint(const char *word, const char *const *names)
{
    const char *nearest = NULL;
    size_t least = strlen(word) / 3 + 2;
    size_t count = 0;
    for (; names[count] != NULL; count++) {
        size_t distance = edit_distance(word, names[count]);
        if (distance < least) {
            least = distance;
            nearest = names[count];
        }
    }
    if (nearest != NULL) {
        return g_strdup_printf("did you mean '%s'?", nearest);
    }
    GString *hint = g_string_new(count == 0 ? "none is defined" : "choose from ");
    for (size_t i = 0; i < MIN(count, MAX_LISTED); i++) {
        g_string_append_printf(hint, "%s%s", i > 0 ? ", " : "", names[i]);
    }
    if (count > MAX_LISTED) {
        g_string_append_printf(hint, " and %zu more", count - MAX_LISTED);
    }
    return g_string_free(hint, FALSE);
}
