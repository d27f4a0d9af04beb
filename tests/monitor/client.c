/* What the monitor's tests use to reach servers and programs. */
#include "client.h"

#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void keep_waiting(int64_t since_us, const char *what)
{
    if (g_get_monotonic_time() - since_us > G_TIME_SPAN_MINUTE) {
        fail_msg("never came true: %s", what);
    }
    g_usleep(10 * G_TIME_SPAN_MILLISECOND);
}

int client_connect(const char *url)
{
    const struct sockaddr_in address = {
        .sin_family = AF_INET,
        .sin_port = htons((uint16_t)strtol(strrchr(url, ':') + 1, NULL, 10)),
        .sin_addr.s_addr = htonl(INADDR_LOOPBACK),
    };
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    assert_true(fd >= 0);
    if (connect(fd, (const struct sockaddr *)&address, sizeof address) != 0) {
        close(fd);
        return -1;
    }
    return fd;
}

char *client_exchange(const char *url, const char *request)
{
    GString *reply = g_string_new(NULL);
    int fd = client_connect(url);
    if (fd >= 0) {
        send(fd, request, strlen(request), MSG_NOSIGNAL);
        char bytes[4096];
        for (ssize_t length; (length = read(fd, bytes, sizeof bytes)) > 0;) {
            g_string_append_len(reply, bytes, length);
        }
        close(fd);
    }
    return g_string_free(reply, FALSE);
}

void page_free(Page *page)
{
    g_free(page->body);
    g_free(page);
}

Page *client_get(const char *url, const char *path)
{
    g_autofree char *request = g_strdup_printf("GET %s HTTP/1.0\r\n\r\n", path);
    g_autofree char *reply = client_exchange(url, request);
    const char *gap = strstr(reply, "\r\n\r\n");
    Page *page = g_new(Page, 1);
    page->status = gap != NULL ? (int)strtol(reply + strlen("HTTP/1.0"), NULL, 10) : 0;
    page->body = g_strdup(gap != NULL ? gap + 4 : "");
    return page;
}

int client_status(const char *url, const char *path)
{
    g_autoptr(Page) page = client_get(url, path);
    return page->status;
}

bool client_page_has(const char *url, const char *path, const char *part)
{
    g_autoptr(Page) page = client_get(url, path);
    return strstr(page->body, part) != NULL;
}

double metric_value(const char *metrics, const char *series)
{
    g_autofree char *start = g_strconcat("\n", series, " ", NULL);
    assert_contains(metrics, start);
    return g_ascii_strtod(strstr(metrics, start) + strlen(start), NULL);
}

char *read_served_url(GInputStream *stream)
{
    g_autoptr(GString) line = g_string_new(NULL);
    const char *url = NULL;
    while (url == NULL) {
        char byte = 0;
        assert_int_equal(g_input_stream_read(stream, &byte, 1, NULL, NULL), 1);
        g_string_append_c(line, byte);
        url = byte == '\n' ? strstr(line->str, "Serving http://") : NULL;
    }
    url += strlen("Serving ");
    return g_strndup(url, strlen("http://") + strcspn(url + strlen("http://"), "/"));
}
