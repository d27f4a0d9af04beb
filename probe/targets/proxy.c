/* The proxies that the environment names. libcurl could read them itself, but the engine must know
 * which name to look up and whom to blame for a failure. */
#include "probe/proxy.h"

#include "address.h"
#include "base/error.h"

#include <curl/curl.h>
#include <string.h>

#define DEFAULT_PORT 1080
#define DEFAULT_HTTPS_PORT 443

struct probe_proxies {
    struct probe_proxy by_scheme[2]; /* for http and https; one with no `url` is unset */
    GStrv exceptions;
};

/* The first of the names that has a value, or NULL. */
static const char *first_set(const char *const *names)
{
    while (*names != NULL && (g_getenv(*names) == NULL || g_getenv(*names)[0] == '\0')) {
        names++;
    }
    return *names;
}

static char *url_part(CURLU *url, CURLUPart part)
{
    char *text = NULL;
    curl_url_get(url, part, &text, 0);
    char *copy = g_strdup(text);
    curl_free(text);
    return copy;
}

/* In the form in which the proxy looks up names, because libcurl's own lookups can block a loop. */
static const char *scheme_to_use(const char *scheme)
{
    static const char *const schemes[][2] = {
        {"http", "http"},       {"https", "https"},    {"socks4", "socks4a"},
        {"socks4a", "socks4a"}, {"socks5", "socks5h"}, {"socks5h", "socks5h"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(schemes); i++) {
        if (g_strcmp0(scheme, schemes[i][0]) == 0) {
            return schemes[i][1];
        }
    }
    return NULL;
}

static bool read_proxy(const char *variable, struct probe_proxy *proxy, GError **error)
{
    if (variable == NULL) {
        return true;
    }
    const char *value = g_getenv(variable);
    g_autofree char *text = g_strconcat(strstr(value, "://") != NULL ? "" : "http://", value, NULL);
    CURLU *url = curl_url();
    bool is_url = curl_url_set(url, CURLUPART_URL, text, CURLU_NON_SUPPORT_SCHEME) == CURLUE_OK;
    g_autofree char *given_scheme = url_part(url, CURLUPART_SCHEME);
    g_autofree char *host = url_part(url, CURLUPART_HOST);
    g_autofree char *port = url_part(url, CURLUPART_PORT);
    curl_url_cleanup(url);

    const char *scheme = scheme_to_use(given_scheme);
    proxy->host = is_url && host != NULL ? probe_host_parse(host, &proxy->is_address) : NULL;
    if (scheme == NULL || proxy->host == NULL) {
        return error_set(error, "%s is not a proxy; write it like http://proxy.example:3128",
                         variable);
    }
    proxy->variable = variable;
    proxy->url = g_strconcat(scheme, strstr(text, "://"), NULL);
    proxy->is_https = strcmp(scheme, "https") == 0;
    uint16_t usual_port = proxy->is_https ? DEFAULT_HTTPS_PORT : DEFAULT_PORT;
    proxy->port = port != NULL ? (uint16_t)g_ascii_strtoull(port, NULL, 10) : usual_port;
    return true;
}

ProbeProxies *probe_proxies_create(GError **error)
{
    /* As in curl, HTTP_PROXY is not read: a web server sets it from a visitor's header. */
    static const char *const http[] = {"http_proxy", "all_proxy", "ALL_PROXY", NULL};
    static const char *const https[] = {"https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY",
                                        NULL};
    const char *no_proxy = first_set((const char *[]){"no_proxy", "NO_PROXY", NULL});
    g_autofree char *exceptions = g_ascii_strdown(no_proxy != NULL ? g_getenv(no_proxy) : "", -1);
    g_autoptr(ProbeProxies) proxies = g_new0(ProbeProxies, 1);
    proxies->exceptions = g_strsplit_set(exceptions, ", \t", -1);
    bool is_read = strcmp(exceptions, "*") == 0 ||
                   (read_proxy(first_set(http), &proxies->by_scheme[0], error) &&
                    read_proxy(first_set(https), &proxies->by_scheme[1], error));
    return is_read ? g_steal_pointer(&proxies) : NULL;
}

void probe_proxies_destroy(ProbeProxies *proxies)
{
    for (size_t i = 0; i < G_N_ELEMENTS(proxies->by_scheme); i++) {
        g_free(proxies->by_scheme[i].url);
        g_free(proxies->by_scheme[i].host);
    }
    g_strfreev(proxies->exceptions);
    g_free(proxies);
}

const struct probe_proxy *probe_proxies_any(const ProbeProxies *proxies)
{
    const struct probe_proxy *proxy = &proxies->by_scheme[proxies->by_scheme[0].url == NULL];
    return proxy->url != NULL ? proxy : NULL;
}

/* With a dot at each end, so that a suffix is a whole domain. */
static char *between_dots(const char *name)
{
    return g_strconcat(name[0] == '.' ? "" : ".", name, g_str_has_suffix(name, ".") ? "" : ".",
                       NULL);
}

static bool is_covered(const ProbeUrl *url, const char *exception)
{
    if (url->is_address) {
        struct net net;
        struct net host;
        return net_parse(exception, &net) && net_parse(url->host, &host) &&
               net_contains(&net, &host.address);
    }
    g_autofree char *name = between_dots(url->host);
    g_autofree char *domain = between_dots(exception);
    return g_str_has_suffix(name, domain);
}

const struct probe_proxy *probe_proxy_for(const ProbeProxies *proxies, const ProbeUrl *url)
{
    if (proxies == NULL || proxies->by_scheme[url->is_https].url == NULL) {
        return NULL;
    }
    for (GStrv exception = proxies->exceptions; *exception != NULL; exception++) {
        if (is_covered(url, *exception)) {
            return NULL;
        }
    }
    return &proxies->by_scheme[url->is_https];
}
