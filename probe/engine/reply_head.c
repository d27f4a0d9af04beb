/* Reads a reply's status line and headers. */
#include "reply_head.h"

#include <curl/curl.h>
#include <string.h>
#include <time.h>

#define MAX_HEAD_BYTES ((size_t)256 * 1024)
#define MAX_JUNK_BYTES 4 /* before "HTTP/": a byte order mark, say */
#define PROTOCOL "HTTP/"
#define TELLING_BYTES (MAX_JUNK_BYTES + sizeof PROTOCOL - 1) /* of a first line: HTTP or not */

static const char *find_protocol(const GString *line)
{
    for (size_t at = 0; at <= MAX_JUNK_BYTES && at < line->len; at++) {
        if (g_ascii_strncasecmp(line->str + at, PROTOCOL, strlen(PROTOCOL)) == 0) {
            return line->str + at;
        }
    }
    return NULL;
}

static void read_status_line(struct reply_head *head)
{
    const char *protocol = find_protocol(head->line);
    gint64 status =
        protocol != NULL ? g_ascii_strtoll(protocol + strcspn(protocol, " \t"), NULL, 10) : 0;
    if (status < 100 || status > 999) {
        head->state = HEAD_NOT_HTTP;
    } else {
        head->status = (int)status;
    }
}

static int read_retry_after(const char *value)
{
    char *end = NULL;
    gint64 seconds = g_ascii_strtoll(value, &end, 10);
    if (*end != '\0') {
        seconds = curl_getdate(value, NULL) - time(NULL);
    }
    return (int)CLAMP(seconds, 0, G_MAXINT);
}

static void add_to_location(struct reply_head *head, char *text)
{
    if (g_strstrip(text)[0] != '\0') {
        g_autofree char *start = head->location;
        head->location = start != NULL ? g_strconcat(start, " ", text, NULL) : g_strdup(text);
    }
}

static void read_header(struct reply_head *head)
{
    char *name = head->line->str;
    if (head->is_in_location && (name[0] == ' ' || name[0] == '\t')) {
        add_to_location(head, name);
        return;
    }
    head->is_in_location = false;
    char *value = strchr(name, ':');
    if (value == NULL) {
        return;
    }
    *value++ = '\0';
    g_strchomp(name);
    if (g_ascii_strcasecmp(name, "content-length") == 0) {
        head->content_length = g_ascii_strtoll(value, NULL, 10);
    } else if (g_ascii_strcasecmp(name, "retry-after") == 0) {
        head->retry_after_s = read_retry_after(g_strstrip(value));
    } else if (g_ascii_strcasecmp(name, "location") == 0 && head->location == NULL) {
        head->is_in_location = true;
        add_to_location(head, value);
    }
}

static void end_headers(struct reply_head *head)
{
    if (head->status >= 200 || head->status == 101) {
        head->state = HEAD_COMPLETE;
    } else {
        g_free(head->location);
        head->location = NULL;
        head->is_in_location = false;
        head->status = 0;
        head->retry_after_s = 0;
        head->content_length = 0;
    }
}

static void read_line(struct reply_head *head)
{
    bool is_blank = strspn(head->line->str, "\r\n") == head->line->len;
    if (is_blank && (head->status != 0 || head->line->len <= TELLING_BYTES)) {
        end_headers(head);
    } else if (head->status == 0) {
        read_status_line(head);
    } else {
        read_header(head);
    }
    g_string_truncate(head->line, 0);
}

void reply_head_feed(struct reply_head *head, const char *bytes, size_t length)
{
    if (head->line == NULL) {
        head->line = g_string_sized_new(120);
    }
    while (length > 0 && head->state == HEAD_PARTIAL) {
        const char *newline = memchr(bytes, '\n', length);
        size_t taken = newline != NULL ? (size_t)(newline - bytes) + 1 : length;
        g_string_append_len(head->line, bytes, (gssize)taken);
        head->bytes += taken;
        bytes += taken;
        length -= taken;

        if (head->bytes > MAX_HEAD_BYTES) {
            head->state = HEAD_TOO_LONG;
        } else if (newline != NULL) {
            read_line(head);
        } else if (head->status == 0 && head->line->len >= TELLING_BYTES &&
                   find_protocol(head->line) == NULL) {
            head->state = HEAD_NOT_HTTP;
        }
    }
}

void reply_head_clear(struct reply_head *head)
{
    g_free(head->location);
    if (head->line != NULL) {
        g_string_free(head->line, TRUE);
    }
    *head = (struct reply_head){0};
}
