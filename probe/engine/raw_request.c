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

/* The columns of a line in libcurl's jar. */
enum {
    JAR_DOMAIN,
    JAR_SUBDOMAINS,
    JAR_PATH,
    JAR_SECURE,
    JAR_EXPIRY,
    JAR_NAME,
    JAR_VALUE,
    JAR_COLUMNS
};

static bool is_cookie_for(GStrv cookie, const ProbeUrl *url)
{
    const char *domain = cookie[JAR_DOMAIN];
    domain += g_str_has_prefix(domain, "#HttpOnly_") ? strlen("#HttpOnly_") : 0;
    bool takes_subdomains = domain[0] == '.';
    bool is_home = strcmp(url->host, domain + takes_subdomains) == 0 ||
                   (takes_subdomains && !url->is_address && g_str_has_suffix(url->host, domain));
    return is_home && g_str_has_prefix(url->path, cookie[JAR_PATH]) &&
           (url->is_https || strcmp(cookie[JAR_SECURE], "TRUE") != 0);
}

static void append_cookies(GString *request, const ProbeUrl *url, const struct curl_slist *cookies)
{
    bool has_any = false;
    for (; cookies != NULL; cookies = cookies->next) {
        g_auto(GStrv) cookie = g_strsplit(cookies->data, "\t", JAR_COLUMNS);
        if (g_strv_length(cookie) == JAR_COLUMNS && is_cookie_for(cookie, url)) {
            g_string_append_printf(request, "%s%s=%s",
                                   has_any ? "; " : "Cookie: ", cookie[JAR_NAME],
                                   cookie[JAR_VALUE]);
            has_any = true;
        }
    }
    g_string_append(request, has_any ? "\r\n" : "");
}

void raw_request_keep_cookies(CURL *easy, const ProbeUrl *url, const struct reply_head *head)
{
    for (guint i = 0; head->cookies != NULL && i < head->cookies->len; i++) {
        /* With no domain libcurl would send it to every host. The last one given counts. */
        g_autofree char *line = g_strdup_printf("Set-Cookie: %s; domain=%s",
                                                (char *)head->cookies->pdata[i], url->host);
        curl_easy_setopt(easy, CURLOPT_COOKIELIST, line);
    }
}

GString *raw_request_create(const ProbeUrl *url, const struct curl_slist *cookies)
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
    append_cookies(request, url, cookies);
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
