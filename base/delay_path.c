/* Reads the path of a slow page. */
#include "base/delay_path.h"

#include "base/duration.h"

#include <string.h>

#define PREFIX "/delay/"
#define MAX_DELAY_MS 1e12

bool delay_path_parse(const char *path, int64_t *min_ns, int64_t *max_ns)
{
    if (!g_str_has_prefix(path, PREFIX) || !g_ascii_isdigit(path[strlen(PREFIX)])) {
        return false;
    }
    char *end = NULL;
    double low_ms = g_ascii_strtod(path + strlen(PREFIX), &end);
    double high_ms = *end == '-' ? g_ascii_strtod(end + 1, &end) : low_ms;
    if ((*end != '\0' && *end != '?') || !(low_ms <= high_ms && high_ms <= MAX_DELAY_MS)) {
        return false;
    }
    *min_ns = (int64_t)(low_ms * NS_PER_MS);
    *max_ns = (int64_t)(high_ms * NS_PER_MS);
    return true;
}
