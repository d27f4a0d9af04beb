/* Durations as people write and read them. */
#include "base/duration.h"

#include "base/error.h"

#include <math.h>
#include <string.h>

#define NS_PER_DAY (86400 * NS_PER_S)
#define MAX_DAYS 3650

static const struct unit {
    const char *name;
    int64_t ns;
} units[] = {
    {"us", NS_PER_US},    {"ms", NS_PER_MS},      {"s", NS_PER_S},
    {"m", 60 * NS_PER_S}, {"h", 3600 * NS_PER_S}, {"d", NS_PER_DAY},
};

static const struct unit *find_unit(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (g_ascii_strcasecmp(name, units[i].name) == 0) {
            return &units[i];
        }
    }
    return NULL;
}

bool duration_parse(const char *text, int64_t *duration_ns, GError **error)
{
    /* g_utf8_normalize reads past the end of text that is not valid. */
    if (!g_utf8_validate(text, -1, NULL)) {
        return error_set(error, "a duration must be UTF-8 text, such as 50ms");
    }
    /* Compatibility form turns a no-break space into a space. */
    g_autofree char *plain = g_strstrip(g_utf8_normalize(text, -1, G_NORMALIZE_NFKC));

    char *rest = NULL;
    double number = g_ascii_strtod(plain, &rest);
    bool is_decimal = rest > plain && rest == plain + strspn(plain, "0123456789.");
    const struct unit *unit = find_unit(g_strchug(rest));
    if (!is_decimal || unit == NULL) {
        return error_set(error,
                         "'%s' is not a duration; write a number with us, ms, s, m, h or d, "
                         "such as 50ms",
                         text);
    }
    double ns = number * (double)unit->ns;
    if (ns > (double)(MAX_DAYS * NS_PER_DAY)) {
        return error_set(error, "'%s' is too long; the limit is %dd", text, MAX_DAYS);
    }
    *duration_ns = llround(ns);
    return true;
}

struct duration_text duration_format(int64_t duration_ns)
{
    const struct unit *unit = &units[G_N_ELEMENTS(units) - 1];
    while (unit > units && duration_ns < unit->ns) {
        unit--;
    }
    double number = (double)duration_ns / (double)unit->ns;
    struct duration_text result;
    g_snprintf(result.text, sizeof result.text, number < 100 ? "%.3g %s" : "%.0f %s", number,
               unit->name);
    return result;
}
