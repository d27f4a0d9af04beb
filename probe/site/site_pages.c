/* The practice site's own pages. */
#include "site_pages.h"

#include "base/delay_path.h"

#include <string.h>

void practice_reply_status(struct practice_reply *reply, int status, const char *headers)
{
    g_string_append_printf(reply->bytes, "HTTP/1.1 %d Practice\r\nContent-Length: 0\r\n%s\r\n",
                           status, headers);
}

/* What follows `prefix` in the path, without the query. Empty if the path starts otherwise. */
static char *argument(const char *path, const char *prefix)
{
    const char *rest = g_str_has_prefix(path, prefix) ? path + strlen(prefix) : "";
    return g_strndup(rest, strcspn(rest, "?"));
}

void site_pages_answer(const char *path, GRand *random, struct practice_reply *reply)
{
    g_autofree char *named = argument(path, "/status/");
    guint64 status = 200;
    int64_t min_ns = 0;
    int64_t max_ns = 0;
    if (delay_path_parse(path, &min_ns, &max_ns)) {
        double share = min_ns < max_ns ? g_rand_double(random) : 0;
        reply->delay_ns = min_ns + (int64_t)(share * (double)(max_ns - min_ns));
    } else if (strcspn(path, "?") > strlen("/") &&
               !g_ascii_string_to_unsigned(named, 10, 200, 999, &status, NULL)) {
        status = 404;
    }
    practice_reply_status(reply, (int)status, "");
}
