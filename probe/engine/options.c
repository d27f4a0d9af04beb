/* The engine's defaults, and the healthy statuses. */
#include "probe/options.h"

#include "base/duration.h"
#include "base/error.h"

#include <string.h>

static void add_statuses(struct probe_statuses *statuses, guint64 first, guint64 last)
{
    for (guint64 status = first; status <= last; status++) {
        statuses->has[status] = true;
    }
}

static bool parse_status(char *text, guint64 *status)
{
    return g_ascii_string_to_unsigned(g_strstrip(text), 10, 100, PROBE_STATUS_LIMIT - 1, status,
                                      NULL);
}

static bool parse_item(const char *item, struct probe_statuses *statuses)
{
    g_autofree char *lower = g_ascii_strdown(item, -1);
    g_auto(GStrv) ends = g_strsplit(lower, "-", 2);
    if (ends[0] == NULL) {
        return false;
    }
    g_autofree char *last_text = g_strdup(ends[1] != NULL ? ends[1] : ends[0]);
    guint64 first = 0;
    guint64 last = 0;
    if (!parse_status(g_strdelimit(ends[0], "x", '0'), &first) ||
        !parse_status(g_strdelimit(last_text, "x", '9'), &last) || last < first) {
        return false;
    }
    add_statuses(statuses, first, last);
    return true;
}

bool probe_statuses_parse(const char *text, struct probe_statuses *statuses, GError **error)
{
    struct probe_statuses parsed = {0};
    g_auto(GStrv) items = g_strsplit(text, ",", -1);
    bool is_valid = items[0] != NULL;
    for (size_t i = 0; is_valid && items[i] != NULL; i++) {
        is_valid = parse_item(items[i], &parsed);
    }
    if (!is_valid) {
        return error_set(error, "'%s' is not a list of statuses; write it like 200-299,401,3xx",
                         text);
    }
    *statuses = parsed;
    return true;
}

struct probe_options probe_options_default(void)
{
    struct probe_options options = {
        .concurrency = 64,
        .per_host = 4,
        .connect_timeout_ns = 3 * NS_PER_S,
        .timeout_ns = 5 * NS_PER_S,
        .max_pause_ns = 10 * NS_PER_S,
        .max_redirects = 20,
    };
    add_statuses(&options.accept, 200, 399);
    return options;
}
