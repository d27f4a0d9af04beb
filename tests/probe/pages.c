/* Pages that misbehave as real sites do. ARG is the query, percent-decoded.
 *
 *     /hold           never answers
 *     /send?ARG       sends ARG and closes
 *     /drip?ARG       sends ARG, and then "X-More: 1" lines for ever
 *     /to?ARG         redirects to ARG
 *     /loop           redirects to itself
 *     /count?N        redirects to N + 1
 *     /cookie?ARG     redirects to itself until its cookie comes back, with ARG as a header
 *     /get-only       405 unless the method is GET
 *     /limited?ARG    429, with ARG as Retry-After
 *     /flaky          503 while the fixture has failures left
 *     /big-header     200 with a header of 150 kB
 *
 * As a proxy, it answers 200 for http://site.invalid/. */
#include "fixture.h"

#include <string.h>

static void reply_with(struct practice_reply *reply, int status, const char *name,
                       const char *value)
{
    g_autofree char *header = g_strdup_printf("%s: %s\r\n", name, value);
    practice_reply_status(reply, status, header);
}

static bool answer_redirect(const char *page, const char *arg, const char *head,
                            struct practice_reply *reply)
{
    if (strcmp(page, "/to") == 0) {
        reply_with(reply, 302, "Location", arg);
    } else if (strcmp(page, "/loop") == 0) {
        reply_with(reply, 301, "Location", "/loop");
    } else if (strcmp(page, "/count") == 0) {
        g_autofree char *next = g_strdup_printf("?%d", (int)g_ascii_strtoll(arg, NULL, 10) + 1);
        reply_with(reply, 307, "Location", next);
    } else if (strcmp(page, "/cookie") == 0) {
        g_autofree char *headers =
            g_strdup_printf("Set-Cookie: seen=yes\r\nLocation: /cookie?%s\r\n%s\r\n", arg, arg);
        practice_reply_status(reply, strstr(head, "Cookie: seen=yes") != NULL ? 200 : 302, headers);
    } else {
        return false;
    }
    return true;
}

static bool answer_bytes(const char *page, const char *arg, struct practice_reply *reply)
{
    if (strcmp(page, "/hold") == 0) {
        reply->delay_ns = INT64_MAX;
    } else if (strcmp(page, "/send") == 0) {
        g_string_append(reply->bytes, arg);
        reply->then_close = true;
    } else if (strcmp(page, "/drip") == 0) {
        g_string_append(reply->bytes, arg);
        reply->drip = "X-More: 1\r\n";
    } else if (strcmp(page, "/big-header") == 0) {
        g_autofree char *value = g_strnfill(150000, 'x');
        reply_with(reply, 200, "X-Big", value);
    } else {
        return false;
    }
    return true;
}

bool answer_test_page(const struct practice_request *request, struct practice_reply *reply,
                      void *context)
{
    struct fixture *f = context;
    const char *query = strchrnul(request->path, '?');
    g_autofree char *page = g_strndup(request->path, (size_t)(query - request->path));
    g_autofree char *arg = g_uri_unescape_string(query + (*query == '?'), NULL);

    pthread_mutex_lock(&f->lock);
    g_ptr_array_add(f->heads, g_strdup(request->head));
    bool fails = strcmp(page, "/flaky") == 0 && f->failures_left-- > 0;
    pthread_mutex_unlock(&f->lock);

    if (strcmp(page, "/flaky") == 0) {
        practice_reply_status(reply, fails ? 503 : 200, "");
    } else if (strcmp(page, "/get-only") == 0) {
        practice_reply_status(reply, g_str_has_prefix(request->head, "GET ") ? 200 : 405, "");
    } else if (strcmp(page, "http://site.invalid/") == 0) {
        practice_reply_status(reply, 200, "");
    } else if (strcmp(page, "/limited") == 0) {
        reply_with(reply, 429, "Retry-After", arg);
    } else {
        return answer_redirect(page, arg, request->head, reply) || answer_bytes(page, arg, reply);
    }
    return true;
}
