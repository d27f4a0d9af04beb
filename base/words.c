/* Small jobs on words. */
#include "base/words.h"

#include <string.h>

const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void sort_strings(GPtrArray *strings)
{
    g_ptr_array_sort(strings, compare_strings);
}
