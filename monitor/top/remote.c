/* Fetches /pools from another process. */
#include "top/source.h"

#include "base/error.h"
#include "base/stop_signal.h"

#include <curl/curl.h>
#include <errno.h>
#include <string.h>

#define TIMEOUT_MS 3000L
#define MAX_BYTES ((size_t)64 << 20)

struct remote {
    CURL *curl;
    char *title; /* the URL without its password */
    GString *body;
    int socket_errno; /* libcurl reports a lack of descriptors as a failure to connect */
};

static char *with_scheme(const char *where)
{
    if (strstr(where, "://") != NULL) {
        return g_strdup(where);
    }
    const char *port = where[0] == ':' ? where + 1 : where;
    if (g_ascii_string_to_unsigned(port, 10, 1, UINT16_MAX, NULL, NULL)) {
        return g_strconcat("http://127.0.0.1:", port, NULL);
    }
    return g_strconcat("http://", where, NULL);
}

/* A proxy may serve the monitor under a prefix, so only the last part of the path is replaced. */
static char *pools_path(const char *path)
{
    static const char *const endings[] = {"/", "/metrics", "/pools", "/livez", "/readyz"};
    size_t length = strlen(path);
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        if (g_str_has_suffix(path, endings[i])) {
            length -= strlen(endings[i]);
        }
    }
    return g_strdup_printf("%.*s/pools", (int)length, path);
}

static GUri *pools_uri(const char *where, GError **error)
{
    const GUriFlags flags = G_URI_FLAGS_ENCODED | G_URI_FLAGS_HAS_PASSWORD;
    g_autofree char *text = with_scheme(where);
    g_autoptr(GUri) uri = g_uri_parse(text, flags, NULL);
    const char *scheme = uri != NULL ? g_uri_get_scheme(uri) : "";
    if ((strcmp(scheme, "http") != 0 && strcmp(scheme, "https") != 0) ||
        g_uri_get_host(uri)[0] == '\0') {
        error_set(error, "'%s' is not a monitor's address; write PORT, HOST:PORT or an HTTP URL",
                  where);
        return NULL;
    }
    g_autofree char *path = pools_path(g_uri_get_path(uri));
    return g_uri_build_with_user(flags, scheme, g_uri_get_user(uri), g_uri_get_password(uri), NULL,
                                 g_uri_get_host(uri), g_uri_get_port(uri), path,
                                 g_uri_get_query(uri), NULL);
}

static size_t keep_body(char *bytes, size_t size, size_t count, void *context)
{
    GString *body = context;
    g_string_append_len(body, bytes, (gssize)(size * count));
    return body->len <= MAX_BYTES ? size * count : 0;
}

static int is_stopped(void *context, curl_off_t to_receive, curl_off_t received, curl_off_t to_send,
                      curl_off_t sent)
{
    (void)context, (void)to_receive, (void)received, (void)to_send, (void)sent;
    return stop_signal_received() != 0;
}

static curl_socket_t open_socket(void *context, curlsocktype purpose, struct curl_sockaddr *address)
{
    (void)purpose;
    Remote *remote = context;
    int fd = socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
    remote->socket_errno = fd < 0 ? errno : 0;
    return fd;
}

static void set_up(Remote *remote, GUri *uri)
{
    g_autofree char *url = g_uri_to_string(uri);
    curl_easy_setopt(remote->curl, CURLOPT_URL, url);
    curl_easy_setopt(remote->curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(remote->curl, CURLOPT_TIMEOUT_MS, TIMEOUT_MS);
    curl_easy_setopt(remote->curl, CURLOPT_WRITEFUNCTION, keep_body);
    curl_easy_setopt(remote->curl, CURLOPT_WRITEDATA, remote->body);
    curl_easy_setopt(remote->curl, CURLOPT_OPENSOCKETFUNCTION, open_socket);
    curl_easy_setopt(remote->curl, CURLOPT_OPENSOCKETDATA, remote);
    curl_easy_setopt(remote->curl, CURLOPT_XFERINFOFUNCTION, is_stopped);
    curl_easy_setopt(remote->curl, CURLOPT_NOPROGRESS, 0L);

    /* A proxy's loopback is not ours. */
    static const char *const loopback[] = {"127.0.0.1", "::1", "localhost", NULL};
    if (g_strv_contains(loopback, g_uri_get_host(uri))) {
        curl_easy_setopt(remote->curl, CURLOPT_PROXY, "");
    }
}

Remote *remote_create(const char *where, GError **error)
{
    g_autoptr(GUri) uri = pools_uri(where, error);
    if (uri == NULL) {
        return NULL;
    }
    CURL *curl = curl_easy_init();
    if (curl == NULL) {
        error_set(error, "cannot start libcurl");
        return NULL;
    }
    Remote *remote = g_new(Remote, 1);
    *remote = (Remote){
        .curl = curl,
        .title = g_uri_to_string_partial(uri, G_URI_HIDE_USERINFO | G_URI_HIDE_QUERY),
        .body = g_string_new(NULL),
    };
    remote->title[strlen(remote->title) - strlen("/pools")] = '\0';
    set_up(remote, uri);
    return remote;
}

void remote_destroy(Remote *remote)
{
    curl_easy_cleanup(remote->curl);
    g_string_free(remote->body, TRUE);
    g_free(remote->title);
    g_free(remote);
}

static json_t *fetch(void *context, GError **error)
{
    Remote *remote = context;
    g_string_truncate(remote->body, 0);
    CURLcode result = curl_easy_perform(remote->curl);
    if (result == CURLE_COULDNT_CONNECT && remote->socket_errno != 0) {
        g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(remote->socket_errno),
                    "cannot open a socket: %s", g_strerror(remote->socket_errno));
        return NULL;
    }
    if (result != CURLE_OK) {
        error_set(error, "cannot read %s: %s", remote->title,
                  remote->body->len > MAX_BYTES ? "its answer is over 64 MiB"
                                                : curl_easy_strerror(result));
        return NULL;
    }
    long status = 0;
    curl_easy_getinfo(remote->curl, CURLINFO_RESPONSE_CODE, &status);
    json_auto_t *document = json_loadb(remote->body->str, remote->body->len, 0, NULL);
    if (status != 200 || !json_is_object(json_object_get(document, "pools"))) {
        error_set(error, "%s/pools answers with status %ld and no pools", remote->title, status);
        return NULL;
    }
    return json_incref(document);
}

struct top_source remote_source(Remote *remote)
{
    return (struct top_source){remote->title, fetch, remote};
}
