/* The values of options. */
#include "options/flag.h"

#include "base/duration.h"
#include "base/error.h"

#include <inttypes.h>

bool flag_read_number(const char *name, const char *text, uint64_t min, uint64_t max,
                      uint64_t *number, GError **error)
{
    return text == NULL || g_ascii_string_to_unsigned(text, 10, min, max, number, NULL) ||
           error_set(error, "--%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                     name, min, max, text);
}

bool flag_read_count(const char *name, const char *text, int min, int max, int *count,
                     GError **error)
{
    uint64_t number = (uint64_t)*count;
    bool is_read = flag_read_number(name, text, (uint64_t)min, (uint64_t)max, &number, error);
    *count = (int)number;
    return is_read;
}

bool flag_read_duration(const char *name, const char *text, int64_t least_ns, int64_t *duration_ns,
                        GError **error)
{
    if (text != NULL && !duration_parse(text, duration_ns, error)) {
        g_prefix_error(error, "--%s: ", name);
        return false;
    }
    if (text == NULL || *duration_ns >= least_ns) {
        return true;
    }
    return least_ns == FLAG_ABOVE_ZERO
               ? error_set(error, "--%s must be above zero", name)
               : error_set(error, "--%s must be at least %s", name, duration_format(least_ns).text);
}
