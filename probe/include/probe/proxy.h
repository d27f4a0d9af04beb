/* The proxies that the environment names, by curl's conventions. */
#pragma once

#include "probe/url.h"

struct probe_proxy {
    char *url; /* for libcurl. It may hold a password, so never show it */
    char *host;
    uint16_t port;
    bool is_address;
    bool is_https;
    const char *variable; /* the one that named it */
};

typedef struct probe_proxies ProbeProxies;

/* Reads http_proxy, https_proxy, all_proxy and no_proxy. Fails if one is not a proxy's URL. */
ProbeProxies *probe_proxies_create(GError **error);
void probe_proxies_destroy(ProbeProxies *proxies);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProbeProxies, probe_proxies_destroy)

/* One that some URL might go through, or NULL. */
const struct probe_proxy *probe_proxies_any(const ProbeProxies *proxies);

/* NULL if the URL is reached directly, as all are with NULL `proxies`. */
const struct probe_proxy *probe_proxy_for(const ProbeProxies *proxies, const ProbeUrl *url);
