/* A request that we write and read ourselves. */
#include "raw_request.h"

#include <string.h>

char *authorization_header(const ProbeUrl *url)
{
    if (url->credentials == NULL) {
        return NULL;
    }
    bool has_password = strchr(url->credentials, ':') != NULL;
    g_autofree char *pair = g_strconcat(url->credentials, has_password ? "" : ":", NULL);
    int length = 0;
    char *plain = curl_easy_unescape(NULL, pair, 0, &length);
    g_autofree char *encoded = g_base64_encode((const guchar *)plain, (gsize)length);
    curl_free(plain);
    return g_strconcat("Authorization: Basic ", encoded, NULL);
}

GString *raw_request_create(const ProbeUrl *url)
{
    const char *authority = strstr(url->text, "//") + 2;
    GString *request = g_string_new(NULL);
    g_string_printf(request,
                    "GET %s HTTP/1.1\r\nHost: %.*s\r\nUser-Agent: " USER_AGENT
                    "\r\nAccept: */*\r\nConnection: close\r\n",
                    url->path, (int)(url->path - authority), authority);
    g_autofree char *authorization = authorization_header(url);
    if (authorization != NULL) {
        g_string_append_printf(request, "%s\r\n", authorization);
    }
    return g_string_append(request, "\r\n");
}

bool raw_request_step(CURL *easy, GString *unsent, struct reply_head *head)
{
    CURLcode code = CURLE_OK;
    size_t count = 0;
    while (code == CURLE_OK && unsent->len > 0) {
        code = curl_easy_send(easy, unsent->str, unsent->len, &count);
        g_string_erase(unsent, 0, code == CURLE_OK ? (gssize)count : 0);
    }
    while (code == CURLE_OK && head->state == HEAD_PARTIAL) {
        char bytes[4096];
        code = curl_easy_recv(easy, bytes, sizeof bytes, &count);
        if (code == CURLE_OK && count == 0) {
            return false;
        }
        reply_head_feed(head, bytes, code == CURLE_OK ? count : 0);
    }
    return code == CURLE_OK || code == CURLE_AGAIN;
}
