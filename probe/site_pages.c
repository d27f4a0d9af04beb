/* The practice site's own pages. */
#include "site_pages.h"

#include "base/duration.h"

#include <string.h>

#define MAX_DELAY_MS 1e12

void practice_reply_status(struct practice_reply *reply, int status, const char *headers)
{
    g_string_append_printf(reply->bytes, "HTTP/1.1 %d Practice\r\nContent-Length: 0\r\n%s\r\n",
                           status, headers);
}

static bool parse_delay(const char *text, GRand *random, int64_t *delay_ns)
{
    char *end = NULL;
    double low_ms = g_ascii_strtod(text, &end);
    double high_ms = *end == '-' ? g_ascii_strtod(end + 1, &end) : low_ms;
    if (!g_ascii_isdigit(text[0]) || *end != '\0' ||
        !(low_ms <= high_ms && high_ms <= MAX_DELAY_MS)) {
        return false;
    }
    double delay_ms = low_ms < high_ms ? g_rand_double_range(random, low_ms, high_ms) : low_ms;
    *delay_ns = (int64_t)(delay_ms * NS_PER_MS);
    return true;
}

static const char *after(const char *text, const char *prefix)
{
    return g_str_has_prefix(text, prefix) ? text + strlen(prefix) : "";
}

void site_pages_answer(const char *path, GRand *random, struct practice_reply *reply)
{
    g_autofree char *page = g_strndup(path, strcspn(path, "?"));
    guint64 status = 404;
    if (strcmp(page, "/") == 0 || parse_delay(after(page, "/delay/"), random, &reply->delay_ns)) {
        status = 200;
    } else if (!g_ascii_string_to_unsigned(after(page, "/status/"), 10, 200, 999, &status, NULL)) {
        status = 404;
    }
    practice_reply_status(reply, (int)status, "");
}
